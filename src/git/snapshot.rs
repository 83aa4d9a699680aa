//! An immutable tree of files, and the ways to read it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;

use super::entry::{ContentId, Entry, EntryKind};
use super::lfs::Pointer;
use super::paths;
use super::store::{Store, open_repository};
use super::submodules::not_available;
use super::symlinks::Symlinks;
use super::tree::Tree;
use crate::error::{Context, Error, Result};
use crate::report::{Warning, WarningCode};

const MAX_ENTRIES: usize = 2_000_000;
const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_PATH_BYTES: usize = 200_000_000;

/// A tree of files; cheap to clone and to share between threads.
///
/// Paths are `/`-separated and start at the root, which is `""`. They may hold `.`, `..` and
/// extra slashes; one that leaves the root is an error.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) store: Arc<Store>,
    pub(super) root: ObjectId,
    /// Where the objects below each mounted submodule are, outer ones first.
    pub(super) mounts: Arc<[(String, Arc<Store>)]>,
    /// A similar snapshot, whose symlink scan only has to be brought up to date.
    pub(super) baseline: Option<Arc<Snapshot>>,
    pub(super) symlinks: Arc<OnceLock<Result<Symlinks>>>,
}

/// A path that differs, with what it is on each side. Never a directory.
pub(super) struct Change {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Snapshot {
    pub(super) fn new(store: &Arc<Store>, root: ObjectId) -> Self {
        Self {
            store: Arc::clone(store),
            root,
            mounts: Arc::default(),
            baseline: None,
            symlinks: Arc::default(),
        }
    }

    /// A commit (a full id) of the repository in `git_dir`, which must outlive the snapshot.
    pub fn from_bare(git_dir: &Path, commit: &str) -> Result<Self> {
        let store = Arc::new(Store::new(open_repository(git_dir)?)?);
        let commit = ObjectId::from_hex(commit.as_bytes())?;
        Ok(Self::new(&store, store.tree_of(commit)?))
    }

    /// Covers every path and all content.
    pub fn id(&self) -> ContentId {
        Entry::directory(self.root).id
    }

    /// What is at `path`, following no symlink. Below a submodule that is not at hand, it is
    /// that submodule.
    pub fn entry(&self, path: &str) -> Result<Option<Entry>> {
        let path = normalize(path)?;
        let mut entry = Entry::directory(self.root);
        let mut start = 0_usize;
        for name in paths::components(&path) {
            let dir = &path[..start.saturating_sub(1)];
            start += name.len() + 1;
            match entry.kind {
                EntryKind::Directory => match self.tree_at(dir, entry)?.get(name) {
                    Some(child) => entry = child,
                    None => return Ok(None),
                },
                EntryKind::Submodule => break,
                EntryKind::File | EntryKind::Symlink => return Ok(None),
            }
        }
        Ok(Some(entry))
    }

    /// A file's content, following symlinks.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let (real_path, entry) = self.require(path, EntryKind::File)?;
        self.prefetch_around(&real_path, entry)?;
        self.content(&real_path, entry)
    }

    /// The names in a directory, in byte order. Symlinks are followed to reach it.
    pub fn list(&self, dir: &str) -> Result<Vec<(String, Entry)>> {
        let (dir, entry) = self.require(dir, EntryKind::Directory)?;
        Ok(self.tree_at(&dir, entry)?.entries().to_vec())
    }

    /// Everything below a directory, as paths that start with `dir`: each folder in byte order,
    /// and before what it holds. Symlinks are followed to reach `dir`, and not below it.
    pub fn walk(&self, dir: &str) -> Result<Vec<(String, Entry)>> {
        let (real_dir, _) = self.require(dir, EntryKind::Directory)?;
        let dir = normalize(dir)?;
        let mut found = self.descendants(&real_dir)?;
        for (path, entry) in &mut found {
            if entry.kind == EntryKind::Submodule {
                self.warn_of_submodule(path);
            }
            if dir != real_dir {
                *path = paths::join(&dir, path[real_dir.len()..].trim_start_matches('/'));
            }
        }
        Ok(found)
    }

    /// The files, symlinks and submodules that differ, sorted. A rename gives both its paths.
    pub fn changed_paths(&self, other: &Self) -> Result<Vec<String>> {
        let changes = self.changes(other)?;
        Ok(changes.into_iter().map(|change| change.path).collect())
    }

    /// What has weakened the reads so far, such as LFS objects and submodules that are absent.
    /// Snapshots of one repository share these.
    pub fn warnings(&self) -> Vec<Warning> {
        self.store.warnings().into_iter().collect()
    }

