//! The clusters that Argo CD lists, with what its controller last saw of each.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::client::Client;
use crate::argocd::{
    Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, RegisteredCluster, SECRET_TYPE_LABEL,
};
use crate::error::Result;

#[derive(Deserialize)]
pub struct ListedClusters {
    items: Option<Vec<ListedCluster>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListedCluster {
    name: String,
    server: String,
    project: String,
    namespaces: Vec<String>,
    cluster_resources: bool,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    pub info: Info,
}

/// Empty for a cluster that has no app yet.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Info {
    pub server_version: String,
    pub api_versions: Vec<String>,
    connection_state: ConnectionState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConnectionState {
    status: String,
}

impl ListedClusters {
    pub fn read(client: &Client) -> Result<Self> {
        client.get(&["v1", "clusters"], &[])
    }

    pub fn iter(&self) -> impl Iterator<Item = &ListedCluster> {
        self.items.iter().flatten()
    }

    /// What tells clusters apart: the server, or the name where that is all that is known.
    pub fn address(&self, destination: &Destination) -> String {
        let named = || self.iter().find(|it| it.name == destination.name);
        let address = match destination.server.as_str() {
            "" => match named() {
                Some(cluster) => cluster.address(),
                None if destination.name == IN_CLUSTER_NAME => IN_CLUSTER_SERVER,
                None => &destination.name,
            },
            server => server.trim_end_matches('/'),
        };
        address.to_owned()
    }

    pub fn is_down(&self, address: &str) -> bool {
        let mut listed = self.iter().filter(|it| it.address() == address);
        listed.any(|it| it.info.connection_state.status == "Failed")
    }
}

impl ListedCluster {
    pub fn address(&self) -> &str {
        self.server.trim_end_matches('/')
    }

    /// The API drops the label that every cluster Secret has, and does not name the Secret.
    pub fn registered(&self) -> RegisteredCluster {
        let has_secret = self.server != IN_CLUSTER_SERVER
            || self.name != IN_CLUSTER_NAME
            || !(self.labels.is_empty() && self.annotations.is_empty());
        let mut labels = self.labels.clone();
        labels.extend(has_secret.then(|| (SECRET_TYPE_LABEL.to_owned(), "cluster".to_owned())));
        RegisteredCluster {
            secret_name: has_secret.then(String::new),
            name: self.name.clone(),
            server: self.server.clone(),
            project: self.project.clone(),
            namespaces: self.namespaces.clone(),
            cluster_resources: self.cluster_resources,
            labels,
            annotations: self.annotations.clone(),
            ..RegisteredCluster::default()
        }
    }
}
