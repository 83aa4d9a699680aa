//! The entry point for comparisons with a cluster.

use std::collections::HashMap;
use std::sync::Arc;

pub use super::request::{Compared, Request};

use super::comparison::{AppComparison, Installation};
use super::destination::Destination;
use super::ignored;
use super::kubernetes::ApiServer;
use crate::argocd::overrides::Overrides;
use crate::argocd::tracking::Tracking;
use crate::argocd::{Application, ResourceFilter, Settings};
use crate::cache::Cache;
use crate::cluster::{ApiResource, Cluster};
use crate::diff::argocd_ignore::Rules;
use crate::error::Result;
use crate::jq;
use crate::manifest::Resource;
use crate::once::OnceMap;
use crate::report::{Finding, ResourceDiff, Warning};
use crate::sync::Ignoring;

/// Serves all apps of a run, from any thread, so that they share what is read.
pub struct Differ {
    settings: Arc<Settings>,
    overrides: Result<Overrides>,
    tracking: Tracking,
    jq: jq::Evaluator,
    cache: Cache,
    /// By the URL of their cluster.
    definitions: HashMap<String, Vec<Resource>>,
    destinations: OnceMap<String, Result<Arc<dyn Destination>>>,
}

impl Differ {
    pub fn new(settings: Arc<Settings>, cache: Cache) -> Self {
        let overrides = Overrides::read(&settings);
        Self {
            overrides: overrides.map_err(|error| {
                error.or_hint("correct that key: Argo CD cannot compare any app either")
            }),
            tracking: Tracking::new(&settings),
            jq: jq::Evaluator::new(&settings),
            settings,
            cache,
            definitions: HashMap::new(),
            destinations: OnceMap::default(),
        }
    }

    /// Adds CRDs that the change brings to a cluster. Their schemas count for every app there.
    pub fn with_definitions(mut self, server: &str, definitions: Vec<Resource>) -> Self {
        self.definitions
            .entry(server.to_owned())
            .or_default()
            .extend(definitions);
        self
    }

    /// The cluster that Argo CD knows as `server`, read through its API server.
    pub fn destination(
        &self,
        cluster: &Cluster,
        server: &str,
        filter: &ResourceFilter,
    ) -> Result<Arc<dyn Destination>> {
        let context = cluster.context().unwrap_or_default();
        let key = format!("{server} {} {context}", cluster.server());
        self.destinations.get_or_compute(key, || {
            let is_excluded = |kind: &ApiResource| filter.excludes(&kind.group, &kind.kind, server);
            let opened = ApiServer::open(cluster, is_excluded, &self.tracking, &self.cache)?;
            Ok(Arc::new(opened))
        })
    }

    /// The differences between the cluster and what a sync of the target would make of it.
    pub fn compare(&self, request: Request) -> Result<Compared> {
        let installation = Installation {
            settings: &self.settings,
            overrides: self.overrides.as_ref().map_err(Clone::clone)?,
            tracking: &self.tracking,
            jq: &self.jq,
            definitions: self
                .definitions
                .get(request.server)
                .map_or(&[], Vec::as_slice),
        };
        AppComparison::new(installation, request).run()
    }

    /// For a comparison of git sides: an `ignored-by-argocd` finding for each resource with changes
    /// that Argo CD's ignore rules cover.
    pub fn ignored_by_argocd(
        &self,
        app: &Application,
        resources: &[ResourceDiff],
    ) -> (Vec<Finding>, Vec<Warning>) {
        let overrides = self.overrides.as_ref().map_err(Clone::clone);
        let found = overrides.and_then(|overrides| {
            let ignoring = Ignoring {
                rules: &Rules::new(&app.spec.ignore_differences, overrides),
                jq: &self.jq,
            };
            ignored::covered_changes(ignoring, resources)
        });
        found.unwrap_or_else(|error| {
            let warning = format!("Argo CD's ignore rules could not be applied: {error}");
            (Vec::new(), ignored::warnings([warning]))
        })
    }
}
