//! Every kind of clone gives the same answer, and none is written to.

use super::history::{TOPIC_CHANGE, diverged};
use super::{add_app, report_in, set_value, values, without_cluster};
use crate::support::{REPO_URL, Repo, Sandbox, application, assert_contains, tools};

/// Clones the sandbox's repository with `topic` checked out.
fn clone(sandbox: &Sandbox, options: &[&str]) -> Repo {
    let origin = sandbox.repo.checkout("main");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    let url = format!("file://{}", origin.root().display());
    let command = sandbox.program("git", &["clone", "--branch=topic", &url, "../clone"]);
    command.args(options).run().assert_code(0);
    sandbox.set_env("ARGOCD_DIFF_REPO_URL", REPO_URL);
    Repo::at(sandbox.path("clone"))
}

#[test]
fn a_partial_clone_fetches_what_it_lacks() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let sandbox = diverged();
        let clone = clone(&sandbox, &[filter]);
        let report = report_in(&sandbox, clone.root(), &[]);
        assert_eq!(values(&report), TOPIC_CHANGE, "{filter}");
    }
}

#[test]
fn a_sparse_checkout_renders_apps_outside_its_cone() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let sandbox = diverged();
        sandbox.repo.git(&["sparse-checkout", "set", index, "apps"]);
        assert!(!sandbox.path("repo/web").exists());
        let report = report_in(&sandbox, sandbox.repo.root(), &[]);
        assert_eq!(values(&report), TOPIC_CHANGE, "{index}");
    }
}

#[test]
fn a_linked_worktree_has_its_own_branch_and_edits() {
    let sandbox = diverged();
    set_value(sandbox.repo.checkout("main"), "db", "in the main worktree");
    sandbox.repo.git(&["worktree", "add", "../linked", "topic"]);
    let linked = Repo::at(sandbox.path("linked"));
    set_value(&linked, "web", "linked");
    let report = report_in(&sandbox, linked.root(), &[]);
    assert_eq!(values(&report), ["web: start -> linked"]);
}

#[test]
fn a_run_in_a_subfolder_sees_the_whole_repository() {
    let sandbox = diverged();
    let report = report_in(&sandbox, &sandbox.path("repo/db"), &[]);
    assert_eq!(values(&report), TOPIC_CHANGE);
}

#[test]
fn reftable_is_read_through_git() {
    let sandbox = diverged();
    let git = tools::path("newgit");
    sandbox.script("git", &format!("exec '{}' \"$@\"", git.display()));
    let clone = clone(&sandbox, &["--ref-format=reftable"]);
    assert!(clone.root().join(".git/reftable").is_dir());
    assert_eq!(
        values(&report_in(&sandbox, clone.root(), &[])),
        TOPIC_CHANGE
    );

    let detach = sandbox.program("git", &["checkout", "--detach"]);
    detach.current_dir(clone.root()).run().assert_code(0);
    add_app(&clone, "new", "untracked");
    let report = report_in(&sandbox, clone.root(), &[]);
    assert_eq!(values(&report), ["new: none -> untracked", TOPIC_CHANGE[0]]);
}

#[test]
fn a_shallow_clone_fails_with_the_command_that_mends_it() {
    let sandbox = diverged();
    let clone = clone(&sandbox, &["--depth=1", "--no-single-branch"]);
    let output = sandbox.command(&[]).current_dir(clone.root()).run();
    output.assert_fails_with(&["shallow clone", "git fetch --unshallow origin"]);

    clone.git(&["fetch", "--unshallow", "origin"]);
    assert_eq!(
        values(&report_in(&sandbox, clone.root(), &[])),
        TOPIC_CHANGE
    );
}

/// The app `web` renders a folder of the submodule `vendor`, whose pointer `topic` moves.
fn moved_submodule() -> Sandbox {
    let sandbox = without_cluster();
    let library = Repo::init(sandbox.path("library"));
    set_value(&library, "web", "old");
    library.commit();
    let repo = &sandbox.repo;
    let url = library.root().to_str().unwrap();
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        url,
        "vendor",
    ]);
    repo.write("apps/web.yaml", application("web", "vendor/web"));
    repo.commit().branch("topic");
    let vendor = Repo::at(sandbox.path("repo/vendor"));
    set_value(&vendor, "web", "new");
    vendor.commit();
    repo.commit();
    sandbox
}

#[test]
fn a_moved_submodule_pointer_shows_what_changed_inside() {
    let sandbox = moved_submodule();
    let report = report_in(&sandbox, sandbox.repo.root(), &[]);
    assert_eq!(values(&report), ["web: old -> new"]);
}

#[test]
fn the_variables_of_a_commit_hook_do_not_reach_a_submodule() {
    let sandbox = moved_submodule();
    let command = sandbox.command(&["affected"]);
    let in_hook = command.env("GIT_INDEX_FILE", sandbox.path("repo/.git/index"));
    let in_hook = in_hook.env("GIT_WORK_TREE", sandbox.repo.root()).run();
    assert_contains(&in_hook.stdout, "vendor/web/map.yaml");
    assert_eq!(in_hook.stdout, sandbox.run(&["affected"]).stdout);
}

#[test]
fn a_submodule_that_is_not_cloned_fails_the_apps_in_it() {
    let sandbox = moved_submodule();
    let clone = clone(&sandbox, &[]);
    let report = report_in(&sandbox, clone.root(), &[]);
    assert_eq!(report.assert_code(2).failed(), ["web"]);
    assert_contains(&report.errors(), "git submodule update");
}

#[test]
fn a_submodule_that_git_would_not_update_is_an_empty_folder() {
    let sandbox = moved_submodule();
    let repo = &sandbox.repo;
    repo.git(&[
        "config",
        "--file=.gitmodules",
        "submodule.vendor.update",
        "none",
    ]);
    let report = report_in(&sandbox, repo.root(), &[]);
    assert_contains(&report.assert_code(2).errors(), "vendor/web does not exist");
}

#[test]
fn submodules_are_empty_folders_where_argo_cd_has_them_switched_off() {
    let sandbox = moved_submodule();
    let argocd = sandbox.argocd();
    let app = application("web", "vendor") + "    directory: {recurse: true}\n";
    argocd.store(&app);
    let report = || sandbox.report(&["--no-cluster=false"]);
    assert_eq!(values(&report()), ["web: old -> new"]);
    argocd.set_params(&[("reposerver.enable.git.submodule", "false")]);
    report().assert_code(0);
}

#[test]
fn another_clone_inside_the_checkout_changes_nothing() {
    let sandbox = super::two_apps();
    Repo::init(sandbox.path("repo/tools"))
        .write("a.yaml", "")
        .commit();
    assert_eq!(sandbox.report(&[]).assert_code(0).warnings(), "");
}
