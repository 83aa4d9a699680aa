//! Compares an app's render with its destination cluster: what will the next sync do?
//!
//! [`Differ::compare`] reads the live objects and predicts the sync's result, or under
//! `--server-side` asks for it by dry run. The base's render tells the branch's changes from drift.

mod comparison;
mod desired;
mod destination;
mod differences;
mod dry_run;
mod ignored;
mod inventory;
mod notices;
mod origin;
mod prediction;
mod reader;
mod refusal;
mod schemas;
mod survey;

use std::sync::Arc;

pub use differences::compare_replaced;

use crate::argocd::overrides::Overrides;
use crate::argocd::tracking::Tracking;
use crate::argocd::{Application, ResourceFilter, Settings};
use crate::cache::Cache;
use crate::cluster::Cluster;
use crate::diff::argocd_ignore::Rules;
use crate::diff::{self, Comparison};
use crate::error::Result;
use crate::jq;
use crate::manifest::{Resource, ResourceId};
use crate::once::OnceMap;
use crate::report::{Finding, ResourceDiff};
use comparison::AppComparison;
use destination::Destination;
use notices::Notices;

/// One app to compare. Its resources are already namespaced, deduplicated and filtered.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The target side's spec, or the base's for an app that is removed.
    pub app: &'a Application,
    pub cluster: &'a Cluster,
    /// The destination's URL as Argo CD knows it.
    pub server: &'a str,
    pub filter: &'a ResourceFilter,
    /// Empty for an app that is new or broken on the base: all its differences are then changes.
    pub base: &'a [Resource],
    pub target: &'a [Resource],
    /// A second render of the target, if its values may vary; else empty.
    pub target_again: &'a [Resource],
    /// What the app's `status.resources` lists.
    pub recorded: &'a [ResourceId],
    pub options: &'a diff::Options,
    /// Ask the API server by dry run.
    pub server_side: bool,
}

/// Serves all apps of a run, from any thread, so that they share what is read.
pub struct Differ {
    settings: Arc<Settings>,
    overrides: Result<Overrides>,
    tracking: Tracking,
    jq: jq::Evaluator,
    cache: Cache,
    destinations: OnceMap<String, Result<Arc<Destination>>>,
    notices: Notices,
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
            destinations: OnceMap::default(),
            notices: Notices::default(),
        }
    }

    /// The differences between the cluster and what a sync of the target would make of it.
    pub fn compare(&self, request: Request) -> Result<Comparison> {
        let overrides = self.overrides.as_ref().map_err(Clone::clone)?;
        let destination = self.destination(&request)?;
        AppComparison::new(self, request, &destination, overrides).run()
    }

    /// For a comparison of git sides: an `ignored-by-argocd` finding for each resource with changes
    /// that Argo CD's ignore rules cover.
    pub fn ignored_by_argocd(&self, app: &Application, resources: &[ResourceDiff]) -> Vec<Finding> {
        let overrides = self.overrides.as_ref().map_err(Clone::clone);
        let found = overrides.and_then(|overrides| {
            let rules = Rules::new(&app.spec.ignore_differences, overrides);
            ignored::covered_changes(&rules, resources, &self.jq)
        });
        let (findings, warnings) = found.unwrap_or_else(|error| {
            (
                Vec::new(),
                vec![format!(
                    "Argo CD's ignore rules could not be applied: {error}"
                )],
            )
        });
        self.notices.warn_all(app, warnings);
        findings
    }

    /// The app's `dry-run-rejected` findings. Ask once every app has been compared, since another
    /// may create the namespace or CRD whose absence caused a refusal.
    pub fn refusals(&self, app: &Application) -> Vec<Finding> {
        self.notices.refusals(app)
    }

    /// What weakened the answers so far, for the report.
    pub fn warnings(&self) -> Vec<String> {
        self.notices.warnings()
    }

    fn destination(&self, request: &Request) -> Result<Arc<Destination>> {
        let cluster = request.cluster;
        let context = cluster.context().unwrap_or_default();
        let key = format!("{} {} {context}", request.server, cluster.server());
        self.destinations.get_or_compute(key, || {
            Destination::open(request, &self.tracking, &self.cache).map(Arc::new)
        })
    }
}
