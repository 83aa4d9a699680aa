//! `sync-differs`: what a sync does that the manifests do not say.

use crate::live::deployed::Deployed;
use crate::support::{application, assert_contains, config_map};

/// The reports between branches and against the cluster must agree on a finding.
#[track_caller]
fn assert_both_say(app: &Deployed, code: &str, words: &str) {
    assert_contains(app.report(&[]).finding(code), words);
    assert_contains(app.report(&["--live"]).finding(code), words);
}

#[test]
fn a_second_protocol_on_a_port_is_not_added() {
    let service = |ports: &str| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: dns}}, spec: {{ports: [{ports}]}}}}"
        )
    };
    let (udp, tcp) = (
        "{name: udp, port: 53, protocol: UDP}",
        "{name: tcp, port: 53, protocol: TCP}",
    );
    let app = Deployed::synced(&service(udp));
    app.edit(&service(&format!("{tcp}, {udp}")));
    assert_both_say(
        &app,
        "sync-differs",
        "lack spec.ports[port=53,protocol=UDP]",
    );
}

#[test]
fn a_field_that_the_schema_lacks_is_dropped() {
    let child =
        application("child", "child").replace("    path:", "    helm: {releaseName: a}\n    path:");
    let app = Deployed::synced(&child);
    let report = app
        .edit(&child.replace("a}", "a, valuesFiles: [a.yaml]}"))
        .report(&["--live", "--no-recursive"]);
    assert_eq!(report.changes(), [""; 0]);
    assert_contains(
        report.finding("invalid-manifest"),
        "spec.source.helm.valuesFiles is an unknown field (did you mean valueFiles?)",
    );
}

#[test]
fn what_others_have_set_goes_with_a_dropped_map_or_a_replacement() {
    let labelled = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {own: a}}, data: {value: '1'}}";
    let app = Deployed::synced(labelled);
    let path = format!("/api/v1/namespaces/{}/configmaps/web", app.name);
    app.patch_path(
        &path,
        "{metadata: {labels: {theirs: a}}, data: {theirs: a}}",
    );
    let report = app.edit(&config_map("web", "1")).report(&["--live"]);
    assert_contains(
        report.finding("sync-differs"),
        "also delete metadata.labels.theirs, which",
    );

    app.configure("spec: {syncPolicy: {syncOptions: [Replace=true]}}");
    let report = app
        .edit(&labelled.replace("'1'", "'2'"))
        .report(&["--live"]);
    assert_contains(
        report.finding("sync-differs"),
        "drops data.theirs, metadata.labels.theirs,",
    );
}

#[test]
fn a_key_that_was_written_under_string_data_stays() {
    let secret = |keys| {
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: db}}, stringData: {{{keys}}}}}")
    };
    let app = Deployed::synced(&secret("user: a, old: b"));
    assert_both_say(
        app.edit(&secret("user: a")),
        "orphaned",
        "written under stringData",
    );
}

#[test]
fn a_field_is_kept_if_another_app_adds_it_to_the_crd() {
    let definition = |fields: &str| {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: things.$NS.test}},
              spec: {{group: $NS.test, scope: Namespaced, names: {{kind: Thing, plural: things}},
                     versions: [{{name: v1, served: true, storage: true,
                                 schema: {{openAPIV3Schema: {{type: object, properties: {{{fields}}}}}}}}}]}}}}"
        )
    };
    let thing =
        |more| format!("{{apiVersion: $NS.test/v1, kind: Thing, metadata: {{name: one}}, {more}}}");
    let app = Deployed::new();
    let define = |fields| {
        let definition = definition(fields).replace("$NS", &app.name);
        app.sandbox.repo.write("operator/crd.yaml", definition);
    };
    define("");
    app.add_app("operator")
        .commit(&thing(""))
        .store(&definition(""))
        .store(&thing(""));
    define("size: {type: integer}");
    let report = app.edit(&thing("size: 1")).report(&["--live"]);
    assert_eq!(report.resource("Thing/one")["new"]["size"], 1);
    assert_eq!(report.findings(), [""; 0]);
}

#[test]
fn a_crd_is_pruned_only_if_its_manifest_names_a_namespace() {
    let definition = |name: &str, namespace: &str| {
        format!(
            "---\n{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: {name}, namespace: '{namespace}'}}}}\n"
        )
    };
    let app = Deployed::new();
    app.commit(&(definition("marked", "web") + &definition("plain", "")));
    let report = app.edit(&config_map("web", "1")).report(&[]);
    assert_contains(
        report.finding("data-loss"),
        "Definition/marked will be deleted",
    );
    assert_contains(
        &report.finding_messages(),
        "Definition/plain will stay in the cluster",
    );
}
