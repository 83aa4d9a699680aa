//! Dry runs, and what a refusal means.

use serde_json::json;

use super::deployed::Deployed;
use super::{IMAGE, deployment, fields};
use crate::support::{Report, assert_contains, assert_lacks, config_map};

fn refused(report: &Report) -> Vec<&str> {
    let findings = report
        .apps()
        .iter()
        .flat_map(|app| app["findings"].as_array().unwrap());
    let refusals = findings.filter(|finding| finding["code"] == "dry-run-rejected");
    refusals
        .map(|finding| {
            finding["resource"]
                .as_str()
                .unwrap()
                .rsplit('/')
                .next()
                .unwrap()
        })
        .collect()
}

#[test]
fn a_refusal_is_a_finding_in_the_servers_words_beside_the_diff() {
    let app = Deployed::synced(&deployment("web:1", ""));
    let report = app
        .edit(&deployment("web:2", "replicas: -1"))
        .report(&["--server-side"]);
    assert_contains(
        report.assert_code(1).finding("dry-run-rejected"),
        "must be greater than or equal to 0",
    );
    assert_eq!(
        fields(&report),
        ["/spec/replicas: change", &format!("{IMAGE}: change")]
    );

    app.edit(&deployment("web:1", "replica: 2"));
    let report = app.report(&["--server-side"]);
    assert_contains(
        report.finding("invalid-manifest"),
        "spec.replica is an unknown field",
    );

    app.configure("spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}");
    let report = app.report(&["--server-side"]);
    assert_contains(
        report.finding("dry-run-rejected"),
        ".spec.replica: field not declared",
    );
}

#[test]
fn fields_that_a_client_side_sync_deletes_cause_no_refusal() {
    let manifests = |port: i32, limit: &str| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: web}}, spec: {{ports: [{{name: http, port: {port}}}]}}}}
---
{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: budget}}, spec: {{{limit}}}}}"
        )
    };
    let app = Deployed::synced(&manifests(80, "minAvailable: 1"));
    let valid = manifests(81, "maxUnavailable: 1");
    let report = app.edit(&valid).report(&["--server-side"]);
    assert_eq!(refused(report.assert_code(1)), [""; 0]);
    assert_eq!(
        report.resource("PodDisruptionBudget/budget")["new"]["spec"],
        json!({"maxUnavailable": 1})
    );

    let invalid = manifests(81, "maxUnavailable: -1");
    let report = app.edit(&invalid).report(&["--server-side"]);
    assert_eq!(refused(&report), ["budget"]);

    // With this option, Argo CD's own comparison fails on both.
    app.configure(
        "metadata: {annotations: {argocd.argoproj.io/compare-options: ServerSideDiff=true}}",
    );
    let report = app.edit(&valid).report(&["--server-side"]);
    assert_eq!(refused(&report).len(), 2);
}

#[test]
fn a_new_resource_is_dry_run_too() {
    let app = Deployed::synced(&config_map("web", "1"));
    let service = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}\n";
    let report = app
        .edit(&(config_map("Not_A_Name", "1") + service))
        .report(&["--server-side"]);
    assert_eq!(refused(&report), ["Not_A_Name"]);
    let spec = &report.resource("Service/web")["new"]["spec"];
    assert_eq!(
        spec["ports"],
        json!([{"port": 80, "protocol": "TCP", "targetPort": 80}])
    );
    assert_eq!(spec.get("clusterIP"), None);
}

#[test]
fn an_error_about_a_secret_is_never_quoted() {
    let secret =
        |rest| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: login}}, {rest}}}");
    let app = Deployed::synced(&secret("stringData: {pin: planted}"));
    for rest in [
        "stringData: {pin: 86420135}",
        "stringData: planted",
        "type: other, stringData: {pin: planted}",
    ] {
        let report = app.edit(&secret(rest)).report(&["--server-side", "-vv"]);
        assert_contains(report.finding("dry-run-rejected"), "withheld");
        for text in ["planted", "cGxhbnRlZ", "86420135"] {
            assert_lacks(&report.output.text(), text);
        }
    }
}

#[test]
fn a_namespace_or_crd_that_the_change_creates_is_no_refusal() {
    let needy = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: homeless, namespace: $NS-new}}
---
{apiVersion: $NS.example.test/v1, kind: Thing, metadata: {name: unknown}}
";
    let provided = "
{apiVersion: v1, kind: Namespace, metadata: {name: $NS-new}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.$NS.example.test}
spec:
  group: $NS.example.test
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";
    let app = Deployed::synced(&config_map("web", "1"));
    assert_eq!(
        refused(&app.edit(needy).report(&["--server-side"])),
        ["homeless", "unknown"]
    );

    app.add_app("platform")
        .sandbox
        .repo
        .write("platform/all.yaml", provided.replace("$NS", &app.name));
    let report = app.report(&["--server-side"]);
    assert_eq!(refused(report.assert_code(1)), [""; 0]);
    assert_contains(&report.warnings(), "could not be dry-run");
}

#[test]
fn a_destination_that_the_sync_creates_is_no_refusal() {
    let app = Deployed::new();
    app.commit(&config_map("web", "1"));
    app.configure("spec: {destination: {namespace: $NS-new}, syncPolicy: {syncOptions: [CreateNamespace=true]}}");
    assert_eq!(
        refused(app.report(&["--server-side"]).assert_code(1)),
        [""; 0]
    );
}

#[test]
fn a_field_that_a_client_side_sync_will_delete_is_shown() {
    let app = Deployed::synced(&deployment("web:1", "replicas: 3, paused: true"));
    let report = app
        .edit(&deployment("web:1", ""))
        .report(&["--server-side"]);
    assert_eq!(
        fields(&report),
        ["/spec/paused: change", "/spec/replicas: change"]
    );
}

#[test]
fn rights_that_the_user_may_not_grant_are_no_refusal() {
    let role = |verb| {
        format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {{name: web}},
               rules: [{{apiGroups: [''], resources: [pods], verbs: [{verb}]}}]}}"
        )
    };
    let app = Deployed::synced(&role("get"));
    app.add_user("[{apiGroups: ['*'], resources: ['*'], verbs: [get, list, patch]}]");
    let report = app
        .edit(&role("delete"))
        .report(&["--server-side", "--context", "user"]);
    assert_eq!(refused(report.assert_code(1)), [""; 0]);
    assert_contains(
        &report.warnings(),
        "Role web is predicted instead of dry-run",
    );
}

#[test]
fn an_immutable_field_is_no_refusal_where_the_sync_recreates_the_resource() {
    let frozen = |options: &str, value: &str| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, immutable: true, data: {{value: {value}}},
               metadata: {{name: web, annotations: {{argocd.argoproj.io/sync-options: '{options}'}}}}}}"
        )
    };
    let app = Deployed::synced(&frozen("", "old"));
    assert_eq!(
        refused(&app.edit(&frozen("", "new")).report(&["--server-side"])),
        ["web"]
    );
    let report = app
        .edit(&frozen("Replace=true,Force=true", "new"))
        .report(&["--server-side"]);
    assert_eq!(refused(report.assert_code(1)), [""; 0]);
    assert_contains(&report.warnings(), "Force=true");
}
