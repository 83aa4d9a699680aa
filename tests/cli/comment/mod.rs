//! Pull request comments, and the jobs that post them.

mod actions;
mod gitea;
mod host;
mod hosted;
mod jobs;

use crate::support::{Sandbox, application, config_map};

/// `main` has the apps `web` and `api`. The branch `topic` is checked out, and edits `web`.
fn branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    let apps = application("web", "web") + &application("api", "api");
    (sandbox.repo)
        .write("apps.yaml", apps)
        .write("web/config.yaml", config_map("web", "small"))
        .write("api/config.yaml", config_map("api", "slow"))
        .commit()
        .branch("topic");
    edit(&sandbox, "large");
    sandbox
}

/// Commits this value for `web`, and returns the commit.
fn edit(sandbox: &Sandbox, value: &str) -> String {
    let manifest = config_map("web", value);
    sandbox.repo.write("web/config.yaml", manifest).commit();
    head(sandbox)
}

fn head(sandbox: &Sandbox) -> String {
    sandbox.repo.git(&["rev-parse", "HEAD"])
}

/// Commits ConfigMaps that take about this much of a report, and returns the commit.
fn grow(sandbox: &Sandbox, kilobytes: usize) -> String {
    let map = |number| {
        let data = (0..20).map(|key| format!("k{key}: v{number}-{key}-{}", "x".repeat(90)));
        let data = Vec::from_iter(data).join(", ");
        format!(
            "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: map-{number}}}, data: {{{data}}}}}\n"
        )
    };
    let maps = String::from_iter((0..kilobytes * 4 / 9).map(map));
    sandbox.repo.write("web/more.yaml", maps).commit();
    head(sandbox)
}
