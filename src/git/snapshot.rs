//! An immutable tree of files: its entries, and how two trees differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use serde::{Deserialize, Serialize};

use super::entry::{ContentId, Entry, EntryKind, HASH};
use super::paths;
use super::store::Store;
use super::tree::Tree;
use crate::error::{Error, ErrorKind, Result};
use crate::once::OnceMap;
use crate::report::Warning;

const MAX_ENTRIES: usize = 2_000_000;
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
    /// A similar snapshot, whose inventory only has to be brought up to date.
    pub(super) baseline: Option<Arc<Snapshot>>,
    pub(super) inventory: Arc<OnceLock<Result<Inventory>>>,
    /// The files that have a `filter` attribute.
    pub(super) filters: Arc<BTreeMap<String, Filter>>,
    /// The same files under other settings of Argo CD: LFS, and submodules.
    pub(super) variants: Arc<Variants>,
}

type Variants = OnceMap<(Option<bool>, bool), Result<Snapshot>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Inventory {
    /// Each with its target.
    pub symlinks: BTreeMap<String, String>,
    pub attribute_files: BTreeSet<String>,
    /// Those that are not mounted.
    pub submodules: BTreeSet<String>,
}

#[derive(Clone)]
pub(super) enum Filter {
    /// With the file as it is committed.
    Lfs(Entry),
    Other(String),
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
            inventory: Arc::default(),
            filters: Arc::default(),
            variants: Arc::default(),
        }
    }

    pub(super) fn empty(store: &Arc<Store>) -> Self {
        Self::new(store, ObjectId::empty_tree(HASH))
    }

    /// A copy that one of this snapshot's variants can hold without holding itself.
    pub(super) fn afresh(&self) -> Self {
        Self {
            variants: Arc::default(),
            ..self.clone()
        }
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

    /// Everything below a path that is already normal and free of symlinks.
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
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.root)
    }
}

pub(super) fn normalize(path: &str) -> Result<String> {
    paths::normalize(path).ok_or_else(|| outside_root(path))
}

pub(super) fn outside_root(path: &str) -> Error {
    Error::new(format!("{path} is outside the repository"))
}

/// Bounds a traversal: a few small trees that repeat each other can describe billions of files.
#[derive(Clone, Copy, Default)]
pub(super) struct Budget {
    pub entries: usize,
    pub path_bytes: usize,
}

impl Budget {
    pub fn is_spent(self) -> bool {
        self.entries > MAX_ENTRIES || self.path_bytes > MAX_PATH_BYTES
    }

    fn admit(&mut self, path: String) -> Result<String> {
        self.entries += 1;
        self.path_bytes += path.len();
        if self.is_spent() {
            return Err(too_many_entries());
        }
        Ok(path)
    }
}

pub(super) fn too_many_entries() -> Error {
    Error::new(format!(
        "the tree is too large: the limit is {MAX_ENTRIES} files and folders, \
         with {MAX_PATH_BYTES} bytes of paths"
    ))
    .with_kind(ErrorKind::Limit)
}
