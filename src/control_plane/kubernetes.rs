//! An Argo CD that is read through the Kubernetes API.

use std::collections::HashMap;
use std::sync::Arc;

use super::plane::{Access, ControlPlane, ListedApp, ListedApps, Listing};
use crate::argocd::tracking::Tracking;
use crate::argocd::{Capabilities, Destination, Project, RegisteredCluster, Settings};
use crate::cluster::{Cluster, Destinations, Installation, ListedApplication};
use crate::error::Error;
use crate::fetch::{CredentialStore, InCluster};
use crate::manifest::Resource;
use crate::report::{AppId, AppKind, Warning};

pub struct Kubernetes {
    cluster: Cluster,
    destinations: Destinations,
    credentials: Arc<dyn CredentialStore>,
    settings: Arc<Settings>,
    apps: Arc<ListedApps>,
    stored: HashMap<AppId, ListedApplication>,
    projects: Option<Vec<Resource>>,
    /// What the cluster that Argo CD runs in serves.
    pub capabilities: Arc<Capabilities>,
    /// All in Argo CD's namespace, where plugins are defined.
    pub config_maps: Vec<Resource>,
    warnings: Vec<Warning>,
}

impl Kubernetes {
    pub fn new(cluster: Cluster, installation: Installation, destinations: Destinations) -> Self {
        let settings = installation.settings;
        let tracking = Tracking::new(&settings);
        let listed = |object: Resource, resources, synced_to| {
            let id = AppId::of(&object)?;
            let owner = owner(&object, &tracking, &settings.namespace).filter(|owner| *owner != id);
            Some((
                id,
                ListedApp {
                    object,
                    owner,
                    resources,
                    synced_to,
                },
            ))
        };
        let mut stored = HashMap::new();
        let applications = installation.applications.into_iter().filter_map(|mut app| {
            let resources = std::mem::take(&mut app.resources);
            let (id, listed) = listed(app.object.clone(), resources, app.synced_to.take())?;
            stored.insert(id.clone(), app);
            Some((id, listed))
        });
        let sets = installation.application_sets.into_iter();
        let sets = sets.filter_map(|set| listed(set, Vec::new(), None));
        Self {
            apps: Arc::new(applications.chain(sets).collect()),
            stored,
            credentials: Arc::new(InCluster {
                cluster: cluster.clone(),
                namespace: settings.namespace.clone(),
            }),
            cluster,
            destinations,
            settings: Arc::new(settings),
            projects: installation.projects,
            capabilities: installation.capabilities,
            config_maps: installation.config_maps,
            warnings: installation.warnings,
        }
    }
}

impl ControlPlane for Kubernetes {
    fn name(&self) -> &str {
        self.cluster.context().unwrap_or(self.cluster.server())
    }

    fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    fn apps(&self) -> Option<&Arc<ListedApps>> {
        Some(&self.apps)
    }

    fn stored_app(&self, id: &AppId) -> Option<Resource> {
        let application = self
            .stored
            .get(id)
            .map(ListedApplication::with_field_owners);
        application.or_else(|| Some(self.apps.get(id)?.object.clone()))
    }

    fn projects(&self) -> Listing<Project> {
        match &self.projects {
            Some(projects) => Listing::All(projects.iter().map(Project::new).collect()),
            None => Listing::Unreadable(Error::new("cannot read the AppProjects")),
        }
    }

    fn clusters(&self) -> Listing<RegisteredCluster> {
        match self
            .cluster
            .argocd_secrets(&self.settings.namespace, &["cluster"])
        {
            Ok(secrets) => {
                Listing::All(secrets.iter().map(RegisteredCluster::from_secret).collect())
            }
            Err(error) => Listing::Unreadable(
                Error::from(error)
                    .context("cannot read Argo CD's cluster Secrets")
                    .with_hint(
                        "ask for the right to list Secrets in Argo CD's namespace, \
                     or use --no-cluster with copies in --apps",
                    ),
            ),
        }
    }

    fn repositories_of(&self, project: &str) -> Listing<String> {
        match self.credentials.repositories() {
            Ok(all) => {
                let scoped = all
                    .iter()
                    .filter(|it| it.project == project && !it.is_template);
                Listing::All(scoped.map(|it| it.url.clone()).collect())
            }
            Err(error) => Listing::Unreadable(error),
        }
    }

    fn credentials(&self) -> Option<Arc<dyn CredentialStore>> {
        Some(Arc::clone(&self.credentials))
    }

    fn kubernetes(&self) -> Option<Cluster> {
        Some(self.cluster.clone())
    }

    fn reach(&self, destination: &Destination) -> Access {
        let cluster = self.destinations.cluster(destination);
        match cluster.and_then(|cluster| Ok((cluster.capabilities()?, cluster))) {
            Ok((served, cluster)) => Access::Reached(cluster, served),
            Err(error) => Access::OutOfReach(error),
        }
    }

    fn default_capabilities(&self) -> Arc<Capabilities> {
        Arc::clone(&self.capabilities)
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

fn owner(object: &Resource, tracking: &Tracking, argocd_namespace: &str) -> Option<AppId> {
    let references = object.value()["metadata"]["ownerReferences"].as_array();
    let mut references = references.into_iter().flatten();
    if let Some(set) = references.find(|reference| reference["kind"] == "ApplicationSet") {
        return AppId::new(
            AppKind::ApplicationSet,
            object.namespace(),
            set["name"].as_str()?,
        );
    }
    let instance = tracking.owner(object)?;
    let (namespace, name) = instance
        .split_once('_')
        .unwrap_or((argocd_namespace, instance));
    AppId::new(AppKind::Application, namespace, name)
}
