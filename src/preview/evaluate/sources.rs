//! The files of an app's sources on one side: from this clone where it has them, else fetched.
//!
//! That includes the submodules that an app reads and this clone lacks, as most CI checkouts do.

use super::engine::{APP_SUBMODULES, Engine, GENERATOR_SUBMODULES, Pass};
use crate::argocd::{Application, Project, Source};
use crate::control_plane::Setup;
use crate::error::{Error, Result};
use crate::git::{self, CheckoutSettings, Snapshot, Submodule};
use crate::once::lock;
use crate::preview::catalog::ThisRepo;
use crate::render::Checkout;
use crate::side::{Pair, Side};

/// What one project may read on one side.
pub struct Repositories<'a> {
    pub engine: &'a Engine,
    pub setups: &'a Pair<Setup>,
    pub project: &'a str,
    pub side: Side,
}

impl Repositories<'_> {
    /// The project as it is before the change, so that a branch cannot widen what it may read.
    pub fn trusted_project(&self) -> Project {
        match self.setups.base.lacks_project(self.project) {
            true => Project::permitting_nothing(self.project),
            false => self.setups.base.project(self.project),
        }
    }

    /// The files that a generator sees.
    pub fn checkout(&self, source: &Source) -> Result<Checkout> {
        self.checkout_under(GENERATOR_SUBMODULES, source)
    }

    /// Files of this repository, with LFS content and submodules only where Argo CD has them.
    fn as_in_argocd(
        &self,
        submodules_key: &str,
        source: &Source,
        files: &Snapshot,
    ) -> Result<Snapshot> {
        let Engine { repo, plane, .. } = self.engine;
        // Many users may not list Secrets, so they are asked for only when they matter.
        let lfs = files
            .has_lfs_files()
            .then(|| repo.enables_lfs(&**plane, &source.repo_url, self.project));
        files.with_settings(CheckoutSettings {
            lfs: lfs.flatten(),
            submodules: plane.settings().param_flag(submodules_key) != Some(false),
        })
    }

    fn checkout_under(&self, submodules_key: &str, source: &Source) -> Result<Checkout> {
        if let Some(mut checkout) = self
            .engine
            .repo
            .of(&source.repo_url)
            .current_checkout(source, self.side)?
        {
            checkout.snapshot = self.as_in_argocd(submodules_key, source, &checkout.snapshot)?;
            return Ok(checkout);
        }
        let own = self.setups[self.side].project(self.project);
        let fetched =
            self.engine
                .tools
                .fetcher
                .fetch_proposed(source, &self.trusted_project(), &own)?;
        Ok(Checkout {
            snapshot: fetched.snapshot,
            revision: fetched.revision,
            repo_url: fetched.repo_url,
        })
    }
}

pub struct AppSources<'a> {
    pub repositories: Repositories<'a>,
    engine: &'a Engine,
    app: &'a Application,
}

impl<'a> AppSources<'a> {
    pub fn new(pass: Pass<'a>, app: &'a Application, side: Side) -> Self {
        let Pass { engine, setups, .. } = pass;
        let repositories = Repositories {
            engine,
            setups,
            project: app.project(),
            side,
        };
        Self {
            repositories,
            engine,
            app,
        }
    }

    pub fn checkout(&self, source: &Source) -> Result<Checkout> {
        let mut checkout = self.repositories.checkout_under(APP_SUBMODULES, source)?;
        if self.repo(source).change.holds(source) {
            checkout.snapshot = self.completed(source, checkout.snapshot)?;
        }
        Ok(checkout)
    }

    /// The files of a source that follows the change, less any submodule that cannot be fetched.
    pub fn followed(&self, source: &Source) -> Option<Snapshot> {
        let snapshot = self
            .repo(source)
            .is_followed_by(source)
            .then(|| self.own_side(source))?;
        Some(self.completed(source, snapshot.clone()).unwrap_or(snapshot))
    }

    /// Why [`Self::followed`] lacks a submodule that the app reads.
    pub fn missing_submodule(&self) -> Option<Error> {
        let mut sources = self.app.sources().iter();
        let source = sources.find(|source| self.repo(source).is_followed_by(source))?;
        self.completed(source, self.own_side(source)).err()
    }

    fn repo(&self, source: &Source) -> &ThisRepo {
        self.engine.repo.of(&source.repo_url)
    }

    /// Whatever keeps Argo CD's settings from applying fails the render too.
    fn own_side(&self, source: &Source) -> Snapshot {
        let files = self.repo(source).change.snapshot(self.repositories.side);
        let adjusted = self
            .repositories
            .as_in_argocd(APP_SUBMODULES, source, files);
        adjusted.unwrap_or_else(|_| files.clone())
    }

    /// Each round looks again, since a file in one submodule can name the next.
    fn completed(&self, source: &Source, mut snapshot: Snapshot) -> Result<Snapshot> {
        let tools = &self.engine.tools;
        while let Some(submodule) = self.first_needed(source, &snapshot)? {
            let project = self.repositories.trusted_project();
            let mounted =
                tools
                    .fetcher
                    .with_submodule(&snapshot, &submodule, &source.repo_url, &project);
            snapshot = mounted.map_err(|error| not_fetched(&submodule, error))?;
            lock(&tools.fetched_submodules).insert(submodule.path);
        }
        Ok(snapshot)
    }

    fn first_needed(&self, source: &Source, snapshot: &Snapshot) -> Result<Option<Submodule>> {
        let missing = snapshot.submodules()?;
        if missing.is_empty() {
            return Ok(None);
        }
        let repo = self.repo(source);
        let has_same_files = |other: &Source| match repo.is_followed_by(source) {
            true => repo.is_followed_by(other),
            false => repo.change.holds(other) && other.target_revision == source.target_revision,
        };
        let local = |other: &Source| has_same_files(other).then(|| snapshot.clone());
        let platforms = self.engine.tools.platforms.of(self.repositories.setups);
        let inputs = (platforms.sides[self.repositories.side].renderer).inputs(self.app, &local);
        Ok(missing.into_iter().find(|submodule| {
            let reasons = inputs.reached_by(std::slice::from_ref(&submodule.path));
            reasons.iter().any(|reason| !reason.assumed)
        }))
    }
}

fn not_fetched(submodule: &Submodule, cause: Error) -> Error {
    let absent = git::submodule_not_available(&submodule.path);
    let hints: Vec<_> = absent.hint.into_iter().chain(cause.hint.clone()).collect();
    let doing = format!(
        "the submodule {} is not in this clone, and fetching it failed",
        submodule.path
    );
    cause.context(doing).with_hint(hints.join("; or "))
}
