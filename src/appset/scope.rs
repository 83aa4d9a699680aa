//! What generators and templates are given to work with.

use std::sync::Arc;

use super::budget::Budget;
use super::remote::{Asker, Remote};
use super::render::Renderer;
use super::set::ApplicationSet;
use super::warnings::Warnings;
use crate::argocd::{Clusters, Settings, Source};
use crate::error::Result;
use crate::git::Snapshot;

/// What a set sees on one side of the comparison.
pub trait World: Sync {
    fn settings(&self) -> &Settings;

    fn clusters(&self) -> Result<Arc<Clusters>>;

    /// Whether a cluster that [`Self::clusters`] lacks is unknown to Argo CD too.
    fn has_every_cluster(&self) -> bool;

    /// True only when it is certain.
    fn lacks_project(&self, name: &str) -> bool;

    /// A git repository's files, fetched with the credentials of `project`. Unless the cluster
    /// reads it already (`is_known`), there are none for a repository that the project does not list.
    fn checkout(&self, source: &Source, project: &str, is_known: bool) -> Result<Snapshot>;

    fn remote(&self) -> &Remote;
}

/// What all parts of one expansion share.
pub struct Scope<'a> {
    pub set: &'a ApplicationSet,
    pub world: &'a dyn World,
    pub renderer: Renderer<'a>,
    pub budget: &'a Budget,
    pub warnings: Warnings,
}

impl Scope<'_> {
    pub fn is_go(&self) -> bool {
        self.set.spec.go_template
    }

    pub fn asker(&self) -> Asker<'_> {
        Asker {
            remote: self.world.remote(),
            namespace: self.set.object.namespace(),
            settings: self.world.settings(),
            warnings: &self.warnings,
        }
    }
}
