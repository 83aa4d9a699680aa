//! Findings that need what the cluster knows: projects, served APIs and other apps.

use crate::support::{ArgoCd, Sandbox, application, assert_contains, config_map};

const CLAIM: &str = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}";

/// The apps `web` and `db`, each with a ConfigMap of its own name.
fn two_apps() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    for name in ["web", "db"] {
        argocd.store(&application(name, name));
        sandbox
            .repo
            .write(&format!("{name}/map.yaml"), config_map(name, "1"));
    }
    sandbox.repo.write("db/claim.yaml", CLAIM).commit();
    (sandbox, argocd)
}

#[test]
fn fail_on_turns_a_finding_into_exit_code_3() {
    let (sandbox, _argocd) = two_apps();
    sandbox.repo.remove("db/claim.yaml");
    for (condition, code) in [
        ("data-loss", 3),
        ("warning", 3),
        ("error", 1),
        ("pod-restart", 1),
    ] {
        let report = sandbox.report(&["--fail-on", condition]);
        assert_contains(
            report.assert_code(code).finding("data-loss"),
            "does not sync by itself",
        );
    }
    sandbox
        .report(&[
            "--fail-on",
            "data-loss",
            "--ignore",
            "PersistentVolumeClaim",
        ])
        .assert_code(3);
}

#[test]
fn a_claim_that_changes_apps_moves() {
    let (sandbox, _argocd) = two_apps();
    sandbox
        .repo
        .remove("db/claim.yaml")
        .write("web/claim.yaml", CLAIM);
    let report = sandbox.report(&[]);
    assert_eq!(report.findings(), ["orphaned"]);
    assert_contains(report.finding("orphaned"), "will move to web");
}

#[test]
fn an_app_that_the_change_does_not_reach_can_share_a_resource() {
    let (sandbox, argocd) = two_apps();
    let status =
        "status: {resources: [{version: v1, kind: ConfigMap, namespace: default, name: db}]}\n";
    argocd.store(&(application("db", "db") + status));
    sandbox.repo.write("web/copy.yaml", config_map("db", "2"));
    let report = sandbox.report(&[]);
    assert_eq!(report.app_names(), ["web"]);
    assert_contains(report.finding("shared-resource"), "also be managed by db");
}

#[test]
fn the_project_in_the_cluster_denies_a_kind() {
    let (sandbox, argocd) = two_apps();
    argocd.store(
        "apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}",
    );
    sandbox.repo.write(
        "web/namespace.yaml",
        "{apiVersion: v1, kind: Namespace, metadata: {name: web}}",
    );
    let report = sandbox.report(&[]);
    assert_eq!(report.findings(), ["project-denied"]);
    assert_contains(
        report.finding("project-denied"),
        "cluster-scoped kind Namespace",
    );
}

#[test]
fn a_version_that_the_server_has_dropped_is_unknown() {
    let (sandbox, _argocd) = two_apps();
    sandbox.repo.write(
        "web/job.yaml",
        "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: web}}",
    );
    let report = sandbox.report(&[]);
    assert_eq!(report.findings(), ["unknown-api"]);
    assert_contains(report.finding("unknown-api"), "only v1");
}
