//! The files of an export. Every list in them is sorted, and only the index holds a time.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Later programs may add keys. Any other change raises it.
pub const VERSION: u32 = 1;

pub const INDEX: &str = "argocd.export";
pub const APPS: &str = "applications.export";
pub const PROJECTS: &str = "projects.export";
pub const CLUSTERS: &str = "clusters.export";
pub const SETTINGS: &str = "settings.export";

pub fn is_at(folder: &Path) -> bool {
    folder.join(INDEX).is_file()
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    pub format: u32,
    /// In RFC 3339.
    pub exported_at: String,
    pub source: String,
    /// What whoever made it could not see.
    pub warnings: Vec<Caveat>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Caveat {
    pub message: String,
    pub hides_apps: bool,
}

#[derive(Serialize, Deserialize)]
pub struct App {
    pub object: Value,
    /// As `Kind/namespace/name`.
    pub owner: Option<String>,
    /// Each as `group/Kind/namespace/name`.
    pub resources: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Projects {
    pub is_complete: bool,
    pub items: Vec<Value>,
    /// The URLs that are scoped to each project, where they could be read.
    pub repositories: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Clusters {
    /// `None` if they could not be read.
    pub registered: Option<Vec<Cluster>>,
    /// What stands in for a destination that was not reached.
    pub default: Served,
    pub reached: Vec<Reached>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub name: String,
    pub server: String,
    /// Not called `secretName`, under which it could be masked.
    pub stored_as: Option<String>,
    pub project: String,
    pub namespaces: Vec<String>,
    pub cluster_resources: bool,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Reached {
    pub name: String,
    pub server: String,
    /// `None` where it is the same as the default.
    pub serves: Option<Served>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Served {
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    /// Each as `group/Kind`.
    pub cluster_scoped: Vec<String>,
    pub down: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub namespace: String,
    pub version: Option<String>,
    pub config: BTreeMap<String, String>,
    pub params: BTreeMap<String, String>,
    /// The text of each plugin's definition, by its ConfigMap and key.
    pub plugins: BTreeMap<String, String>,
}
