//! The engine and the commands: which apps are previewed, with which spec, and what is said.

mod app_of_apps;
mod commands;
mod config;
mod filters;
mod first_run;
mod following;
mod from_files;
mod gaps;
mod hand_applied;
mod out_of_sight;
mod scenarios;
mod settings;
mod silence;

use crate::support::{Sandbox, application, config_map};

/// An app that deploys other apps beside Argo CD. `namespace` is `argocd`, or a cluster's own.
fn parent(name: &str, path: &str, namespace: &str) -> String {
    application(name, path).replace("namespace: default", &format!("namespace: {namespace}"))
}

/// The marks that Argo CD puts on a child that `owner` has synced.
fn tracked(child: &str, name: &str, owner: &str) -> String {
    let id = format!("{owner}:argoproj.io/Application:$ARGOCD/{name}");
    let annotations =
        format!("metadata:\n  annotations: {{argocd.argoproj.io/tracking-id: '{id}'}}\n");
    child.replace("metadata:\n", &annotations)
}

/// The app `web` in `apps/web.yaml`, whose ConfigMap has an uncommitted edit.
fn edited_web() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web"));
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    sandbox
}
