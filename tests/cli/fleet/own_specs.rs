//! An Application that was edited in the cluster.

use serde_json::{Value, json};

use super::{drifts, statuses};
use crate::support::manifests::documents;
use crate::support::{ArgoCd, Report, Sandbox, application};

const AUTOMATED: &str = "  syncPolicy: {automated: {selfHeal: true, prune: false}}\n";

/// Turns the automation of `web` off, and gives it a parameter, as the web UI would.
fn edit_by_hand(argocd: &ArgoCd) {
    let namespace = &argocd.namespace;
    let path = format!(
        "/apis/argoproj.io/v1alpha1/namespaces/{namespace}/applications/web?fieldManager=argocd-server"
    );
    let patch = json!({"spec": {"syncPolicy": {"automated": {"selfHeal": false}}, "revisionHistoryLimit": 1}});
    assert_eq!(argocd.server.send("PATCH", &path, Some(&patch)).0, 200);
}

fn own_drift(report: &Report) -> Vec<String> {
    drifts(report.app("web")["specChanges"].as_array().unwrap())
}

fn with_empty_web() -> (Sandbox, ArgoCd, String) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    sandbox.repo.write("web/README.md", "");
    (sandbox, argocd, application("web", "web") + AUTOMATED)
}

#[test]
fn a_childs_spec_is_its_own_drift_and_its_parent_undoes_it() {
    let (sandbox, argocd, web) = with_empty_web();
    // Other tests' apps have no owner of this name.
    let name = format!("root-{}", argocd.namespace);
    let root = application(&name, "apps").replace("namespace: default", "namespace: $ARGOCD");
    sandbox.repo.write("apps/web.yaml", &web).commit();
    let mut child = documents(&web).remove(0);
    let mark = format!("{name}:argoproj.io/Application:{}/web", argocd.namespace);
    child["metadata"]["annotations"] = json!({"argocd.argoproj.io/tracking-id": mark});
    child["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        child.to_string().into();
    argocd.store(&(root + AUTOMATED)).store_object(&child);
    sandbox.run(&["--drift"]).assert_code(0);

    edit_by_hand(&argocd);
    for names in [&[][..], &["web"]] {
        let report = sandbox.command(&["--drift"]).args(names).report();
        assert_eq!(
            own_drift(report.assert_code(1)),
            [
                "spec.revisionHistoryLimit, argocd-server, nothing",
                "spec.syncPolicy.automated.selfHeal, argocd-server, self-heal"
            ]
        );
        assert_eq!(report.changes(), [""; 0]);
        assert_eq!(report.findings(), ["lasting-drift"]);
    }
}

#[test]
fn nothing_undoes_an_edit_to_an_app_that_is_applied_by_hand() {
    let (sandbox, argocd, web) = with_empty_web();
    sandbox.repo.write("web.yaml", &web).commit();
    // Argo CD writes a spec back without its zero values.
    argocd.store(&web.replace(", prune: false", ""));
    sandbox.run(&["--drift"]).assert_code(0);
    edit_by_hand(&argocd);
    let report = sandbox.report(&["--drift"]);
    assert_eq!(statuses(&report), ["-/web: modified"]);
    assert_eq!(
        own_drift(&report),
        [
            "spec.revisionHistoryLimit, argocd-server, nothing",
            "spec.syncPolicy.automated.selfHeal, argocd-server, nothing"
        ]
    );
}

#[test]
fn an_empty_annotation_in_a_spec_is_no_zero_value() {
    let (sandbox, argocd, _) = with_empty_web();
    let with_annotations = |annotations: &str| {
        let policy = format!("{{managedNamespaceMetadata: {{annotations: {{{annotations}}}}}}}");
        format!("{}  syncPolicy: {policy}\n", application("web", "web"))
    };
    let written = with_annotations("team: a, selector: ''");
    sandbox.repo.write("web.yaml", written).commit();
    argocd.store(&with_annotations("team: a"));
    let report = sandbox.report(&["--drift"]);
    assert_eq!(
        report.app("web")["specChanges"][0]["path"],
        "spec.syncPolicy.managedNamespaceMetadata.annotations.selector"
    );
}

#[test]
fn a_sets_controller_undoes_an_edit_to_its_app() {
    let (sandbox, argocd, web) = with_empty_web();
    sandbox.repo.commit();
    let mut app: Value = documents(&web).remove(0);
    argocd.store_object(&json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "all"},
        "spec": {
            "generators": [{"list": {"elements": [{"name": "web"}]}}],
            "template": {"metadata": {"name": "{{name}}"}, "spec": app["spec"]},
        },
    }));
    app["metadata"]["ownerReferences"] = json!([{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "all", "uid": "1"}]);
    argocd.store_object(&app);
    sandbox.run(&["--drift"]).assert_code(0);
    edit_by_hand(&argocd);
    assert_eq!(
        own_drift(&sandbox.report(&["--drift"])),
        [
            "spec.revisionHistoryLimit, argocd-server, self-heal",
            "spec.syncPolicy.automated.selfHeal, argocd-server, self-heal"
        ]
    );
}
