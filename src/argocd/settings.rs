//! The settings of one Argo CD installation.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    /// The control-plane namespace.
    pub namespace: String,
    /// The data of `argocd-cm`.
    pub config: BTreeMap<String, String>,
    /// The data of `argocd-cmd-params-cm`.
    pub params: BTreeMap<String, String>,
    /// Argo CD's version, such as `v3.5.1`, where its repo server's image tells it.
    pub version: Option<String>,
}

impl Settings {
    /// A key of `argocd-cm`; empty where it is not set.
    pub fn config(&self, key: &str) -> &str {
        self.config.get(key).map_or("", String::as_str)
    }

    /// A key of `argocd-cmd-params-cm`; empty where it is not set.
    pub fn param(&self, key: &str) -> &str {
        self.params.get(key).map_or("", String::as_str)
    }

    /// A boolean key of `argocd-cmd-params-cm`, if it is set to one.
    pub fn param_flag(&self, key: &str) -> Option<bool> {
        self.param(key).to_ascii_lowercase().parse().ok()
    }

    /// A key of `argocd-cmd-params-cm` that holds a list with commas.
    pub fn param_list(&self, key: &str) -> Vec<String> {
        comma_list(self.param(key))
    }

    /// The names, globs and `/regex/` entries that enable Applications in other namespaces.
    pub fn application_namespaces(&self) -> Vec<String> {
        self.param_list("application.namespaces")
    }

    /// The same for ApplicationSets.
    pub fn application_set_namespaces(&self) -> Vec<String> {
        self.param_list("applicationsetcontroller.namespaces")
    }

    pub fn in_cluster_enabled(&self) -> bool {
        self.config("cluster.inClusterEnabled") != "false"
    }
}

pub(super) fn comma_list(text: &str) -> Vec<String> {
    let entries = text.split(',').map(str::trim);
    entries
        .filter(|entry| !entry.is_empty())
        .map(str::to_owned)
        .collect()
}