    pub(super) fn changes(&self, new: &Self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        let roots = [self.root, new.root].map(|root| Some(Entry::directory(root)));
        let mut pending = vec![(String::new(), roots[0], roots[1])];
        let mut budget = Budget::default();
        while let Some((path, before, after)) = pending.pop() {
            let (old_tree, new_tree) = (self.children(&path, before)?, new.children(&path, after)?);
            let differing: BTreeSet<_> = (old_tree.entries().iter().chain(new_tree.entries()))
                .map(|(name, _)| name)
                .filter(|name| old_tree.get(name) != new_tree.get(name))
                .collect();
            for name in differing {
                let child = budget.admit(paths::join(&path, name))?;
                pending.push((child, old_tree.get(name), new_tree.get(name)));
            }
            let [old, new] = [before, after].map(|side| side.filter(|entry| !entry.is_dir()));
            if old != new {
                changes.push(Change { path, old, new });
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// As [`Self::walk`], for a path that is already normal and free of symlinks.
    pub(super) fn descendants(&self, dir: &str) -> Result<Vec<(String, Entry)>> {
        let mut found = Vec::new();
        let mut budget = Budget::default();
        let mut pending = Vec::from_iter(self.entry(dir)?.map(|entry| (dir.to_owned(), entry)));
        while let Some((path, entry)) = pending.pop() {
            if entry.is_dir() {
                for (name, child) in self.tree_at(&path, entry)?.entries().iter().rev() {
                    pending.push((budget.admit(paths::join(&path, name))?, *child));
                }
            }
            if path != dir {
                found.push((path, entry));
            }
        }
        Ok(found)
    }

    pub(super) fn content(&self, path: &str, file: Entry) -> Result<Vec<u8>> {
        let store = self.store_at(path);
        let reading = || format!("cannot read {path}");
        if let Some(on_disk) = store.stand_in(file.object()) {
            return read_on_disk(&on_disk).with_context(reading);
        }
        let blob = store.read(file.object()).with_context(reading)?;
        let Some((pointer, lfs_dir)) = Pointer::parse(&blob).zip(store.lfs_dir.as_ref()) else {
            return Ok(blob);
        };
        Ok(pointer.load(lfs_dir).unwrap_or_else(|| {
            // The file keeps its id once it is downloaded, so nothing made from this may be kept.
            self.store.cache().freeze();
            let message = format!(
                "{path} was read as a Git LFS pointer, because its content is not downloaded"
            );
            let warning = Warning::new(WarningCode::LfsPointer, message).at(path);
            self.store
                .warn(warning.with_hint("`git lfs fetch --all` gets it"));
            blob
        }))
    }

    pub(super) fn tree_at(&self, path: &str, dir: Entry) -> Result<Arc<Tree>> {
        self.store_at(path).tree(dir.object())
    }

    pub(super) fn store_at(&self, path: &str) -> &Store {
        let mut inner_first = self.mounts.iter().rev();
        let mount = inner_first.find(|(dir, _)| paths::is_within(path, dir));
        mount.map_or(&self.store, |(_, store)| store)
    }

    pub(super) fn stores(&self) -> impl Iterator<Item = &Store> {
        let mounted = self.mounts.iter().map(|(_, store)| &**store);
        std::iter::once(&*self.store).chain(mounted)
    }

    fn children(&self, path: &str, entry: Option<Entry>) -> Result<Arc<Tree>> {
        match entry {
            Some(entry) if entry.is_dir() => self.tree_at(path, entry),
            _ => Ok(Arc::default()),
        }
    }

    fn require(&self, path: &str, kind: EntryKind) -> Result<(String, Entry)> {
        let resolved = self.resolve(path)?;
        match resolved.entry {
            Some(entry) if entry.kind == kind => Ok((resolved.path, entry)),
            Some(entry) if entry.kind == EntryKind::Submodule => Err(not_available(path)),
            Some(entry) if entry.is_dir() => Err(Error::new(format!("{path} is a directory"))),
            Some(_) => Err(Error::new(format!("{path} is not a directory"))),
            None => Err(Error::new(format!("{path} does not exist"))),
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.root)
    }
}

fn read_on_disk(file: &Path) -> Result<Vec<u8>> {
    if std::fs::metadata(file)?.len() > MAX_FILE_BYTES {
        return Err(Error::new("it is larger than the limit of 256 MB"));
    }
    Ok(std::fs::read(file)?)
}

pub(super) fn normalize(path: &str) -> Result<String> {
    paths::normalize(path).ok_or_else(|| outside_root(path))
}

pub(super) fn outside_root(path: &str) -> Error {
    Error::new(format!("{path} is outside the repository"))
}

/// Bounds a traversal: a few small trees that repeat each other can describe billions of files.
#[derive(Default)]
struct Budget {
    entries: usize,
    path_bytes: usize,
}

impl Budget {
    fn admit(&mut self, path: String) -> Result<String> {
        self.entries += 1;
        self.path_bytes += path.len();
        if self.entries > MAX_ENTRIES || self.path_bytes > MAX_PATH_BYTES {
            return Err(Error::new(format!(
                "the tree is too large: the limit is {MAX_ENTRIES} files and folders, \
                 with {MAX_PATH_BYTES} bytes of paths"
            )));
        }
        Ok(path)
    }
}
