//! The cluster that an app is deployed to, and what tools are told about it.

use std::sync::Arc;

use crate::argocd::lifecycle::Release;
use crate::argocd::{Capabilities, Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER};
use crate::control_plane::{Access, ControlPlane, Setup};
use crate::error::{Error, Result};
use crate::once::OnceMap;
use crate::side::Side;

/// `--kube-version`, `--target-kube-version`, `--api-versions` and `--no-api-versions`.
#[derive(Clone, Debug, Default)]
pub struct CapabilityOptions {
    pub kube_version: Option<String>,
    pub target_kube_version: Option<String>,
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
    /// Each before and after the upgrade, if there is one.
    known: OnceMap<(Destination, bool), Arc<DestinationCluster>>,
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

    pub fn get(
        &self,
        destination: &Destination,
        setup: &Setup,
        side: Side,
    ) -> Arc<DestinationCluster> {
        let destination = with_server(destination, setup);
        let is_upgraded = side == Side::Target && self.options.target_kube_version.is_some();
        self.known
            .get_or_compute((destination.clone(), is_upgraded), || {
                let access = self.plane.reach(&destination);
                let capabilities = match &access {
                    Access::Reached(_, served) => Arc::clone(&served.capabilities),
                    Access::OutOfReach(_) | Access::NotAsked => self.plane.default_capabilities(),
                };
                Arc::new(DestinationCluster {
                    server: destination.server,
                    access,
                    capabilities: self.options.apply(capabilities, side),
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
    pub fn check(&self) -> Result<()> {
        let Some(version) = &self.target_kube_version else {
            return Ok(());
        };
        let numbers = version.split(['-', '+']).next().unwrap_or_default();
        let mut patch = numbers.split('.').skip(2);
        let has_sound_patch = patch.next().is_none_or(|it| it.parse::<u32>().is_ok());
        if Release::parse(version).is_some() && has_sound_patch && patch.next().is_none() {
            return Ok(());
        }
        Err(Error::new(format!(
            "--target-kube-version {version} is not a version of Kubernetes"
        ))
        .with_hint("give one such as 1.34 or v1.34.2"))
    }

    fn apply(&self, mut capabilities: Arc<Capabilities>, side: Side) -> Arc<Capabilities> {
        if let Some(version) = &self.kube_version {
            Arc::make_mut(&mut capabilities).kube_version = Some(version.clone());
        }
        if let Some(target) = &self.target_kube_version {
            let own = Arc::make_mut(&mut capabilities);
            let was_asked = !own.api_versions.is_empty();
            if side == Side::Target {
                *own = own.at_version(target);
            }
            // Helm's own list has no kinds, so a chart that asks for one would choose an old API.
            if !was_asked {
                let version = own.kube_version.as_ref().unwrap_or(target);
                own.api_versions = Capabilities::stock(version).api_versions;
            }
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
