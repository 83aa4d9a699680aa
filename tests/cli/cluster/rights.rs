//! What is read, and what is assumed when the user may not read it.

use serde_json::json;

use super::{assert_shows_the_edit, edited_web};
use crate::support::{Reply, Stub, application, assert_contains, assert_lacks};

#[test]
fn a_preview_only_reads_and_leaves_secrets_alone() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));

    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_eq!(report.warnings(), "");

    let mut requests = argocd.admin.requests();
    requests.sort();
    insta::assert_snapshot!(requests.join("\n").replace(&argocd.namespace, "argocd"), @r"
    get /api
    get /api/v1/namespaces/argocd/configmaps/argocd-cm
    get /api/v1/namespaces/argocd/configmaps/argocd-cmd-params-cm
    get /apis
    get /version
    list /api/v1/namespaces/argocd/configmaps?limit=500
    list /apis/apps/v1/namespaces/argocd/deployments?limit=500
    list /apis/apps/v1/namespaces/argocd/statefulsets?limit=500
    list /apis/argoproj.io/v1alpha1/namespaces/argocd/applications?limit=500
    list /apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets?limit=500
    list /apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects?limit=500
    ");
}

#[test]
fn refusing_to_list_applications_is_an_error() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    sandbox.add_context("user", &argocd.server.new_user());
    let output = sandbox.run(&["--context", "user"]);
    output.assert_fails_with(&["cannot list Applications", "forbidden", "--no-cluster"]);
}

#[test]
fn every_other_refusal_is_a_warning_that_says_what_was_assumed() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    let user = argocd.server.new_user();
    let list_apps = "[{apiGroups: [argoproj.io], resources: [applications], verbs: [list]}]";
    user.grant(Some(&argocd.namespace), list_apps);
    sandbox.add_context("user", &user);

    let report = sandbox.report(&["--context", "user"]);
    assert_shows_the_edit(&report);
    let warnings = report.warnings();
    for what in [
        "argocd-cm in",
        "argocd-cmd-params-cm in",
        "the ConfigMaps in",
        "the Deployments in",
        "ApplicationSets",
        "the AppProjects in",
    ] {
        let warning = warnings.lines().find(|line| line.contains(what));
        assert_contains(warning.unwrap_or(&warnings), what);
        assert_contains(warning.unwrap(), "assumed");
    }
}

#[test]
fn hidden_versions_are_warnings_that_name_their_flags() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    // Every user of a stock server may read these, and other tests depend on that.
    let server = argocd.server;
    let gateway = Stub::start(move |request| match &*request.path {
        "/version" | "/api" | "/apis" => Reply::new(403, ""),
        _ => server.forward(request),
    });
    let user = json!({"token": argocd.admin.token});
    sandbox.add_raw_context("gateway", json!({"server": gateway.url}), user);

    let report = sandbox.report(&["--context", "gateway"]);
    assert_shows_the_edit(&report);
    assert_contains(&report.warnings(), "--kube-version");
    assert_contains(&report.warnings(), "--api-versions");
}

#[test]
fn apps_from_files_need_no_right_to_list_applications() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    let apps = sandbox.write("apps.yaml", application("web", "web"));

    assert_shows_the_edit(&sandbox.report(&["--apps", &apps]));
    assert_lacks(&argocd.admin.requests().join("\n"), "/applications");
}
