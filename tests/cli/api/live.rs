//! `--live` with the objects that Argo CD has seen.

use super::{PROJECT, READONLY, edit, logged_in};
use crate::support::{assert_contains, assert_lacks};

#[test]
fn synced_apps_have_no_differences_though_their_secrets_are_hidden() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    let report = sandbox.report(&["--live", "web", "billing", "agent-edge"]);
    report.assert_code(0);
    assert_eq!(report.app_names(), ["agent-edge", "billing", "web"]);
    assert_contains(&report.warnings(), "Argo CD hides Secrets' values");
}

#[test]
fn a_change_is_told_from_drift_also_in_a_secret() {
    let (sandbox, _server) = logged_in(&[READONLY, include_str!("recorded/drifted.jsonl")]);
    edit(&sandbox, "web/values.yaml", "web:1", "web:2");
    let report = sandbox.report(&["--live"]);
    let fields = report
        .fields()
        .map(|it| format!("{} {}", it["pointer"], it["origin"]));
    let mut fields = Vec::from_iter(fields.map(|it| it.replace('"', "")));
    fields.sort();
    let expected = [
        "/data/built change",
        "/data/colour drift",
        "/data/user drift",
        "/spec/template/spec/containers/0/image change",
    ];
    assert_eq!(fields, expected);
}

#[test]
fn an_edit_to_a_secret_is_shown_with_a_gap() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    edit(
        &sandbox,
        "web/values.yaml",
        "first-password",
        "second-password",
    );
    let report = sandbox.report(&["--live"]);
    assert_eq!(report.changes(), ["web: modified Secret/web"]);
    assert_eq!(report.gaps(), ["forbidden"]);
    assert_lacks(&report.output.text(), "-password");
}

#[test]
fn a_cluster_scoped_custom_kind_is_applied_on_the_server_side() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    edit(&sandbox, "billing/tariff.yaml", "100", "200");
    let report = sandbox.report(&["--live"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["billing: modified Tariff/basic"]
    );
    assert_lacks(&report.warnings(), "no schema");
}

#[test]
fn a_projects_token_sees_its_own_apps_objects() {
    let (sandbox, _server) = logged_in(&[PROJECT]);
    sandbox.repo.remove("web/templates/config.yaml");
    assert_eq!(
        sandbox.report(&["--live"]).changes(),
        ["web: removed ConfigMap/web"]
    );
    let refused = sandbox.report(&["--server-side"]);
    assert_contains(&refused.assert_code(2).errors(), "needs a kubeconfig");
}

#[test]
fn objects_that_cannot_be_read_fail_the_app() {
    let denial = r#"["/api/v1/applications/web/managed-resources?appNamespace=argocd",403,{"message":"permission denied"}]"#;
    let (sandbox, _server) = logged_in(&[READONLY, denial]);
    assert_eq!(
        sandbox.report(&["--live", "web"]).assert_code(2).failed(),
        ["web"]
    );
}

#[test]
fn a_managed_namespace_is_taken_to_be_the_bases() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    let managed = "CreateNamespace=true], managedNamespaceMetadata: {labels: {team: a}}";
    edit(
        &sandbox,
        "apps/billing.yaml",
        "ServerSideApply=true]",
        &format!("ServerSideApply=true, {managed}"),
    );
    sandbox.repo.commit().git(&["branch", "--force", "main"]);
    edit(&sandbox, "apps/billing.yaml", "team: a", "tier: b");
    let report = sandbox.report(&["--live", "billing"]);
    assert_eq!(report.changes(), ["billing: modified Namespace/billing"]);
    let labels = &report.resource("Namespace/billing")["new"]["metadata"]["labels"];
    assert_eq!(*labels, serde_json::json!({"tier": "b"}));
    assert_contains(&report.warnings(), "taken to be the base side's");
}
