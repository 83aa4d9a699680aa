//! What only the remote knows: its default branch, and where its branches and tags are now.

use serde_json::json;

use super::{WEB_CHANGE, report_in, set_value, two_apps, values};
use crate::support::{REPO_URL, Repo, Sandbox, application, assert_contains, config_map};

/// Clones the sandbox's repository, which the apps call [`REPO_URL`].
fn clone(sandbox: &Sandbox) -> Repo {
    sandbox.repo.git(&["clone", ".", "../clone"]);
    sandbox.set_env("ARGOCD_DIFF_REPO_URL", REPO_URL);
    Repo::at(sandbox.path("clone"))
}

fn lose_remote(clone: &Repo) {
    clone.git(&["remote", "set-url", "origin", "/gone/org/gitops.git"]);
}

/// A CI job's checkout of an edit to `web`. The default branch is `develop`, beside a `main`.
fn job() -> (Sandbox, Repo) {
    let sandbox = two_apps();
    let named = application("db", "db").replace("HEAD", "develop");
    sandbox
        .repo
        .branch("develop")
        .write("apps/db.yaml", named)
        .commit();
    let clone = clone(&sandbox);
    clone.git(&["remote", "set-head", "origin", "--delete"]);
    set_value(clone.checkout("--detach"), "web", "new");
    (sandbox, clone)
}

const BASES: [&[&str]; 2] = [&["--base=origin/develop"], &[]];

#[test]
fn the_remote_names_the_default_branch_that_the_clone_does_not() {
    let (sandbox, clone) = job();
    for base in BASES {
        let report = report_in(&sandbox, clone.root(), base);
        assert_eq!(values(&report), WEB_CHANGE);
        assert_eq!(report.json["base"]["ref"], "origin/develop");
        assert_eq!(report.warnings(), "");
    }
}

#[test]
fn the_job_names_the_default_branch_of_its_own_repository_or_else_the_guess_is_stated() {
    let (sandbox, clone) = job();
    lose_remote(&clone);
    let command = |base| sandbox.command(base).current_dir(clone.root());
    let event = |name: &str| {
        let repository = json!({"default_branch": "develop", "full_name": name});
        sandbox.write("event.json", json!({"repository": repository}).to_string())
    };
    for base in BASES {
        let gitlab = command(base).env("CI_DEFAULT_BRANCH", "develop");
        let github = command(base).env("GITHUB_EVENT_PATH", event("org/gitops"));
        for report in [gitlab.report(), github.report()] {
            assert_eq!(values(&report), WEB_CHANGE);
            assert_eq!(report.warnings(), "");
        }
        let other = command(base).env("GITHUB_EVENT_PATH", event("org/shop"));
        let report = other.report();
        assert_eq!(report.gaps(), ["default-branch"]);
        assert_contains(
            &report.warnings(),
            "guessed to be main, but could be develop",
        );
    }
    clone.git(&["checkout", "--", "."]);
    clone.write("README.md", "No app reads this.");
    command(BASES[0]).run().assert_code(0);
}

#[test]
fn a_pinned_branch_or_tag_is_read_as_the_remote_has_it_now() {
    for (pin, create) in [("stable", "branch"), ("v1.0.0", "tag")] {
        let sandbox = two_apps();
        let origin = &sandbox.repo;
        origin.git(&[create, pin]);
        origin
            .write(
                "apps/web.yaml",
                (application("web", "web").replace("HEAD", pin))
                    .replace("namespace: default", "namespace: web"),
            )
            .commit();
        let clone = clone(&sandbox);
        origin
            .write("web/map.yaml", config_map("web", "moved"))
            .commit();
        origin.git(&[create, "--force", pin]);

        clone.write(
            "apps/new.yaml",
            application("new", "web").replace("HEAD", pin),
        );
        let report = report_in(&sandbox, clone.root(), &[]);
        assert_eq!(values(&report), ["new: none -> moved"], "{pin}");

        lose_remote(&clone);
        let report = report_in(&sandbox, clone.root(), &[]);
        assert_eq!(values(&report), ["new: none -> old"], "{pin}");
        assert_contains(&report.warnings(), "may be out of date");

        // Nothing at the pin is rendered now, so the remote is not asked.
        set_value(clone.remove("apps/new.yaml"), "db", "new");
        assert_eq!(
            report_in(&sandbox, clone.root(), &[]).warnings(),
            "",
            "{pin}"
        );
    }
}

#[test]
fn a_version_names_one_tag_and_a_range_beats_a_branch_of_its_name() {
    let sandbox = two_apps();
    let repo = &sandbox.repo;
    repo.git(&["branch", "1.x"]);
    repo.git(&["tag", "1.3.0"]);
    set_value(repo, "web", "tagged");
    repo.commit();
    for tag in ["v1.4.0", "web/1.3.0"] {
        repo.git(&["tag", tag]);
    }
    let added_at = |pin: &str| {
        let app = application("new", "web").replace("HEAD", pin);
        repo.write("apps/new.yaml", app);
        report_in(&sandbox, repo.root(), &["--repo-url", REPO_URL])
    };
    lose_remote(repo);
    for pin in ["1.x", "1.3.0\n    tagPrefix: web/"] {
        assert_eq!(values(&added_at(pin)), ["new: none -> tagged"], "{pin}");
    }
}
