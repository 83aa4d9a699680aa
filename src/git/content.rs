//! The bytes of one file, wherever they are.

use std::path::Path;
use std::sync::atomic::Ordering;

use gix::ObjectId;

use super::entry::{Entry, EntryKind};
use super::paths;
use super::snapshot::Snapshot;
use super::stand_in::StandIn;
use super::store::{MAX_FILE_MB, too_large};
use crate::error::{Context, Error, ErrorKind, Result};

/// After this many round trips it is cheaper to fetch every manifest at once.
const FETCHES_BEFORE_WIDENING: usize = 3;
const MANIFEST_SUFFIXES: [&str; 6] = [".yaml", ".yml", ".json", ".tpl", "sonnet", "Kustomization"];

impl Snapshot {
    pub(super) fn content(&self, path: &str, file: Entry) -> Result<Vec<u8>> {
        self.blob(path, file.object())
            .with_context(|| format!("cannot read {path}"))
    }

    pub(super) fn blob(&self, path: &str, blob: ObjectId) -> Result<Vec<u8>> {
        let store = self.store_at(path);
        match store.stand_in(blob) {
            None => store.read(blob),
            Some(StandIn::OnDisk(file)) => read_on_disk(&file, MAX_FILE_MB),
            Some(StandIn::Converted(blob, conversion)) => conversion.apply(self.blob(path, blob)?),
            Some(StandIn::Doubted(blob, warning)) => {
                // A result from the cache would come without the warning.
                self.store.cache().freeze();
                self.store.warn(*warning);
                self.blob(path, blob)
            }
            Some(StandIn::Unreadable(_, error)) => Err(error),
        }
    }

    /// Makes sure that reading these files of a partial clone takes no further request.
    pub(super) fn prefetch(&self, files: &[(String, Entry)]) -> Result<()> {
        for store in self.stores().filter(|store| store.promisor.is_some()) {
            let blobs = files.iter().filter(|(path, entry)| {
                matches!(entry.kind, EntryKind::File | EntryKind::Symlink)
                    && std::ptr::eq(self.store_at(path), store)
            });
            store.prefetch(blobs.map(|(_, entry)| store.blob_behind(entry.object())))?;
        }
        Ok(())
    }

    /// If a file has to be fetched, brings along those that are likely to be read next.
    pub(super) fn prefetch_around(&self, path: &str, file: Entry) -> Result<()> {
        let store = self.store_at(path);
        let Some(promisor) = &store.promisor else {
            return Ok(());
        };
        if store.is_at_hand(store.blob_behind(file.object())) {
            return Ok(());
        }
        let is_wide = promisor.fetches.load(Ordering::Relaxed) >= FETCHES_BEFORE_WIDENING;
        let mut batch = self.descendants(if is_wide { "" } else { paths::parent(path) })?;
        batch.retain(|(path, _)| MANIFEST_SUFFIXES.iter().any(|end| path.ends_with(end)));
        batch.push((path.to_owned(), file));
        self.prefetch(&batch)
    }
}

pub fn read_on_disk(file: &Path, limit_mb: u64) -> Result<Vec<u8>> {
    let unavailable = |error| Error::from_cause(&error).with_kind(ErrorKind::Unavailable);
    if std::fs::metadata(file).map_err(unavailable)?.len() > limit_mb << 20 {
        return Err(too_large(limit_mb));
    }
    std::fs::read(file).map_err(unavailable)
}
