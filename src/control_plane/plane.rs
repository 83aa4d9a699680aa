//! The questions that the engine asks about an Argo CD.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::api::Observed;
use crate::argocd::{Application, Capabilities, Destination, RegisteredCluster, Settings};
use crate::cluster::{AppState, Cluster, Served};
use crate::error::{Error, Result};
use crate::fetch::CredentialStore;
use crate::manifest::{Resource, ResourceId};
use crate::report::{AppId, Warning};
use crate::side::Pair;

pub trait ControlPlane: Send + Sync {
    /// What messages call it, such as the name of a context.
    fn name(&self) -> &str;

    fn settings(&self) -> &Arc<Settings>;

    /// `None` where nothing runs, so that files alone say which apps there are.
    fn apps(&self) -> Option<&Arc<ListedApps>>;

    /// A listed app with the record of who has set its fields, where there is one.
    fn stored_app(&self, id: &AppId) -> Option<Resource> {
        Some(self.apps()?.get(id)?.object.clone())
    }

    fn projects(&self) -> Listing<Resource>;

    /// Many users may not read these, or the repositories: ask only when the answer is needed.
    fn clusters(&self) -> Listing<RegisteredCluster>;

    /// The URLs of the repositories that are scoped to a project.
    fn repositories_of(&self, project: &str) -> Listing<String>;

    /// Those in Argo CD's namespace that can be seen, where plugins are defined.
    fn config_maps(&self) -> &[Resource] {
        &[]
    }

    fn credentials(&self) -> Option<Arc<dyn CredentialStore>>;

    /// The Kubernetes API beside Argo CD, which some generators read.
    fn kubernetes(&self) -> Option<Cluster>;

    fn reach(&self, destination: &Destination) -> Access;

    /// An app's live objects, where Argo CD is asked for them in place of the destination.
    fn observe<'a>(
        &'a self,
        _app: &Application,
        _manifests: Pair<&'a [Resource]>,
    ) -> Option<Result<Observed<'a>>> {
        None
    }

    /// What stands in for a destination that is not reached.
    fn default_capabilities(&self) -> Arc<Capabilities>;

    /// What could not be read, and what was assumed instead.
    fn warnings(&self) -> &[Warning];
}

/// The objects of one kind. What may not be read is never taken to be absent.
pub enum Listing<T> {
    All(Vec<T>),
    /// Argo CD may have more.
    Some(Vec<T>),
    Unreadable(Error),
}

/// How far a destination cluster is within reach.
pub enum Access {
    /// Without a connection, Argo CD or an export told what it serves.
    Reached(Option<Cluster>, Served),
    OutOfReach(Error),
    NotAsked,
}

pub type ListedApps = BTreeMap<AppId, ListedApp>;

/// An Application or ApplicationSet as Argo CD has it.
pub struct ListedApp {
    pub object: Resource,
    /// The set that generated it, or else the app that tracks it. That need not be listed.
    pub owner: Option<AppId>,
    /// What it manages, according to its status.
    pub resources: Vec<ResourceId>,
    /// The revisions with which its status says that it is in sync.
    pub synced_to: Option<Vec<String>>,
    pub state: AppState,
}
