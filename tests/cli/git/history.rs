//! Which two trees are compared when the branch and its base have both moved.

use super::{add_app, report_in, set_value, values, without_cluster};
use crate::support::{Sandbox, assert_contains};

/// On `topic`, which edits `web`. Since then `main` has edited `db`.
pub fn diverged() -> Sandbox {
    let sandbox = without_cluster();
    let repo = &sandbox.repo;
    add_app(repo, "web", "start");
    add_app(repo, "db", "start");
    repo.commit().branch("topic");
    set_value(repo, "web", "topic");
    repo.commit().checkout("main");
    set_value(repo, "db", "main");
    repo.commit().checkout("topic");
    sandbox
}

pub const TOPIC_CHANGE: [&str; 1] = ["web: start -> topic"];

#[test]
fn a_branch_that_is_behind_is_merged_with_its_base() {
    let sandbox = diverged();
    let repo = &sandbox.repo;
    let report = report_in(&sandbox, repo.root(), &[]);
    assert_eq!(values(&report), TOPIC_CHANGE);
    assert_eq!(
        report.json["base"]["commit"],
        repo.git(&["rev-parse", "main"])
    );
}

#[test]
fn no_merge_compares_with_the_merge_base() {
    let sandbox = diverged();
    let repo = &sandbox.repo;
    let report = report_in(&sandbox, repo.root(), &["--no-merge"]);
    assert_eq!(values(&report), TOPIC_CHANGE);
    let merge_base = repo.git(&["merge-base", "main", "topic"]);
    assert_eq!(report.json["base"]["commit"], merge_base);
}

#[test]
fn a_conflict_is_a_warning_and_the_merge_base_is_used() {
    let sandbox = diverged();
    set_value(&sandbox.repo, "db", "topic");
    let report = report_in(&sandbox, sandbox.repo.root(), &[]);
    assert_eq!(
        values(&report),
        ["db: start -> topic", "web: start -> topic"]
    );
    assert_contains(&report.warnings(), "conflicts with main in db/map.yaml");
}

#[test]
fn a_detached_head_is_compared_like_a_branch() {
    let sandbox = diverged();
    sandbox.repo.checkout("--detach");
    let report = report_in(&sandbox, sandbox.repo.root(), &[]);
    assert_eq!(values(&report), TOPIC_CHANGE);
}

#[test]
fn a_named_target_leaves_the_working_tree_out() {
    let sandbox = diverged();
    set_value(sandbox.repo.checkout("main"), "db", "uncommitted");
    let report = report_in(&sandbox, sandbox.repo.root(), &["--target", "topic"]);
    assert_eq!(values(&report), TOPIC_CHANGE);
}
