//! The clusters that are registered with Argo CD.

use std::collections::BTreeMap;

use secrecy::SecretString;

use super::{Destination, Settings, secret_field, string_map};
use crate::error::{Error, Result};
use crate::manifest::Resource;

pub const IN_CLUSTER_NAME: &str = "in-cluster";
pub const IN_CLUSTER_SERVER: &str = "https://kubernetes.default.svc";

#[derive(Clone, Debug, Default)]
pub struct RegisteredCluster {
    /// The name of its Secret. The implicit in-cluster entry has none.
    pub secret_name: Option<String>,
    pub name: String,
    pub server: String,
    pub project: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    /// Argo CD's stored credentials, as JSON.
    pub config: SecretString,
}

impl RegisteredCluster {
    pub fn from_secret(secret: &Resource) -> Self {
        let field = |key| secret_field(secret, key).unwrap_or_default();
        let metadata = &secret.value()["metadata"];
        let mut annotations = string_map(&metadata["annotations"]);
        // It holds a copy of the credentials, and annotations become template parameters.
        annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        Self {
            secret_name: Some(secret.name().to_owned()),
            name: field("name"),
            server: field("server"),
            project: field("project"),
            labels: string_map(&metadata["labels"]),
            annotations,
            config: field("config").into(),
        }
    }

    pub fn has_server(&self, server: &str) -> bool {
        self.server.trim_end_matches('/') == server.trim_end_matches('/')
    }
}

/// Every registered cluster, the implicit in-cluster entry included.
#[derive(Clone, Debug, Default)]
pub struct Clusters {
    clusters: Vec<RegisteredCluster>,
}

impl Clusters {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a Resource>, settings: &Settings) -> Self {
        let mut clusters: Vec<_> = secrets
            .into_iter()
            .map(RegisteredCluster::from_secret)
            .collect();
        if !settings.in_cluster_enabled() {
            clusters.retain(|cluster| !cluster.has_server(IN_CLUSTER_SERVER));
        } else if !clusters
            .iter()
            .any(|cluster| cluster.has_server(IN_CLUSTER_SERVER))
        {
            clusters.push(RegisteredCluster {
                name: IN_CLUSTER_NAME.to_owned(),
                server: IN_CLUSTER_SERVER.to_owned(),
                ..RegisteredCluster::default()
            });
        }
        Self { clusters }
    }

    pub fn iter(&self) -> impl Iterator<Item = &RegisteredCluster> {
        self.clusters.iter()
    }

    /// The one cluster that a destination names.
    pub fn find(&self, destination: &Destination) -> Result<&RegisteredCluster> {
        if let Some(problem) = destination.problem() {
            return Err(Error::new(problem).with_hint("give exactly one of the two"));
        }
        let Destination { name, server, .. } = destination;
        let mut matches = self.iter().filter(|cluster| match name.is_empty() {
            true => cluster.has_server(server),
            false => cluster.name == *name,
        });
        let first = matches.next().ok_or_else(|| {
            Error::new(format!(
                "the destination cluster {name}{server} is not registered with Argo CD"
            ))
            .with_hint("correct spec.destination, or register the cluster")
        })?;
        if !name.is_empty() && matches.next().is_some() {
            return Err(
                Error::new(format!("several registered clusters are named {name}"))
                    .with_hint("name the destination by its server"),
            );
        }
        Ok(first)
    }
}
