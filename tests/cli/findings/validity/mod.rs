//! `invalid-manifest`: which faults a change brings, and by which schemas.

mod server;

use super::with_web_app;
use crate::support::scenario::scenarios;
use crate::support::{Report, Sandbox, application, assert_contains, assert_lacks, config_map};

scenarios! {
    manifest_breaks_its_schema,
}

const GAUGES: &str = include_str!("gauges.yaml");
const GAUGE: &str = "{apiVersion: validity.test/v1, kind: Gauge, metadata: {name: g}, spec: {size: 3, note: a, mode: a}}";
const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: 'web:1', args: [a]}]}
";

fn with_options(options: &str) -> String {
    application("web", "web") + &format!("  syncPolicy: {{syncOptions: [{options}]}}\n")
}

/// The severity and the message of each `invalid-manifest`.
fn verdicts(report: &Report) -> Vec<(&str, &str)> {
    let all = (report.apps().iter()).flat_map(|app| app["findings"].as_array().unwrap());
    let own = all.filter(|it| it["code"] == "invalid-manifest");
    own.map(|it| {
        (
            it["severity"].as_str().unwrap(),
            it["message"].as_str().unwrap(),
        )
    })
    .collect()
}

#[track_caller]
fn assert_one(report: &Report, severity: &str, words: &str) {
    let verdicts = verdicts(report);
    assert!(
        matches!(verdicts[..], [(said, message)] if said == severity && message.contains(words)),
        "{verdicts:?}"
    );
}

fn preview(sandbox: &Sandbox) -> Report {
    sandbox.report(&["--no-cluster"])
}

#[test]
fn only_what_the_change_brings_is_raised() {
    let sandbox = with_web_app();
    let broken = WEB.replace("[a]", "[a, 1], lifecyle: {}");
    sandbox.repo.write("web/web.yaml", &broken).commit();
    sandbox
        .repo
        .write("web/web.yaml", broken.replace("[a, 1]", "[a, b, 1]"));
    assert_eq!(verdicts(&preview(&sandbox)), []);

    sandbox.repo.write(
        "web/web.yaml",
        broken
            .replace("web:1", "")
            .replace("replicas: 1", "replicas: -1"),
    );
    let report = preview(&sandbox);
    assert_eq!(report.findings(), ["invalid-manifest"]);
    assert_one(
        &report,
        "error",
        "spec.replicas must be at least 0; spec.template.spec.containers[name=web].image is missing",
    );
    assert_lacks(&report.finding_messages(), "args");
}

#[test]
fn a_fault_that_only_changes_app_is_not_raised() {
    let sandbox = with_web_app();
    let broken = WEB.replace("replicas", "replica");
    sandbox.repo.write("apps/db.yaml", application("db", "db"));
    sandbox
        .repo
        .write("db/map.yaml", config_map("db", "1"))
        .write("web/map.yaml", config_map("web", "1"));
    sandbox.repo.write("web/web.yaml", &broken).commit();
    sandbox
        .repo
        .remove("web/web.yaml")
        .write("db/web.yaml", &broken);
    assert_eq!(verdicts(preview(&sandbox).assert_code(1)), []);
}

#[test]
fn an_unknown_field_is_dropped_unless_the_apply_is_server_side() {
    let sandbox = with_web_app();
    sandbox.repo.write("web/web.yaml", WEB).commit();
    sandbox
        .repo
        .write("web/web.yaml", WEB.replace("replicas", "replica"));
    let words = "spec.replica is an unknown field (did you mean replicas?)";
    assert_one(&preview(&sandbox), "warning", words);

    sandbox
        .repo
        .commit()
        .write("apps/web.yaml", with_options("ServerSideApply=true"));
    assert_one(&preview(&sandbox), "error", words);
}

