//! Entries that are whole folders, such as a fetched repository.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Cache, Key, KeyBuilder, Store, mark_used};
use crate::error::Result;
use crate::process::TempDir;

const CONTENT: &str = "content";
const CHECKSUM: &str = "checksum";
const CHUNK_SIZE: u64 = 1024 * 1024;

/// A folder to read and never to change. Keep this value for as long as the path is in use.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    /// Holds the files when the cache could not.
    _temporary: Option<Arc<TempDir>>,
}

impl Folder {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Cache {
    /// The folder stored under `key`, if every file in it is as it was stored.
    pub fn get_folder(&self, key: &Key) -> Option<Folder> {
        let entry = self.store.as_ref()?.path_of(key);
        if !is_intact(key, &entry) {
            return None;
        }
        mark_used(&File::open(&entry).ok()?);
        Some(Folder {
            path: entry.join(CONTENT),
            _temporary: None,
        })
    }

    /// Lets `fill` write into an empty folder, and stores the result under `key`.
    ///
    /// The folder moves afterwards, so its files must not name its path. Where the cache is
    /// disabled, read-only or full, the result is a temporary folder.
    pub fn put_folder(&self, key: &Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Folder> {
        let temporary = TempDir::new()?;
        fill(temporary.path())?;
        if let Some(store) = &self.store {
            match store.write_folder(key, temporary.path()) {
                Ok(path) => {
                    return Ok(Folder {
                        path,
                        _temporary: None,
                    });
                }
                Err(error) => log::debug!("cannot write the cache entry {key}: {error}"),
            }
        }
        Ok(Folder {
            path: temporary.path().to_owned(),
            _temporary: Some(Arc::new(temporary)),
        })
    }
}

impl Store {
    fn write_folder(&self, key: &Key, source: &Path) -> Result<PathBuf> {
        self.has_grown.store(true, Ordering::Relaxed);
        let staging = TempDir::new_in(&self.root)?;
        let staged = staging.path().join("new");
        fs::create_dir(&staged)?;
        copy_folder(source, &staged.join(CONTENT))?;
        fs::write(staged.join(CHECKSUM), checksum(key, source)?)?;

        let entry = self.path_of(key);
        // An intact entry came from another run, which may be reading it.
        if fs::rename(&staged, &entry).is_err() && !is_intact(key, &entry) {
            fs::rename(&entry, staging.path().join("damaged"))?;
            fs::rename(&staged, &entry)?;
        }
        Ok(entry.join(CONTENT))
    }
}

fn is_intact(key: &Key, entry: &Path) -> bool {
    fs::read(entry.join(CHECKSUM)).is_ok_and(|recorded| {
        checksum(key, &entry.join(CONTENT)).is_ok_and(|actual| recorded == actual.as_bytes())
    })
}

fn copy_folder(source: &Path, destination: &Path) -> io::Result<()> {
    fs::create_dir(destination)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        let (from, to) = (entry.path(), destination.join(entry.file_name()));
        let kind = entry.file_type()?;
        if kind.is_dir() {
            copy_folder(&from, &to)?;
        } else if kind.is_symlink() {
            symlink(fs::read_link(from)?, to)?;
        } else if fs::hard_link(&from, &to).is_err() {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}

fn checksum(key: &Key, folder: &Path) -> io::Result<Key> {
    let mut digest = Key::builder("folder");
    add_folder(digest.add(key), folder)?;
    Ok(digest.finish())
}

fn add_folder(digest: &mut KeyBuilder, folder: &Path) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        digest.add(entry.file_name().as_bytes());
        let kind = entry.file_type()?;
        if kind.is_dir() {
            add_folder(digest.add("folder"), &entry.path())?;
        } else if kind.is_symlink() {
            let target = fs::read_link(entry.path())?;
            digest.add("link").add(target.as_os_str().as_bytes());
        } else {
            add_file(digest.add("file"), &entry.path())?;
        }
        // No name or chunk is empty, so this marks the entry's end.
        digest.add("");
    }
    Ok(())
}

fn add_file(digest: &mut KeyBuilder, path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    let mut chunk = Vec::new();
    while (&file).take(CHUNK_SIZE).read_to_end(&mut chunk)? > 0 {
        digest.add(&chunk);
        chunk.clear();
    }
    Ok(())
}
