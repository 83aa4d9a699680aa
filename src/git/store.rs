//! Git objects: a repository's own, under those that exist only in this process.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use gix::ObjectId;
use gix::objs::{CommitRefIter, Kind};

use super::entry::HASH;
use super::lfs;
use super::open::drop_writing_drivers;
use super::stand_in::StandIn;
use super::transfer::{Transfer, Wanted};
use super::tree::Tree;
use crate::cache::{Cache, Key};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::once::lock;
use crate::process::TempDir;
use crate::report::Warning;

pub const MAX_FILE_MB: u64 = 256;

/// The remote that has promised a partial clone its absent objects.
pub struct Promisor {
    transfer: Transfer,
    pub fetches: AtomicUsize,
    /// Held during a fetch. A remote that has failed is not asked again for every file.
    failure: Mutex<Option<Error>>,
}

#[derive(Default)]
pub struct Store {
    repository: Option<gix::ThreadSafeRepository>,
    /// Handles are for one thread at a time, and worth keeping for their open packs.
    idle_handles: Mutex<Vec<gix::Repository>>,
    memory: Mutex<HashMap<ObjectId, (Kind, Vec<u8>)>>,
    stand_ins: Mutex<HashMap<ObjectId, StandIn>>,
    /// Where the files on disk are, if nobody else keeps it.
    pub folder: OnceLock<TempDir>,
    trees: RwLock<gix::hashtable::HashMap<ObjectId, Arc<Tree>>>,
    warnings: Mutex<BTreeSet<Warning>>,
    pub promisor: Option<Promisor>,
    pub lfs: lfs::Objects,
    pub cache: OnceLock<Cache>,
}

impl Store {
    pub fn new(mut repository: gix::Repository) -> Result<Self> {
        let lfs = lfs::Objects::of(&repository);
        drop_writing_drivers(&mut repository)?;
        Ok(Self {
            promisor: Transfer::with_promisor(&repository).map(|transfer| Promisor {
                transfer,
                fetches: AtomicUsize::new(0),
                failure: Mutex::default(),
            }),
            lfs,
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
        let found = self.with_repository(|it| Ok(it.try_find_object(id)?.map(|o| o.detach().data)));
        found.map_err(|error| match self.size_on_disk(id) {
            Some(size) if size >= MAX_FILE_MB << 20 => too_large(MAX_FILE_MB),
            _ => error.with_kind(ErrorKind::Unavailable),
        })
    }

    fn size_on_disk(&self, id: ObjectId) -> Option<u64> {
        self.with_repository(|handle| Ok(handle.find_header(id)?.size()))
            .ok()
    }

    /// An object's bytes, unless it has more than `limit`.
    pub fn read_small(&self, id: ObjectId, limit: u64) -> Result<Option<Vec<u8>>> {
        let is_large = self.size_on_disk(id).is_some_and(|size| size > limit);
        (!is_large).then(|| self.read(id)).transpose()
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
                .with_kind(ErrorKind::Unavailable)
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
        let tree_of = |data: Vec<u8>| Ok(CommitRefIter::from_bytes(&data, HASH).tree_id()?);
        (self.read(commit).and_then(tree_of))
            .with_context(|| format!("cannot read the commit {commit}"))
    }

    /// Gives a stand-in its blob.
    pub fn add(&self, stand_in: StandIn) -> Result<ObjectId> {
        self.add_as(&stand_in.clone(), stand_in)
    }

    /// The same, for one whose content changes whenever `version` does.
    pub fn add_as(&self, version: &dyn Debug, stand_in: StandIn) -> Result<ObjectId> {
        // The NUL makes a merge treat it as binary.
        let blob = self.write(Kind::Blob, format!("\0{version:?}").into_bytes())?;
        self.add_at(blob, stand_in);
        Ok(blob)
    }

    pub fn add_at(&self, blob: ObjectId, stand_in: StandIn) {
        lock(&self.stand_ins).insert(blob, stand_in);
    }

    pub fn has_stand_ins(&self) -> bool {
        !lock(&self.stand_ins).is_empty()
    }

    pub fn stand_in(&self, blob: ObjectId) -> Option<StandIn> {
        lock(&self.stand_ins).get(&blob).cloned()
    }

    /// The git object that reading `blob` takes.
    pub fn blob_behind(&self, blob: ObjectId) -> ObjectId {
        match self.stand_in(blob) {
            Some(StandIn::Converted(inner, _) | StandIn::Doubted(inner, _)) => {
                self.blob_behind(inner)
            }
            _ => blob,
        }
    }

    /// Fetches, in one request, those of `ids` that a partial clone lacks.
    pub fn prefetch(&self, ids: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let Some(promisor) = &self.promisor else {
            return Ok(());
        };
        let ids: BTreeSet<_> = ids.into_iter().filter(|id| !self.is_at_hand(*id)).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let mut failure = lock(&promisor.failure);
        // Another thread may have fetched some while this one waited.
        let absent: Vec<_> = ids.into_iter().filter(|id| !self.contains(*id)).collect();
        if absent.is_empty() {
            return Ok(());
        }
        if failure.is_none() {
            *failure = self.fetch(promisor, &absent).err();
        }
        let remote = &promisor.transfer.remote;
        failure.clone().map_or(Ok(()), |error| {
            Err(error
                .context("cannot fetch the files that this partial clone lacks")
                .or_hint(format!(
                    "check that `git fetch {remote}` works without a prompt, or clone without --filter"
                )))
        })
    }

    fn fetch(&self, promisor: &Promisor, ids: &[ObjectId]) -> Result<()> {
        log::info!(
            "fetching {} objects from {}",
            ids.len(),
            promisor.transfer.remote
        );
        promisor.fetches.fetch_add(1, Ordering::Relaxed);
        for (kind, data) in promisor.transfer.fetch(Wanted::Objects(ids))? {
            let id = gix::objs::compute_hash(HASH, kind, &data)?;
            self.cache().put(&cache_key(kind, id), &data);
            lock(&self.memory).insert(id, (kind, data));
        }
        Ok(())
    }

    /// Whether the object is here, once an earlier run's copy is taken from the cache.
    pub fn is_at_hand(&self, id: ObjectId) -> bool {
        self.contains(id)
            || [Kind::Blob, Kind::Tree].into_iter().any(|kind| {
                let cached = self.cache().get(&cache_key(kind, id));
                cached.is_some_and(|data| self.write(kind, data) == Ok(id))
            })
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

fn cache_key(kind: Kind, id: ObjectId) -> Key {
    let mut key = Key::builder("git object");
    key.add(kind.as_bytes()).add(id.as_slice()).finish()
}

pub fn too_large(limit_mb: u64) -> Error {
    Error::new(format!("it is larger than the limit of {limit_mb} MB")).with_kind(ErrorKind::Limit)
}
