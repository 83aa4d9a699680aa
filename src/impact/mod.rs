//! Says what a change does beyond its diff: what is refused, deleted, shared or restarted.
//!
//! [`assess`] takes all selected apps at once, since a resource that leaves one may enter another,
//! and since it is an app's parent that deletes it.

mod app;
mod effects;
mod namespace;
mod owners;
mod phrases;
mod project;
mod pruning;
mod removal;
mod subject;
#[cfg(test)]
mod tests;
mod timing;
mod unknown_api;

use std::collections::{BTreeMap, BTreeSet};

pub use subject::{Listed, State, Subject, Surroundings};

use crate::argocd::overrides::Overrides;
use crate::manifest::ResourceId;
use crate::parallel;
use crate::report::{Finding, FindingCode, Prune};
use app::Apps;
use effects::Model;
use owners::Owners;
use timing::Timing;
use unknown_api::AddedApis;

/// What the change does to one subject.
pub struct Assessment {
    pub findings: Vec<Finding>,
    /// What becomes of each removed resource.
    pub prunes: BTreeMap<ResourceId, Prune>,
    /// The resources that another app gives up to it.
    pub inherited: BTreeSet<ResourceId>,
    /// Whether `skip-reconcile` keeps it from syncing.
    pub is_paused: bool,
}

/// The assessment of each subject, in the subjects' order.
pub fn assess(subjects: &[Subject], surroundings: &Surroundings) -> Vec<Assessment> {
    let apps = Apps::new(subjects, surroundings);
    let owners = Owners::new(&apps, surroundings);
    let added_apis = AddedApis::new(&apps);
    let handed_over = removal::handed_over(&apps, &owners);
    let overrides = Overrides::read(surroundings.settings).ok();
    let model = Model::new(&apps, overrides.as_ref().map(|it| (it, surroundings.jq)));
    let all = Vec::from_iter(apps.iter());
    parallel::map(&all, parallel::cpus(), |app| {
        let mut findings = model.findings(app);
        let shared = owners.shared_findings(app);
        if !shared.is_empty() && app.fails_on_shared_resource() {
            findings.retain(|finding| finding.code != FindingCode::PodRestart);
        }
        findings.extend(project::findings(app, surroundings));
        findings.extend(namespace::findings(app));
        findings.extend(unknown_api::findings(app, &added_apis));
        findings.extend(removal::findings(app, &apps, &owners));
        findings.extend(shared);
        findings.sort_by_key(|finding| finding.code);
        Assessment {
            findings,
            is_paused: app.timing == Timing::Paused,
            prunes: removal::prunes(app, &apps, &owners),
            inherited: handed_over.get(app.id).cloned().unwrap_or_default(),
        }
    })
}
