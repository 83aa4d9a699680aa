//! What the findings are drawn from.

use crate::argocd::lifecycle::Release;
use crate::argocd::{Capabilities, Clusters, Project, Settings};
use crate::diff::Comparison;
use crate::diff::argocd_ignore::Jq;
use crate::manifest::{Resource, ResourceId};
use crate::report::AppId;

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
    /// The Kubernetes that it was rendered for, unless that is a guess.
    pub release: Option<Release>,
    /// Whether a chart may have chosen its APIs without being told which ones are served.
    pub guesses_apis: bool,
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
    pub project_repositories: &'a (dyn Fn(&str) -> Option<Vec<String>> + Sync),
    pub jq: &'a dyn Jq,
}

/// An Application as the cluster has it.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub object: &'a Resource,
    /// What it manages, according to its status.
    pub resources: &'a [ResourceId],
}
