//! Help, and hints for what a newcomer types.

use crate::support::{Sandbox, application, assert_contains, assert_lacks, config_map};

/// The last commit edits `web`, and the working tree edits `api`.
fn edited_twice() -> Sandbox {
    let sandbox = Sandbox::new();
    for app in ["web", "api"] {
        (sandbox.repo)
            .write(&format!("apps/{app}.yaml"), application(app, app))
            .write(&format!("{app}/map.yaml"), config_map(app, "1"));
    }
    (sandbox.repo.commit())
        .write("web/map.yaml", config_map("web", "2"))
        .commit()
        .write("api/map.yaml", config_map("api", "2"));
    sandbox
}

#[test]
fn the_short_help_fits_sixty_lines_and_starts_with_examples() {
    let sandbox = Sandbox::new();
    for args in [&["-h"][..], &["render", "-h"], &["demo", "-h"]] {
        let text = sandbox.command(args).in_terminal(80, 24).finish().text;
        assert!(text.lines().count() <= 60, "{text}");
        assert_lacks(&text, "--kube-version");
    }
    let short = sandbox.run(&["-h"]).stdout;
    assert!(short.find("Examples:").unwrap() < short.find("Commands:").unwrap());
    assert_contains(&short, "--live");
    assert_contains(&sandbox.run(&["--help"]).stdout, "--kube-version");
}

#[test]
fn a_command_shows_only_the_flags_that_it_uses() {
    let sandbox = Sandbox::new();
    for (command, shown, unused) in [
        ("cache", "--cache-dir", "--base"),
        ("link", "--dir", "--kubeconfig"),
        ("demo", "--output", "--context "),
        ("generate", "--base", "--selector"),
        ("doctor", "--context", "--fail-on"),
    ] {
        let help = sandbox.run(&[command, "--help"]).stdout;
        assert_contains(&help, shown);
        assert_lacks(&help, unused);
    }
}

#[test]
fn commit_previews_that_commit_alone() {
    let sandbox = edited_twice();
    let args = ["affected", "--no-cluster", "-o", "name", "--commit", "HEAD"];
    let over_a_variable = sandbox.command(&args).env("ARGOCD_DIFF_BASE", "main");
    assert_eq!(over_a_variable.run().stdout, "argocd/web\n");
    (sandbox.run(&["--commit", "HEAD", "--base", "main"])).assert_fails_with(&["names both sides"]);
}

#[test]
fn what_names_no_app_gets_the_hint_that_fits() {
    let sandbox = edited_twice();
    for (words, hint) in [
        (&["doctr"][..], "`kubectl argocd-diff doctor`"),
        (&["help", "render"], "`kubectl argocd-diff render --help`"),
        (&["main..HEAD"], "--base main --target HEAD"),
        (&["HEAD~3"], "--commit HEAD~3"),
        (&["HEAD"], "--commit HEAD"),
        (&["wbe"], "matches `wbe`"),
    ] {
        let run = sandbox.command(words).args(["--no-cluster"]).run();
        run.assert_fails_with(&[hint]);
    }
    // There is no cluster to look the name up in.
    sandbox
        .run(&["doctr"])
        .assert_fails_with(&["argocd-diff doctor`"]);
}

#[test]
fn a_workloads_namespace_is_told_from_the_apps() {
    let sandbox = edited_twice();
    sandbox.argocd().store(&application("web", "web"));
    (sandbox.run(&["-n", "web"])).assert_fails_with(&["not the one that they deploy to"]);
}

#[test]
fn generate_lists_a_sets_apps_by_name() {
    let sandbox = edited_twice();
    let set = "
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shops, namespace: argocd}
spec:
  generators: [{list: {elements: [{shop: east}, {shop: west}]}}]
  template:
    metadata: {name: '{{shop}}'}
    spec:
      project: default
      source: {repoURL: 'https://git.example.test/org/gitops.git', path: web}
      destination: {name: in-cluster, namespace: '{{shop}}'}
";
    sandbox.repo.write("set.yaml", set);
    let run = sandbox.run(&["generate", "set.yaml", "--no-cluster", "-o", "name"]);
    assert_eq!(run.assert_code(0).stdout, "argocd/east\nargocd/west\n");
}
