//! Which cluster is read, with which rights, and in how many requests.

use super::deployed::Deployed;
use super::{IMAGE, deployment, fields};
use crate::support::{ApiServer, User, assert_contains, config_map};

const READ_ALL: &str = "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]";
const AS_USER: [&str; 3] = ["--live", "--context", "user"];

fn config_maps(count: usize, value: &str) -> String {
    (0..count)
        .map(|number| config_map(&format!("map-{number}"), value))
        .collect()
}

fn writes(user: &User) -> Vec<String> {
    let is_read = |request: &String| request.starts_with("get ") || request.starts_with("list ");
    user.requests()
        .into_iter()
        .filter(|request| !is_read(request))
        .collect()
}

#[test]
fn the_audit_log_shows_only_reads_and_dry_runs() {
    let app = Deployed::synced(&deployment("web:1", ""));
    app.edit(&(deployment("web:2", "") + &config_map("new", "1")));
    app.report(&["--live"]).assert_code(1);
    assert_eq!(writes(&app.argocd.admin), [""; 0]);

    app.report(&["--server-side"]).assert_code(1);
    let writes = writes(&app.argocd.admin);
    assert!(!writes.is_empty());
    for request in writes {
        assert_contains(&request, "dryRun=All");
    }
}

#[test]
fn many_objects_are_listed_once_and_the_schema_is_cached() {
    let app = Deployed::synced(&config_maps(20, "1"));
    app.add_app("second")
        .sandbox
        .repo
        .write("second/new.yaml", config_map("new", "1"));
    let count = |part: &str| {
        app.argocd
            .admin
            .requests()
            .iter()
            .filter(|it| it.contains(part))
            .count()
    };
    app.report(&["--live"]).assert_code(1);
    assert_eq!(count("/configmaps/map-"), 0);
    assert_eq!(
        count(&format!("list /api/v1/namespaces/{}/configmaps", app.name)),
        1
    );
    assert_eq!(count("list /api/v1/serviceaccounts"), 1);
    app.report(&["--live"]).assert_code(1);
    assert_eq!(count("/openapi/v3/api/v1"), 1);
}

#[test]
fn read_rights_in_the_apps_namespace_are_enough() {
    let app = Deployed::synced(&(deployment("web:1", "") + &config_map("web", "1")));
    app.store("{apiVersion: v1, kind: ServiceAccount, metadata: {name: leftover}}");
    app.add_user(READ_ALL);
    let report = app.edit(&deployment("web:2", "")).report(&AS_USER);
    let expected = [
        "modified Deployment/web",
        "removed ConfigMap/web",
        "removed ServiceAccount/leftover",
    ];
    assert_eq!(app.changes(&report), expected);
    assert_contains(&report.warnings(), "you may not list");

    let refused = app.report(&["--server-side", "--context", "user"]);
    assert_contains(&refused.assert_code(2).errors(), "use --live");
}

#[test]
fn the_apps_status_names_the_leftovers_that_may_not_be_listed() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.store(&config_map("leftover", "1"));
    app.add_user("[{apiGroups: [''], resources: [configmaps], verbs: [get]}]");
    app.report(&AS_USER).assert_code(0);
    app.configure(
        "status: {resources: [{version: v1, kind: ConfigMap, namespace: $NS, name: leftover}]}",
    );
    assert_eq!(
        app.changes(&app.report(&AS_USER)),
        ["removed ConfigMap/leftover"]
    );
}

#[test]
fn objects_that_may_not_be_listed_are_fetched_one_by_one() {
    let app = Deployed::synced(&config_maps(5, "1"));
    app.add_user("[{apiGroups: [''], resources: [configmaps], verbs: [get]}]");
    let report = app.edit(&config_maps(5, "2")).report(&AS_USER);
    assert_eq!(fields(report.assert_code(1)), ["/data/value: change"; 5]);
}

#[test]
fn an_object_that_may_not_be_read_fails_the_app() {
    let app = Deployed::synced(&deployment("web:1", ""));
    app.add_user("[{apiGroups: [''], resources: [configmaps], verbs: [get, list]}]");
    let report = app.report(&AS_USER);
    assert_contains(
        &report.assert_code(2).errors(),
        "cannot read the live Deployment web",
    );
}

#[test]
fn an_app_is_compared_with_its_own_destination_or_not_at_all() {
    let app = Deployed::synced(&deployment("web:2", ""));
    let url = "https://remote.example.test";
    app.argocd.store_secret(
        "cluster",
        "remote",
        &[("name", "remote"), ("server", url), ("config", "{}")],
    );
    app.configure("spec: {destination: {server: null, name: remote}}");
    let unreachable = app.report(&["--live"]);
    assert_eq!(
        unreachable.assert_code(2).app(&app.name)["errors"][0]["side"],
        "live"
    );

    let remote = ApiServer::second();
    remote.store(
        "",
        &format!(
            "{{apiVersion: v1, kind: Namespace, metadata: {{name: {}}}}}",
            app.name
        ),
    );
    remote.store_object(&app.name, &app.stamped(&deployment("web:1", ""))[0]);
    app.sandbox.add_context("far", &remote.new_admin());
    let report = app.report(&["--live", "--destination", "remote=far"]);
    assert_eq!(fields(&report), [format!("{IMAGE}: drift")]);
}
