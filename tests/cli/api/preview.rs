//! Previews through Argo CD's API, and what a narrow login cannot see.

use super::{PROJECT, READONLY, edit, logged_in};
use crate::support::{assert_contains, assert_lacks};

const QUOTA: &str = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {}}";

#[test]
fn a_login_is_used_by_itself_and_gives_the_destinations_version() {
    let (sandbox, server) = logged_in(&[READONLY]);
    edit(&sandbox, "web/values.yaml", "web:1", "web:2");
    let report = sandbox.report(&[]);
    report.assert_code(1);
    assert_eq!(
        report.changes(),
        [
            "web: modified ConfigMap/web",
            "web: modified Deployment/web"
        ]
    );
    assert_eq!(
        report.resource("ConfigMap/web")["changes"][0]["new"],
        "web:2 for v1.34.3"
    );
    assert_eq!(report.json["complete"], true);
    assert!(server.requests().iter().all(|it| it.method == "GET"));
}

#[test]
fn a_set_is_generated_from_the_listed_clusters_labels() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    edit(
        &sandbox,
        "apps/agents.yaml",
        "{env: prod}",
        "{argocd.argoproj.io/secret-type: cluster}",
    );
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["root: modified ApplicationSet/agents"]
    );
    edit(
        &sandbox,
        "apps/agents.yaml",
        "argocd.argoproj.io/secret-type: cluster",
        "env: test",
    );
    let changes = sandbox.report(&[]).changes().join("\n");
    assert_contains(&changes, "agent-edge: removed ConfigMap/agent");
}

#[test]
fn a_rendered_cluster_secret_replaces_the_listed_cluster_with_its_server() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    let clusters = READONLY
        .lines()
        .find(|it| it.starts_with("[\"/api/v1/clusters\""));
    let clusters: serde_json::Value = serde_json::from_str(clusters.unwrap()).unwrap();
    let secret = format!(
        "{{apiVersion: v1, kind: Secret, stringData: {{name: edge, server: {}}}, metadata: \
         {{name: edge, labels: {{argocd.argoproj.io/secret-type: cluster, env: prod}}}}}}",
        clusters[2]["items"][0]["server"]
    );
    let repo = &sandbox.repo;
    repo.checkout("main")
        .write("apps/edge.yaml", secret)
        .commit()
        .branch("relabel");
    edit(&sandbox, "apps/edge.yaml", "env: prod", "env: test");
    let changes = sandbox.report(&[]).changes().join("\n");
    assert_contains(&changes, "agent-edge: removed ConfigMap/agent");
}

#[test]
fn a_project_judges_with_what_it_inherits() {
    for recording in [READONLY, PROJECT] {
        let (sandbox, _server) = logged_in(&[recording]);
        sandbox.repo.write("web/templates/quota.yaml", QUOTA);
        sandbox.repo.write("billing/quota.yaml", QUOTA);
        let report = sandbox.report(&["--fail-on", "error"]);
        report.assert_code(3);
        assert_contains(&report.finding_messages(), "shop");
        assert_lacks(&report.finding_messages(), "project default");
    }
}

#[test]
fn what_a_projects_token_cannot_see_is_a_gap() {
    let (sandbox, _server) = logged_in(&[PROJECT]);
    sandbox.repo.write("README.md", "words");
    sandbox.report(&[]).assert_code(0);

    edit(&sandbox, "web/values.yaml", "web:1", "web:2");
    assert_eq!(sandbox.report(&[]).gaps(), ["forbidden"]);
    let own = sandbox.report(&["--project", "shop"]);
    assert_eq!(own.json["complete"], true, "{}", own.output);
    assert_eq!(own.findings(), ["assumed-capabilities", "pod-restart"]);

    edit(&sandbox, "web/values.yaml", "web:2", "web:1");
    edit(&sandbox, "billing/tariff.yaml", "100", "200");
    for args in [&[][..], &["--project", "shop"]] {
        assert_eq!(sandbox.report(args).assert_code(2).gaps(), ["forbidden"]);
    }
}

#[test]
fn an_empty_list_without_the_right_is_no_answer() {
    let (sandbox, _server) = logged_in(&[include_str!("recorded/nobody.jsonl")]);
    edit(&sandbox, "web/values.yaml", "web:1", "web:2");
    sandbox
        .run(&[])
        .assert_fails_with(&["Argo CD lists no app", "role:readonly"]);
}

#[test]
fn a_rule_that_denies_one_project_is_a_gap() {
    let denial = r#"["/api/v1/account/can-i/applications/get/common/*",200,{"value":"no"}]"#;
    let (sandbox, _server) = logged_in(&[READONLY, denial]);
    edit(&sandbox, "web/values.yaml", "web:1", "web:2");
    let report = sandbox.report(&[]);
    assert_eq!(report.gaps(), ["forbidden"]);
    assert_contains(&report.warnings(), "the apps of common");
}

#[test]
fn doctor_names_the_login_and_the_versions() {
    let (sandbox, server) = logged_in(&[READONLY]);
    let output = sandbox.run(&["doctor"]);
    for part in [
        &server.url,
        "v1.34.3",
        "v3.5.1 in the namespace argocd",
        "5 of 5 known apps",
    ] {
        assert_contains(&output.stdout, part);
    }
}
