//! Where Argo CD keeps its credentials and what it trusts.

use crate::cluster::Cluster;
use crate::error::Result;
use crate::manifest::Resource;

/// Argo CD's namespace, as far as fetching needs it.
pub trait ControlPlane: Send + Sync {
    /// The Secrets whose `argocd.argoproj.io/secret-type` is `repository` or `repo-creds`.
    fn repository_secrets(&self) -> Result<Vec<Resource>>;

    fn config_map(&self, name: &str) -> Result<Option<Resource>>;
}

/// An Argo CD that runs in a cluster.
pub struct InCluster {
    pub cluster: Cluster,
    pub namespace: String,
}

impl ControlPlane for InCluster {
    fn repository_secrets(&self) -> Result<Vec<Resource>> {
        let types = ["repository", "repo-creds"];
        Ok(self.cluster.argocd_secrets(&self.namespace, &types)?)
    }

    fn config_map(&self, name: &str) -> Result<Option<Resource>> {
        Ok(self.cluster.config_map(&self.namespace, name)?)
    }
}
