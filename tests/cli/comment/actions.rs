//! What `--comment` adds to a GitHub Actions job: a summary and annotations.

use serde_json::json;

use super::host::{Host, Service};
use super::{branch, grow};
use crate::support::{Sandbox, assert_contains, assert_lacks, config_map};

/// A job for a fork, whose token can only read.
fn fork() -> (Sandbox, Host) {
    let sandbox = branch();
    let host = Host::start(Service::GitHub, &sandbox);
    host.state().is_read_only = true;
    let event = json!({"pull_request": {
        "number": 3,
        "head": {"sha": super::head(&sandbox), "repo": {"full_name": "stranger/gitops"}},
        "base": {"repo": {"full_name": "org/gitops"}},
    }});
    sandbox.set_env("GITHUB_REF", "refs/heads/main");
    sandbox.set_env(
        "GITHUB_EVENT_PATH",
        sandbox.write("event", event.to_string()),
    );
    sandbox.set_env("GITHUB_STEP_SUMMARY", sandbox.write("summary", "Before\n"));
    (sandbox, host)
}

#[test]
fn a_fork_has_the_report_in_its_log_and_summary() {
    let (sandbox, _host) = fork();
    let output = sandbox.run(&["--comment", "--exit-code=false"]);
    assert_contains(&output.assert_code(0).stdout, "large");
    assert_contains(&output.stderr, "only in the job's log and summary");
    assert!(sandbox.read("summary").starts_with("Before\n"));
    assert_contains(&sandbox.read("summary"), "+ large");
}

#[test]
fn a_summary_stays_within_githubs_limit_and_says_that_it_is_cut() {
    const LIMIT: usize = 1024 * 1024;
    let (sandbox, _host) = fork();
    sandbox.write("summary", "\n".repeat(LIMIT - 20_000));
    grow(&sandbox, 50);
    sandbox.run(&["--comment", "--show-hidden"]).assert_code(1);
    let summary = sandbox.read("summary");
    assert!(summary.len() <= LIMIT);
    assert_contains(summary.trim(), "**Cut short:**");
    assert_contains(summary.trim(), "/org/gitops/actions/runs/55");
}

#[test]
fn errors_and_findings_are_annotated_where_a_changed_file_has_them() {
    let (sandbox, _host) = fork();
    let claim = |class: &str| {
        let spec = format!("spec: {{storageClassName: {class}}}");
        let head = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}";
        format!("{}---\n{head}\n{spec}\n", config_map("web", "small"))
    };
    let repo = sandbox.repo.checkout("main");
    repo.write("web/config.yaml", claim("slow"))
        .write(
            "api/Chart.yaml",
            "{apiVersion: v2, name: a, version: 1.0.0}",
        )
        .commit()
        .branch("second")
        .write("web/config.yaml", claim("fast"))
        .write("api/templates/a.yaml", "\n\n{{ fail \"50%\\n::error::\" }}")
        .commit();

    let output = sandbox.run(&["--comment", "-o", "json"]);
    serde_json::from_str::<serde_json::Value>(&output.assert_code(2).stdout).unwrap();
    let lines = output.stderr.lines().filter(|line| line.starts_with("::"));
    let [template, claim] = Vec::from_iter(lines).try_into().unwrap();
    assert_contains(template, "::error file=api/templates/a.yaml,line=3,");
    assert_contains(template, "50%25%0A");
    assert_contains(claim, "file=web/config.yaml,line=9,title=immutable-field::");

    let elsewhere = sandbox.command(&["--comment"]).env_remove("GITHUB_ACTIONS");
    assert_lacks(&elsewhere.run().stderr, "::error file");
}
