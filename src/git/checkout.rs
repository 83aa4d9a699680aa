//! A tree as Argo CD's checkout has it: attributes applied, and LFS content and submodules only
//! where it would fetch them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;

use super::edit::Edits;
use super::entry::{Entry, HASH};
use super::lfs::{MAX_POINTER_BYTES, Pointer};
use super::open::open;
use super::paths;
use super::snapshot::{Change, Filter, Snapshot};
use super::stand_in::{Conversion, StandIn};
use super::store::Store;
use crate::cache::Cache;
use crate::error::Result;
use crate::report::{Hides, Warning, WarningCode};

/// The settings of Argo CD that decide what its checkout of one repository holds.
#[derive(Clone, Copy, Debug)]
pub struct CheckoutSettings {
    /// The repository's `enableLfs`. Where that is unknown, content is used if it is at hand.
    pub lfs: Option<bool>,
    /// `reposerver.enable.git.submodule`.
    pub submodules: bool,
}

impl Snapshot {
    /// A commit (a full id) of the repository in `git_dir`, which must outlive the snapshot.
    pub fn from_bare(git_dir: &Path, commit: &str) -> Result<Self> {
        let store = Arc::new(Store::new(open(git_dir)?)?);
        let commit = ObjectId::from_hex(commit.as_bytes())?;
        Self::new(&store, store.tree_of(commit)?).checked_out()
    }

    /// Keeps out of `cache` what is made from a file that warns when it is read.
    pub fn guard(&self, cache: &Cache) {
        self.store.cache.get_or_init(|| cache.clone());
    }

    /// Whether `enableLfs` could make a difference.
    pub fn has_lfs_files(&self) -> bool {
        self.filters.values().any(|it| matches!(it, Filter::Lfs(_)))
    }

    /// These files as an Argo CD with these settings has them. It is cheap to call again.
    pub fn with_settings(&self, settings: CheckoutSettings) -> Result<Self> {
        let CheckoutSettings { lfs, submodules } = settings;
        if submodules && (lfs.is_none() || self.filters.is_empty()) {
            return Ok(self.clone());
        }
        self.variants.get_or_compute((lfs, submodules), || {
            let files = match lfs {
                Some(true) => self.with_lfs_content()?,
                Some(false) => self.with_lfs_pointers()?,
                None => self.clone(),
            };
            let files = if submodules {
                files
            } else {
                files.without_submodules()?
            };
            Ok(files.afresh())
        })
    }

    /// Applies the attributes, and empties the submodules that git would not check out.
    pub(super) fn checked_out(&self) -> Result<Self> {
        self.within_limits()?.converted()
    }

    fn converted(&self) -> Result<Self> {
        let (mut edits, mut filters) = (Edits::new(), BTreeMap::new());
        for file in self.attributed_files()? {
            let blob = file.entry.object();
            // A file on disk is in its checked-out form already.
            if file.conversion != Conversion::default() && self.store.stand_in(blob).is_none() {
                let converted = self.store.add(StandIn::Converted(blob, file.conversion))?;
                edits.insert(file.path.clone(), Some(file.entry.with_object(converted)));
            }
            match file.filter {
                Some(name) if name == "lfs" => filters.insert(file.path, Filter::Lfs(file.entry)),
                Some(name) => filters.insert(file.path, Filter::Other(name)),
                None => None,
            };
        }
        let wanted = self.submodules()?;
        for path in &self.inventory()?.submodules {
            if wanted.iter().all(|submodule| submodule.path != *path) {
                edits.insert(path.clone(), Some(empty_folder()));
            }
        }
        Ok(Self {
            filters: Arc::new(filters),
            ..self.edited(&edits)?
        })
    }

    /// The SHA-256 and the size of each LFS object that is not downloaded.
    pub fn missing_lfs_objects(&self) -> Result<Vec<(String, u64)>> {
        let files = self.lfs_files()?.into_iter();
        let missing = files.filter(|(.., pointer)| self.store.lfs.find(pointer).is_none());
        Ok(missing
            .map(|(.., pointer)| (pointer.digest, pointer.size))
            .collect())
    }

