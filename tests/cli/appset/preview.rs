//! Which sets a change selects, and what the report says of their apps.

use serde_json::{Value, json};

use super::{set, with_cluster};
use crate::support::manifests::documents;
use crate::support::{ArgoCd, Sandbox, application, assert_contains, config_map};

const DIRECTORIES: &str = "git: {repoURL: $REPO, revision: HEAD, directories: [{path: apps/*}]}";
const FILES: &str = "git: {repoURL: $REPO, revision: HEAD, files: [{path: envs/*.yaml}]}";

fn by_directory() -> String {
    set(DIRECTORIES, "{{.path.basename}}", "{{.path.path}}")
}

fn write_apps(sandbox: &Sandbox) {
    for name in ["api", "web"] {
        sandbox
            .repo
            .write(&format!("apps/{name}/cm.yaml"), config_map(name, "1"));
    }
}

/// The set and its two apps in git, with no cluster.
fn in_files(set: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    write_apps(&sandbox);
    sandbox.repo.write("set.yaml", set).commit();
    sandbox
}

/// The set in a cluster, with the two apps that its controller would have made.
fn in_cluster(set: &str, edit: impl Fn(&mut Value)) -> (Sandbox, ArgoCd) {
    let (sandbox, argocd) = with_cluster();
    write_apps(&sandbox);
    sandbox.repo.write("set.yaml", set).commit();
    argocd.store(set);
    for name in ["api", "web"] {
        let mut app = documents(&application(name, &format!("apps/{name}"))).remove(0);
        app["metadata"]["finalizers"] = json!(["resources-finalizer.argocd.argoproj.io"]);
        app["metadata"]["ownerReferences"] = json!([{"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "fleet", "uid": "1"}]);
        edit(&mut app);
        argocd.store_object(&app);
    }
    (sandbox, argocd)
}

#[test]
fn directories_that_come_and_go_select_the_set_and_only_their_apps() {
    let (sandbox, _argocd) = in_cluster(&by_directory(), |_| {});
    sandbox
        .repo
        .remove("apps/api")
        .write("apps/db/cm.yaml", config_map("db", "1"));
    let report = sandbox.report(&[]);
    let expected = [
        "api: removed ConfigMap/api",
        "db: added ConfigMap/db",
        "fleet: added Application/db",
        "fleet: removed Application/api",
    ];
    assert_eq!(report.assert_code(1).changes(), expected);
    assert_eq!(report.app_names(), ["api", "db", "fleet"]);
    assert_eq!(
        report.app("fleet")["reasons"],
        json!(["apps/api/cm.yaml", "apps/db/cm.yaml"])
    );
    assert_eq!(report.app("db")["parent"]["name"], "fleet");
}

#[test]
fn an_edit_inside_a_directory_selects_only_its_app() {
    let sandbox = in_files(&by_directory());
    sandbox
        .repo
        .write("apps/web/cm.yaml", config_map("web", "2"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["web: modified ConfigMap/web"]
    );
    assert_eq!(report.app_names(), ["web"]);
}

#[test]
fn a_generator_file_behind_a_symlink_changes_its_app() {
    let sandbox = in_files(&set(FILES, "app", "apps/{{.app}}"));
    sandbox
        .repo
        .write("shared/dev.yaml", "app: api")
        .symlink("envs/dev.yaml", "../shared/dev.yaml")
        .commit();
    sandbox.repo.write("shared/dev.yaml", "app: web");
    let expected = [
        "app: added ConfigMap/web",
        "app: removed ConfigMap/api",
        "fleet: modified Application/app",
    ];
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(1).changes(),
        expected
    );
}

#[test]
fn a_generator_that_fails_deletes_nothing() {
    let sandbox = in_files(&set(FILES, "{{.app}}", "apps/{{.app}}"));
    sandbox.repo.write("envs/dev.yaml", "app: api").commit();
    sandbox.repo.write("envs/dev.yaml", "app: [");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(2).failed(), ["fleet"]);
    assert_contains(&report.errors(), "envs/dev.yaml");
    assert_eq!(report.changes(), [""; 0]);
}

#[test]
fn an_invalid_app_is_reported_and_stays_while_the_others_change() {
    let sandbox = in_files(&set(FILES, "{{.app}}", "apps/{{.app}}"));
    sandbox.repo.write("envs/dev.yaml", "app: api").commit();
    sandbox
        .repo
        .write("envs/more.yaml", "[{app: api}, {app: web}]");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(2).failed(), ["fleet"]);
    assert_contains(&report.errors(), "\"api\" is invalid: duplicate name");
    assert_eq!(
        report.changes(),
        ["fleet: added Application/web", "web: added ConfigMap/web"]
    );
}

#[test]
fn a_set_that_comes_to_yield_nothing_is_a_finding() {
    let sandbox = in_files(&by_directory());
    sandbox.repo.remove("apps");
    let report = sandbox.report(&["--no-cluster", "--fail-on", "no-applications"]);
    assert_eq!(report.assert_code(3).app("web")["status"], "removed");
}

#[test]
fn a_pinned_generator_does_not_follow_the_change() {
    let sandbox = in_files(&by_directory().replace("revision: HEAD", "revision: v1"));
    sandbox.repo.git(&["tag", "v1"]);
    sandbox.repo.write("apps/db/cm.yaml", config_map("db", "1"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_contains(
        report.assert_code(0).finding("pinned"),
        "apps/db/cm.yaml at v1",
    );
}

#[test]
fn a_set_may_generate_an_app_that_renders_another_set() {
    let sandbox = in_files(&set("list: {elements: [{id: team}]}", "{{.id}}", "sets"));
    let inner = by_directory().replace("name: fleet", "name: inner, namespace: argocd");
    sandbox.repo.write("sets/inner.yaml", inner).commit();
    sandbox.repo.write("apps/db/cm.yaml", config_map("db", "1"));
    let report = sandbox.report(&["--no-cluster", "--apps", "set.yaml"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["db: added ConfigMap/db", "inner: added Application/db"]
    );
}

#[test]
fn the_sync_policy_holds_a_deletion_back() {
    let set = by_directory() + "  syncPolicy: {applicationsSync: create-update}\n";
    let (sandbox, _argocd) = in_cluster(&set, |_| {});
    sandbox
        .repo
        .write("set.yaml", set.replace("apps/*", "apps/w*"));
    let report = sandbox.report(&[]);
    assert_eq!(report.changes(), [""; 0]);
    assert_contains(report.finding("ignored-by-argocd"), "keeps api from");
}

#[test]
fn a_sync_policy_that_the_controller_overrules_does_not_hide_a_cascade() {
    let set = by_directory() + "  syncPolicy: {applicationsSync: create-update}\n";
    let (sandbox, argocd) = in_cluster(&set, |_| {});
    argocd.set_params(&[("applicationsetcontroller.policy", "sync")]);
    sandbox
        .repo
        .write("set.yaml", set.replace("apps/*", "apps/w*"));
    let report = sandbox.report(&[]);
    assert_contains(report.finding("cascade-delete"), "on merge");
}

#[test]
fn a_deleted_set_takes_its_apps_along_unless_a_finalizer_lets_it_disown_them() {
    let set = by_directory().replace("name: fleet", "name: fleet, finalizers: []")
        + "  syncPolicy: {applicationsSync: create-only}\n";
    for (finalizers, changes) in [("[]", 4), ("[resources-finalizer.argocd.argoproj.io]", 0)] {
        let sandbox = in_files(&set.replace("[]", finalizers));
        sandbox.repo.remove("set.yaml");
        let report = sandbox.report(&["--no-cluster"]);
        assert_eq!(report.app("fleet")["status"], "removed");
        assert_eq!(report.changes().len(), changes, "{}", report.output);
    }
}

#[test]
fn an_ignored_field_keeps_its_value_from_the_cluster() {
    let set = by_directory()
        + "  ignoreApplicationDifferences: [{jqPathExpressions: [.spec.destination.namespace]}]\n";
    let (sandbox, _argocd) = in_cluster(&set, |app| {
        app["spec"]["destination"]["namespace"] = "by-hand".into()
    });
    let edited = set.replace("namespace: default", "namespace: moved");
    sandbox.repo.write(
        "set.yaml",
        edited.replace(
            "project: default",
            "project: default\n      revisionHistoryLimit: 1",
        ),
    );
    let report = sandbox.report(&[]);
    assert_eq!(
        report.changes(),
        [
            "fleet: modified Application/api",
            "fleet: modified Application/web"
        ]
    );
    assert!(
        report
            .fields()
            .all(|field| field["pointer"] == "/spec/revisionHistoryLimit")
    );
    assert_eq!(
        report.resource("Application/web")["new"]["spec"]["destination"]["namespace"],
        "by-hand"
    );
}

#[test]
fn against_the_cluster_only_what_the_controller_would_undo_is_drift() {
    let set = by_directory() + "  preservedFields: {labels: [kept]}\n";
    let (sandbox, _argocd) = in_cluster(&set, |app| {
        app["metadata"]["labels"] = json!({"kept": "a", "stray": "b"})
    });
    let report = sandbox.report(&["--live", "--all", "--no-recursive"]);
    let changes = &report.resource("Application/web")["changes"];
    assert_eq!(changes.as_array().unwrap().len(), 1, "{}", report.output);
    assert_eq!(
        [&changes[0]["pointer"], &changes[0]["origin"]],
        ["/metadata/labels/stray", "drift"]
    );
}

#[test]
fn against_the_cluster_what_the_controller_leaves_alone_is_no_difference() {
    let ignoring = "  preservedFields: {labels: [kept]}
  ignoreApplicationDifferences: [{jsonPointers: [/spec/destination/namespace]}]
";
    for fields in [ignoring, "  syncPolicy: {applicationsSync: create-only}\n"] {
        let (sandbox, _argocd) = in_cluster(&(by_directory() + fields), |app| {
            app["metadata"]["labels"] = json!({"kept": "a"});
            app["metadata"]["annotations"] = json!({"argocd.argoproj.io/refresh": "hard"});
            app["spec"]["destination"]["namespace"] = "by-hand".into();
        });
        let fleet = sandbox.report(&["--live", "--all"]).app("fleet").clone();
        assert_eq!(fleet["status"], "unchanged", "{fleet}");
    }
}
