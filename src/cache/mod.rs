//! A content-addressed store on disk that can only make a run faster.
//!
//! Entries are renamed into place whole and authenticated when read, so any number of runs can
//! share the store and be killed at any moment. Every fault is a miss, never an error.
//!
//! Renders hold Secrets, and CI systems upload caches. So an entry is encrypted under its [`Key`],
//! which is written nowhere: only a run that has the same inputs can read it.

mod cipher;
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

use crate::error::Result;
use cipher::{Decryptor, Encryptor};

pub use folder::Folder;
pub use key::Key;
pub use maintenance::Usage;

/// Entries live in a subfolder with this name, so that the cache folder can be any folder.
const STORE_PREFIX: &str = "argocd-diff-store-v";
const LAYOUT_VERSION: u32 = 2;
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
        self.read(key, |entry| {
            let mut value = Vec::new();
            entry.read_to_end(&mut value)?;
            Ok(value)
        })
    }

    pub fn put(&self, key: &Key, value: &[u8]) {
        self.write(key, |entry| entry.write_all(value));
    }

    fn read<T>(&self, key: &Key, decode: impl FnOnce(&mut dyn Read) -> Result<T>) -> Option<T> {
        let path = self.store.as_ref()?.path_of(key);
        let file = File::open(&path).ok()?;
        let read = || decode(&mut Decryptor::new(key, &file)?);
        let complain = |error: &_| log::debug!("ignoring {}: {error}", path.display());
        let value = read().inspect_err(complain).ok()?;
        mark_used(&file);
        Some(value)
    }

    fn write(&self, key: &Key, encode: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if let Some(store) = &self.store
            && !store.is_frozen.load(Ordering::Relaxed)
            && let Err(error) = store.write(key, encode)
        {
            log::debug!("cannot write {}: {error}", store.path_of(key).display());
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

    /// The name is a digest of the key, since the key itself would open the entry.
    fn path_of(&self, key: &Key) -> PathBuf {
        let name = Key::builder("name").add(key).finish();
        self.root.join(name.to_string())
    }

    /// Does not sync: an entry torn by a power cut cannot be decrypted.
    fn write(
        &self,
        key: &Key,
        encode: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.has_grown.store(true, Ordering::Relaxed);
        let mut staged = tempfile::Builder::new()
            .prefix(STAGING_PREFIX)
            .tempfile_in(&self.root)?;
        let mut entry = Encryptor::new(key, &mut staged)?;
        encode(&mut entry)?;
        entry.finish()?;
        staged.persist(self.path_of(key))?;
        Ok(())
    }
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
