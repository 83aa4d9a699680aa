//! An API group that is down is not absent, and costs only the apps that use it.

use serde_json::json;

use super::assert_shows_the_edit;
use super::faults::{real, with_fault};
use crate::support::{Reply, Sandbox, assert_contains, config_map};

/// Leaves a chart in `web/` whose one value says which of these the cluster has.
fn ask_capabilities(sandbox: &Sandbox, names: &[&str]) {
    let has = |name| format!("{{{{ .Capabilities.APIVersions.Has `{name}` }}}} ");
    let template = config_map("web", &String::from_iter(names.iter().map(has)));
    let repo = sandbox.repo.remove("web/map.yaml");
    repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    )
    .write("web/templates/map.yaml", template);
}

#[test]
fn a_chart_is_told_what_is_known_of_a_group_that_is_down() {
    let (sandbox, _stub) = with_fault("/apis", |_, request| {
        let reply = real(request);
        if request.path != "/apis" {
            return reply;
        }
        let mut groups: serde_json::Value = serde_json::from_slice(&reply.body).unwrap();
        let jobs = json!({"resource": "jobs", "responseKind": {"kind": "Job"}, "verbs": ["list", "watch"]});
        groups["items"].as_array_mut().unwrap().push(json!({
            "metadata": {"name": "down.test"},
            "versions": [
                {"version": "v1", "freshness": "Stale", "resources": [jobs]},
                {"version": "v2", "freshness": "Stale"},
            ],
        }));
        Reply::json(200, &groups)
    });
    ask_capabilities(
        &sandbox,
        &["down.test/v1/Job", "down.test/v2", "down.test/v3"],
    );
    let report = sandbox.report(&[]);
    assert_eq!(report.fields().next().unwrap()["new"], "true true false ");
    assert_contains(
        &report.warnings(),
        "did not list the kinds of down.test/v2,",
    );
}

#[test]
fn groups_that_hang_on_an_older_server_fail_no_other_request() {
    let (sandbox, _stub) = with_fault("/api", |_, request| {
        if request.path.starts_with("/apis/hang") {
            return Reply::never();
        }
        let mut request = request.clone();
        request.headers.remove("accept");
        let reply = real(&request);
        if request.path != "/apis" {
            return reply;
        }
        let mut groups: serde_json::Value = serde_json::from_slice(&reply.body).unwrap();
        for name in ["hang-a.test", "hang-b.test", "hang-c.test"] {
            let group = json!({"name": name, "versions": [{"version": "v1"}]});
            groups["groups"].as_array_mut().unwrap().push(group);
        }
        Reply::json(200, &groups)
    });
    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_contains(&report.warnings(), "hang-a.test/v1, hang-b.test/v1");
}
