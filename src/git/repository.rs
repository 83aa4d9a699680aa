//! The user's clone: its remotes, branches and commits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::ObjectId;

use super::refs::Refs;
use super::snapshot::Snapshot;
use super::store::Store;
use super::{names, open, paths};
use crate::argocd::repo_url;
use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::once::OnceMap;

/// A local clone; cheap to clone and to share between threads.
#[derive(Clone)]
pub struct Repository(Arc<Inner>);

struct Inner {
    store: Arc<Store>,
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    is_bare: bool,
    is_reftable: bool,
    /// `origin` first.
    remotes: Vec<String>,
    /// Each with the name of its remote.
    remote_urls: Vec<(String, String)>,
    nested: OnceMap<PathBuf, Result<Repository>>,
    memo: Memo,
}

/// What may have taken a question to the remote.
#[derive(Default)]
pub(super) struct Memo {
    pub default_branch: OnceLock<Result<DefaultBranch>>,
    /// By remote and revision.
    pub revisions: OnceMap<(Option<String>, String), Result<Option<Commit>>>,
}

/// A commit's id and its files.
type Commit = (String, Snapshot);

#[derive(Clone)]
pub(super) struct DefaultBranch {
    pub name: Option<String>,
    /// If the name is a guess, the other branches that it could be.
    pub rivals: BTreeSet<String>,
}

impl Repository {
    /// Finds the repository that holds `dir`.
    pub fn discover(dir: &Path) -> Result<Self> {
        Self::new(open::discover(dir)?)
    }

    fn new(repository: gix::Repository) -> Result<Self> {
        let mut remotes: Vec<_> = (repository.remote_names().iter())
            .map(ToString::to_string)
            .collect();
        remotes.sort_by_key(|name| (name != "origin", name != "upstream"));
        let ref_storage = repository.config_snapshot().string("extensions.refStorage");
        let root = repository.workdir().unwrap_or(repository.git_dir());
        Ok(Self(Arc::new(Inner {
            root: root.canonicalize()?,
            git_dir: repository.git_dir().to_owned(),
            common_dir: repository.common_dir().to_owned(),
            is_bare: repository.workdir().is_none(),
            is_reftable: ref_storage.is_some_and(|format| format == "reftable"),
            remote_urls: remote_urls(&repository, &remotes),
            remotes,
            memo: Memo::default(),
            nested: OnceMap::default(),
            store: Arc::new(Store::new(repository)?),
        })))
    }

    /// Keeps whole-tree scans, and the objects fetched for a partial clone, between runs.
    pub fn with_cache(self, cache: &Cache) -> Self {
        self.0.store.cache.get_or_init(|| cache.clone());
        self
    }

    /// The top of the working tree, without symlinks.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// Every remote's URLs, `origin` first: as written and after `insteadOf`, without passwords.
    pub fn remote_urls(&self) -> Vec<String> {
        self.0
            .remote_urls
            .iter()
            .map(|(url, _)| url.clone())
            .collect()
    }

    /// The remote with this URL, or else the main one, of which the URL may be a mirror.
    pub(super) fn remote_for(&self, url: &str) -> Option<&str> {
        let identity = repo_url::identity(url);
        let mut known = self.0.remote_urls.iter();
        let same = known.find(|(other, _)| repo_url::identity(other) == identity);
        same.map(|(_, remote)| remote)
            .or(self.remotes().first())
            .map(String::as_str)
    }

    pub(super) fn main_remote(&self) -> &str {
        self.remotes().first().map_or("origin", String::as_str)
    }

