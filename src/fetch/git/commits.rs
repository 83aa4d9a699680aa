//! Single commits of other repositories, each fetched once and kept in the cache.

use std::fs;
use std::sync::{Arc, Mutex};

use super::refs::{Naming, Refs, Target, is_commit_id};
use super::remote::Remote;
use crate::cache::{Folder, Key};
use crate::error::Result;
use crate::fetch::client::Client;
use crate::fetch::credentials::{Access, RepoCreds};
use crate::fetch::failure;
use crate::fetch::location::Location;
use crate::fetch::source::Fetched;
use crate::git::{CheckoutSettings, Snapshot};
use crate::once::{OnceMap, lock};
use crate::report::{Warning, WarningCode};

/// The file in a fetched repository that holds the full id of its commit.
const COMMIT_FILE: &str = "fetched-commit";

pub struct Commits {
    pub client: Arc<Client>,
    refs: OnceMap<Key, Result<Arc<Refs>>>,
    commits: OnceMap<Key, Result<Commit>>,
    /// Each warns as it is read.
    opened: Mutex<Vec<(Location, Snapshot)>>,
}

#[derive(Clone)]
struct Commit {
    id: String,
    snapshot: Snapshot,
    _folder: Folder,
}

impl Commits {
    pub fn new(client: Arc<Client>) -> Self {
        Self {
            client,
            refs: OnceMap::default(),
            commits: OnceMap::default(),
            opened: Mutex::default(),
        }
    }

    /// One for each LFS file that was read as its pointer.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (location, snapshot) in lock(&self.opened).iter() {
            let all = snapshot.warnings().into_iter();
            warnings.extend(
                all.filter(|it| it.code == WarningCode::LfsPointer)
                    .map(|it| {
                        Warning::new(it.code, format!("{location}: {}", it.message))
                            .with_hint(
                                "it is downloaded over HTTP, where Argo CD's Secret has enableLfs",
                            )
                            .hiding(it.hides)
                    }),
            );
        }
        warnings
    }

    /// One commit, without its submodules.
    pub fn fetch(
        &self,
        location: &Location,
        revision: &str,
        naming: Naming,
        look_up: impl Fn(RepoCreds) -> Access,
    ) -> Result<Fetched> {
        let pinned = [revision];
        let pinned = is_commit_id(revision).then_some(&pinned[..]);
        self.client
            .with_access(location, pinned, look_up, |access| {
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

    pub fn refs(&self, access: &Access) -> Result<Arc<Refs>> {
        self.refs.get_or_compute(access.key("refs", &[]), || {
            Remote::new(&self.client, access)?.list().map(Arc::new)
        })
    }

    fn commit(&self, access: &Access, target: &Target) -> Result<Commit> {
        let downloads_lfs = access.enable_lfs == Some(true) && access.location.is_http();
        let kind = if downloads_lfs {
            "commit with LFS"
        } else {
            "commit"
        };
        let key = access.key(kind, &[&target.commit]);
        self.commits.get_or_compute(key, || {
            let folder = match self.client.cache.get_folder(&key) {
                Some(folder) => folder,
                None => self.client.cache.put_folder(&key, |folder| {
                    let remote = Remote::new(&self.client, access)?;
                    let id = remote.fetch_into(folder, target)?;
                    if downloads_lfs {
                        remote.fetch_lfs_into(folder, &id)?;
                    }
                    Ok(fs::write(folder.join(COMMIT_FILE), id)?)
                })?,
            };
            let id = fs::read_to_string(folder.path().join(COMMIT_FILE))?;
            // Content that Argo CD may have and we lack warns when it is read.
            let settings = CheckoutSettings {
                lfs: access.enable_lfs.or(Some(true)),
                submodules: true,
            };
            let snapshot = Snapshot::from_bare(folder.path(), &id)?.with_settings(settings)?;
            snapshot.guard(&self.client.cache);
            lock(&self.opened).push((access.location.clone(), snapshot.clone()));
            Ok(Commit {
                snapshot,
                id,
                _folder: folder,
            })
        })
    }
}
