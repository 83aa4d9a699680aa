//! What the branch changes, and what already differed.

use super::deployed::Deployed;
use super::{IMAGE, deployment, fields};
use crate::support::{assert_contains, assert_lacks, config_map};

#[test]
fn each_field_is_change_drift_or_conflict() {
    let app = Deployed::synced(&deployment("web:1", "replicas: 1, minReadySeconds: 1"));
    app.tamper("spec: {replicas: 5, minReadySeconds: 5}");
    app.edit(&deployment("web:2", "replicas: 1, minReadySeconds: 2"));
    for mode in ["--live", "--server-side"] {
        let report = app.report(&[mode]);
        report.assert_code(1);
        let expected = [
            "/spec/minReadySeconds: conflict",
            "/spec/replicas: drift",
            &format!("{IMAGE}: change"),
        ];
        assert_eq!(fields(&report), expected, "{mode}");
        assert_contains(report.finding("conflict"), "spec.minReadySeconds");
        assert_contains(report.finding("drift"), "spec.replicas");
    }
    app.sandbox
        .run(&["--live", "--fail-on", "conflict"])
        .assert_code(3);
}

#[test]
fn with_no_change_it_is_a_drift_report() {
    let app = Deployed::new();
    app.commit(&(deployment("web:1", "replicas: 1") + &config_map("missing", "1")));
    app.store(&(deployment("web:1", "replicas: 1") + &config_map("extra", "1")));
    app.tamper("spec: {replicas: 5}");
    let report = app.report(&["--live"]);
    assert_eq!(
        app.changes(&report),
        [
            "added ConfigMap/missing",
            "modified Deployment/web",
            "removed ConfigMap/extra"
        ]
    );
    assert!(
        report
            .resources()
            .all(|resource| resource["origin"] == "drift")
    );
    assert_eq!(fields(&report), ["/spec/replicas: drift"]);
}

#[test]
fn a_change_that_adopts_the_live_value_shows_nothing() {
    let app = Deployed::synced(&deployment("web:1", "replicas: 1"));
    app.tamper("spec: {replicas: 5}")
        .edit(&deployment("web:1", "replicas: 5"));
    app.report(&["--live"]).assert_code(0);
}

#[test]
fn live_secrets_never_show() {
    let secret = |value: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: login, annotations: {{token: {value}}}}}, \
             stringData: {{password: {value}}}}}"
        )
    };
    let app = Deployed::new();
    app.argocd
        .set_config(&[("resource.sensitive.mask.annotations", "token")]);
    app.commit(&secret("planted-base"))
        .store(&secret("planted-live"));
    app.store(&secret("planted-extra").replace("login", "extra"));
    app.edit(&secret("planted-target"));
    for mode in ["--live", "--server-side"] {
        let report = app.report(&[mode, "-vv"]);
        assert_eq!(
            fields(&report),
            [
                "/data/password: conflict",
                "/metadata/annotations/token: conflict"
            ]
        );
        for text in ["planted", "cGxhbnRlZ", "last-applied"] {
            assert_lacks(&report.output.text(), text);
        }
    }
}

#[test]
fn an_object_of_another_app_is_taken_over() {
    let app = Deployed::synced(&deployment("web:1", ""));
    app.tamper("metadata: {annotations: {argocd.argoproj.io/tracking-id: 'team_other:apps/Deployment:$NS/web'}}");
    let report = app.report(&["--live"]);
    assert_eq!(app.changes(&report), ["modified Deployment/web"]);
    assert_contains(report.finding("shared-resource"), "team/other");
}

#[test]
fn an_app_set_to_server_side_diff_says_so() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.argocd
        .set_params(&[("controller.diff.server.side", "true")]);
    assert_contains(&app.report(&["--live"]).warnings(), "--server-side");
    app.configure(
        "metadata: {annotations: {argocd.argoproj.io/compare-options: ServerSideDiff=false}}",
    );
    assert_lacks(&app.report(&["--live"]).warnings(), "--server-side");
}

#[test]
fn a_random_value_is_drift_rather_than_a_conflict() {
    let app = Deployed::new();
    let template =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {id: 'ID', size: 'SIZE'}}";
    let chart = |size| {
        template
            .replace("ID", "{{ randAlpha 12 }}")
            .replace("SIZE", size)
    };
    let repo = &app.sandbox.repo;
    repo.write(
        "app/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    repo.write("app/templates/web.yaml", chart("1")).commit();
    repo.write("app/templates/web.yaml", chart("2"));
    let report = app
        .store(&template.replace("SIZE", "1"))
        .report(&["--live"]);
    assert_eq!(fields(&report), ["/data/id: drift", "/data/size: change"]);
    assert_contains(report.finding("volatile"), "data.id");
}

#[test]
fn managed_namespace_metadata_is_applied_on_the_server_side_without_a_mark() {
    let app = Deployed::synced(&config_map("web", "1"));
    let synced = serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": app.name,
        "labels": {"tier": "gold"},
        "annotations": {"argocd.argoproj.io/sync-options": "ServerSideApply=true"},
    }});
    app.kubectl(
        &[
            "apply",
            "--server-side",
            "--field-manager=argocd-controller",
        ],
        &[synced],
    );
    app.patch_path(
        &format!("/api/v1/namespaces/{}", app.name),
        "metadata: {labels: {by: hand}}",
    );
    for mode in ["--live", "--server-side"] {
        app.configure(
            "spec: {syncPolicy: {syncOptions: [CreateNamespace=true],
                managedNamespaceMetadata: {labels: {tier: gold}}}}",
        );
        app.report(&[mode]).assert_code(0);
        app.configure("spec: {syncPolicy: {managedNamespaceMetadata: {labels: null}}}");
        assert_eq!(
            fields(&app.report(&[mode])),
            ["/metadata/labels/tier: drift"]
        );
    }
}
