//! Git objects: a repository's own, under those that exist only in this process.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use gix::ObjectId;
use gix::objs::Kind;

use super::partial::Promisor;
use super::tree::Tree;
use crate::cache::Cache;
use crate::error::{Context, Error, Result};
use crate::once::lock;
use crate::process::TempDir;
use crate::report::Warning;

pub const HASH: gix::hash::Kind = gix::hash::Kind::Sha1;

#[derive(Default)]
pub struct Store {
    repository: Option<gix::ThreadSafeRepository>,
    /// Handles are for one thread at a time, and worth keeping for their open packs.
    idle_handles: Mutex<Vec<gix::Repository>>,
    memory: Mutex<HashMap<ObjectId, (Kind, Vec<u8>)>>,
    /// Blobs that stand for a file too large to hold, or for an LFS object in the checkout.
    stand_ins: Mutex<HashMap<ObjectId, PathBuf>>,
    /// Where the stand-ins are, if nobody else keeps it.
    pub folder: OnceLock<TempDir>,
    trees: RwLock<gix::hashtable::HashMap<ObjectId, Arc<Tree>>>,
    warnings: Mutex<BTreeSet<Warning>>,
    pub promisor: Option<Promisor>,
    pub lfs_dir: Option<PathBuf>,
    pub cache: OnceLock<Cache>,
}

impl Store {
    pub fn new(mut repository: gix::Repository) -> Result<Self> {
        drop_writing_drivers(&mut repository)?;
        Ok(Self {
            promisor: Promisor::of(&repository),
            lfs_dir: Some(super::lfs::objects_dir(&repository)),
            repository: Some(repository.into_sync()),
            ..Self::default()
        })
    }

    /// Lends a handle on the repository to this thread.
    pub fn with_repository<T>(
        &self,
        work: impl FnOnce(&gix::Repository) -> Result<T>,
    ) -> Result<T> {
        let idle = lock(&self.idle_handles).pop();
        let handle = idle
            .or_else(|| Some(self.repository.as_ref()?.to_thread_local()))
            .ok_or_else(|| Error::new("these files are not in a git repository"))?;
        let outcome = work(&handle);
        lock(&self.idle_handles).push(handle);
        outcome
    }

    /// Runs `work` on a handle that sees this store's objects and writes only to this store.
    pub fn with_scratch_repository<T>(
        &self,
        work: impl FnOnce(&gix::Repository) -> Result<T>,
    ) -> Result<T> {
        let mut scratch = self.with_repository(|handle| Ok(handle.clone()))?;
        let mut objects = gix::odb::memory::Storage::default();
        objects.extend(lock(&self.memory).clone());
        scratch.objects.set_object_memory(objects);
        let outcome = work(&scratch);
        if let Some(mut objects) = scratch.objects.take_object_memory() {
            lock(&self.memory).extend(objects.drain());
        }
        outcome
    }

    pub fn contains(&self, id: ObjectId) -> bool {
        let in_memory = lock(&self.memory).contains_key(&id);
        in_memory || self.with_repository(|handle| Ok(handle.has_object(id))) == Ok(true)
    }

    fn find(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        if let Some((_, data)) = lock(&self.memory).get(&id) {
            return Ok(Some(data.clone()));
        }
        self.with_repository(|handle| Ok(handle.try_find_object(id)?.map(|o| o.detach().data)))
    }

    /// An object's bytes, fetched if this is a partial clone that lacks them.
    pub fn read(&self, id: ObjectId) -> Result<Vec<u8>> {
        if let Some(data) = self.find(id)? {
            return Ok(data);
        }
        self.prefetch([id])?;
        self.find(id)?.ok_or_else(|| {
            Error::new(format!("the git object {id} is missing"))
                .with_hint("check the clone with `git fsck`, or clone it again")
        })
    }

    pub fn write(&self, kind: Kind, data: Vec<u8>) -> Result<ObjectId> {
        let id = gix::objs::compute_hash(HASH, kind, &data)?;
        lock(&self.memory).insert(id, (kind, data));
        Ok(id)
    }

    pub fn tree(&self, id: ObjectId) -> Result<Arc<Tree>> {
        if id.is_empty_tree() {
            return Ok(Arc::default());
        }
        let trees = self.trees.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = trees.get(&id) {
            return Ok(Arc::clone(tree));
        }
        drop(trees);
        let tree = Tree::parse(&self.read(id)?).with_context(|| format!("git tree {id}"))?;
        Ok(self.remember(id, tree))
    }

    pub fn write_tree(&self, tree: Tree) -> Result<ObjectId> {
        let id = self.write(Kind::Tree, tree.serialize()?)?;
        self.remember(id, tree);
        Ok(id)
    }

    fn remember(&self, id: ObjectId, tree: Tree) -> Arc<Tree> {
        let mut trees = self.trees.write().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(trees.entry(id).or_insert_with(|| Arc::new(tree)))
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        self.with_repository(|handle| Ok(handle.find_commit(commit)?.tree_id()?.detach()))
            .with_context(|| format!("cannot read the commit {commit}"))
    }

    pub fn add_stand_in(&self, blob: ObjectId, file: PathBuf) {
        lock(&self.stand_ins).insert(blob, file);
    }

    pub fn has_stand_ins(&self) -> bool {
        !lock(&self.stand_ins).is_empty()
    }

    pub fn stand_in(&self, blob: ObjectId) -> Option<PathBuf> {
        lock(&self.stand_ins).get(&blob).cloned()
    }

    pub fn cache(&self) -> Cache {
        self.cache.get().cloned().unwrap_or_default()
    }

    pub fn warn(&self, warning: Warning) {
        lock(&self.warnings).insert(warning);
    }

    pub fn warnings(&self) -> BTreeSet<Warning> {
        lock(&self.warnings).clone()
    }
}

pub fn open_options() -> gix::open::Options {
    gix::open::Options::default().config_overrides([
        // A small commit can hold a blob that inflates to more than the machine's memory.
        "gitoxide.objects.allocLimit=256m",
        // Like git, do not hash the whole index on every read.
        "index.skipHash=true",
        // Otherwise every file written in the same second as the index is hashed on every run.
        "gitoxide.core.useNsec=true",
        // These would hide new files, and refuse some over their line endings.
        "status.showUntrackedFiles=all",
        "core.safecrlf=false",
    ])
}

pub fn open_repository(path: &Path) -> Result<gix::Repository> {
    gix::open_opts(path, open_options())
        .with_context(|| format!("cannot open the git repository {}", path.display()))
}

/// Forgets, in memory, the configured programs that would write to the repository.
fn drop_writing_drivers(repository: &mut gix::Repository) -> Result<()> {
    let mut config = repository.config_snapshot_mut();
    // The LFS filter stores what it cleans under `.git`. Merge drivers put files in the checkout,
    // and git hosts merge without them.
    while config.remove_section("filter", "lfs").is_some() {}
    let drivers: Vec<_> = (config.sections_by_name("merge").into_iter().flatten())
        .filter(|section| section.header().subsection_name().is_some())
        .map(|section| section.id())
        .collect();
    for driver in drivers {
        config.remove_section_by_id(driver);
    }
    config.commit()?;
    Ok(())
}
