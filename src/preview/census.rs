//! Counts the known apps that follow this repository, without rendering any.

use std::collections::BTreeSet;

use super::catalog::repo_references;
use super::coverage;
use super::definition::node_id;
use super::engine::Engine;
use crate::error::Result;
use crate::manifest::Resource;

pub struct Census {
    pub known: usize,
    pub following: usize,
    /// Why none does, when apps do name this repository.
    pub gap: Option<String>,
}

impl Engine {
    /// Fails, as a preview would, when no app names this repository.
    pub fn census(&self) -> Result<Census> {
        let manifests = || self.catalog.manifests();
        let seen: BTreeSet<_> = manifests().flat_map(repo_references).collect();
        if !seen.iter().any(|(url, _)| self.repo.is_named_by(url)) {
            return Err(coverage::unknown_repo(self, &seen));
        }
        let follows = |manifest: &&Resource| {
            let mut references = repo_references(manifest).into_iter();
            references
                .any(|(url, revision)| self.repo.is_named_by(url) && self.repo.tracks(revision))
        };
        let known: BTreeSet<_> = manifests().filter_map(node_id).collect();
        let following: BTreeSet<_> = manifests().filter(follows).filter_map(node_id).collect();
        Ok(Census {
            known: known.len(),
            following: following.len(),
            gap: coverage::unfollowed(&self.repo, &seen),
        })
    }
}