    /// `None` on a detached HEAD.
    pub fn current_branch(&self) -> Result<Option<String>> {
        let target = self.refs().symbolic_target("HEAD")?;
        Ok(target.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The checked-out commit; `None` before the first.
    pub fn head_commit(&self) -> Result<Option<String>> {
        Ok(self.refs().head()?.map(|commit| commit.to_string()))
    }

    /// Branches, remote-tracking branches and tags, as a user would type them.
    pub fn ref_names(&self) -> Result<Vec<String>> {
        let mut names = self.refs().names("refs/heads/")?;
        names.extend(self.refs().names("refs/remotes/")?);
        names.retain(|name| !name.ends_with("/HEAD"));
        names.extend(self.refs().names("refs/tags/")?);
        Ok(names)
    }

    /// A branch's label and tip: a remote's copy if there is one, or else the local one.
    pub(super) fn branch(&self, name: &str) -> Result<Option<(String, ObjectId)>> {
        for remote in self.remotes() {
            let label = format!("{remote}/{name}");
            if let Some(commit) = self.refs().commit(&format!("refs/remotes/{label}"))? {
                return Ok(Some((label, commit)));
            }
        }
        let commit = self.refs().commit(&format!("refs/heads/{name}"))?;
        Ok(commit.map(|commit| (name.to_owned(), commit)))
    }

    /// A commit's files as they are committed.
    pub(super) fn tree(&self, commit: ObjectId) -> Result<Snapshot> {
        Ok(Snapshot::new(self.store(), self.store().tree_of(commit)?))
    }

    pub(super) fn tree_or_empty(&self, commit: Option<ObjectId>) -> Result<Snapshot> {
        commit.map_or_else(|| Ok(Snapshot::empty(self.store())), |id| self.tree(id))
    }

    /// The repository that is checked out at `path` in the working tree.
    pub(super) fn nested_at(&self, path: &str) -> Result<Option<Self>> {
        let dir = self.root().join(names::to_path(path));
        if !dir.join(".git").exists() {
            return Ok(None);
        }
        self.open_nested(dir).map(Some)
    }

    pub(super) fn open_nested(&self, dir: PathBuf) -> Result<Self> {
        self.0.nested.get_or_compute(dir.clone(), || {
            Ok(Self::new(open::open(&dir)?)?.with_cache(&self.store().cache()))
        })
    }

    /// Where git keeps the clone of the submodule called `name`.
    pub(super) fn module_dir(&self, name: &str) -> Option<PathBuf> {
        let name = names::to_path(&paths::normalize(name)?);
        [&self.0.git_dir, &self.0.common_dir]
            .map(|dir| dir.join("modules").join(&name))
            .into_iter()
            .find(|dir| dir.is_dir())
    }

    /// The other parents of a merge that the user has begun and not yet committed.
    pub(super) fn merge_heads(&self) -> Vec<ObjectId> {
        let listed = std::fs::read_to_string(self.0.git_dir.join("MERGE_HEAD"));
        (listed.unwrap_or_default().lines())
            .filter_map(|line| ObjectId::from_hex(line.as_bytes()).ok())
            .collect()
    }

    pub(super) fn require_working_tree(&self) -> Result<()> {
        if self.0.is_bare {
            return Err(Error::new("this repository has no working tree")
                .with_hint("name the branch or commit to preview with --target"));
        }
        Ok(())
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.0.common_dir.join("shallow").is_file()
    }

    pub(super) fn remotes(&self) -> &[String] {
        &self.0.remotes
    }

    pub(super) fn memo(&self) -> &Memo {
        &self.0.memo
    }

    pub(super) fn store(&self) -> &Arc<Store> {
        &self.0.store
    }

    pub(super) fn refs(&self) -> Refs<'_> {
        Refs {
            store: &self.0.store,
            dir: &self.0.root,
            is_reftable: self.0.is_reftable,
        }
    }
}

fn remote_urls(repository: &gix::Repository, remotes: &[String]) -> Vec<(String, String)> {
    let config = repository.config_snapshot();
    let mut urls = Vec::new();
    for name in remotes {
        let written = ["url", "pushurl"]
            .into_iter()
            .filter_map(|key| config.plumbing().strings_by("remote", name.as_str(), key))
            .flatten();
        let rewritten = repository
            .find_remote(name.as_str())
            .ok()
            .and_then(|remote| Some(remote.url(gix::remote::Direction::Fetch)?.to_bstring()));
        for url in written.chain(rewritten) {
            // CI systems put a token in the remote's URL, as its password or as its user name.
            let url = repo_url::without_credentials(&url.to_string());
            if urls.iter().all(|(known, _)| *known != url) {
                urls.push((url, name.clone()));
            }
        }
    }
    urls
}
