//! What is asked about one app, and the answer.

use super::destination::Destination;
use super::prerequisites::DryRunResults;
use crate::argocd::{Application, ResourceFilter};
use crate::diff::{self, Comparison};
use crate::manifest::{Resource, ResourceId};
use crate::report::Warning;

/// One app to compare. Its resources are already namespaced, deduplicated and filtered.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The target side's spec, or the base's for an app that is removed.
    pub app: &'a Application,
    pub destination: &'a dyn Destination,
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
    /// `--drift`, under which the base is the target.
    pub audits: bool,
}

#[derive(Default)]
pub struct Compared {
    pub comparison: Comparison,
    /// They do not name the app.
    pub warnings: Vec<Warning>,
    pub dry_runs: DryRunResults,
}
