//! Where Argo CD keeps its credentials and what it trusts.

use super::secret::RepositorySecret;
use crate::cluster::Cluster;
use crate::error::Result;
use crate::manifest::Resource;

/// Argo CD's namespace, as far as fetching needs it.
pub trait CredentialStore: Send + Sync {
    /// Its repositories and credential templates.
    fn repositories(&self) -> Result<Vec<RepositorySecret>>;

    fn config_map(&self, name: &str) -> Result<Option<Resource>>;
}

/// An Argo CD that runs in a cluster.
pub struct InCluster {
    pub cluster: Cluster,
    pub namespace: String,
}

impl CredentialStore for InCluster {
    fn repositories(&self) -> Result<Vec<RepositorySecret>> {
        let types = ["repository", "repo-creds"];
        let secrets = self.cluster.argocd_secrets(&self.namespace, &types)?;
        Ok(secrets.iter().filter_map(RepositorySecret::new).collect())
    }

    fn config_map(&self, name: &str) -> Result<Option<Resource>> {
        Ok(self.cluster.config_map(&self.namespace, name)?)
    }
}
