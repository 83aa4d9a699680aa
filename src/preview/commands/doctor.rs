//! Counts the known apps that follow this repository, without rendering any.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::manifest::Resource;
use crate::preview::catalog::repo_references;
use crate::preview::evaluate::Engine;
use crate::preview::report::coverage;
use crate::report::{AppId, Warning};

pub struct AppCount {
    pub known: usize,
    pub following: usize,
    /// Why none does, when apps do name this repository.
    pub warning: Option<Warning>,
}

/// Fails, as a preview would, when no app names this repository.
pub fn count_apps(engine: &Engine) -> Result<AppCount> {
    let (repo, manifests) = (&engine.repo, || engine.catalog.manifests());
    let seen = BTreeSet::from_iter(manifests().flat_map(repo_references));
    if !seen.iter().any(|(url, _)| repo.change.is_named_by(url)) {
        return Err(coverage::unknown_repo(engine, &seen));
    }
    let follows = |manifest: &&Resource| {
        let mut references = repo_references(manifest).into_iter();
        references.any(|(url, revision)| repo.change.is_named_by(url) && repo.tracks(revision))
    };
    Ok(AppCount {
        known: BTreeSet::from_iter(manifests().filter_map(AppId::of)).len(),
        following: BTreeSet::from_iter(manifests().filter(follows).filter_map(AppId::of)).len(),
        warning: coverage::unfollowed(repo, &seen),
    })
}
