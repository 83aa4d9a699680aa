//! What generators ask of servers: the cluster, git hosts and plugins.
//!
//! Each question is asked once per run, so both sides of a comparison get the same answer.

mod api;
mod gitea;
mod github;
mod gitlab;
mod provider;
mod tokens;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::api::Answer;
pub use self::api::{Api, Token};
pub use self::provider::{Branch, Provider, PullRequest, Repository, provider};
use self::tokens::Pairings;
use crate::argocd::string_map;
use crate::cache::Key;
use crate::cluster::{ApiResource, Cluster, ListOptions};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::fetch::Fetcher;
use crate::manifest::Resource;
use crate::once::OnceMap;

pub struct Remote {
    cluster: Option<Cluster>,
    fetcher: Arc<Fetcher>,
    pairings: Pairings,
    /// By kind, namespace and name.
    objects: OnceMap<[String; 3], Result<Resource>>,
    /// By namespace, API version and plural name.
    lists: OnceMap<[String; 3], Result<Vec<Resource>>>,
    answers: OnceMap<Key, Result<Arc<Answer>>>,
}

impl Remote {
    /// `in_cluster` must be the cluster's own objects: the sets among them say where tokens may go.
    pub fn new<'a>(
        cluster: Option<Cluster>,
        fetcher: Arc<Fetcher>,
        in_cluster: impl Iterator<Item = &'a Resource>,
    ) -> Self {
        Self {
            cluster,
            fetcher,
            pairings: Pairings::new(in_cluster),
            objects: OnceMap::default(),
            lists: OnceMap::default(),
            answers: OnceMap::default(),
        }
    }

    pub(super) fn config_map(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<BTreeMap<String, String>> {
        let object = self.object("ConfigMap", "configmaps", namespace, name)?;
        Ok(string_map(&object.value()["data"]))
    }

    pub(super) fn secret(&self, namespace: &str, name: &str) -> Result<Resource> {
        self.object("Secret", "secrets", namespace, name)
    }

    pub(super) fn list(
        &self,
        namespace: &str,
        api_version: &str,
        plural: &str,
    ) -> Result<Vec<Resource>> {
        let read = || -> Result<_> {
            let resource = ApiResource::namespaced(api_version, plural, plural);
            let items = self
                .cluster()?
                .list(&resource, &ListOptions::in_namespace(namespace))?;
            Ok(items.into_iter().map(Resource::new).collect())
        };
        let key = [namespace, api_version, plural].map(str::to_owned);
        self.lists.get_or_compute(key, || {
            read().context(format!("cannot list {plural} in {namespace}"))
        })
    }

    fn object(&self, kind: &str, plural: &str, namespace: &str, name: &str) -> Result<Resource> {
        let read = || -> Result<_> {
            let found = self.cluster()?.get(
                &ApiResource::namespaced("v1", kind, plural),
                namespace,
                name,
            )?;
            found.map(Resource::new).ok_or_else(|| {
                Error::new("it does not exist")
                    .with_kind(ErrorKind::NotFound)
                    .with_hint(format!("check the name, or create the {kind} first"))
            })
        };
        let key = [kind, namespace, name].map(str::to_owned);
        self.objects.get_or_compute(key, || {
            read().context(format!("cannot read the {kind} {namespace}/{name}"))
        })
    }

    fn cluster(&self) -> Result<&Cluster> {
        let absent = || {
            Error::new("no cluster is in use")
                .with_kind(ErrorKind::Unavailable)
                .with_hint("run without --no-cluster")
        };
        self.cluster.as_ref().ok_or_else(absent)
    }
}
