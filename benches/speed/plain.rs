//! The plain method: list the apps, add two worktrees, run helm on all cores, and clean up.

use std::sync::Mutex;
use std::thread;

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
    let renders = render_all(sandbox, &list.items);
    let changed = renders.chunks(2).filter(|it| it[0] != it[1]).count();
    for (worktree, _) in SIDES {
        repo.git(&["worktree", "remove", "--force", worktree]);
    }
    changed
}

/// Each app's base and then its target, with one helm running on each core.
fn render_all(sandbox: &Sandbox, apps: &[App]) -> Vec<String> {
    let mut renders = vec![String::new(); apps.len() * SIDES.len()];
    let jobs = apps
        .iter()
        .flat_map(|app| SIDES.map(|(worktree, _)| (worktree, app)));
    let queue = Mutex::new(jobs.zip(&mut renders));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(((worktree, app), output)) = next() {
                    *output = render(sandbox, worktree, app);
                }
            });
        }
    });
    renders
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
