//! Says what a change does beyond its diff: what is refused, deleted, shared or restarted.
//!
//! [`assess`] takes all selected apps at once, since a resource that leaves one may enter another,
//! and since it is an app's parent that deletes it.

mod app;
mod effects;
mod owners;
mod phrases;
mod project;
mod pruning;
mod removal;
#[cfg(test)]
mod tests;
mod timing;
mod unknown_api;

use std::collections::{BTreeMap, BTreeSet};

use crate::argocd::overrides::Overrides;
use crate::argocd::{Capabilities, Clusters, Project, Settings};
use crate::diff::Comparison;
use crate::diff::argocd_ignore::Jq;
use crate::manifest::{Resource, ResourceId};
use crate::parallel;
use crate::report::{AppId, Finding, FindingCode, Prune};
use app::{App, Apps};
use effects::Model;
use owners::Owners;
use unknown_api::AddedApis;

/// A selected Application or ApplicationSet.
pub struct Subject<'a> {
    pub id: &'a AppId,
    pub parent: Option<&'a AppId>,
    /// `None` where it does not exist.
    pub base: Option<State<'a>>,
    pub target: Option<State<'a>>,
    pub comparison: &'a Comparison,
    /// The names of the base's CRDs whose manifests name a namespace. Argo CD marks no other CRD.
    pub marked_definitions: Vec<String>,
}

/// A subject on one side of the change.
#[derive(Clone, Copy)]
pub struct State<'a> {
    /// The Application or ApplicationSet itself.
    pub object: &'a Resource,
    /// What it renders or generates, with namespaces filled in. `None` if that failed.
    pub resources: Option<&'a [Resource]>,
    /// What its destination serves. `None` unless that very cluster was asked.
    pub served: Option<&'a Capabilities>,
    /// An Application's project, with what it inherits. `None` if it is known not to exist.
    pub project: Option<&'a Project>,
    pub clusters: &'a Clusters,
}

/// What is known beside the subjects.
pub struct Surroundings<'a> {
    pub settings: &'a Settings,
    /// Every Application that the cluster lists, selected or not.
    pub listed: Vec<Listed<'a>>,
    /// The URLs of the repository Secrets scoped to a project; `None` if those may not be read.
    /// Asked only before denying a source.
    pub project_repositories: &'a dyn Fn(&str) -> Option<Vec<String>>,
    pub jq: &'a dyn Jq,
}

/// An Application as the cluster has it.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub object: &'a Resource,
    /// What it manages, according to its status.
    pub resources: &'a [ResourceId],
}

/// What the change does to one subject.
pub struct Assessment {
    pub findings: Vec<Finding>,
    /// What becomes of each removed resource.
    pub prunes: BTreeMap<ResourceId, Prune>,
    /// The resources that another app gives up to it.
    pub inherited: BTreeSet<ResourceId>,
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
    let modelled = parallel::map(&all, parallel::cpus(), |app| model.findings(app));
    let assess_one = |(app, mut findings): (&App, Vec<Finding>)| {
        let shared = owners.shared_findings(app);
        if !shared.is_empty() && app.fails_on_shared_resource() {
            findings.retain(|finding| finding.code != FindingCode::PodRestart);
        }
        findings.extend(project::findings(app, surroundings));
        findings.extend(unknown_api::findings(app, &added_apis));
        findings.extend(removal::findings(app, &apps, &owners));
        findings.extend(shared);
        findings.sort_by_key(|finding| finding.code);
        Assessment {
            findings,
            prunes: removal::prunes(app, &apps, &owners),
            inherited: handed_over.get(app.id).cloned().unwrap_or_default(),
        }
    };
    apps.iter().zip(modelled).map(assess_one).collect()
}