    pub(super) fn with_lfs_content(&self) -> Result<Self> {
        let mut edits = Edits::new();
        for (path, committed, pointer) in self.lfs_files()? {
            let blob = match self.store.lfs.find(&pointer) {
                Some(file) => self.store.add_as(&pointer, StandIn::OnDisk(file))?,
                // It has its warning already.
                None if self.entry(&path)? != Some(committed) => continue,
                None => self
                    .store
                    .add(doubted(committed, missing_from_lfs(&path)))?,
            };
            edits.insert(path, Some(committed.with_object(blob)));
        }
        self.edited(&edits)
    }

    fn with_lfs_pointers(&self) -> Result<Self> {
        let files = self.lfs_files()?.into_iter();
        self.edited(
            &files
                .map(|(path, committed, _)| (path, Some(committed)))
                .collect(),
        )
    }

    /// The files that are committed as pointers.
    fn lfs_files(&self) -> Result<Vec<(String, Entry, Pointer)>> {
        let marked = self
            .filters
            .iter()
            .filter_map(|(path, filter)| match filter {
                Filter::Lfs(committed) => Some((path.clone(), *committed)),
                Filter::Other(_) => None,
            });
        let marked = Vec::from_iter(marked);
        self.prefetch(&marked)?;
        let mut files = Vec::new();
        for (path, committed) in marked {
            files.extend(
                self.lfs_pointer(committed)?
                    .map(|pointer| (path, committed, pointer)),
            );
        }
        Ok(files)
    }

    fn lfs_pointer(&self, committed: Entry) -> Result<Option<Pointer>> {
        let blob = self
            .store
            .read_small(committed.object(), MAX_POINTER_BYTES)?;
        Ok(blob.and_then(|blob| Pointer::parse(&blob)))
    }

    fn without_submodules(&self) -> Result<Self> {
        let mounted = self.mounts.iter().map(|(path, _)| path);
        let all = Vec::from_iter(mounted.chain(&self.inventory()?.submodules));
        let is_nested = |path: &str| {
            let parent = paths::parent(path);
            all.iter().any(|outer| paths::is_within(parent, outer))
        };
        let outer = all.iter().filter(|path| !is_nested(path));
        self.edited(
            &outer
                .map(|path| ((*path).clone(), Some(empty_folder())))
                .collect(),
        )
    }

    /// Makes each of the changed files that pass through a git filter warn when an app reads it.
    pub(super) fn doubting_filters(&self, changes: &[Change]) -> Result<Self> {
        let mut edits = Edits::new();
        for Change { path, .. } in changes {
            let (Some(filter), Some(mut entry)) = (self.filters.get(path), self.entry(path)?)
            else {
                continue;
            };
            let warning = match filter {
                Filter::Other(name) => behind_filter(path, name),
                Filter::Lfs(committed) => match self.lfs_pointer(*committed)? {
                    None => continue,
                    Some(pointer) if self.store.lfs.find(&pointer).is_some() => assumed_lfs(path),
                    Some(_) => {
                        entry = *committed;
                        missing_from_lfs(path).hiding(Hides::Differences)
                    }
                },
            };
            let blob = self.store_at(path).add(doubted(entry, warning))?;
            edits.insert(path.clone(), Some(entry.with_object(blob)));
        }
        self.edited(&edits)
    }
}

fn empty_folder() -> Entry {
    Entry::directory(ObjectId::empty_tree(HASH))
}

fn doubted(file: Entry, warning: Warning) -> StandIn {
    StandIn::Doubted(file.object(), Box::new(warning))
}

fn missing_from_lfs(path: &str) -> Warning {
    let message =
        format!("{path} was read as a Git LFS pointer, because its content is not downloaded");
    let warning = Warning::new(WarningCode::LfsPointer, message).at(path);
    warning.with_hint("in this checkout, `git lfs fetch --all` gets it")
}

fn assumed_lfs(path: &str) -> Warning {
    let message = format!(
        "{path} was read from Git LFS, which Argo CD does only if the repository has enableLfs"
    );
    Warning::new(WarningCode::AssumedSettings, message).at(path)
}

/// The filter is not run: what it hides from git does not belong in a report or the cache either.
fn behind_filter(path: &str, filter: &str) -> Warning {
    let message = format!(
        "{path} changes, but the git filter {filter} may encrypt it, and it was read as git stores it"
    );
    Warning::new(WarningCode::UnreadableFile, message)
        .with_hint("if your Argo CD runs that filter, review the file with `git diff`")
        .hiding(Hides::Differences)
        .at(path)
}
