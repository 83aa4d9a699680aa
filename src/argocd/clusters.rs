//! The clusters that are registered with Argo CD.

use std::collections::BTreeMap;

use secrecy::SecretString;

use super::settings::comma_list;
use super::{Destination, Settings, secret_field, string_map};
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::manifest::well_known::LAST_APPLIED;

pub const IN_CLUSTER_NAME: &str = "in-cluster";
pub const IN_CLUSTER_SERVER: &str = "https://kubernetes.default.svc";

#[derive(Clone, Debug, Default)]
pub struct RegisteredCluster {
    /// The name of its Secret. The implicit in-cluster entry has none.
    pub secret_name: Option<String>,
    pub name: String,
    pub server: String,
    pub project: String,
    /// The only namespaces that Argo CD manages there. Empty for the whole cluster.
    pub namespaces: Vec<String>,
    /// Whether it manages cluster-scoped resources beside those namespaces.
    pub cluster_resources: bool,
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
        annotations.remove(LAST_APPLIED);
        Self {
            secret_name: Some(secret.name().to_owned()),
            name: field("name"),
            server: field("server"),
            project: field("project"),
            namespaces: comma_list(&field("namespaces")),
            cluster_resources: field("clusterResources") == "true",
            labels: string_map(&metadata["labels"]),
            annotations,
            config: field("config").into(),
        }
    }

    /// Whether an app may have a resource in `namespace`, which is empty for a cluster-scoped one.
    pub fn manages(&self, namespace: &str) -> bool {
        self.namespaces.is_empty()
            || (namespace.is_empty() && self.cluster_resources)
            || self.namespaces.iter().any(|own| own == namespace)
    }

    pub fn has_server(&self, server: &str) -> bool {
        self.server.trim_end_matches('/') == server.trim_end_matches('/')
    }
}

/// Every registered cluster, the implicit in-cluster entry included.
#[derive(Clone, Debug, Default)]
pub struct Clusters {
    pub clusters: Vec<RegisteredCluster>,
    /// Whether a cluster that is missing here is unknown to Argo CD too.
    pub is_complete: bool,
}

impl Clusters {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a Resource>, settings: &Settings) -> Self {
        Self::of(
            secrets
                .into_iter()
                .map(RegisteredCluster::from_secret)
                .collect(),
            settings,
        )
    }

    pub fn of(mut clusters: Vec<RegisteredCluster>, settings: &Settings) -> Self {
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
        Self {
            clusters,
            is_complete: true,
        }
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secret(name: &str, server: &str) -> Resource {
        Resource::new(json!({"stringData": {"name": name, "server": server}}))
    }

    fn find(clusters: &Clusters, name: &str, server: &str) -> Result<String> {
        let destination = Destination {
            name: name.into(),
            server: server.into(),
            ..Destination::default()
        };
        Ok(clusters.find(&destination)?.name.clone())
    }

    #[test]
    fn a_destination_must_name_exactly_one_cluster() {
        let secrets = [
            secret("twin", "https://a.test/"),
            secret("twin", "https://b.test"),
        ];
        let clusters = Clusters::new(&secrets, &Settings::default());
        assert_eq!(find(&clusters, "", "https://a.test").unwrap(), "twin");
        assert!(
            find(&clusters, "twin", "")
                .unwrap_err()
                .message
                .contains("several")
        );
        assert!(
            find(&clusters, "other", "")
                .unwrap_err()
                .message
                .contains("not registered")
        );
    }

    #[test]
    fn in_cluster_needs_no_secret_but_can_be_renamed_or_disabled() {
        let home = [secret("home", IN_CLUSTER_SERVER)];
        let mut settings = Settings::default();
        let name = |secrets: &[Resource], settings: &Settings| {
            find(&Clusters::new(secrets, settings), "", IN_CLUSTER_SERVER).ok()
        };
        assert_eq!(name(&[], &settings).unwrap(), IN_CLUSTER_NAME);
        assert_eq!(name(&home, &settings).unwrap(), "home");
        settings
            .config
            .insert("cluster.inClusterEnabled".into(), "false".into());
        assert_eq!(name(&home, &settings), None);
    }
}
