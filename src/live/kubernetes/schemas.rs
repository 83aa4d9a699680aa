//! A cluster's OpenAPI documents, fetched per group version and kept in the cache.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use crate::cache::{Cache, Key};
use crate::cluster::Cluster;
use crate::error::{Context, Result};
use crate::once::OnceMap;
use crate::sync::Schemas;

const INDEX_PATH: &str = "/openapi/v3";

#[derive(Deserialize)]
struct Index {
    paths: HashMap<String, IndexEntry>,
}

#[derive(Deserialize)]
struct IndexEntry {
    #[serde(rename = "serverRelativeURL")]
    url: String,
}

pub struct SchemaStore {
    cluster: Cluster,
    cache: Cache,
    index: OnceLock<Result<Index>>,
    documents: OnceMap<String, Result<Arc<Schemas>>>,
}

impl SchemaStore {
    pub fn new(cluster: Cluster, cache: Cache) -> Self {
        Self {
            cluster,
            cache,
            index: OnceLock::new(),
            documents: OnceMap::default(),
        }
    }

    /// Empty where the server publishes none for this version.
    pub fn get(&self, api_version: &str) -> Result<Arc<Schemas>> {
        self.documents.get_or_compute(api_version.to_owned(), || {
            let schemas = self.load(api_version).map(Arc::new);
            schemas.with_context(|| {
                format!("cannot read the cluster's OpenAPI schema for {api_version}")
            })
        })
    }

    fn load(&self, api_version: &str) -> Result<Schemas> {
        let root = if api_version.contains('/') {
            "apis"
        } else {
            "api"
        };
        let path = format!("{root}/{api_version}");
        let index = self.index.get_or_init(|| self.read_index());
        let Some(entry) = index.as_ref().map_err(Clone::clone)?.paths.get(&path) else {
            return Ok(Schemas::default());
        };
        // The URL holds the content's hash, so an entry under it cannot go stale.
        let key = Key::builder("openapi")
            .add(self.cluster.server())
            .add(&entry.url)
            .finish();
        let cached = self
            .cache
            .get(&key)
            .filter(|_| entry.url.contains("?hash="));
        if let Some(schemas) = cached.and_then(|document| Schemas::parse(&document).ok()) {
            return Ok(schemas);
        }
        // Asked for by its hash, a document that has just changed would answer with a redirect.
        let document = self.cluster.get_raw(&format!("{INDEX_PATH}/{path}"))?;
        let schemas = Schemas::parse(&document)?;
        self.cache.put(&key, &document);
        Ok(schemas)
    }

    fn read_index(&self) -> Result<Index> {
        let index = self.cluster.get_raw(INDEX_PATH).context(INDEX_PATH);
        let index =
            index.map_err(|error| error.or_hint("--live needs Kubernetes 1.24 or later"))?;
        serde_json::from_slice(&index).context(INDEX_PATH)
    }
}
