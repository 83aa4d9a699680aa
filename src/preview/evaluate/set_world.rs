//! One side's files, projects and clusters, as an ApplicationSet's generators see them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::engine::Engine;
use super::sources::Repositories;
use crate::appset::{Remote, World};
use crate::argocd::{Clusters, Project, Settings, Source};
use crate::control_plane::Setup;
use crate::error::Result;
use crate::git::Snapshot;
use crate::side::{Pair, Side};

pub struct SetWorld<'a> {
    engine: &'a Engine,
    setups: &'a Pair<Setup>,
    side: Side,
    relied_on_setup: AtomicBool,
}

impl<'a> SetWorld<'a> {
    pub fn new(engine: &'a Engine, setups: &'a Pair<Setup>, side: Side) -> Self {
        Self {
            engine,
            setups,
            side,
            relied_on_setup: AtomicBool::new(false),
        }
    }

    /// Whether more projects or other clusters could have changed an answer.
    pub fn relied_on_setup(&self) -> bool {
        self.relied_on_setup.load(Ordering::Relaxed)
    }
}

impl World for SetWorld<'_> {
    fn settings(&self) -> &Settings {
        self.setups[self.side].settings()
    }

    fn clusters(&self) -> Result<Arc<Clusters>> {
        self.relied_on_setup.store(true, Ordering::Relaxed);
        self.setups[self.side].clusters()
    }

    fn has_every_cluster(&self) -> bool {
        // What may not be read is complete too, as far as anyone can say.
        self.setups[self.side]
            .clusters()
            .map_or(true, |it| it.is_complete)
    }

    fn lacks_project(&self, name: &str) -> bool {
        let lacks = self.setups[self.side].lacks_project(name);
        self.relied_on_setup.fetch_or(lacks, Ordering::Relaxed);
        lacks
    }

    /// Argo CD does not ask the project whether a generator may read a repository.
    fn checkout(&self, source: &Source, project: &str, is_known: bool) -> Result<Snapshot> {
        let repositories = Repositories {
            engine: self.engine,
            setups: self.setups,
            project,
            side: self.side,
        };
        if self.engine.repo.of(&source.repo_url).change.holds(source) {
            return Ok(repositories.checkout(source)?.snapshot);
        }
        let any = Project::unknown(project);
        let trusted = match is_known || self.side == Side::Base {
            true => any.clone(),
            false => repositories.trusted_project(),
        };
        let fetcher = &self.engine.tools.fetcher;
        Ok(fetcher.fetch_proposed(source, &trusted, &any)?.snapshot)
    }

    fn remote(&self) -> &Remote {
        &self.engine.tools.remote
    }
}
