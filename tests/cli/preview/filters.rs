//! `APP`, `--selector`, `--project` and `--all`.

use super::parent;
use crate::support::{Sandbox, application, assert_contains, config_map};

fn team_app(name: &str, path: &str, team: &str) -> String {
    application(name, path)
        .replace(
            "metadata:\n",
            &format!("metadata:\n  labels: {{team: {team}}}\n"),
        )
        .replace("project: default", &format!("project: {team}"))
}

/// `root` renders `web-a` and `web-b`, which the change reaches, and `idle`, which it does not.
fn two_teams() -> Sandbox {
    let sandbox = Sandbox::new();
    let apps = [
        team_app("web-a", "web", "a"),
        team_app("web-b", "web", "b"),
        application("idle", "idle"),
    ];
    sandbox
        .repo
        .write("root.yaml", parent("root", "apps", "argocd"))
        .write("apps/all.yaml", apps.concat());
    sandbox
        .repo
        .write("idle/cm.yaml", config_map("idle", "1"))
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    sandbox
}

#[test]
fn each_filter_narrows_the_report() {
    let sandbox = two_teams();
    let cases: [(&[&str], &[&str]); 7] = [
        (&["web-a"], &["web-a"]),
        (&["argocd/web-*"], &["web-a", "web-b"]),
        (&["root"], &["web-a", "web-b"]),
        (&["idle"], &[]),
        (&["-l", "team=b"], &["web-b"]),
        (&["--project", "a"], &["web-a"]),
        (&["--all"], &["idle", "root", "web-a", "web-b"]),
    ];
    for (args, expected) in cases {
        assert_eq!(
            sandbox
                .command(&["--no-cluster"])
                .args(args)
                .report()
                .app_names(),
            expected,
            "{args:?}"
        );
    }
}

#[test]
fn a_parent_that_is_filtered_out_still_rewrites_its_child() {
    let sandbox = two_teams();
    sandbox
        .repo
        .write("apps/all.yaml", application("idle", "web"));
    assert_eq!(
        sandbox.report(&["--no-cluster", "idle"]).changes(),
        ["idle: added ConfigMap/web", "idle: removed ConfigMap/idle"]
    );
}

#[test]
fn a_broken_ancestor_fails_the_run_though_it_is_filtered_out() {
    let sandbox = two_teams();
    sandbox.repo.write(
        "apps/broken.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {\n",
    );
    assert_eq!(
        sandbox
            .report(&["--no-cluster", "idle"])
            .assert_code(2)
            .failed(),
        ["root"]
    );
}

#[test]
fn a_filter_that_matches_no_known_app_does_not_read_as_no_changes() {
    let sandbox = two_teams();
    sandbox
        .run(&["--no-cluster", "idel"])
        .assert_fails_with(&["`idel`", "did you mean `idle`?"]);
    let output = sandbox.run(&["--no-cluster", "-l", "team=c"]);
    output.assert_fails_with(&["no known app matches --selector"]);
    let output = sandbox.run(&["--no-cluster", "--project", "a,defualt"]);
    output.assert_fails_with(&["--project defualt", "did you mean `default`?"]);
}

#[test]
fn an_app_named_like_a_command_goes_after_two_dashes() {
    let sandbox = two_teams();
    sandbox
        .repo
        .write("render.yaml", application("render", "web"));
    let output = sandbox.run(&["--no-cluster", "-o", "summary", "--", "render"]);
    assert_contains(&output.assert_code(1).stdout, "1 to add, 0 to change");
}
