//! The cluster that an app is deployed to, and what tools are told about it.

use std::sync::Arc;

use crate::argocd::{Capabilities, Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER};
use crate::control_plane::{Access, ControlPlane, Setup};
use crate::once::OnceMap;

/// `--kube-version`, `--api-versions` and `--no-api-versions`.
#[derive(Clone, Debug, Default)]
pub struct CapabilityOptions {
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub no_api_versions: bool,
}

pub struct DestinationCluster {
    /// Empty if only its name is known.
    pub server: String,
    pub access: Access,
    /// What tools are told: what it serves or what stands in for that, with the user's overrides.
    pub capabilities: Arc<Capabilities>,
}

pub struct DestinationClusters {
    plane: Arc<dyn ControlPlane>,
    options: CapabilityOptions,
    known: OnceMap<Destination, Arc<DestinationCluster>>,
}

impl DestinationCluster {
    /// Whether it is the cluster that Argo CD runs in.
    pub fn is_in_cluster(&self) -> bool {
        self.server.trim_end_matches('/') == IN_CLUSTER_SERVER
    }

    /// `None` unless that very cluster was asked.
    pub fn served(&self) -> Option<&Arc<Capabilities>> {
        match &self.access {
            Access::Reached(_, served) => Some(&served.capabilities),
            Access::OutOfReach(_) | Access::NotAsked => None,
        }
    }
}

impl DestinationClusters {
    pub fn new(plane: Arc<dyn ControlPlane>, options: CapabilityOptions) -> Self {
        Self {
            plane,
            options,
            known: OnceMap::default(),
        }
    }

    pub fn get(&self, destination: &Destination, setup: &Setup) -> Arc<DestinationCluster> {
        let destination = with_server(destination, setup);
        self.known.get_or_compute(destination.clone(), || {
            let access = self.plane.reach(&destination);
            let capabilities = match &access {
                Access::Reached(_, served) => Arc::clone(&served.capabilities),
                Access::OutOfReach(_) | Access::NotAsked => self.plane.default_capabilities(),
            };
            Arc::new(DestinationCluster {
                server: destination.server,
                access,
                capabilities: self.options.apply(capabilities),
            })
        })
    }
}

/// Adds the server to a destination that has only a name, where Argo CD's list can be read.
fn with_server(destination: &Destination, setup: &Setup) -> Destination {
    let Destination { name, server, .. } = destination.clone();
    let registered = || {
        Some(
            setup
                .clusters()
                .ok()?
                .find(destination)
                .ok()?
                .server
                .clone(),
        )
    };
    let server = match (server.is_empty(), name.as_str()) {
        (false, _) => server,
        (true, IN_CLUSTER_NAME) => IN_CLUSTER_SERVER.to_owned(),
        (true, _) => registered().unwrap_or_default(),
    };
    Destination {
        name,
        server,
        namespace: String::new(),
    }
}

impl CapabilityOptions {
    fn apply(&self, mut capabilities: Arc<Capabilities>) -> Arc<Capabilities> {
        if let Some(version) = &self.kube_version {
            Arc::make_mut(&mut capabilities).kube_version = Some(version.clone());
        }
        if self.no_api_versions {
            Arc::make_mut(&mut capabilities).api_versions.clear();
        }
        for version in &self.api_versions {
            Arc::make_mut(&mut capabilities)
                .api_versions
                .insert(version.clone());
        }
        capabilities
    }
}
