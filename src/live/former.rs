//! The calls that `preview` makes until it uses [`super::differ`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::{DryRunResults, Provided, differ};
use crate::argocd::{Application, ResourceFilter, Settings};
use crate::cache::Cache;
use crate::cluster::Cluster;
use crate::diff::{self, Comparison};
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::once::lock;
use crate::report::{Finding, ResourceDiff, Warning};
use crate::wording::some_of;

pub struct Request<'a> {
    pub app: &'a Application,
    pub cluster: &'a Cluster,
    pub server: &'a str,
    pub filter: &'a ResourceFilter,
    pub base: &'a [Resource],
    pub target: &'a [Resource],
    pub target_again: &'a [Resource],
    pub recorded: &'a [ResourceId],
    pub options: &'a diff::Options,
    pub server_side: bool,
}

pub struct Differ {
    differ: differ::Differ,
    notices: Mutex<Vec<(ResourceId, Vec<Warning>, DryRunResults)>>,
}

impl Differ {
    pub fn new(settings: Arc<Settings>, cache: Cache) -> Self {
        Self {
            differ: differ::Differ::new(settings, cache),
            notices: Mutex::default(),
        }
    }

    pub fn compare(&self, it: Request) -> Result<Comparison> {
        let destination = self.differ.destination(it.cluster, it.server, it.filter)?;
        let compared = self.differ.compare(differ::Request {
            app: it.app,
            destination: &*destination,
            server: it.server,
            filter: it.filter,
            base: it.base,
            target: it.target,
            target_again: it.target_again,
            recorded: it.recorded,
            options: it.options,
            server_side: it.server_side,
        })?;
        lock(&self.notices).push((it.app.object.id(), compared.warnings, compared.dry_runs));
        Ok(compared.comparison)
    }

    pub fn ignored_by_argocd(&self, app: &Application, resources: &[ResourceDiff]) -> Vec<Finding> {
        let (findings, warnings) = self.differ.ignored_by_argocd(app, resources);
        lock(&self.notices).push((app.object.id(), warnings, DryRunResults::default()));
        findings
    }

    pub fn refusals(&self, app: &Application) -> Vec<Finding> {
        let notices = lock(&self.notices);
        let provided = Provided::by(notices.iter().map(|it| &it.2));
        let own = notices.iter().filter(|it| it.0 == app.object.id());
        own.flat_map(|it| it.2.settle(&provided).0).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let notices = lock(&self.notices);
        let provided = Provided::by(notices.iter().map(|it| &it.2));
        let mut apps = BTreeMap::<_, BTreeSet<_>>::new();
        for (app, warnings, dry_runs) in notices.iter() {
            for warning in warnings.iter().chain(&dry_runs.settle(&provided).1) {
                apps.entry(warning.to_string())
                    .or_default()
                    .insert(&app.name);
            }
        }
        let line = |(warning, apps)| format!("{}: {warning}", some_of(&Vec::from_iter(apps)));
        apps.into_iter().map(line).collect()
    }
}
