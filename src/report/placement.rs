//! Where an app goes, and what tells it from others of its name.

use serde::Serialize;

use crate::argocd::{IN_CLUSTER_NAME, IN_CLUSTER_SERVER};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Placement {
    pub environment: Option<String>,
    /// An ApplicationSet has neither a project nor a destination.
    pub project: Option<String>,
    pub destination: Option<Destination>,
    /// The least that tells it from the known apps of the same name in its environment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qualifier: Option<String>,
}

/// As the spec has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Destination {
    pub server: Option<String>,
    pub name: Option<String>,
    pub namespace: Option<String>,
}

impl Placement {
    /// What follows the app's name. The environment is left out where there is only one.
    pub fn distinction(&self, environments: usize) -> Option<String> {
        let environment = self.environment.as_deref().filter(|_| environments > 1);
        let parts = Vec::from_iter(environment.into_iter().chain(self.qualifier.as_deref()));
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

impl Destination {
    /// Its name, or else its address without the scheme.
    pub fn cluster(&self) -> Option<&str> {
        self.name.as_deref().or_else(|| {
            Some(match self.server.as_deref()?.trim_end_matches('/') {
                IN_CLUSTER_SERVER => IN_CLUSTER_NAME,
                server => server.strip_prefix("https://").unwrap_or(server),
            })
        })
    }
}
