//! Partial clones: fetching absent objects in batches.
//!
//! Git would add them to `.git`. Here they pass through a temporary folder into memory and the
//! cache.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use gix::ObjectId;
use gix::objs::{FindExt, Kind};

use super::binary::git;
use super::entry::{Entry, EntryKind};
use super::paths;
use super::snapshot::Snapshot;
use super::store::{HASH, Store};
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::once::lock;
use crate::process::TempDir;

/// After this many round trips it is cheaper to fetch every manifest at once.
const FETCHES_BEFORE_WIDENING: usize = 3;
const MANIFEST_SUFFIXES: [&str; 6] = [".yaml", ".yml", ".json", ".tpl", "sonnet", "Kustomization"];

/// The remote that has promised a partial clone its absent objects.
pub struct Promisor {
    remote: String,
    dir: PathBuf,
    objects_dir: PathBuf,
    fetches: AtomicUsize,
    /// Held during a fetch. A remote that has failed is not asked again for every file.
    failure: Mutex<Option<Error>>,
}

impl Promisor {
    pub fn of(repository: &gix::Repository) -> Option<Self> {
        let config = repository.config_snapshot();
        let remote = (repository.remote_names().iter())
            .map(ToString::to_string)
            .find(|name| config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true))
            .or_else(|| Some(config.string("extensions.partialClone")?.to_string()))?;
        let dir = repository.workdir().unwrap_or(repository.git_dir());
        Some(Self {
            remote,
            dir: dir.to_owned(),
            objects_dir: repository.common_dir().join("objects"),
            fetches: AtomicUsize::new(0),
            failure: Mutex::default(),
        })
    }

    fn fetch(&self, ids: &[ObjectId], store: &Store) -> Result<()> {
        log::info!("fetching {} objects from {}", ids.len(), self.remote);
        self.fetches.fetch_add(1, Ordering::Relaxed);
        let scratch = TempDir::new()?;
        let info = scratch.path().join("info");
        std::fs::create_dir(&info)?;
        let alternate = self.objects_dir.as_os_str().as_encoded_bytes();
        std::fs::write(info.join("alternates"), alternate)?;
        git(&self.dir, "fetch")
            .args(["--quiet", "--no-tags", "--no-write-fetch-head", "--stdin"])
            .args(["--recurse-submodules=no", "--filter=blob:none"])
            .args(["--", &self.remote])
            .env("GIT_OBJECT_DIRECTORY", scratch.path())
            .stdin(ids.iter().map(|id| format!("{id}\n")).collect::<String>())
            .run_checked()?;

        // Without the link to the clone's own objects, the folder lists only what arrived.
        std::fs::remove_dir_all(info)?;
        let fetched = gix::odb::at(scratch.path(), HASH)?;
        let cache = store.cache();
        let mut buffer = Vec::new();
        for id in fetched.iter()? {
            let id = id?;
            let object = fetched.find(&id, &mut buffer)?;
            cache.put(&cache_key(object.kind, id), object.data);
            store.write(object.kind, object.data.to_vec())?;
        }
        Ok(())
    }
}

fn cache_key(kind: Kind, id: ObjectId) -> Key {
    let mut key = Key::builder("git object");
    key.add(kind.as_bytes()).add(id.as_slice()).finish()
}

impl Store {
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
            *failure = promisor.fetch(&absent, self).err();
        }
        let remote = &promisor.remote;
        failure.clone().map_or(Ok(()), |error| {
            Err(error
                .context("cannot fetch the files that this partial clone lacks")
                .or_hint(format!(
                    "check that `git fetch {remote}` works without a prompt, or clone without --filter"
                )))
        })
    }

    /// Whether the object is here, once an earlier run's copy is taken from the cache.
    fn is_at_hand(&self, id: ObjectId) -> bool {
        self.contains(id)
            || [Kind::Blob, Kind::Tree].into_iter().any(|kind| {
                let cached = self.cache().get(&cache_key(kind, id));
                cached.is_some_and(|data| self.write(kind, data) == Ok(id))
            })
    }
}

impl Snapshot {
    /// Makes sure that reading these files takes no further request.
    pub(super) fn prefetch(&self, files: &[(String, Entry)]) -> Result<()> {
        for store in self.stores().filter(|store| store.promisor.is_some()) {
            let blobs = files.iter().filter(|(path, entry)| {
                matches!(entry.kind, EntryKind::File | EntryKind::Symlink)
                    && std::ptr::eq(self.store_at(path), store)
            });
            store.prefetch(blobs.map(|(_, entry)| entry.object()))?;
        }
        Ok(())
    }

    /// If a file has to be fetched, brings along those that are likely to be read next.
    pub(super) fn prefetch_around(&self, path: &str, file: Entry) -> Result<()> {
        let store = self.store_at(path);
        let Some(promisor) = &store.promisor else {
            return Ok(());
        };
        if store.is_at_hand(file.object()) {
            return Ok(());
        }
        let is_wide = promisor.fetches.load(Ordering::Relaxed) >= FETCHES_BEFORE_WIDENING;
        let mut batch = self.descendants(if is_wide { "" } else { paths::parent(path) })?;
        batch.retain(|(path, _)| MANIFEST_SUFFIXES.iter().any(|end| path.ends_with(end)));
        batch.push((path.to_owned(), file));
        self.prefetch(&batch)
    }
}
