//! What must hold across the whole product: limits, secrets, and programs or pipes that break.

mod canary;
mod limits;
mod pipes;
mod programs;

use crate::support::{Cmd, REPO_URL, Report, Sandbox, application, assert_contains, sandbox};

const NO_CLUSTER: &str = "ARGOCD_DIFF_NO_CLUSTER";

/// An app whose source is a folder of the repository at `url`.
fn remote_app(name: &str, url: &str) -> String {
    application(name, "deploy").replace(REPO_URL, url)
}

/// An app whose source is a chart from the repository at `url`.
fn chart_app(name: &str, url: &str) -> String {
    remote_app(name, url)
        .replace("path: deploy", "chart: web")
        .replace("HEAD", "1.0.0")
}

/// The binary with no cluster, started by a shell that has run `prelude`.
fn after(sandbox: &Sandbox, prelude: &str) -> Cmd {
    let script = format!("set -e; {prelude}; exec \"$0\" \"$@\"");
    sandbox
        .program("sh", &["-c", &script, sandbox::BINARY])
        .env(NO_CLUSTER, "true")
}

#[track_caller]
fn assert_app_fails(report: &Report, name: &str, cause: &str) {
    assert_contains(
        &report.assert_code(2).app(name)["errors"].to_string(),
        cause,
    );
}
