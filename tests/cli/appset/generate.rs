//! The `generate` command.

use super::{generate, names, set, with_cluster};
use crate::support::{Sandbox, application, assert_contains};

const LIST: &str = "list: {elements: [{env: prod}, {env: dev}]}";
const DIRECTORIES: &str = "git: {repoURL: $REPO, revision: HEAD, directories: [{path: apps/*}]}";

#[test]
fn a_file_needs_neither_a_checkout_nor_a_cluster() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "elsewhere/set.yaml",
        set("list: {elements: [{env: dev}]}", "{{.env}}", "web"),
    );
    let command = sandbox.command(&["generate", "set.yaml", "--no-cluster"]);
    insta::assert_snapshot!(command.current_dir(sandbox.path("elsewhere")).run().assert_code(0).stdout, @"
    ---
    # ApplicationSet argocd/fleet
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev
      namespace: argocd
    spec:
      destination:
        namespace: default
        server: https://kubernetes.default.svc
      project: default
      source:
        path: web
        repoURL: https://git.example.test/org/gitops.git
        targetRevision: HEAD
    ");
}

#[test]
fn a_git_generator_needs_no_base_branch() {
    let sandbox = Sandbox::new();
    sandbox.repo.branch("trunk").write("apps/web/a.yaml", "");
    let output = generate(
        &sandbox,
        DIRECTORIES,
        "{{.path.basename}}",
        &["--no-cluster"],
    );
    assert_eq!(names(&output), ["web"]);
}

#[test]
fn a_file_is_read_on_the_target_side() {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("set.yaml", set(LIST, "old-{{.env}}", "web"))
        .commit();
    sandbox
        .repo
        .write("set.yaml", set(LIST, "new-{{.env}}", "web"));
    let args = ["generate", "set.yaml", "--no-cluster", "-o", "json"];
    assert_eq!(names(&sandbox.run(&args)), ["new-dev", "new-prod"]);
    let on_main = sandbox.command(&args).args(["--target", "main"]).run();
    assert_eq!(names(&on_main), ["old-dev", "old-prod"]);
}

#[test]
fn a_name_finds_the_set_as_its_parent_renders_it() {
    let (sandbox, argocd) = with_cluster();
    argocd.store(&application("root", "fleet").replace("namespace: default", "namespace: $ARGOCD"));
    argocd.store(&set(LIST, "old-{{.env}}", "web"));
    let run = |name| sandbox.run(&["generate", name, "-o", "json"]);
    assert_eq!(names(&run("fleet")), ["old-dev", "old-prod"]);
    sandbox
        .repo
        .write("fleet/set.yaml", set(LIST, "new-{{.env}}", "web"));
    assert_eq!(names(&run("fleet")), ["new-dev", "new-prod"]);
    run("flet").assert_fails_with(&[
        "neither a file nor a known ApplicationSet",
        "did you mean `fleet`?",
    ]);
}

#[test]
fn a_failure_names_the_set_and_prints_no_list() {
    let sandbox = Sandbox::new();
    for (name, cause) in [
        ("same", "duplicate name"),
        ("{{.env | upper 1}}", "metadata.name"),
    ] {
        let output = generate(&sandbox, LIST, name, &["--no-cluster"]);
        output.assert_fails_with(&["argocd/fleet", cause]);
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_set_that_yields_nothing_says_so() {
    let output = generate(
        &Sandbox::new(),
        "list: {elements: []}",
        "app",
        &["--no-cluster"],
    );
    assert_eq!(names(&output), [""; 0]);
    assert_contains(&output.stderr, "yield no Application");
}

#[test]
fn files_may_be_saved_by_any_editor() {
    let sandbox = Sandbox::new();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str| Vec::from_iter(windows(text).encode_utf16().flat_map(u16::to_le_bytes));
    let files = "git: {repoURL: $REPO, revision: HEAD, files: [{path: envs}]}";
    sandbox
        .repo
        .write("set.yaml", utf16(&set(files, "{{.env}}", "web")))
        .write("envs/with mark.json", windows("{\n  \"env\": \"bom\"\n}\n"))
        .write("envs/größe.yaml", utf16("env: utf16\n"))
        .commit();
    let output = sandbox.run(&["generate", "set.yaml", "--no-cluster", "-o", "json"]);
    assert_eq!(names(&output), ["bom", "utf16"]);
}
