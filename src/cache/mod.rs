//! A content-addressed store on disk that can only make a run faster.
//!
//! Entries are renamed into place whole and checked against a digest when read, so any number of
//! runs can share the store and be killed at any moment. Every fault is a miss, never an error.

mod folder;
mod key;
mod maintenance;
#[cfg(test)]
mod tests;

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

pub use folder::Folder;
pub use key::{Key, KeyBuilder};
pub use maintenance::Usage;

/// Entries live in a subfolder with this name, so that the cache folder can be any folder.
const STORE_PREFIX: &str = "argocd-diff-store-v";
const LAYOUT_VERSION: u32 = 1;
/// Starts the name of whatever is still being written.
const STAGING_PREFIX: &str = "argocd-diff-";
/// An entry's modification time is its last use, to this precision.
const TOUCH_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// A handle on the store; cheap to clone. The default is [`Cache::disabled`].
#[derive(Clone, Debug, Default)]
pub struct Cache {
    store: Option<Arc<Store>>,
}

#[derive(Debug)]
struct Store {
    /// The folder that the user named.
    dir: PathBuf,
    /// The subfolder of this layout version.
    root: PathBuf,
    has_grown: AtomicBool,
    is_frozen: AtomicBool,
}

impl Cache {
    /// Uses the store in `dir`, or none if it cannot be created or belongs to another user.
    pub fn open(dir: impl AsRef<Path>) -> Self {
        let dir = dir.as_ref();
        let store = Store::open(dir)
            .inspect_err(|error| log::warn!("not using the cache in {}: {error}", dir.display()));
        Self {
            store: store.ok().map(Arc::new),
        }
    }

    /// A cache that holds nothing.
    pub fn disabled() -> Self {
        Self::default()
    }

    /// `argocd-diff` under `XDG_CACHE_HOME` or `~/.cache`.
    pub fn default_dir() -> Option<PathBuf> {
        let base = std::env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|dir| dir.is_absolute())
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        Some(base.join("argocd-diff"))
    }

    pub fn get(&self, key: &Key) -> Option<Vec<u8>> {
        let mut file = File::open(self.store.as_ref()?.path_of(key)).ok()?;
        let mut recorded = [0; Key::LENGTH];
        let mut value = Vec::new();
        file.read_exact(&mut recorded).ok()?;
        file.read_to_end(&mut value).ok()?;
        if recorded != *checksum(key, &value).as_bytes() {
            log::debug!("ignoring the damaged cache entry {key}");
            return None;
        }
        mark_used(&file);
        Some(value)
    }

    pub fn put(&self, key: &Key, value: &[u8]) {
        if let Some(store) = &self.store
            && !store.is_frozen.load(Ordering::Relaxed)
            && let Err(error) = store.write(key, value)
        {
            log::debug!("cannot write the cache entry {key}: {error}");
        }
    }

    /// Makes [`Self::put`] do nothing from now on, for a run whose keys have stopped being true.
    pub fn freeze(&self) {
        if let Some(store) = &self.store {
            store.is_frozen.store(true, Ordering::Relaxed);
        }
    }
}

impl Store {
    fn open(dir: &Path) -> io::Result<Self> {
        let dir = std::path::absolute(dir)?;
        let root = dir.join(format!("{STORE_PREFIX}{LAYOUT_VERSION}"));
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&root)?;
        let metadata = fs::symlink_metadata(&root)?;
        // Whoever can write an entry decides what a preview says.
        if !metadata.is_dir() || metadata.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::other("it is not a folder of this user's own"));
        }
        if metadata.mode() & 0o077 != 0 {
            fs::set_permissions(&root, Permissions::from_mode(metadata.mode() & 0o700))?;
        }
        Ok(Self {
            dir,
            root,
            has_grown: AtomicBool::new(false),
            is_frozen: AtomicBool::new(false),
        })
    }

    fn path_of(&self, key: &Key) -> PathBuf {
        self.root.join(key.to_string())
    }

    /// Does not sync: an entry torn by a power cut fails its checksum.
    fn write(&self, key: &Key, value: &[u8]) -> io::Result<()> {
        self.has_grown.store(true, Ordering::Relaxed);
        let mut staged = tempfile::Builder::new()
            .prefix(STAGING_PREFIX)
            .tempfile_in(&self.root)?;
        staged.write_all(checksum(key, value).as_bytes())?;
        staged.write_all(value)?;
        staged.persist(self.path_of(key))?;
        Ok(())
    }
}

/// Covers the key too, so that an entry under the wrong name is a miss.
fn checksum(key: &Key, value: &[u8]) -> Key {
    Key::builder("entry").add(key).add(value).finish()
}

fn mark_used(entry: &File) {
    if entry
        .metadata()
        .is_ok_and(|metadata| age(&metadata) > TOUCH_INTERVAL)
    {
        let _ = entry.set_modified(SystemTime::now());
    }
}

fn age(metadata: &fs::Metadata) -> Duration {
    let modified = metadata.modified().ok();
    modified
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}
