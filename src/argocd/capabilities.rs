//! What a cluster serves.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capabilities {
    /// As the server reports it, such as `v1.30.2-eks-1`. Without one, tools use their default.
    pub kube_version: Option<String>,
    /// What tools are told: `group/version` and `group/version/Kind`.
    pub api_versions: BTreeSet<String>,
    /// By group, then kind. Empty when no cluster was asked.
    pub kinds: BTreeMap<String, BTreeMap<String, ServedKind>>,
    /// Each `group/version` that is registered but does not answer. The fields above hold what
    /// the API server remembers of it, which may be no kind at all.
    pub down: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServedKind {
    pub plural: String,
    pub namespaced: bool,
    /// The preferred version comes first.
    pub versions: Vec<String>,
}

impl Capabilities {
    pub fn served_kind(&self, group: &str, kind: &str) -> Option<&ServedKind> {
        self.kinds.get(group)?.get(kind)
    }

    pub fn is_down(&self, group: &str, version: &str) -> bool {
        self.down.contains(&format!("{group}/{version}"))
    }

    /// Whether any version of the group is down, so that a kind may exist without being known.
    pub fn is_group_down(&self, group: &str) -> bool {
        let prefix = format!("{group}/");
        self.down.iter().any(|name| name.starts_with(&prefix))
    }

    /// Argo CD takes a kind that the cluster does not know as namespaced.
    pub fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        match self.served_kind(group, kind) {
            Some(served) => served.namespaced,
            None => !super::lifecycle::is_cluster_scoped(group, kind),
        }
    }
}
