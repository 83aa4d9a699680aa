//! Finds the objects that carry an app's tracking mark, whatever git says about them.
//!
//! Like Argo CD, this looks at every kind. It lists metadata only, and once for all apps.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::argocd::tracking::Tracking;
use crate::cluster::{ApiError, ApiResource, ApiResult, Cluster, ListOptions};
use crate::live::destination::Search;
use crate::manifest::{Resource, ResourceId};
use crate::once::{OnceMap, lock};
use crate::parallel::{self, WAITING};

/// Kinds that controllers create by the thousand. Only an app's own namespaces are searched.
const BULK_KINDS: [&str; 4] = ["Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"];

/// Beyond this many namespaces, one list of a bulk kind is cheaper than one for each.
const MAX_SINGLE_NAMESPACES: usize = 8;

pub struct Inventory {
    cluster: Cluster,
    tracking: Tracking,
    ordinary_kinds: Vec<ApiResource>,
    bulk_kinds: Vec<ApiResource>,
    ordinary: OnceLock<Sweep>,
    bulk: OnceLock<Sweep>,
    by_namespace: OnceMap<(String, Vec<ApiResource>), Arc<Sweep>>,
    namespaces_seen: Mutex<BTreeSet<String>>,
}

/// The outcome of listing some kinds in one namespace, or in all.
#[derive(Default)]
struct Sweep {
    by_app: HashMap<String, Vec<ResourceId>>,
    forbidden: Vec<ApiResource>,
    failed: Vec<(ApiResource, ApiError)>,
}

#[derive(Deserialize)]
struct Item {
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: String,
    labels: Value,
    annotations: Value,
    owner_references: Vec<IgnoredAny>,
}

impl Inventory {
    pub fn new(cluster: Cluster, tracking: Tracking, kinds: Vec<ApiResource>) -> Self {
        let is_bulk =
            |kind: &ApiResource| kind.namespaced && BULK_KINDS.contains(&kind.kind.as_str());
        let (bulk_kinds, ordinary_kinds) = kinds.into_iter().partition(is_bulk);
        Self {
            cluster,
            tracking,
            ordinary_kinds,
            bulk_kinds,
            ordinary: OnceLock::new(),
            bulk: OnceLock::new(),
            by_namespace: OnceMap::default(),
            namespaces_seen: Mutex::default(),
        }
    }

    /// `namespaces` are those that the app is known to use. Kinds that may not be listed across
    /// the cluster are looked for there.
    pub fn search(&self, app: &str, namespaces: &BTreeSet<&str>) -> Search {
        let mut search = Search::default();
        let ordinary = self
            .ordinary
            .get_or_init(|| self.sweep(&self.ordinary_kinds, None));
        search.add(ordinary, app, |_| true);
        let (mut nearby_kinds, cluster_scoped): (Vec<_>, Vec<_>) = ordinary
            .forbidden
            .iter()
            .cloned()
            .partition(|kind| kind.namespaced);
        search.forbid(&cluster_scoped);

        if self.count_namespaces(namespaces) > MAX_SINGLE_NAMESPACES {
            let bulk = self.bulk.get_or_init(|| self.sweep(&self.bulk_kinds, None));
            search.add(bulk, app, |id| namespaces.contains(id.namespace.as_str()));
            nearby_kinds.extend_from_slice(&bulk.forbidden);
        } else {
            nearby_kinds.extend_from_slice(&self.bulk_kinds);
        }
        for &namespace in namespaces {
            let key = (namespace.to_owned(), nearby_kinds.clone());
            let sweep = || Arc::new(self.sweep(&nearby_kinds, Some(namespace)));
            let nearby = self.by_namespace.get_or_compute(key, sweep);
            search.add(&nearby, app, |_| true);
            search.forbid(&nearby.forbidden);
        }
        search
    }

    /// How many namespaces have been asked about, these included.
    fn count_namespaces(&self, namespaces: &BTreeSet<&str>) -> usize {
        let mut seen = lock(&self.namespaces_seen);
        seen.extend(namespaces.iter().map(|&namespace| namespace.to_owned()));
        seen.len()
    }

    fn sweep(&self, kinds: &[ApiResource], namespace: Option<&str>) -> Sweep {
        let listed = parallel::map(kinds, WAITING, |kind| self.list_tracked(kind, namespace));
        let mut sweep = Sweep::default();
        for (kind, listed) in kinds.iter().zip(listed) {
            match listed {
                Ok(tracked) => {
                    for (app, id) in tracked {
                        sweep.by_app.entry(app).or_default().push(id);
                    }
                }
                Err(error) if error.is_forbidden() => sweep.forbidden.push(kind.clone()),
                // The kind has gone since discovery.
                Err(error) if error.is_not_found() => {}
                Err(error) => {
                    log::info!("cannot list {}: {error}", kind.plural);
                    sweep.failed.push((kind.clone(), error));
                }
            }
        }
        sweep
    }

    fn list_tracked(
        &self,
        kind: &ApiResource,
        namespace: Option<&str>,
    ) -> ApiResult<Vec<(String, ResourceId)>> {
        let options = ListOptions {
            namespace,
            label_selector: self.tracking.required_label(),
            metadata_only: true,
            impatient: true,
            ..ListOptions::default()
        };
        let items = self.cluster.list_as::<Item>(kind, &options)?.into_iter();
        let unowned = items
            .map(|item| item.metadata)
            .filter(|item| item.owner_references.is_empty());
        let tracked = unowned.filter_map(|item| {
            let object = Resource::new(json!({
                "apiVersion": kind.api_version(),
                "kind": kind.kind,
                "metadata": {
                    "name": item.name,
                    "namespace": item.namespace,
                    "labels": item.labels,
                    "annotations": item.annotations,
                },
            }));
            Some((self.tracking.owner(&object)?.to_owned(), object.id()))
        });
        Ok(tracked.collect())
    }
}

impl Search {
    fn add(&mut self, sweep: &Sweep, app: &str, wanted: impl Fn(&ResourceId) -> bool) {
        let tracked = sweep.by_app.get(app).into_iter().flatten();
        self.found.extend(tracked.filter(|id| wanted(id)).cloned());
        self.failed.extend(sweep.failed.iter().cloned());
    }

    fn forbid(&mut self, kinds: &[ApiResource]) {
        self.forbidden_kinds
            .extend(kinds.iter().map(|kind| kind.kind.clone()));
    }
}
