//! Other git repositories, fetched one commit deep with the real git.

mod environment;
mod refs;
mod remote;
mod submodules;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs;
use std::sync::{Arc, Mutex};

use self::refs::{Naming, Refs, Target, is_commit_id};
use self::remote::Remote;
use super::credentials::{Access, Parent, RepoCreds};
use super::location::Location;
use super::{Fetched, Fetcher, Scope, failure};
use crate::argocd::{Project, Source};
use crate::cache::{Folder, Key};
use crate::error::{Context, Result};
use crate::git::Snapshot;
use crate::once::OnceMap;

/// The file in a fetched repository that holds the full id of its commit.
const COMMIT_FILE: &str = "fetched-commit";

#[derive(Default)]
pub struct Memo {
    refs: OnceMap<Key, Result<Arc<Refs>>>,
    commits: OnceMap<Key, Result<Commit>>,
    /// The URLs of the submodules that this repository has before the change.
    merged_submodules: Mutex<HashSet<String>>,
}

#[derive(Clone)]
struct Commit {
    id: String,
    snapshot: Snapshot,
    _folder: Folder,
}

impl Fetcher {
    pub(super) fn fetch_repository(&self, source: &Source, project: &Project) -> Result<Fetched> {
        let location = Location::parse_git(&source.repo_url)?;
        let look_up = |mode| self.credentials.for_source(mode, &location, project);
        let mut fetched =
            self.fetch_revision(&location, &source.target_revision, naming(source), look_up)?;
        fetched.snapshot = self.with_submodules(fetched.snapshot, &location, project)?;
        Ok(fetched)
    }

    /// The commit that the remote has for a source's branch, tag or constraint. A commit id comes
    /// back as it is, shortened or not.
    pub fn resolve(&self, source: &Source, project: &Project) -> Result<String> {
        let revision = &source.target_revision;
        if is_commit_id(revision) {
            return Ok(revision.to_lowercase());
        }
        let location = Location::parse_git(&source.repo_url)?;
        let look_up = |mode| self.credentials.for_source(mode, &location, project);
        self.with_access(&location, None, look_up, |access| {
            Ok(self.refs(access)?.resolve(revision, naming(source))?.commit)
        })
        .with_context(|| format!("cannot ask {} for {revision}", location.url))
    }

    /// The repository of a Kustomize remote base. An empty `revision` is `HEAD`.
    pub fn remote_base(
        &self,
        repo_url: &str,
        revision: &str,
        submodules: bool,
        scope: Scope,
    ) -> Result<Fetched> {
        let location = Location::parse_git(repo_url)?;
        let doing = || format!("cannot fetch the remote base {}", location.url);
        let parent = Parent {
            url: &scope.source.repo_url,
            project: scope.project,
            vouches: false,
        };
        let look_up = |mode| self.credentials.for_nested(mode, &location, parent);
        let mut fetched = self
            .fetch_revision(&location, revision, Naming::Git, look_up)
            .with_context(doing)?;
        if submodules {
            fetched.snapshot = self
                .with_submodules(fetched.snapshot, &location, scope.project)
                .with_context(doing)?;
        }
        Ok(fetched)
    }

    /// One commit, without its submodules.
    fn fetch_revision(
        &self,
        location: &Location,
        revision: &str,
        naming: Naming,
        look_up: impl Fn(RepoCreds) -> Access,
    ) -> Result<Fetched> {
        let pinned = [revision];
        let pinned = is_commit_id(revision).then_some(&pinned[..]);
        self.with_access(location, pinned, look_up, |access| {
            let target = match pinned {
                Some(_) => Target::commit(revision),
                None => self.refs(access)?.resolve(revision, naming)?,
            };
            let commit = self.commit(access, &target).map_err(failure::here)?;
            Ok(Fetched {
                snapshot: commit.snapshot,
                revision: commit.id,
                repo_url: access.repo_url.clone(),
            })
        })
    }

    fn refs(&self, access: &Access) -> Result<Arc<Refs>> {
        self.repositories
            .refs
            .get_or_compute(access.key("refs", &[]), || {
                Remote::new(self, access)?.list().map(Arc::new)
            })
    }

    fn commit(&self, access: &Access, target: &Target) -> Result<Commit> {
        let key = access.key("commit", &[&target.commit]);
        self.repositories.commits.get_or_compute(key, || {
            let folder = match self.cache.get_folder(&key) {
                Some(folder) => folder,
                None => self.cache.put_folder(&key, |folder| {
                    let id = Remote::new(self, access)?.fetch_into(folder, target)?;
                    Ok(fs::write(folder.join(COMMIT_FILE), id)?)
                })?,
            };
            let id = fs::read_to_string(folder.path().join(COMMIT_FILE))?;
            Ok(Commit {
                snapshot: Snapshot::from_bare(folder.path(), &id)?,
                id,
                _folder: folder,
            })
        })
    }
}

fn naming(source: &Source) -> Naming<'_> {
    let tag_prefix = &source.tag_prefix;
    Naming::ArgoCd { tag_prefix }
}
