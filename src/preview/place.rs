//! Where an app is deployed, and what tools are told about that cluster.

use std::sync::Arc;

use super::registry::Registry;
use crate::argocd::{Capabilities, Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER};
use crate::cluster::{Cluster, Destinations, Served};
use crate::error::{Error, Result};
use crate::once::OnceMap;

/// `--kube-version`, `--api-versions` and `--no-api-versions`.
#[derive(Clone, Debug, Default)]
pub struct CapabilityOptions {
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub no_api_versions: bool,
}

pub struct Place {
    /// The cluster's name and server, as far as they are known. The namespace is empty.
    pub destination: Destination,
    /// Whether it is the cluster that Argo CD runs in.
    pub is_home: bool,
    /// The destination's own cluster, or why it is out of reach.
    pub cluster: Result<Cluster>,
    /// What the destination serves, or else the connected cluster.
    pub served: Arc<Capabilities>,
    /// The same with the user's overrides, which is what tools are told.
    pub capabilities: Arc<Capabilities>,
    /// What could not be read from a destination that did answer.
    pub warnings: Vec<String>,
}

pub struct Places {
    /// `None` under `--no-cluster`.
    destinations: Option<Destinations>,
    connected: Arc<Capabilities>,
    options: CapabilityOptions,
    known: OnceMap<(String, String), Arc<Place>>,
}

impl Places {
    pub fn new(
        destinations: Option<Destinations>,
        connected: Arc<Capabilities>,
        options: CapabilityOptions,
    ) -> Self {
        Self {
            destinations,
            connected,
            options,
            known: OnceMap::default(),
        }
    }

    pub fn get(&self, destination: &Destination, registry: &Registry) -> Arc<Place> {
        let destination = complete(destination, registry);
        let key = (destination.name.clone(), destination.server.clone());
        self.known
            .get_or_compute(key, || Arc::new(self.reach(destination)))
    }

    fn reach(&self, destination: Destination) -> Place {
        let reached = match &self.destinations {
            Some(destinations) => destinations.cluster(&destination),
            None => Err(Error::new("no cluster was asked").with_hint("leave out --no-cluster")),
        };
        let served = reached.and_then(|cluster| Ok((cluster.capabilities()?, cluster)));
        let (cluster, capabilities, warnings) = match served {
            Ok((
                Served {
                    capabilities,
                    warnings,
                },
                cluster,
            )) => (
                Ok(cluster),
                capabilities,
                warnings.iter().map(ToString::to_string).collect(),
            ),
            Err(error) => (Err(error), Arc::clone(&self.connected), Vec::new()),
        };
        Place {
            is_home: destination.server.trim_end_matches('/') == IN_CLUSTER_SERVER,
            destination,
            cluster,
            capabilities: self.options.apply(Arc::clone(&capabilities)),
            served: capabilities,
            warnings,
        }
    }
}

/// Adds the server to a destination that has only a name, where Argo CD's list can be read.
fn complete(destination: &Destination, registry: &Registry) -> Destination {
    let Destination { name, server, .. } = destination.clone();
    let registered = || {
        Some(
            registry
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
