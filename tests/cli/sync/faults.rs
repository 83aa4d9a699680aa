//! When the API server fails partway, the result is the right answer or names the true cause.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::live::deployed::Deployed;
use crate::support::stub::Request;
use crate::support::{Reply, Report, Stub, assert_contains, config_map};

/// Reports through a proxy that passes on whatever `fault` has no reply for.
fn report_through(
    app: &Deployed,
    args: &[&str],
    fault: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
) -> Report {
    let server = app.server();
    let proxy =
        Stub::start(move |request| fault(request).unwrap_or_else(|| server.forward(request)));
    let login = json!({"token": app.argocd.admin.token});
    app.sandbox
        .add_raw_context("proxy", json!({"server": proxy.url}), login);
    app.report(&[args, &["--context", "proxy"]].concat())
}

fn outage() -> Reply {
    Reply::json(500, &json!({"kind": "Status", "message": "etcd is down"}))
        .header("Retry-After", "0")
}

/// Defines a kind of the app's own, and returns the manifest of one such object.
fn thing(app: &Deployed) -> String {
    let group = format!("{}.example.test", app.name);
    app.server().store(
        "",
        &format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: things.{group}}},
              spec: {{group: {group}, scope: Namespaced, names: {{kind: Thing, plural: things}},
                     versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]}}}}"
        ),
    );
    format!("---\n{{apiVersion: {group}/v1, kind: Thing, metadata: {{name: one}}}}\n")
}

#[test]
fn a_failed_search_for_leftovers_is_a_gap() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.store("{apiVersion: v1, kind: ServiceAccount, metadata: {name: leftover}}");
    let report = report_through(&app, &["--live"], |request| {
        request.path.contains("/serviceaccounts").then(outage)
    });
    assert_eq!(report.assert_code(2).json["complete"], false);
    assert_contains(&report.warnings(), "failed to list ServiceAccount");
    assert_contains(&report.warnings(), "etcd is down");
}

#[test]
fn a_gateways_page_does_not_make_a_resource_new() {
    let app = Deployed::synced(&config_map("web", "1"));
    let report = report_through(&app, &["--live"], |request| {
        (request.path.contains("/configmaps/web"))
            .then(|| Reply::new(404, "<html>Not Found</html>"))
    });
    assert_eq!(report.assert_code(2).changes(), [""; 0]);
    assert_contains(&report.errors(), "cannot read the live ConfigMap web");
}

#[test]
fn an_outage_during_a_later_dry_run_is_no_refusal() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.configure("spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}");
    app.edit(&config_map("web", "2"));
    let dry_runs = AtomicUsize::new(0);
    let report = report_through(&app, &["--server-side"], move |request| {
        (request.method == "PATCH" && dry_runs.fetch_add(1, Ordering::Relaxed) > 0).then(outage)
    });
    assert_eq!(report.assert_code(2).findings(), [""; 0]);
    assert_contains(&report.errors(), "etcd is down");
}

#[test]
fn a_hanging_api_group_costs_only_the_apps_that_use_it() {
    let app = Deployed::new();
    let thing = thing(&app);
    app.add_app("user")
        .sandbox
        .repo
        .write("user/thing.yaml", thing);
    app.commit(&config_map("web", "1"))
        .store(&config_map("web", "1"));
    app.edit(&config_map("web", "2"));
    let group = format!("/apis/{}.example.test/v1/", app.name);
    let report = report_through(
        &app,
        &["--live", "--request-timeout", "10s"],
        move |request| request.path.starts_with(&group).then(Reply::never),
    );
    assert_eq!(report.failed(), [format!("{}-user", app.name)]);
    assert_eq!(app.changes(&report), ["modified ConfigMap/web"]);
    assert_contains(&report.errors(), "did not answer");
}

#[test]
fn what_is_deleted_from_a_group_that_is_down_is_not_unchanged() {
    let app = Deployed::new();
    let thing = thing(&app);
    app.commit(&(config_map("web", "1") + &thing))
        .store(&(config_map("web", "1") + &thing));
    app.edit(&config_map("web", "1"));
    let (server, group) = (app.server(), format!("{}.example.test", app.name));
    let report = report_through(&app, &["--live"], move |request| {
        if request.path.starts_with(&format!("/apis/{group}/")) {
            return Some(Reply::new(503, "service unavailable"));
        }
        let reply =
            (request.path.split('?').next() == Some("/apis")).then(|| server.forward(request))?;
        let mut groups: serde_json::Value = serde_json::from_slice(&reply.body).unwrap();
        for it in groups["items"]
            .as_array_mut()?
            .iter_mut()
            .filter(|it| it["metadata"]["name"] == group)
        {
            it["versions"] = json!([{"version": "v1", "freshness": "Stale"}]);
        }
        Some(Reply::json(200, &groups))
    });
    assert_contains(&report.assert_code(2).errors(), "API is not answering");
}
