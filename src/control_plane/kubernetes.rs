//! An Argo CD that is read through the Kubernetes API.

use std::sync::Arc;

use super::apps::Apps;
use super::plane::{Access, ControlPlane, ListedApps, Listing};
use crate::argocd::{Capabilities, Destination, RegisteredCluster, Settings};
use crate::cluster::{Cluster, Destinations, Installation};
use crate::error::Error;
use crate::fetch::{CredentialStore, InCluster};
use crate::manifest::Resource;
use crate::report::{AppId, Warning};

pub struct Kubernetes {
    cluster: Cluster,
    destinations: Destinations,
    credentials: Arc<dyn CredentialStore>,
    settings: Arc<Settings>,
    apps: Apps,
    projects: Option<Vec<Resource>>,
    /// What the cluster that Argo CD runs in serves.
    capabilities: Arc<Capabilities>,
    config_maps: Vec<Resource>,
    warnings: Vec<Warning>,
}

impl Kubernetes {
    pub fn new(cluster: Cluster, installation: Installation, destinations: Destinations) -> Self {
        let settings = installation.settings;
        Self {
            apps: Apps::new(
                installation.applications,
                installation.application_sets,
                &settings,
            ),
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
        Some(&self.apps.listed)
    }

    fn stored_app(&self, id: &AppId) -> Option<Resource> {
        self.apps.stored(id)
    }

    fn projects(&self) -> Listing<Resource> {
        match &self.projects {
            Some(projects) => Listing::All(projects.clone()),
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

    fn config_maps(&self) -> &[Resource] {
        &self.config_maps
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
            Ok((served, cluster)) => Access::Reached(Some(cluster), served),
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
