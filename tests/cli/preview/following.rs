//! Which sources follow the change.

use crate::support::{REPO_URL, Sandbox, application, assert_contains, config_map};

fn at(name: &str, revision: &str) -> String {
    application(name, "web").replace(
        "targetRevision: HEAD",
        &format!("targetRevision: '{revision}'"),
    )
}

/// The apps all read `web/`, which the branch `feature` edits.
fn feature_branch(apps: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo.write("apps.yaml", apps.concat());
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.git(&["tag", "v1.0.0"]);
    sandbox.repo.git(&["branch", "release"]);
    sandbox
        .repo
        .branch("feature")
        .write("web/cm.yaml", config_map("web", "2"))
        .commit();
    sandbox
}

fn changed_apps(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let changes = sandbox
        .command(&["--no-cluster"])
        .args(args)
        .report()
        .changes();
    changes
        .iter()
        .map(|change| change.replace(": modified ConfigMap/web", ""))
        .collect()
}

#[test]
fn the_base_the_checked_out_branch_and_tracked_revisions_follow() {
    let revisions = [
        "",
        "HEAD",
        "feature",
        "main",
        "refs/heads/main",
        "release",
        "v1.0.0",
    ];
    let apps: Vec<_> = std::iter::zip('a'.., revisions)
        .map(|(name, revision)| at(&format!("app-{name}"), revision))
        .collect();
    let sandbox = feature_branch(&apps);
    assert_eq!(
        changed_apps(&sandbox, &[]),
        ["app-a", "app-b", "app-c", "app-d", "app-e"]
    );
    assert!(changed_apps(&sandbox, &["--track", "release"]).contains(&"app-f".to_owned()));
}

#[test]
fn a_base_that_apps_follow_replaces_the_default_branch() {
    let sandbox = feature_branch(&[at("on-main", "main"), at("on-release", "release")]);
    assert_eq!(
        changed_apps(&sandbox, &["--base", "release"]),
        ["on-release"]
    );
}

#[test]
fn the_default_branch_stands_in_for_a_commit_or_a_stacked_branch() {
    let sandbox = feature_branch(&[at("web", "main")]);
    assert_eq!(changed_apps(&sandbox, &["--base", "HEAD~1"]), ["web"]);
    assert_eq!(changed_apps(&sandbox, &["--base", "release"]), ["web"]);
}

#[test]
fn a_pinned_app_is_pointed_out_and_read_at_its_own_revision() {
    let sandbox = feature_branch(&[at("edge", "main"), at("frozen", "1.x")]);
    let report = sandbox.report(&["--no-cluster", "frozen"]);
    assert_contains(
        report.assert_code(0).finding("pinned"),
        "web/cm.yaml at 1.x",
    );

    let rendered = sandbox.report(&["render", "frozen", "--no-cluster"]);
    assert_eq!(
        rendered.assert_code(0).json["items"][0]["data"]["value"],
        "1"
    );
}

#[test]
fn ssh_spellings_follow_and_look_alikes_do_not() {
    let from = |name, url| application(name, "web").replace(REPO_URL, url);
    let sandbox = feature_branch(&[
        from("ssh", "git@git.example.test:org/gitops"),
        from("other", "https://git.example.test/org/internal-gitops.git"),
    ]);
    assert_eq!(changed_apps(&sandbox, &[]), ["ssh"]);
}

#[test]
fn a_repository_that_no_app_names_is_an_error_and_not_no_changes() {
    let upstream = "https://git.example.test/upstream/platform.git";
    let sandbox = feature_branch(&[application("web", "web").replace(REPO_URL, upstream)]);
    sandbox.run(&["--no-cluster"]).assert_fails_with(&[
        REPO_URL,
        &format!("{upstream} at HEAD"),
        "--repo-url",
    ]);
    assert_eq!(changed_apps(&sandbox, &["--repo-url", upstream]), ["web"]);
}

#[test]
fn a_branch_that_no_app_follows_is_a_warning_that_names_the_revisions_seen() {
    let sandbox = feature_branch(&[at("web", "release")]);
    assert_contains(
        &sandbox.report(&["--no-cluster"]).warnings(),
        "follow release",
    );
}

#[test]
fn a_symlink_that_leaves_the_repository_fails_apps_that_never_read_it() {
    let sandbox = feature_branch(&[at("web", "main")]);
    sandbox
        .repo
        .checkout("main")
        .symlink("docs/link", "../../outside");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(2).failed(), ["web"]);
    assert_contains(&report.warnings(), "docs/link");
}
