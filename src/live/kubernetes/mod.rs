//! A destination that is read through its own API server.

mod inventory;
mod reader;
mod schemas;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::destination::{Destination, Search, Wanted, Write};
use crate::argocd::tracking::Tracking;
use crate::cache::Cache;
use crate::cluster::{ApiResource, ApiResult, Cluster, Discovery};
use crate::error::{Context, Result};
use crate::manifest::{Resource, ResourceId};
use crate::sync::{ARGOCD_MANAGER, Schemas};
use inventory::Inventory;
use reader::Reader;
use schemas::SchemaStore;

pub struct ApiServer {
    cluster: Cluster,
    discovery: Arc<Discovery>,
    reader: Reader,
    inventory: Inventory,
    schemas: SchemaStore,
}

impl ApiServer {
    pub fn open(
        cluster: &Cluster,
        is_excluded: impl Fn(&ApiResource) -> bool,
        tracking: &Tracking,
        cache: &Cache,
    ) -> Result<Self> {
        let discovery = cluster
            .discovery()
            .context("cannot read what the destination cluster serves")?;
        let mut seen = HashSet::new();
        let watched = discovery.resources.iter().filter(|kind| {
            kind.watchable && !is_excluded(kind) && seen.insert((&kind.group, &kind.kind))
        });
        Ok(Self {
            cluster: cluster.clone(),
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
}

impl Destination for ApiServer {
    fn address(&self) -> &str {
        self.cluster.server()
    }

    fn discovery(&self) -> &Discovery {
        &self.discovery
    }

    fn read(&self, wanted: &[Wanted]) -> Result<HashMap<ResourceId, Resource>> {
        self.reader.read(wanted)
    }

    fn search(&self, app: &str, namespaces: &BTreeSet<&str>) -> Search {
        self.inventory.search(app, namespaces)
    }

    fn schemas(&self, api_version: &str) -> Result<Arc<Schemas>> {
        self.schemas.get(api_version)
    }

    fn dry_run(&self, (kind, id): Wanted, write: Write) -> ApiResult<Value> {
        let (cluster, namespace, name) = (&self.cluster, &id.namespace, &id.name);
        match write {
            Write::Create(object) => cluster.dry_run_create(kind, namespace, object),
            Write::Apply(object) => {
                cluster.dry_run_apply(kind, namespace, name, object, ARGOCD_MANAGER)
            }
            Write::MergePatch(patch) => cluster.dry_run_patch(kind, namespace, name, patch),
        }
    }
}