#[test]
fn a_server_side_apply_may_send_a_part_of_an_object() {
    let sandbox = with_web_app();
    let part =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}";
    sandbox
        .repo
        .write("web/map.yaml", config_map("web", "1"))
        .commit()
        .write("web/web.yaml", part);
    assert_one(
        &preview(&sandbox),
        "error",
        "unless it exists already: spec.selector is missing",
    );
    sandbox
        .repo
        .write("apps/web.yaml", with_options("ServerSideApply=true"));
    assert_one(
        &preview(&sandbox),
        "warning",
        "only to an object that exists",
    );
    sandbox.repo.write(
        "apps/web.yaml",
        with_options("ServerSideApply=true, Validate=false"),
    );
    assert_eq!(verdicts(&preview(&sandbox)), []);

    // What Argo CD has applied and then leaves out, the server deletes.
    sandbox
        .repo
        .write("web/web.yaml", WEB)
        .commit()
        .write("web/web.yaml", part);
    assert_one(&preview(&sandbox), "error", "spec.selector is missing");
}

#[test]
fn another_selected_app_can_bring_the_crd() {
    let sandbox = with_web_app();
    sandbox.repo.write("web/gauge.yaml", GAUGE).commit();
    sandbox
        .repo
        .write("web/gauge.yaml", GAUGE.replace("size: 3", "size: 11"));
    assert_eq!(verdicts(&preview(&sandbox)), []);
    sandbox
        .repo
        .write("apps/crds.yaml", application("crds", "crds"))
        .write("crds/crd.yaml", GAUGES);
    assert_one(&preview(&sandbox), "error", "spec.size must be at most 10");
}

#[test]
fn a_new_crd_is_held_against_the_objects_that_stay() {
    let sandbox = with_web_app();
    sandbox
        .repo
        .write("web/gauge.yaml", GAUGE)
        .write("web/crd.yaml", GAUGES)
        .commit();
    sandbox
        .repo
        .write("web/crd.yaml", GAUGES.replace("mode:", "style:"));
    assert_one(
        &preview(&sandbox),
        "warning",
        "drop a part of Gauge/g: spec.mode",
    );
    sandbox
        .repo
        .write("web/crd.yaml", GAUGES.replace("maximum: 10", "maximum: 2"));
    assert_one(&preview(&sandbox), "warning", "does not fit its new CRD");
}

#[test]
fn argo_cds_own_kinds_are_checked_in_a_file_and_under_a_parent() {
    let sandbox = with_web_app();
    let misspelt = application("web", "web") + "  syncPolicy: {automated: {selfheal: true}}\n";
    sandbox
        .repo
        .write("web/web.yaml", WEB)
        .commit()
        .write("apps/web.yaml", &misspelt);
    let words = "spec.syncPolicy.automated.selfheal is an unknown field (did you mean selfHeal?)";
    assert_one(&preview(&sandbox), "warning", words);

    sandbox.repo.write("root.yaml", application("root", "apps"));
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web"))
        .commit();
    sandbox.repo.write("apps/web.yaml", &misspelt);
    assert_one(&preview(&sandbox), "warning", words);

    let project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: a}, spec: {sourceRepos: '*'}}";
    sandbox.repo.commit().write("apps/project.yaml", project);
    assert_one(
        &preview(&sandbox),
        "error",
        "spec.sourceRepos is a string, not a list",
    );
}

#[test]
fn against_the_cluster_an_old_fault_is_marked_and_a_dry_run_has_the_last_word() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let namespace = crate::support::ApiServer::shared().new_namespace("validity");
    let web = WEB.replace(
        "{name: web}",
        &format!("{{name: web, namespace: {namespace}}}"),
    );
    argocd.store(&application("web", "web"));
    sandbox
        .repo
        .write("web/web.yaml", web.replace("replicas: 1", "replicas: -1"))
        .commit();
    assert_eq!(verdicts(&sandbox.report(&["web"])), []);

    let report = sandbox.report(&["web", "--live"]);
    assert_one(&report, "error", "spec.replicas");
    assert_eq!(report.app("web")["findings"][0]["existing"], true);

    let report = sandbox.report(&["web", "--server-side"]);
    assert_eq!(verdicts(&report), []);
    assert_contains(report.finding("dry-run-rejected"), "spec.replicas");
}
