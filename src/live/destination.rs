//! What a comparison needs to know of the cluster that an app deploys to.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use crate::cluster::{ApiError, ApiResource, ApiResult, Discovery};
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::sync::Schemas;

/// An object, and the version at which to read it.
pub type Wanted<'a> = (&'a ApiResource, &'a ResourceId);

/// A source of live objects, shared by the apps that deploy to one cluster.
pub trait Destination: Send + Sync {
    /// Tells clusters apart.
    fn address(&self) -> &str;

    fn discovery(&self) -> &Discovery;

    /// Those of `wanted` that exist. One that cannot be read is an error.
    fn read(&self, wanted: &[Wanted]) -> Result<HashMap<ResourceId, Resource>>;

    /// The objects that carry the mark of `app`, which is known to use `namespaces`.
    fn search(&self, app: &str, namespaces: &BTreeSet<&str>) -> Search;

    /// Empty where the cluster publishes none for this version.
    fn schemas(&self, api_version: &str) -> Result<Arc<Schemas>>;

    /// What the object would be after the write. Nothing is stored.
    fn dry_run(&self, object: Wanted, write: Write) -> ApiResult<Value>;
}

#[derive(Clone, Copy)]
pub enum Write<'a> {
    Create(&'a Value),
    /// A forced server-side apply in Argo CD's name.
    Apply(&'a Value),
    MergePatch(&'a Value),
}

/// What was found for one app, and where it could not be looked for.
#[derive(Default)]
pub struct Search {
    pub found: BTreeSet<ResourceId>,
    pub forbidden_kinds: BTreeSet<String>,
    pub failed: Vec<(ApiResource, ApiError)>,
}
