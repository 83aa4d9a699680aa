//! Fetches the submodules that an app reads and this clone lacks, as most CI checkouts do.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::engine::Engine;
use super::registry::Registry;
use crate::argocd::{Application, Project, Source};
use crate::error::{Error, Result};
use crate::git::{self, Snapshot, Submodule};
use crate::once::lock;
use crate::render::Checkout;
use crate::side::Side;

/// The paths of the submodules that were fetched for some app.
#[derive(Default)]
pub struct FetchedSubmodules(Mutex<BTreeSet<String>>);

impl FetchedSubmodules {
    /// Drops what git said about their absence, which no longer weakens the answer.
    pub fn drop_warnings(&self, warnings: &mut Vec<String>) {
        for path in lock(&self.0).iter() {
            warnings.retain(|warning| !warning.starts_with(&format!("the submodule {path} ")));
        }
    }

    fn add(&self, path: String) {
        lock(&self.0).insert(path);
    }
}

/// One app's view of its sources on one side.
pub struct AppSources<'a> {
    pub engine: &'a Engine,
    pub app: &'a Application,
    pub registry: &'a Registry,
    pub side: Side,
}

impl AppSources<'_> {
    pub fn checkout(&self, source: &Source) -> Result<Checkout> {
        let mut checkout = self.engine.checkout(source, &self.project(), self.side)?;
        if self.engine.repo.holds(source) {
            checkout.snapshot = self.completed(source, checkout.snapshot)?;
        }
        Ok(checkout)
    }

    /// The files of a source that follows the change, less any submodule that cannot be fetched.
    pub fn followed(&self, source: &Source) -> Option<Snapshot> {
        let repo = &self.engine.repo;
        let snapshot = repo
            .is_followed_by(source)
            .then(|| repo.snapshot(self.side))?;
        let completed = self.completed(source, snapshot.clone());
        Some(completed.unwrap_or_else(|_| snapshot.clone()))
    }

    /// Why [`Self::followed`] lacks a submodule that the app reads.
    pub fn gap(&self) -> Option<Error> {
        let repo = &self.engine.repo;
        let mut sources = self.app.sources().iter();
        let source = sources.find(|source| repo.is_followed_by(source))?;
        self.completed(source, repo.snapshot(self.side).clone())
            .err()
    }

    fn project(&self) -> Project {
        self.registry.project(self.app.project())
    }

    /// Each round looks again, since a file in one submodule can name the next.
    fn completed(&self, source: &Source, mut snapshot: Snapshot) -> Result<Snapshot> {
        let fetcher = &self.engine.fetcher;
        while let Some(submodule) = self.first_needed(source, &snapshot)? {
            snapshot = fetcher
                .with_submodule(&snapshot, &submodule, &source.repo_url, &self.project())
                .map_err(|error| not_fetched(&submodule, error))?;
            self.engine.fetched_submodules.add(submodule.path);
        }
        Ok(snapshot)
    }

    fn first_needed(&self, source: &Source, snapshot: &Snapshot) -> Result<Option<Submodule>> {
        let missing = snapshot.submodules()?;
        if missing.is_empty() {
            return Ok(None);
        }
        let repo = &self.engine.repo;
        let has_same_files = |other: &Source| match repo.is_followed_by(source) {
            true => repo.is_followed_by(other),
            false => repo.holds(other) && other.target_revision == source.target_revision,
        };
        let local = |other: &Source| has_same_files(other).then(|| snapshot.clone());
        let inputs = self.engine.renderer.inputs(self.app, &local);
        Ok(missing.into_iter().find(|submodule| {
            let reasons = inputs.reached_by(std::slice::from_ref(&submodule.path));
            reasons.iter().any(|reason| !reason.assumed)
        }))
    }
}

fn not_fetched(submodule: &Submodule, cause: Error) -> Error {
    let absent = git::submodule_not_available(&submodule.path);
    let hints: Vec<_> = absent.hint.into_iter().chain(cause.hint).collect();
    Error::new(format!(
        "the submodule {} is not in this clone, and fetching it failed: {}",
        submodule.path, cause.message
    ))
    .with_hint(hints.join("; or "))
}
