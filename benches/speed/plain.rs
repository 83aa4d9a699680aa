//! The plain method: list the apps, add two worktrees, run helm on all cores, and clean up.

use rayon::prelude::*;
use serde::Deserialize;

use crate::rig::timed;
use crate::support::Sandbox;

const SIDES: [(&str, &str); 2] = [("../base", "main"), ("../target", "HEAD")];

#[derive(Deserialize)]
struct List {
    items: Vec<App>,
}

#[derive(Deserialize)]
struct App {
    metadata: Metadata,
    spec: Spec,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
}

#[derive(Deserialize)]
struct Spec {
    source: Source,
}

#[derive(Deserialize)]
struct Source {
    path: String,
    #[serde(default)]
    helm: Helm,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Helm {
    value_files: Vec<String>,
}

/// The wall time in seconds. The method must find that `changed` apps change.
pub fn measure(sandbox: &Sandbox, namespace: &str, changed: usize) -> f64 {
    let (seconds, found) = timed(|| count_changed_apps(sandbox, namespace));
    assert_eq!(found, changed);
    seconds
}

fn count_changed_apps(sandbox: &Sandbox, namespace: &str) -> usize {
    let repo = &sandbox.repo;
    let listing = sandbox.program(
        "kubectl",
        &["get", "applications", "-n", namespace, "-o", "json"],
    );
    let mut list: List = serde_json::from_str(&listing.run().assert_code(0).stdout).unwrap();
    let files = repo.git(&["diff", "--name-only", "main", "HEAD"]);
    list.items.retain(|app| {
        let folder = format!("{}/", app.spec.source.path);
        files.lines().any(|file| file.starts_with(&folder))
    });

    for (worktree, revision) in SIDES {
        repo.git(&["worktree", "add", "--quiet", "--detach", worktree, revision]);
    }
    let differs = |app: &&App| {
        let (base, target) = rayon::join(
            || render(sandbox, SIDES[0].0, app),
            || render(sandbox, SIDES[1].0, app),
        );
        base != target
    };
    let changed = list.items.par_iter().filter(differs).count();
    for (worktree, _) in SIDES {
        repo.git(&["worktree", "remove", "--force", worktree]);
    }
    changed
}

fn render(sandbox: &Sandbox, worktree: &str, app: &App) -> String {
    let (name, source) = (&app.metadata.name, &app.spec.source);
    let values = source
        .helm
        .value_files
        .iter()
        .map(|file| format!("--values={file}"));
    let helm = sandbox.program("helm", &["template", name, ".", "--namespace", name]);
    let chart = sandbox.repo.root().join(worktree).join(&source.path);
    let output = helm.args(values).current_dir(chart).run();
    output.assert_code(0);
    output.stdout
}
