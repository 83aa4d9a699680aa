//! The cluster's objects as generators read them, and the way to every other server.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::api::Answers;
use super::pairings::Pairings;
use crate::appset::warnings::Warnings;
use crate::argocd::{Settings, string_map};
use crate::cluster::{ApiResource, Cluster, ListOptions};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::fetch::Fetcher;
use crate::manifest::Resource;
use crate::once::OnceMap;

/// The set on whose behalf a git host is asked.
#[derive(Clone, Copy)]
pub struct Asker<'a> {
    pub remote: &'a Remote,
    pub namespace: &'a str,
    pub settings: &'a Settings,
    pub warnings: &'a Warnings,
}

pub struct Remote {
    cluster: Option<Cluster>,
    pub(super) pairings: Pairings,
    /// By kind, namespace and name.
    objects: OnceMap<[String; 3], Result<Resource>>,
    /// By namespace, API version and plural name.
    lists: OnceMap<[String; 3], Result<Vec<Resource>>>,
    pub(in crate::appset) answers: Answers,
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
            pairings: Pairings::new(in_cluster),
            objects: OnceMap::default(),
            lists: OnceMap::default(),
            answers: Answers::new(fetcher),
        }
    }

    /// Whether a git generator of the cluster's reads this repository already.
    pub(in crate::appset) fn cluster_reads(&self, set: &Resource, repo_url: &str) -> bool {
        self.pairings.reads(set, repo_url)
    }

    pub(in crate::appset) fn config_map(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<BTreeMap<String, String>> {
        let object = self.object("ConfigMap", "configmaps", namespace, name)?;
        Ok(string_map(&object.value()["data"]))
    }

    pub(in crate::appset) fn secret(&self, namespace: &str, name: &str) -> Result<Resource> {
        self.object("Secret", "secrets", namespace, name)
    }

    pub(in crate::appset) fn list(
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
