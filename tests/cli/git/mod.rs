//! Selection, the kinds of clone that people work in, the cache, and signals.

mod cache;
mod checkout;
mod clones;
mod history;
mod machines;
mod remotes;
mod selection;
mod signals;
mod working_tree;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use crate::support::sandbox::BINARY;
use crate::support::{Cmd, Repo, Report, Sandbox, application, config_map, tools};

/// A sandbox whose runs take their apps from the repository.
fn without_cluster() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    sandbox
}

/// Adds the directory app `name`, whose one ConfigMap is in `NAME/map.yaml`.
fn add_app(repo: &Repo, name: &str, value: &str) {
    repo.write(&format!("apps/{name}.yaml"), application(name, name));
    set_value(repo, name, value);
}

fn set_value(repo: &Repo, name: &str, value: &str) {
    repo.write(&format!("{name}/map.yaml"), config_map(name, value));
}

/// The committed apps `web` and `db`, whose values are `old`.
fn two_apps() -> Sandbox {
    let sandbox = without_cluster();
    add_app(&sandbox.repo, "web", "old");
    add_app(&sandbox.repo, "db", "old");
    sandbox.repo.commit();
    sandbox
}

const WEB_CHANGE: [&str; 1] = ["web: old -> new"];

/// The binary, for which the modes of files count even if root runs it.
fn unprivileged(sandbox: &Sandbox) -> Cmd {
    let without_rights = "--bounding-set=-dac_override,-dac_read_search";
    match rustix::process::geteuid().is_root() {
        true => sandbox.program("setpriv", &[without_rights, BINARY]),
        false => sandbox.command(&[]),
    }
}

/// Commits a chart with one app for each of `names`, then edits its value from `old` to `new`.
fn edited_chart(names: &[&str]) -> Sandbox {
    let sandbox = without_cluster();
    let repo = &sandbox.repo;
    for name in names {
        repo.write(&format!("apps/{name}.yaml"), application(name, "chart"));
    }
    let template = config_map("'{{ .Release.Name }}'", "{{ .Values.value }}");
    repo.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: chart, version: 1.0.0}",
    )
    .write("chart/templates/map.yaml", template)
    .write("chart/values.yaml", "value: old")
    .commit();
    repo.write("chart/values.yaml", "value: new");
    sandbox
}

/// Puts a script before the real helm that runs `prelude` first.
fn wrap_helm(sandbox: &Sandbox, prelude: &str) {
    let helm = tools::path("helm");
    sandbox.set_env("ARGOCD_DIFF_HELM_ENGINE", "binary");
    sandbox.script(
        "helm",
        &format!("{prelude}\nexec '{}' \"$@\"", helm.display()),
    );
}

/// Every changed field as `app: old -> new`.
fn values(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for app in report.apps() {
        for resource in app["resources"].as_array().unwrap() {
            let value = |side: &str| {
                resource[side]["data"]["value"]
                    .as_str()
                    .unwrap_or("none")
                    .trim()
            };
            let name = app["name"].as_str().unwrap();
            lines.push(format!("{name}: {} -> {}", value("old"), value("new")));
        }
    }
    lines
}

/// Every file and folder at or below `path`.
fn everything_in(path: &Path) -> BTreeMap<PathBuf, Metadata> {
    let Ok(metadata) = path.symlink_metadata() else {
        return BTreeMap::new();
    };
    let mut found = BTreeMap::new();
    if metadata.is_dir() {
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            found.extend(everything_in(&entry.path()));
        }
    }
    found.insert(path.to_owned(), metadata);
    found
}

/// Runs the binary in `folder`, and checks that it wrote to nothing in the sandbox but its cache.
#[track_caller]
fn report_in(sandbox: &Sandbox, folder: &Path, args: &[&str]) -> Report {
    let state = || {
        let mut all = everything_in(&sandbox.path(""));
        all.retain(|path, _| !path.starts_with(sandbox.path("cache")));
        all.remove(&sandbox.path(""));
        all.remove(&sandbox.path("tmp"));
        let times = all
            .into_iter()
            .map(|(path, it)| (path, it.modified().unwrap()));
        times.collect::<BTreeSet<_>>()
    };
    let before = state();
    let report = sandbox.command(args).current_dir(folder).report();
    let written = &before ^ &state();
    assert!(written.is_empty(), "the run wrote {written:#?}");
    report
}
