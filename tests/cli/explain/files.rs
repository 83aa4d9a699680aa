//! `unread-file`.

use super::Branch;
use crate::support::{application, config_map};

const NONE: [&str; 0] = [];

fn with_kustomization() -> Branch {
    Branch::from(&[
        ("app.yaml", &application("web", "prod")),
        ("prod/kustomization.yaml", "resources: [../base]\n"),
        (
            "base/kustomization.yaml",
            "resources:\n- a.yaml\n- one\n# - later.yaml\n",
        ),
        ("base/a.yaml", &config_map("a", "1")),
        ("base/one/kustomization.yaml", "resources: [one.yaml]\n"),
        ("base/one/one.yaml", &config_map("one", "1")),
        ("unused/kustomization.yaml", "resources: []\n"),
    ])
}

#[test]
fn what_a_kustomization_does_not_list_is_raised() {
    let branch = with_kustomization();
    branch
        .add("base/b.yaml", &config_map("b", "1"))
        .add("base/c.yaml", &config_map("c", "1"));
    branch.add("base/two/kustomization.yaml", "resources: [two.yaml]\n");
    branch.add("base/two/two.yaml", &config_map("two", "1"));
    let expected = [
        "nothing reads base/b.yaml, base/c.yaml: base/kustomization.yaml does not list it",
        "nothing reads base/two/kustomization.yaml: base/kustomization.yaml does not list its folder",
    ];
    assert_eq!(branch.findings("unread-file"), expected);
    branch.preview(&[]).assert_code(0);
    branch.preview(&["--fail-on=unread-file"]).assert_code(3);
}

#[test]
fn what_is_not_meant_for_an_app_is_not_raised() {
    let branch = with_kustomization();
    for path in [
        "base/later.yaml",
        "base/secret.example.yaml",
        "base/examples/a.yaml",
        "docs/a.yaml",
        ".github/a.yaml",
        "unused/a.yaml",
    ] {
        branch.add(path, &config_map("x", "1"));
    }
    branch
        .add("base/README.md", "apiVersion: v1")
        .add("base/run.sh", "true");
    branch.add(
        "base/skaffold.yaml",
        "apiVersion: skaffold/v4\nkind: Config\n",
    );
    assert_eq!(branch.findings("unread-file"), NONE);
}

#[test]
fn a_value_file_under_a_near_miss_of_its_name_is_raised() {
    let helm = "valueFiles: [values-prod.yaml, ../envs/prod.yaml]\nignoreMissingValueFiles: true";
    let branch = Branch::with_chart(helm, &[]);
    for path in [
        "web/values_prod.yaml",
        "envs/prod.yml",
        "web/values-test.yaml",
        "envs/prod2.yaml",
    ] {
        branch.add(path, "replicas: 2\n");
    }
    let expected = [
        "nothing reads envs/prod.yml: the app's value file is envs/prod.yaml",
        "nothing reads web/values_prod.yaml: the app's value file is web/values-prod.yaml",
    ];
    assert_eq!(branch.findings("unread-file"), expected);
}

#[test]
fn an_application_that_no_parent_picks_up_is_raised() {
    let branch = Branch::from(&[
        (
            "root.yaml",
            &application("root", "apps").replace("namespace: default", "namespace: argocd"),
        ),
        ("apps/web.yaml", &application("web", "web")),
        ("web/a.yaml", &config_map("a", "1")),
        ("other/a.yaml", &config_map("b", "1")),
    ]);
    branch.add("apps/team/one.yaml", &application("one", "other"));
    branch.add("app/two.yaml", &application("two", "other"));
    branch.add("apps/three.yaml", &application("three", "other"));
    let mut found = branch.findings("unread-file");
    found.sort();
    let expected = [
        "nothing reads app/two.yaml: no parent picks it up, as root does those in apps",
        "nothing reads apps/team/one.yaml: the app reads apps without directory.recurse",
    ];
    assert_eq!(found, expected);
}
