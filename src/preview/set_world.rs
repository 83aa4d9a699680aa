//! One side's files, projects and clusters, as an ApplicationSet's generators see them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::engine::Engine;
use super::registry::Registry;
use crate::appset::{Remote, World};
use crate::argocd::{Clusters, Settings, Source};
use crate::error::Result;
use crate::git::Snapshot;
use crate::side::Side;

pub struct SetWorld<'a> {
    engine: &'a Engine,
    registry: &'a Registry,
    side: Side,
    relied_on_registry: AtomicBool,
}

impl<'a> SetWorld<'a> {
    pub fn new(engine: &'a Engine, registry: &'a Registry, side: Side) -> Self {
        Self {
            engine,
            registry,
            side,
            relied_on_registry: AtomicBool::new(false),
        }
    }

    /// Whether more projects or other clusters could have changed an answer.
    pub fn relied_on_registry(&self) -> bool {
        self.relied_on_registry.load(Ordering::Relaxed)
    }
}

impl World for SetWorld<'_> {
    fn settings(&self) -> &Settings {
        &self.engine.settings
    }

    fn clusters(&self) -> Result<Arc<Clusters>> {
        self.relied_on_registry.store(true, Ordering::Relaxed);
        self.registry.clusters()
    }

    fn has_every_cluster(&self) -> bool {
        self.registry.has_every_cluster()
    }

    fn lacks_project(&self, name: &str) -> bool {
        let lacks = self.registry.lacks_project(name);
        self.relied_on_registry.fetch_or(lacks, Ordering::Relaxed);
        lacks
    }

    fn checkout(&self, repo_url: &str, revision: &str, project: &str) -> Result<Snapshot> {
        let source = Source {
            repo_url: repo_url.to_owned(),
            target_revision: revision.to_owned(),
            ..Source::default()
        };
        let project = self.registry.project(project);
        Ok(self.engine.checkout(&source, &project, self.side)?.snapshot)
    }

    fn remote(&self) -> &Remote {
        &self.engine.remote
    }
}
