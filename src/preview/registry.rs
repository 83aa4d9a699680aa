//! The AppProjects and cluster Secrets of one side.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::argocd::{self, Clusters, Project, Settings};
use crate::cluster::Cluster;
use crate::error::{Error, Result};
use crate::manifest::{Resource, ResourceId};

pub const CONFIG_MAP: &str = "argocd-cm";
pub const PARAMS_CONFIG_MAP: &str = "argocd-cmd-params-cm";

/// Objects that replace the cluster's; `None` where the change removes one.
pub type Overlay = BTreeMap<ResourceId, Option<Resource>>;

pub fn is_project(object: &Resource) -> bool {
    object.is(argocd::GROUP, "AppProject")
}

pub fn is_cluster_secret(object: &Resource) -> bool {
    object.is("", "Secret") && object.label(argocd::SECRET_TYPE_LABEL) == Some("cluster")
}

pub fn is_config_map(object: &Resource) -> bool {
    object.is("", "ConfigMap") && [CONFIG_MAP, PARAMS_CONFIG_MAP].contains(&object.name())
}

/// Whether the object changes what Argo CD does with other apps.
pub fn is_setting(object: &Resource) -> bool {
    is_project(object) || is_cluster_secret(object) || is_config_map(object)
}

#[derive(Clone)]
pub struct Registry {
    settings: Arc<Settings>,
    /// Where cluster Secrets are listed once they are needed.
    cluster: Option<Cluster>,
    projects: BTreeMap<String, Project>,
    /// Whether a project that is missing here is missing for Argo CD too.
    has_every_project: bool,
    /// The projects that come from files or renders.
    own_projects: Overlay,
    cluster_secrets: Overlay,
    has_every_cluster: bool,
    clusters: OnceLock<Result<Arc<Clusters>>>,
}

impl Registry {
    /// `projects` is `None` when they could not be read.
    pub fn new(
        settings: Arc<Settings>,
        cluster: Option<Cluster>,
        projects: Option<&[Resource]>,
    ) -> Self {
        let by_name = |object: &Resource| (object.name().to_owned(), Project::new(object));
        Self {
            settings,
            has_every_cluster: cluster.is_some(),
            cluster,
            projects: projects.into_iter().flatten().map(by_name).collect(),
            has_every_project: projects.is_some(),
            own_projects: Overlay::new(),
            cluster_secrets: Overlay::new(),
            clusters: OnceLock::new(),
        }
    }

    /// Takes what the user named with `--apps` as the whole list of its kind.
    pub fn trust_as_complete(&mut self) {
        self.has_every_project |= !self.projects.is_empty();
        self.has_every_cluster |= !self.cluster_secrets.is_empty();
    }

    pub fn with(&self, overlay: &Overlay) -> Self {
        let mut registry = self.clone();
        registry.clusters = OnceLock::new();
        for (id, object) in overlay {
            if id.kind == "AppProject" {
                registry.own_projects.insert(id.clone(), object.clone());
            }
            match (id.kind.as_str(), object) {
                ("AppProject", Some(object)) => drop(
                    registry
                        .projects
                        .insert(id.name.clone(), Project::new(object)),
                ),
                ("AppProject", None) => drop(registry.projects.remove(&id.name)),
                ("Secret", _) => drop(registry.cluster_secrets.insert(id.clone(), object.clone())),
                _ => {}
            }
        }
        registry
    }

    pub fn project(&self, name: &str) -> Project {
        match self.projects.get(name) {
            Some(project) => project
                .clone()
                .with_globals(&self.settings, |global| self.projects.get(global)),
            None => Project::unknown(name),
        }
    }

    pub fn has_project_like(&self, object: &Resource) -> bool {
        let known = self.projects.get(object.name());
        known.is_some_and(|known| known.has_same_spec(&Project::new(object)))
    }

    /// True only when it is certain. Argo CD creates `default` by itself.
    pub fn lacks_project(&self, name: &str) -> bool {
        self.has_every_project && name != "default" && !self.projects.contains_key(name)
    }

    /// Whether a cluster that [`Self::clusters`] lacks is unknown to Argo CD too.
    pub fn has_every_cluster(&self) -> bool {
        self.has_every_cluster
    }

    /// Whether the change adds or removes a project.
    pub fn has_other_projects_than(&self, other: &Self) -> bool {
        !self.projects.keys().eq(other.projects.keys())
    }

    /// Whether the change adds, edits or removes a project.
    pub fn has_other_rules_than(&self, other: &Self) -> bool {
        self.own_projects != other.own_projects
    }

    /// Whether the change registers, edits or removes a cluster.
    pub fn has_other_clusters_than(&self, other: &Self) -> bool {
        self.cluster_secrets != other.cluster_secrets
    }

    /// Lists Secrets, which many users may not: ask only when the answer is needed.
    pub fn clusters(&self) -> Result<Arc<Clusters>> {
        self.clusters.get_or_init(|| self.read_clusters()).clone()
    }

    fn read_clusters(&self) -> Result<Arc<Clusters>> {
        let mut secrets = match &self.cluster {
            Some(cluster) => cluster.argocd_secrets(&self.settings.namespace, &["cluster"]).map_err(|error| {
                Error::from(error).context("cannot read Argo CD's cluster Secrets").with_hint(
                    "ask for the right to list Secrets in Argo CD's namespace, or use --no-cluster with copies in --apps",
                )
            })?,
            None => Vec::new(),
        };
        secrets.retain(|secret| !self.cluster_secrets.contains_key(&secret.id()));
        secrets.extend(self.cluster_secrets.values().flatten().cloned());
        secrets.sort_by_key(Resource::id);
        Ok(Arc::new(Clusters::new(&secrets, &self.settings)))
    }
}
