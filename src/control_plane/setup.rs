//! The settings, projects and clusters that Argo CD has on one side of the change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::objects;
use super::plane::{ControlPlane, Listing};
use crate::argocd::{Clusters, Project, RegisteredCluster, Settings};
use crate::error::Result;
use crate::manifest::Resource;
use crate::side::{Pair, Side};

/// What replaces the control plane's own, by name. `None` is a removal.
#[derive(Clone, Default, PartialEq)]
pub struct Overlay {
    projects: BTreeMap<String, Option<Project>>,
    cluster_secrets: BTreeMap<String, Option<Resource>>,
    /// The servers that those Secrets name, on either side.
    servers: BTreeSet<String>,
}

impl Overlay {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a Resource>) -> Self {
        let mut overlay = Self::default();
        objects
            .into_iter()
            .for_each(|object| overlay.set(object, true));
        overlay
    }

    /// Each side has its own objects, and lacks those that only the other has.
    pub fn of_sides(objects: &Pair<Vec<&Resource>>) -> Pair<Self> {
        Pair::from_fn(|side: Side| {
            let mut overlay = Self::default();
            objects
                .iter()
                .flatten()
                .for_each(|object| overlay.set(object, false));
            objects[side]
                .iter()
                .for_each(|object| overlay.set(object, true));
            overlay
        })
    }

    fn set(&mut self, object: &Resource, exists: bool) {
        let name = object.name().to_owned();
        if objects::is_project(object) {
            self.projects
                .insert(name, exists.then(|| Project::new(object)));
        } else if objects::is_cluster_secret(object) {
            self.servers
                .insert(RegisteredCluster::from_secret(object).server);
            self.cluster_secrets
                .insert(name, exists.then(|| object.clone()));
        }
    }
}

#[derive(Clone)]
pub struct Setup {
    plane: Arc<dyn ControlPlane>,
    settings: Arc<Settings>,
    overlay: Overlay,
    projects: BTreeMap<String, Project>,
    has_every_project: bool,
    clusters: OnceLock<Result<Arc<Clusters>>>,
}

impl Setup {
    pub fn new(plane: Arc<dyn ControlPlane>) -> Self {
        let (projects, has_every_project) = match plane.projects() {
            Listing::All(projects) => (projects, true),
            Listing::Some(projects) => (projects, false),
            Listing::Unreadable(_) => (Vec::new(), false),
        };
        Self {
            settings: Arc::clone(plane.settings()),
            plane,
            overlay: Overlay::default(),
            projects: projects
                .iter()
                .map(|it| (it.name().to_owned(), Project::new(it)))
                .collect(),
            has_every_project,
            clusters: OnceLock::new(),
        }
    }

    pub fn with(&self, overlay: &Overlay) -> Self {
        let mut setup = self.clone();
        for (name, project) in &overlay.projects {
            match project {
                Some(project) => setup.projects.insert(name.clone(), project.clone()),
                None => setup.projects.remove(name),
            };
        }
        setup.overlay.projects.extend(overlay.projects.clone());
        setup
            .overlay
            .cluster_secrets
            .extend(overlay.cluster_secrets.clone());
        setup.overlay.servers.extend(overlay.servers.clone());
        setup.clusters = OnceLock::new();
        setup
    }

    pub fn with_settings(&self, settings: &Settings) -> Self {
        let mut setup = self.clone();
        if *settings != *self.settings {
            (setup.settings, setup.clusters) = (Arc::new(settings.clone()), OnceLock::new());
        }
        setup
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// With what it inherits. One that is not known restricts nothing.
    pub fn project(&self, name: &str) -> Project {
        let inheriting = |it: &Project| {
            it.clone()
                .with_globals(&self.settings, |global| self.projects.get(global))
        };
        self.projects
            .get(name)
            .map_or_else(|| Project::unknown(name), inheriting)
    }

    pub fn has_project_like(&self, object: &Resource) -> bool {
        let known = self.projects.get(object.name());
        known.is_some_and(|known| known.has_same_spec(&Project::new(object)))
    }

    /// True only when it is certain. Argo CD creates `default` by itself.
    pub fn lacks_project(&self, name: &str) -> bool {
        self.has_every_project && name != "default" && !self.projects.contains_key(name)
    }

    /// Whether the change adds or removes a project.
    pub fn has_other_projects_than(&self, other: &Self) -> bool {
        !self.projects.keys().eq(other.projects.keys())
    }

    /// Whether the change adds, edits or removes a project.
    pub fn has_other_rules_than(&self, other: &Self) -> bool {
        self.overlay.projects != other.overlay.projects
            || self.settings.config("globalProjects") != other.settings.config("globalProjects")
    }

    /// Whether the change registers, edits or removes a cluster.
    pub fn has_other_clusters_than(&self, other: &Self) -> bool {
        self.overlay.cluster_secrets != other.overlay.cluster_secrets
            || self.settings.in_cluster_enabled() != other.settings.in_cluster_enabled()
    }

    /// Many users may not list these: ask only when the answer is needed.
    pub fn clusters(&self) -> Result<Arc<Clusters>> {
        self.clusters.get_or_init(|| self.read_clusters()).clone()
    }

    fn read_clusters(&self) -> Result<Arc<Clusters>> {
        let (known, is_complete) = match self.plane.clusters() {
            Listing::All(known) => (known, true),
            Listing::Some(known) => (known, false),
            Listing::Unreadable(error) => return Err(error),
        };
        // Argo CD's API does not name a cluster's Secret, so its server has to tell which it is.
        let is_replaced = |it: &RegisteredCluster| {
            it.secret_name.as_deref() == Some("")
                && self
                    .overlay
                    .servers
                    .iter()
                    .any(|server| it.has_server(server))
        };
        let named = known.into_iter().filter(|it| !is_replaced(it)).map(|it| {
            let name = it.secret_name.clone().filter(|name| !name.is_empty());
            (name.unwrap_or_else(|| it.server.clone()), it)
        });
        let mut clusters = BTreeMap::from_iter(named);
        for (name, secret) in &self.overlay.cluster_secrets {
            match secret {
                Some(secret) => {
                    clusters.insert(name.clone(), RegisteredCluster::from_secret(secret))
                }
                None => clusters.remove(name),
            };
        }
        let clusters = Clusters::of(clusters.into_values().collect(), &self.settings);
        Ok(Arc::new(Clusters {
            is_complete,
            ..clusters
        }))
    }
}
