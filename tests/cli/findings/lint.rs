//! `--lint`, with real conftest.

use super::with_web_app;
use crate::support::{Sandbox, assert_contains, config_map};

const POLICY: &str = r#"package main

deny contains message if {
	input.data.value == "latest"
	message := sprintf("%s is not pinned", [input.metadata.name])
}
"#;

/// The base already breaks the policy once.
fn sandbox(added: &str) -> (Sandbox, String) {
    let sandbox = with_web_app();
    sandbox
        .repo
        .write("web/old.yaml", config_map("old", "latest"))
        .commit();
    sandbox.repo.write("web/new.yaml", config_map("new", added));
    let command = format!(
        "conftest test --policy '{}' -",
        sandbox.write("policy.rego", POLICY)
    );
    (sandbox, command)
}

#[test]
fn reports_the_violation_that_the_change_introduces() {
    let (sandbox, command) = sandbox("latest");
    let report = sandbox.report(&["--no-cluster", "--lint", &command, "--fail-on", "lint"]);
    assert_eq!(report.assert_code(3).findings(), ["lint"]);
    assert_contains(report.finding("lint"), "new is not pinned");
}

#[test]
fn an_old_violation_and_a_new_tally_are_not_findings() {
    let (sandbox, command) = sandbox("pinned");
    let report = sandbox.report(&["--no-cluster", "--lint", &command, "--fail-on", "lint"]);
    assert!(
        report.assert_code(1).findings().is_empty(),
        "{}",
        report.output
    );
}

#[test]
fn a_policy_that_does_not_compile_is_not_a_pass() {
    let (sandbox, command) = sandbox("pinned");
    sandbox.write("policy.rego", "package main\ndeny {{{");
    let report = sandbox.report(&["--no-cluster", "--lint", &command]);
    assert_contains(&report.assert_code(2).errors(), "policy.rego");
}
