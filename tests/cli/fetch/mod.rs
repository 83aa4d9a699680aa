//! Remote sources and their credentials, against a real Gitea.

mod credentials;
mod faults;
pub mod gitea;
mod local_logins;
mod projects;
mod published;
mod revisions;
pub mod servers;
mod sources;
mod submodules;

use serde_json::{Value, json};

use self::gitea::{Gitea, PASSWORD, USER};
use crate::support::{ArgoCd, REPO_URL, Report, Sandbox, application, assert_contains};

const LOGIN: [(&str, &str); 2] = [("username", USER), ("password", PASSWORD)];

/// A sandbox whose Argo CD trusts Gitea, and has an app `root` on the folder `apps`.
fn with_cluster() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    Gitea::shared().introduce_to(&argocd);
    argocd.store(&application("root", "apps").replace("namespace: default", "namespace: $ARGOCD"));
    (sandbox, argocd)
}

/// Stores a repository Secret with Gitea's login.
fn store_login(argocd: &ArgoCd, name: &str, url: &str, fields: &[(&str, &str)]) {
    argocd.store_secret(
        "repository",
        name,
        &[&[("url", url)], &LOGIN[..], fields].concat(),
    );
}

fn chart(url: &str, version: &str) -> Value {
    json!({"repoURL": url, "chart": "web", "targetRevision": version})
}

fn folder(url: &str, path: &str, revision: &str) -> Value {
    json!({"repoURL": url, "path": path, "targetRevision": revision})
}

/// A folder of the sandbox's own repository.
fn local(path: &str) -> Value {
    folder(REPO_URL, path, "HEAD")
}

/// Writes the app `web` under `apps`. A list makes it an app with several sources.
fn write_app(sandbox: &Sandbox, source: Value) {
    let key = if source.is_array() {
        "sources"
    } else {
        "source"
    };
    let app = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": "web"},
        "spec": {
            "project": "default",
            "destination": {"server": "https://kubernetes.default.svc", "namespace": "default"},
            key: source,
        },
    });
    sandbox.repo.write("apps/web.yaml", app.to_string());
}

/// Commits what `write` makes of the first revision, and leaves the second uncommitted.
fn bump(sandbox: &Sandbox, [old, new]: [&str; 2], write: impl Fn(&str)) {
    write(old);
    sandbox.repo.commit();
    write(new);
}

fn bump_source(sandbox: &Sandbox, revisions: [&str; 2], source: impl Fn(&str) -> Value) {
    bump(sandbox, revisions, |revision| {
        write_app(sandbox, source(revision))
    });
}

/// The app `web` changes one ConfigMap's value, and nothing else.
#[track_caller]
fn assert_change(report: &Report, name: &str, [old, new]: [&str; 2]) {
    report.assert_code(1);
    let resources = report.app("web")["resources"].as_array().unwrap();
    assert_eq!(resources.len(), 1, "{}", report.output);
    let changes = &report.resource(&format!("ConfigMap/{name}"))["changes"];
    assert_eq!(changes.as_array().unwrap().len(), 1, "{}", report.output);
    assert_eq!([&changes[0]["old"], &changes[0]["new"]], [old, new]);
}

#[track_caller]
fn assert_bumped(report: &Report) {
    assert_change(report, "web", ["1.0.0", "1.1.0"]);
}

#[track_caller]
fn assert_fails(report: &Report, parts: &[&str]) {
    report.assert_code(2);
    assert_eq!(report.failed(), ["web"], "{}", report.output);
    for part in parts {
        assert_contains(&report.errors(), part);
    }
}
