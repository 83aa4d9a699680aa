//! What is known of one destination cluster, shared by the apps that deploy to it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Request;
use super::inventory::Inventory;
use super::reader::Reader;
use super::schemas::SchemaStore;
use crate::argocd::tracking::Tracking;
use crate::cache::Cache;
use crate::cluster::{ApiResource, Discovery};
use crate::diff::predict::Schemas;
use crate::error::{Context, Error, Result};
use crate::manifest::Resource;
use crate::parallel::{self, WAITING};

pub struct Destination {
    pub discovery: Arc<Discovery>,
    pub reader: Reader,
    pub inventory: Inventory,
    schemas: SchemaStore,
}

impl Destination {
    pub fn open(request: &Request, tracking: &Tracking, cache: &Cache) -> Result<Self> {
        let cluster = request.cluster;
        let discovery = cluster
            .discovery()
            .context("cannot read what the destination cluster serves")?;
        let mut seen = HashSet::new();
        let watched = discovery.resources.iter().filter(|kind| {
            kind.watchable
                && !request
                    .filter
                    .excludes(&kind.group, &kind.kind, request.server)
                && seen.insert((&kind.group, &kind.kind))
        });
        Ok(Self {
            inventory: Inventory::new(
                cluster.clone(),
                tracking.clone(),
                watched.cloned().collect(),
            ),
            reader: Reader::new(cluster.clone()),
            schemas: SchemaStore::new(cluster.clone(), cache.clone()),
            discovery,
        })
    }

    /// Where to read a desired resource: at its own version, or failing that at any. `None` if the
    /// cluster has no such kind, and so no such object.
    pub fn endpoint(&self, resource: &Resource) -> Result<Option<&ApiResource>> {
        let (group, kind) = (resource.group(), resource.kind());
        let exact = self.discovery.find(group, resource.version(), kind);
        if exact.is_none()
            && self
                .discovery
                .unavailable
                .iter()
                .any(|down| down == resource.api_version())
        {
            let message = format!(
                "the cluster's {} API is not answering",
                resource.api_version()
            );
            return Err(Error::new(message).with_hint("check its APIService, then try again"));
        }
        Ok(exact.or_else(|| self.discovery.preferred(group, kind)))
    }

    /// The schemas of these API versions.
    pub fn schemas(&self, versions: HashSet<&str>) -> Result<HashMap<String, Arc<Schemas>>> {
        let load = |&version: &&str| Ok((version.to_owned(), self.schemas.get(version)?));
        parallel::map(&Vec::from_iter(versions), WAITING, load)
            .into_iter()
            .collect()
    }
}
