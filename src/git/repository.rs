//! The user's clone: its remotes, branches and revisions.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::ObjectId;

use super::refs::Refs;
use super::snapshot::Snapshot;
use super::store::{Store, open_options, open_repository};
use super::submodules::Contents;
use super::{names, paths};
use crate::argocd::repo_url;
use crate::cache::Cache;
use crate::error::{Context, Error, Result};
use crate::once::OnceMap;

const USUAL_DEFAULT_BRANCHES: [&str; 2] = ["main", "master"];
/// The shortest abbreviation that Argo CD takes for a commit.
const MIN_COMMIT_LENGTH: usize = 7;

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
    remote_urls: Vec<String>,
    default_branch: OnceLock<Result<Option<String>>>,
    revisions: OnceMap<String, Result<Option<(String, Snapshot)>>>,
    nested: OnceMap<PathBuf, Result<Repository>>,
}

impl Repository {
    /// Finds the repository that holds `dir`.
    pub fn discover(dir: &Path) -> Result<Self> {
        let hint = "run this in a checkout of the GitOps repository, or name one with -C";
        let opening = || format!("cannot open a git repository at {}", dir.display());
        let found = dir.canonicalize().with_context(opening).and_then(|dir| {
            gix::discover_opts(dir, Default::default(), open_options()).with_context(opening)
        });
        Self::new(found.map_err(|error| error.with_hint(hint))?)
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
            default_branch: OnceLock::new(),
            revisions: OnceMap::default(),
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
        self.0.remote_urls.clone()
    }

    /// The name of the remote's default branch, or else `main` or `master` where one exists.
    pub fn default_branch(&self) -> Result<Option<String>> {
        let find = || self.find_default_branch();
        self.0.default_branch.get_or_init(find).clone()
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

    /// The commit and files that an app's `targetRevision` names, if this clone has them.
    ///
    /// Argo CD reads the remote, so a remote-tracking branch wins over a local one, and `HEAD`
    /// or nothing means the default branch.
    pub fn revision(&self, revision: &str) -> Result<Option<(String, Snapshot)>> {
        self.0.revisions.get_or_compute(revision.to_owned(), || {
            let commit = self.find_revision(revision)?;
            let with_files = |commit: ObjectId| Ok((commit.to_string(), self.snapshot(commit)?));
            commit.map(with_files).transpose()
        })
    }

    pub fn tags(&self) -> Result<Vec<String>> {
        self.refs().names("refs/tags/")
    }

    /// Branches, remote-tracking branches and tags, as a user would type them.
    pub fn ref_names(&self) -> Result<Vec<String>> {
        let mut names = self.refs().names("refs/heads/")?;
        names.extend(self.refs().names("refs/remotes/")?);
        names.retain(|name| !name.ends_with("/HEAD"));
        names.extend(self.tags()?);
        Ok(names)
    }

    fn find_default_branch(&self) -> Result<Option<String>> {
        for remote in self.remotes() {
            let prefix = format!("refs/remotes/{remote}/");
            let target = self.refs().symbolic_target(&format!("{prefix}HEAD"))?;
            // The pointer outlives a branch that the remote has renamed.
            if let Some(name) = target.as_ref().and_then(|t| t.strip_prefix(&prefix))
                && self.branch(name)?.is_some()
            {
                return Ok(Some(name.to_owned()));
            }
        }
        for name in USUAL_DEFAULT_BRANCHES {
            if self.branch(name)?.is_some() {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }

    fn find_revision(&self, revision: &str) -> Result<Option<ObjectId>> {
        let branch_tip = |name: &str| Ok(self.branch(name)?.map(|(_, commit)| commit));
        if matches!(revision, "" | "HEAD") {
            return self.default_branch()?.map_or(Ok(None), |b| branch_tip(&b));
        }
        if let Some(branch) = revision.strip_prefix("refs/heads/") {
            return branch_tip(branch);
        }
        if revision.starts_with("refs/") {
            return self.refs().commit(revision);
        }
        let tag = format!("refs/tags/{revision}");
        let remote_branches =
            (self.remotes().iter()).map(|r| format!("refs/remotes/{r}/{revision}"));
        for name in remote_branches.chain([tag, format!("refs/heads/{revision}")]) {
            if let Some(commit) = self.refs().commit(&name)? {
                return Ok(Some(commit));
            }
        }
        if revision.len() >= MIN_COMMIT_LENGTH && revision.bytes().all(|b| b.is_ascii_hexdigit()) {
            return self.refs().parse(revision);
        }
        Ok(None)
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

    /// A commit's files, with submodules mounted.
    pub(super) fn snapshot(&self, commit: ObjectId) -> Result<Snapshot> {
        self.mount_submodules(self.tree(commit)?, Contents::Committed)
    }

    /// A commit's files, with submodules as pointers.
    pub(super) fn tree(&self, commit: ObjectId) -> Result<Snapshot> {
        Ok(Snapshot::new(self.store(), self.store().tree_of(commit)?))
    }

    pub(super) fn tree_or_empty(&self, commit: Option<ObjectId>) -> Result<Snapshot> {
        commit.map_or_else(|| Ok(Snapshot::empty(self.store())), |id| self.tree(id))
    }

    pub(super) fn open_nested(&self, dir: PathBuf) -> Result<Self> {
        self.0.nested.get_or_compute(dir.clone(), || {
            Ok(Self::new(open_repository(&dir)?)?.with_cache(&self.store().cache()))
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

fn remote_urls(repository: &gix::Repository, remotes: &[String]) -> Vec<String> {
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
            if !urls.contains(&url) {
                urls.push(url);
            }
        }
    }
    urls
}
