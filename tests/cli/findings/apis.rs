//! `deprecated-api` and `unknown-api` by Kubernetes' version. The facts are its migration guide's.

use std::collections::BTreeSet;

use super::with_web_app;
use crate::support::{ApiServer, Sandbox, application, assert_contains, config_map};

const BUDGET: &str = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1}}";

fn with_new_budget() -> Sandbox {
    let sandbox = with_web_app();
    sandbox
        .repo
        .write("web/map.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/budget.yaml", BUDGET);
    sandbox
}

#[test]
fn an_old_api_is_deprecated_until_the_release_that_removes_it() {
    let sandbox = with_new_budget();
    for flags in [
        &["--no-cluster"][..],
        &["--no-cluster", "--kube-version", "1.24"],
    ] {
        let report = sandbox.report(flags);
        assert_eq!(report.findings(), ["deprecated-api"]);
        assert_contains(report.finding("deprecated-api"), "1.25 and later");
        assert_contains(report.finding("deprecated-api"), "use \"policy/v1\"");
    }
    let report = sandbox.report(&["--no-cluster", "--kube-version", "v1.25.3"]);
    assert_eq!(report.findings(), ["unknown-api"]);
    assert_contains(report.finding("unknown-api"), "use \"policy/v1\"");
}

#[test]
fn an_edit_or_a_move_does_not_bring_the_api_that_the_resource_had() {
    let sandbox = with_new_budget();
    sandbox
        .repo
        .commit()
        .write("web/budget.yaml", BUDGET.replace(": 1", ": 2"));
    let report = sandbox.report(&["--no-cluster", "--kube-version", "1.24"]);
    assert_eq!(report.assert_code(1).findings(), [""; 0]);

    sandbox
        .repo
        .remove("apps/web.yaml")
        .write("apps/shop.yaml", application("shop", "web"));
    let report = sandbox.report(&["--no-cluster", "--kube-version", "1.24"]);
    assert!(!report.assert_code(1).findings().contains(&"deprecated-api"));
}

#[test]
fn the_table_has_what_a_real_api_server_serves() {
    let server = ApiServer::shared();
    let minor: u32 = server.get("/version")["minor"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let (mut listed, mut versions) = (BTreeSet::new(), BTreeSet::new());
    for line in include_str!("../../../src/argocd/lifecycle.txt").lines() {
        let words = Vec::from_iter(line.split(' '));
        let [api_version, kind, scope, default, introduced, removed, _] = words[..] else {
            continue;
        };
        versions.insert(api_version);
        let span = introduced.parse().unwrap()..removed.parse().unwrap_or(u32::MAX);
        if default == "on" && span.contains(&minor) {
            listed.insert(format!("{api_version} {kind} {}", scope == "namespaced"));
        }
    }
    let mut served = BTreeSet::new();
    for api_version in versions {
        let root = if api_version == "v1" { "api" } else { "apis" };
        let (_, list) = server.send("GET", &format!("/{root}/{api_version}"), None);
        let resources = list["resources"].as_array().into_iter().flatten();
        for it in resources.filter(|it| it["verbs"].as_array().unwrap().contains(&"watch".into())) {
            let kind = it["kind"].as_str().unwrap();
            served.insert(format!("{api_version} {kind} {}", it["namespaced"]));
        }
    }
    assert_eq!(listed, served);
}

#[test]
fn an_upgrade_raises_what_no_file_changes() {
    let sandbox = with_new_budget();
    sandbox.repo.commit();
    let upgrade = |to| {
        let flags = [
            "--no-cluster",
            "--kube-version",
            "1.23",
            "--target-kube-version",
            to,
        ];
        sandbox.report(&flags)
    };
    assert_eq!(upgrade("1.24").findings(), [""; 0]);
    let report = upgrade("1.25");
    assert_eq!(report.findings(), ["unknown-api"]);
    assert_contains(report.finding("unknown-api"), "PodDisruptionBudget/web");
    assert_eq!(report.app("web")["findings"][0]["existing"], false);
}
