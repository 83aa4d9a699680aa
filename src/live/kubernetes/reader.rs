//! Reads live objects in as few requests as the user's rights allow.
//!
//! A few objects are fetched one by one. Once more are wanted, by one app or by several, their
//! namespace or the whole cluster is listed, and every later read is answered from that list.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use crate::cluster::{ApiError, ApiResource, ApiResult, Cluster, ListOptions};
use crate::error::{Error, Result};
use crate::live::destination::Wanted;
use crate::manifest::{Resource, ResourceId};
use crate::once::{OnceMap, lock};
use crate::parallel::{self, WAITING};

/// Of one kind in one namespace.
const MAX_SINGLE_READS: usize = 3;
/// Of one kind.
const MAX_SINGLE_NAMESPACES: usize = 8;

/// A kind in one namespace, or in all.
type Scope = (ApiResource, Option<String>);

pub struct Reader {
    cluster: Cluster,
    /// How many objects have been wanted so far, by kind and namespace.
    demand: Mutex<HashMap<ApiResource, HashMap<String, usize>>>,
    lists: OnceMap<Scope, ApiResult<Arc<HashMap<ResourceId, Resource>>>>,
}

impl Reader {
    pub fn new(cluster: Cluster) -> Self {
        Self {
            cluster,
            demand: Mutex::default(),
            lists: OnceMap::default(),
        }
    }

    /// Those of `wanted` that exist.
    pub fn read(&self, wanted: &[Wanted]) -> Result<HashMap<ResourceId, Resource>> {
        let plans = self.plan(wanted);
        let first_choices: HashSet<_> = plans
            .iter()
            .filter_map(|(_, scopes)| scopes.first())
            .collect();
        parallel::map(&Vec::from_iter(first_choices), WAITING, |scope| {
            self.list(scope)
        });

        let found = parallel::map(&plans, WAITING, |(wanted, scopes)| {
            self.read_one(*wanted, scopes)
                .map_err(|error| unreadable(wanted.1, error))
        });
        let found = found.into_iter().filter_map(Result::transpose);
        found
            .map(|object| object.map(|object| (object.id(), object)))
            .collect()
    }

    /// For each object, the lists worth trying, widest first.
    fn plan<'a>(&self, wanted: &[Wanted<'a>]) -> Vec<(Wanted<'a>, Vec<Scope>)> {
        let mut demand = lock(&self.demand);
        for &(kind, id) in wanted {
            let by_namespace = demand.entry(kind.clone()).or_default();
            *by_namespace.entry(id.namespace.clone()).or_default() += 1;
        }
        let plan = |&(kind, id): &Wanted<'a>| {
            let by_namespace = &demand[kind];
            let mut scopes = Vec::new();
            // All of a cluster's Secrets are large, and none of our business.
            if by_namespace.len() > MAX_SINGLE_NAMESPACES && kind.kind != "Secret" {
                scopes.push((kind.clone(), None));
            }
            if by_namespace[&id.namespace] > MAX_SINGLE_READS {
                scopes.push(scope_of(kind, id));
            }
            scopes.retain(|_| kind.watchable);
            ((kind, id), scopes)
        };
        wanted.iter().map(plan).collect()
    }

    /// Either right is enough: `list` or `get`.
    fn read_one(&self, (kind, id): Wanted, scopes: &[Scope]) -> ApiResult<Option<Resource>> {
        for scope in scopes {
            match self.list(scope) {
                Err(error) if error.is_forbidden() => {}
                listed => return Ok(listed?.get(id).cloned()),
            }
        }
        match self.cluster.get(kind, &id.namespace, &id.name) {
            Err(error) if error.is_forbidden() => {
                let listed = self.list(&scope_of(kind, id)).or(Err(error))?;
                Ok(listed.get(id).cloned())
            }
            found => Ok(found?.map(Resource::new)),
        }
    }

    fn list(&self, scope: &Scope) -> ApiResult<Arc<HashMap<ResourceId, Resource>>> {
        self.lists.get_or_compute(scope.clone(), || {
            let options = ListOptions {
                namespace: scope.1.as_deref(),
                ..ListOptions::default()
            };
            let objects = self
                .cluster
                .list(&scope.0, &options)?
                .into_iter()
                .map(Resource::new);
            Ok(Arc::new(
                objects.map(|object| (object.id(), object)).collect(),
            ))
        })
    }
}

fn scope_of(kind: &ApiResource, id: &ResourceId) -> Scope {
    (kind.clone(), kind.namespaced.then(|| id.namespace.clone()))
}

fn unreadable(id: &ResourceId, error: ApiError) -> Error {
    let is_forbidden = error.is_forbidden();
    let error = Error::from(error).context(format!("cannot read the live {} {}", id.kind, id.name));
    match is_forbidden {
        true => error.with_hint(
            "ask for `get` and `list` on this kind, or drop --live to compare the branches alone",
        ),
        false => error,
    }
}
