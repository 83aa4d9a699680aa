//! Changed files that hold apps which no app renders.

use crate::support::manifests::documents;
use crate::support::{ArgoCd, Sandbox, application, assert_contains, config_map};

/// `web` runs in the cluster, and its manifest is in `apps/web.yaml`.
fn running_web() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web"));
    sandbox
        .repo
        .write("apps/elsewhere.yaml", application("elsewhere", "web"));
    sandbox.repo.write("web/cm.yaml", config_map("web", "1"));
    sandbox
        .repo
        .write("api/cm.yaml", config_map("api", "1"))
        .commit();
    (sandbox, argocd)
}

#[test]
fn a_new_file_is_previewed() {
    let (sandbox, _argocd) = running_web();
    sandbox
        .repo
        .write("apps/api.yaml", application("api", "api"));
    let report = sandbox.report(&[]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["api: added ConfigMap/api"]
    );
    assert_contains(report.finding("unmanaged"), "apps/api.yaml");
}

#[test]
fn a_new_file_in_json_with_escaped_slashes_is_previewed() {
    let (sandbox, _argocd) = running_web();
    let json = documents(&application("api", "api")).remove(0).to_string();
    sandbox
        .repo
        .write("apps/api.json", json.replace('/', r"\/"));
    for args in [&[][..], &["--no-cluster"]] {
        assert_eq!(
            sandbox.report(args).changes(),
            ["api: added ConfigMap/api"],
            "{args:?}"
        );
    }
}

#[test]
fn a_new_file_that_cannot_be_previewed_is_only_a_warning() {
    let (sandbox, _argocd) = running_web();
    sandbox.repo.write(
        "examples/app.yaml",
        application("example", "no-such-folder"),
    );
    let report = sandbox.report(&[]);
    assert!(report.assert_code(1).failed().is_empty());
    assert_contains(&report.warnings(), "no-such-folder");
}

#[test]
fn a_deleted_file_removes_its_app_and_a_renamed_one_changes_nothing() {
    let (sandbox, _argocd) = running_web();
    sandbox.repo.remove("apps/web.yaml");
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["web: removed ConfigMap/web"]
    );

    sandbox
        .repo
        .write("bootstrap/web.yaml", application("web", "web"));
    sandbox.report(&[]).assert_code(0);
}

#[test]
fn an_edit_to_an_app_that_the_cluster_lacks_is_not_passed_over_in_silence() {
    let (sandbox, _argocd) = running_web();
    sandbox
        .repo
        .write("apps/elsewhere.yaml", application("elsewhere", "api"));
    let report = sandbox.report(&[]);
    assert!(report.assert_code(0).apps().is_empty());
    assert_contains(&report.warnings(), "apps/elsewhere.yaml");
}

#[test]
fn a_file_that_stops_parsing_is_an_error_and_not_a_removal() {
    let (sandbox, _argocd) = running_web();
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "[web"));
    let report = sandbox.report(&[]);
    assert_eq!(report.assert_code(2).failed(), ["web"]);
    assert_contains(&report.errors(), "apps/web.yaml");
    assert!(report.changes().is_empty());
}

#[test]
fn a_change_to_the_finalizers_alone_is_a_difference() {
    let (sandbox, _argocd) = running_web();
    let finalizer = "metadata:\n  finalizers: [resources-finalizer.argocd.argoproj.io]\n";
    sandbox.repo.write(
        "apps/web.yaml",
        application("web", "web").replace("metadata:\n", finalizer),
    );
    let report = sandbox.report(&[]);
    assert_eq!(
        report.assert_code(1).app("web")["specChanges"][0]["pointer"],
        "/metadata/finalizers"
    );
}

#[test]
fn another_clusters_file_of_the_same_name_does_not_hide_the_running_app() {
    let (sandbox, _argocd) = running_web();
    let staging = application("web", "api");
    sandbox.repo.write("staging/web.yaml", &staging).commit();
    sandbox
        .repo
        .write("staging/web.yaml", staging + "  revisionHistoryLimit: 1\n");
    assert_eq!(sandbox.report(&["--all"]).app_names(), ["web"]);

    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["web: modified ConfigMap/web"]
    );
}

#[test]
fn an_edit_to_argocd_cm_is_a_warning_though_no_app_renders_it() {
    let (sandbox, _argocd) = running_web();
    sandbox
        .repo
        .write("install/cm.yaml", config_map("argocd-cm", "1"));
    assert_contains(&sandbox.report(&[]).warnings(), "edits argocd-cm");
}
