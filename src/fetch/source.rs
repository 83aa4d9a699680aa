//! What a fetch is for, and what it gives.

use crate::argocd::{Project, Source};
use crate::git::Snapshot;

/// The files of a remote source. For a chart, the root is the chart's own folder.
#[derive(Clone)]
pub struct Fetched {
    pub snapshot: Snapshot,
    /// The commit, chart version or digest that the revision resolved to.
    pub revision: String,
    /// The URL as the matching repository Secret spells it, or else as it was asked for.
    pub repo_url: String,
}

/// The source being rendered, and its project: they decide which credentials are on offer.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// As it is before the change, so that a branch cannot widen it.
    pub project: &'a Project,
    pub source: &'a Source,
}
