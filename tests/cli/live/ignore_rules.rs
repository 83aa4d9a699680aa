//! Argo CD's ignore rules, from the app and from `argocd-cm`.

use super::deployed::Deployed;
use super::{IMAGE, deployment, fields};
use crate::support::assert_contains;

/// An app whose Deployment has been scaled by hand.
fn scaled() -> Deployed {
    let app = Deployed::synced(&deployment("web:1", "replicas: 1"));
    app.tamper("spec: {replicas: 5}");
    app
}

fn ignore(app: &Deployed, rule: &str) {
    app.configure(&format!(
        "spec: {{ignoreDifferences: [{{group: apps, kind: Deployment, {rule}}}]}}"
    ));
}

#[test]
fn each_kind_of_rule_hides_the_field() {
    let app = scaled();
    app.report(&["--live"]).assert_code(1);
    for rule in [
        "jsonPointers: [/spec/replicas]",
        "jqPathExpressions: ['.spec | select(.replicas) | .replicas']",
        "managedFieldsManagers: [someone]",
    ] {
        ignore(&app, rule);
        for mode in ["--live", "--server-side"] {
            assert_eq!(
                app.report(&[mode]).assert_code(0).findings(),
                [""; 0],
                "{rule} {mode}"
            );
        }
    }
}

#[test]
fn argocd_cm_sets_rules_in_either_key_style() {
    let app = scaled();
    for setting in [
        (
            "resource.customizations.ignoreDifferences.apps_Deployment",
            "jsonPointers: [/spec/replicas]",
        ),
        (
            "resource.customizations",
            "'*/Deploy*': {ignoreDifferences: 'jqPathExpressions: [.spec.replicas]'}",
        ),
    ] {
        app.argocd.set_config(&[setting]);
        app.report(&["--live"]).assert_code(0);
    }
}

#[test]
fn a_sync_overwrites_ignored_fields_unless_told_to_respect_them() {
    let app = scaled();
    ignore(&app, "jsonPointers: [/spec/replicas]");
    let report = app
        .edit(&deployment("web:2", "replicas: 1"))
        .report(&["--live"]);
    assert_eq!(fields(&report), [format!("{IMAGE}: change")]);
    assert_contains(
        report.finding("ignored-by-argocd"),
        "will also overwrite spec.replicas",
    );

    app.configure("spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}");
    assert!(
        !app.report(&["--live"])
            .findings()
            .contains(&"ignored-by-argocd")
    );
}

#[test]
fn an_ignored_change_is_shown_between_branches_and_named_against_the_cluster() {
    let app = scaled();
    ignore(&app, "jqPathExpressions: [.spec.replicas]");
    app.edit(&deployment("web:1", "replicas: 2"));
    let expected = "Argo CD ignores spec.replicas, so that change will not trigger a sync";
    let between_branches = app.report(&[]);
    assert_eq!(fields(&between_branches), ["/spec/replicas: change"]);
    assert_eq!(between_branches.finding("ignored-by-argocd"), expected);
    assert_eq!(
        app.report(&["--live"])
            .assert_code(0)
            .finding("ignored-by-argocd"),
        expected
    );
}

#[test]
fn an_endless_expression_is_skipped_with_a_warning() {
    let app = scaled();
    app.argocd
        .set_params(&[("controller.ignore.normalizer.jq.timeout", "200ms")]);
    ignore(
        &app,
        "jqPathExpressions: ['.spec | until(false; .)', 'def deeper: 1 + deeper; .[deeper]']",
    );
    let report = app.report(&["--live"]);
    assert_eq!(fields(&report), ["/spec/replicas: drift"]);
    assert_eq!(
        report
            .warnings()
            .matches("ran out of time or memory")
            .count(),
        2
    );
}

#[test]
fn an_invalid_expression_fails_the_app() {
    let app = scaled();
    ignore(&app, "name: another, jqPathExpressions: ['.spec[']");
    assert_contains(
        &app.report(&["--live"]).assert_code(2).errors(),
        "`.spec[` is invalid",
    );
}

#[test]
fn aggregated_rules_are_ignored_only_on_request() {
    let app = Deployed::synced(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS}, rules: [],
          aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: $NS}}]}}",
    );
    let path = format!(
        "/apis/rbac.authorization.k8s.io/v1/clusterroles/{}",
        app.name
    );
    app.patch_path(
        &path,
        "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]",
    );
    assert_eq!(fields(&app.report(&["--live"])), ["/rules: drift"]);
    app.argocd
        .set_config(&[("resource.compareoptions", "ignoreAggregatedRoles: true")]);
    app.report(&["--live"]).assert_code(0);
}
