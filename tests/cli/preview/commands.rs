//! `affected`, `render`, `demo`, `version` and the exit codes.

use super::edited_web;
use crate::support::manifests::documents;
use crate::support::{Sandbox, application, assert_contains, assert_lacks, config_map};

const SECRET: &str =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: CANARY}\n";

#[test]
fn a_failure_beats_a_finding_which_beats_a_difference() {
    let sandbox = edited_web();
    let code = |args: &[&str]| sandbox.command(&["--no-cluster"]).args(args).run().code;
    sandbox.repo.write("web/again.yaml", config_map("web", "3"));
    assert_eq!(code(&["--fail-on", "error"]), Some(1));
    assert_eq!(code(&["--fail-on", "info", "--exit-code=false"]), Some(3));
    sandbox
        .repo
        .write("apps/broken.yaml", application("broken", "nowhere"));
    assert_eq!(code(&["--fail-on", "repeated-resource"]), Some(2));
    sandbox.repo.commit();
    assert_eq!(code(&[]), Some(0));
}

#[test]
fn affected_shows_the_chain_of_files_and_starts_no_tool() {
    let sandbox = edited_web();
    sandbox
        .repo
        .write("web/kustomization.yaml", "resources: [../base]\n");
    sandbox
        .repo
        .write("base/kustomization.yaml", "resources: [cm.yaml]\n");
    sandbox
        .repo
        .write("base/cm.yaml", config_map("base", "1"))
        .commit();
    sandbox.repo.write("base/cm.yaml", config_map("base", "2"));
    sandbox.only_tools(&["git"]);

    let output = sandbox.run(&["affected", "--no-cluster"]);
    assert_eq!(
        output.assert_code(0).stdout,
        "argocd/web\n  web/kustomization.yaml → base/kustomization.yaml → base/cm.yaml\n"
    );
    let report = sandbox.report(&["--no-cluster", "affected"]);
    assert_eq!(report.app("web")["reasons"][0], "base/cm.yaml");
}

#[test]
fn render_prints_the_target_side_with_secrets_masked() {
    let sandbox = edited_web();
    sandbox.repo.write("web/secret.yaml", SECRET).commit();
    let output = sandbox.run(&["render", "--no-cluster"]);
    let objects = documents(&output.assert_code(0).stdout);
    assert_eq!(objects[0]["data"]["value"], "2");
    assert_eq!(objects[1]["metadata"]["namespace"], "default");
    assert_lacks(&output.text(), "CANARY");
    assert_contains(
        &sandbox
            .run(&["render", "web", "--no-cluster", "--show-secrets"])
            .stdout,
        "CANARY",
    );
}

#[test]
fn render_writes_one_file_per_resource_inside_its_folder() {
    let sandbox = edited_web();
    sandbox.repo.write(
        "web/odd.yaml",
        config_map("../../up", "1") + &config_map("..-..-up", "2"),
    );
    let folder = sandbox.path("out");
    sandbox
        .command(&["render", "--no-cluster", "--output-dir"])
        .args([&folder])
        .run()
        .assert_code(0);
    let value = |name: &str| {
        documents(&sandbox.read(&format!("out/argocd/web/{name}")))[0]["data"]["value"].clone()
    };
    assert_eq!(value("configmap_default_web.yaml"), "2");
    assert_eq!(value("configmap_default_..-..-up.yaml"), "1");
    assert_eq!(value("configmap_default_..-..-up_2.yaml"), "2");
}

#[test]
fn render_prints_what_it_can_and_fails_for_the_rest() {
    let sandbox = edited_web();
    sandbox
        .repo
        .write("apps/broken.yaml", application("broken", "nowhere"));
    let output = sandbox.run(&["render", "--no-cluster"]);
    output.assert_fails_with(&["argocd/broken", "nowhere"]);
    assert_eq!(documents(&output.stdout).len(), 1);
}

#[test]
fn render_needs_no_base_branch() {
    let sandbox = edited_web();
    sandbox.repo.git(&["branch", "--move", "trunk"]);
    let report = sandbox.report(&["render", "--no-cluster"]);
    assert_eq!(report.assert_code(0).json["items"][0]["data"]["value"], "2");
}

#[test]
fn the_demo_needs_nothing_but_git() {
    let sandbox = Sandbox::new();
    let with_helm = sandbox.report(&["demo"]);
    assert!(
        with_helm
            .assert_code(0)
            .changes()
            .contains(&"web: modified ConfigMap/nginx".to_owned())
    );

    sandbox.only_tools(&["git"]);
    let plain = sandbox.report(&["demo"]);
    assert_eq!(
        plain.assert_code(0).changes().len(),
        with_helm.changes().len()
    );
    assert_eq!(plain.warnings(), "");
}

#[test]
fn the_demo_keeps_its_sample_but_overwrites_nothing() {
    let sandbox = Sandbox::new();
    let changes = sandbox.report(&["demo", "../sample"]).changes();
    assert_eq!(
        sandbox
            .report(&["-C", "../sample", "--no-cluster"])
            .assert_code(1)
            .changes(),
        changes
    );
    sandbox
        .run(&["demo", "../sample"])
        .assert_fails_with(&["not empty"]);
}

#[test]
fn the_version_is_the_packages() {
    let output = Sandbox::new().run(&["version"]);
    assert_contains(&output.assert_code(0).stdout, env!("CARGO_PKG_VERSION"));
}

#[test]
fn progress_shows_on_a_terminal_only() {
    let sandbox = edited_web();
    assert_eq!(sandbox.run(&["--no-cluster"]).stderr, "");
    let shown = |args: &[&str]| sandbox.command(args).in_terminal(80, 50).finish().text;
    assert_contains(&shown(&["--no-cluster"]), "Looking for apps");
    assert_lacks(&shown(&["--no-cluster", "--quiet"]), "Looking for apps");
}
