//! The kubectl commands that Argo CD's controller runs, for many objects at once.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::live::deployed::Deployed;
use crate::support::tools;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Writer {
    ClientSide,
    Forced,
    ServerSide,
    Replace,
    Recreate,
    /// Someone's `kubectl apply`, before Argo CD took the object over.
    ByHand,
}

impl Writer {
    pub const ALL: [Self; 6] = [
        Self::ClientSide,
        Self::Forced,
        Self::ServerSide,
        Self::Replace,
        Self::Recreate,
        Self::ByHand,
    ];

    /// The resource's `sync-options` annotation.
    pub fn options(self) -> Option<&'static str> {
        match self {
            Self::ClientSide | Self::ByHand => None,
            Self::Forced => Some("Force=true"),
            Self::ServerSide => Some("ServerSideApply=true"),
            Self::Replace => Some("Replace=true"),
            Self::Recreate => Some("Replace=true,Force=true"),
        }
    }

    pub fn deletes(self) -> bool {
        matches!(self, Self::Forced | Self::Recreate)
    }

    /// Writes objects that all exist, or that all do not. Returns the names of those that passed.
    pub fn write(self, app: &Deployed, objects: &[&Value], exist: bool) -> BTreeSet<String> {
        // kubectl's compiled types give the same patches, without parsing a schema for each object.
        let command = match self {
            Self::ClientSide | Self::ByHand => "apply --openapi-patch=false",
            Self::Forced => "apply --openapi-patch=false --force",
            Self::ServerSide => "apply --server-side --force-conflicts",
            Self::Replace | Self::Recreate if !exist => "create",
            Self::Replace => "replace",
            Self::Recreate => "replace --force",
        };
        if matches!(self, Self::ClientSide | Self::Forced) {
            let is_rbac = |it: &&Value| it["apiVersion"] == "rbac.authorization.k8s.io/v1";
            kubectl(
                app,
                "auth reconcile",
                &Vec::from_iter(objects.iter().copied().filter(is_rbac)),
            );
        }
        let manager = match self {
            Self::ByHand => "kubectl-client-side-apply",
            _ => "argocd-controller",
        };
        kubectl(
            app,
            &format!("{command} --validate=false --field-manager={manager}"),
            objects,
        )
    }
}

fn kubectl(app: &Deployed, command: &str, objects: &[&Value]) -> BTreeSet<String> {
    if objects.is_empty() {
        return BTreeSet::new();
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    app.sandbox.write("objects.json", list.to_string());
    let args = Vec::from_iter(
        command
            .split(' ')
            .chain(["-o", "name", "-f", "../objects.json"]),
    );
    let output = app.sandbox.program(tools::path("kubectl"), &args).run();
    let names = output
        .stdout
        .lines()
        .filter_map(|line| line.rsplit_once('/'));
    names.map(|(_, name)| name.to_owned()).collect()
}

/// What Argo CD does before its first server-side apply of an object that was applied by hand.
pub fn migrate(app: &Deployed, path: &str) {
    let mut managers = app.server().get(path)["metadata"]["managedFields"].take();
    for manager in managers.as_array_mut().unwrap() {
        if manager["manager"] == "kubectl-client-side-apply" {
            manager["manager"] = "argocd-controller".into();
            manager["operation"] = "Apply".into();
        }
    }
    let patch = json!({"metadata": {"managedFields": managers}});
    assert_eq!(app.server().send("PATCH", path, Some(&patch)).0, 200);
}
