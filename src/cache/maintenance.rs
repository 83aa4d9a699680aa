//! Measuring, emptying and pruning the store.
//!
//! The cache folder may be one that holds other things. Only names that the store gives out, in
//! folders that the store names, are ever counted or removed, and no symlink is followed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Cache, Key, LAYOUT_VERSION, STAGING_PREFIX, STORE_PREFIX, age};
use crate::error::{Context, Result};

const HOUR: Duration = Duration::from_secs(60 * 60);
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_BYTES: u64 = 1024 * 1024 * 1024;
/// Its modification time is when the store was last pruned.
const PRUNED_STAMP: &str = "pruned";

/// An amount of stored entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

struct Item {
    path: PathBuf,
    bytes: u64,
    unused_for: Duration,
    is_folder: bool,
    is_staging: bool,
    /// From an earlier layout, which is never read and may hold secrets in the clear.
    is_outdated: bool,
}

impl Cache {
    /// What the cache holds, in every layout version.
    pub fn info(&self) -> Usage {
        usage(&self.items())
    }

    /// Removes every entry, and says how much that was.
    pub fn clean(&self) -> Result<Usage> {
        let items = self.items();
        for item in &items {
            item.remove()
                .with_context(|| format!("cannot remove {}", item.path.display()))?;
        }
        Ok(usage(&items))
    }

    /// Drops entries that are outdated or unused for 30 days, then the least recently used beyond
    /// 1 GB.
    ///
    /// Does nothing unless this run wrote an entry, and then at most once an hour.
    pub fn prune(&self) {
        let Some(store) = &self.store else { return };
        let stamp = store.root.join(PRUNED_STAMP);
        if store.has_grown.load(Ordering::Relaxed)
            && !fs::metadata(&stamp).is_ok_and(|metadata| age(&metadata) < HOUR)
        {
            // A full disk refuses the stamp, and is all the more reason to go on.
            let _ = fs::write(&stamp, "\n");
            self.prune_to(MAX_BYTES);
        }
    }

    pub(super) fn prune_to(&self, max_bytes: u64) {
        let mut items = self.items();
        items.sort_by_key(|item| item.unused_for);
        let mut bytes = 0;
        for item in items {
            bytes += item.bytes;
            let is_being_written = item.is_staging && item.unused_for < HOUR;
            let is_stale = item.is_staging || item.is_outdated || item.unused_for > MAX_AGE;
            if (is_stale || bytes > max_bytes) && !is_being_written && item.remove().is_ok() {
                bytes -= item.bytes;
            }
        }
    }

    fn items(&self) -> Vec<Item> {
        self.store
            .iter()
            .flat_map(|store| children(&store.dir))
            .filter_map(|folder| Some((layout_version(&folder)?, folder.path())))
            .flat_map(|(version, folder)| {
                children(&folder).filter_map(move |entry| Item::recognise(&entry, version))
            })
            .collect()
    }
}

impl Item {
    fn recognise(entry: &fs::DirEntry, version: u32) -> Option<Self> {
        let name = entry.file_name().into_string().ok()?;
        let is_staging = name.starts_with(STAGING_PREFIX);
        let is_key = name.len() == 2 * Key::LENGTH && name.bytes().all(|b| b.is_ascii_hexdigit());
        if !is_staging && !is_key {
            return None;
        }
        let metadata = entry.metadata().ok()?;
        Some(Self {
            path: entry.path(),
            bytes: size(entry),
            unused_for: age(&metadata),
            is_folder: metadata.is_dir(),
            is_staging,
            is_outdated: version < LAYOUT_VERSION,
        })
    }

    fn remove(&self) -> io::Result<()> {
        let outcome = if self.is_folder {
            fs::remove_dir_all(&self.path)
        } else {
            fs::remove_file(&self.path)
        };
        match outcome {
            // Another run was quicker.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

fn usage(items: &[Item]) -> Usage {
    Usage {
        entries: items.iter().filter(|item| !item.is_staging).count(),
        bytes: items.iter().map(|item| item.bytes).sum(),
    }
}

/// Nothing for anything but a store.
fn layout_version(entry: &fs::DirEntry) -> Option<u32> {
    let name = entry.file_name();
    let version = name.to_str()?.strip_prefix(STORE_PREFIX)?.parse().ok()?;
    entry.file_type().ok()?.is_dir().then_some(version)
}

fn children(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn size(entry: &fs::DirEntry) -> u64 {
    match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => children(&entry.path()).map(|e| size(&e)).sum(),
        Ok(metadata) => metadata.len(),
        Err(_) => 0,
    }
}
