//! What can only be said once every app has been compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use super::refusal::Prerequisite;
use crate::argocd::Application;
use crate::manifest::ResourceId;
use crate::once::lock;
use crate::report::Finding;
use crate::wording::some_of;

/// A prerequisite in the cluster at this URL.
type Need = (String, Prerequisite);

#[derive(Default)]
pub struct Notices {
    /// Each warning with the apps that it concerns, so that it is said once.
    warnings: Mutex<BTreeMap<String, BTreeSet<String>>>,
    provided: Mutex<HashSet<Need>>,
    refusals: Mutex<HashMap<ResourceId, Vec<(Finding, Need)>>>,
}

impl Notices {
    pub fn warn(&self, app: &Application, warning: impl Into<String>) {
        let mut warnings = lock(&self.warnings);
        warnings
            .entry(warning.into())
            .or_default()
            .insert(app.name().to_owned());
    }

    pub fn warn_all(&self, app: &Application, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            self.warn(app, warning);
        }
    }

    /// Records that the change creates or alters `prerequisite`.
    pub fn provide(&self, server: &str, prerequisite: Prerequisite) {
        lock(&self.provided).insert((server.to_owned(), prerequisite));
    }

    pub fn refuse(&self, app: &Application, finding: Finding, server: &str, unless: Prerequisite) {
        let mut refusals = lock(&self.refusals);
        let of_app = refusals.entry(app.object.id()).or_default();
        of_app.push((finding, (server.to_owned(), unless)));
    }

    pub fn refusals(&self, app: &Application) -> Vec<Finding> {
        let (provided, refusals) = (lock(&self.provided), lock(&self.refusals));
        let of_app = refusals.get(&app.object.id()).into_iter().flatten();
        let standing = of_app.filter(|(_, need)| !provided.contains(need));
        let mut findings: Vec<_> = standing.map(|(finding, _)| finding.clone()).collect();
        findings.sort_by(|left, right| left.resource.cmp(&right.resource));
        findings
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = lock(&self.warnings).clone();
        let provided = lock(&self.provided);
        for (app, refusals) in lock(&self.refusals).iter() {
            for (_, (_, awaited)) in refusals.iter().filter(|(_, need)| provided.contains(need)) {
                let warning = format!(
                    "what depends on {awaited}, which the sync has yet to apply, could not be dry-run"
                );
                warnings
                    .entry(warning)
                    .or_default()
                    .insert(app.name.clone());
            }
        }
        let line = |(warning, apps)| format!("{}: {warning}", some_of(&Vec::from_iter(apps)));
        warnings.into_iter().map(line).collect()
    }
}
