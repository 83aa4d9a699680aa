//! Reading a snapshot by path, through its symlinks.

use gix::ObjectId;

use super::content::read_on_disk;
use super::entry::{Entry, EntryKind};
use super::paths;
use super::snapshot::{Snapshot, normalize};
use super::stand_in::StandIn;
use super::submodules::{HOW_TO_GET, not_available};
use crate::error::{Error, ErrorKind, Result};
use crate::report::{Hides, Warning, WarningCode};

/// A stray dump that ends in `.json` must cost a search no memory.
const MAX_SEARCHED_MB: u64 = 16;

impl Snapshot {
    /// A file's content, following symlinks.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let (real_path, entry) = self.require(path, EntryKind::File)?;
        self.prefetch_around(&real_path, entry)?;
        self.content(&real_path, entry)
    }

    /// As [`Self::read`], for a search through files that no app may read. A file that is too
    /// large or cannot be read leaves a warning, and is empty or as git last saw it.
    pub fn peek(&self, path: &str) -> Result<Vec<u8>> {
        let (real_path, entry) = self.require(path, EntryKind::File)?;
        self.prefetch_around(&real_path, entry)?;
        self.peek_at(&real_path, entry.object())
    }

    fn peek_at(&self, path: &str, blob: ObjectId) -> Result<Vec<u8>> {
        let (error, known) = match self.store_at(path).stand_in(blob) {
            Some(StandIn::Doubted(blob, _)) => return self.peek_at(path, blob),
            Some(StandIn::Unreadable(known, error)) => (error, known),
            Some(StandIn::OnDisk(file)) => match read_on_disk(&file, MAX_SEARCHED_MB) {
                Err(error) if file.exists() => (error, None),
                content => return Ok(content.unwrap_or_default()),
            },
            None | Some(StandIn::Converted(..)) => match self.blob(path, blob) {
                Err(error) if error.kind == ErrorKind::Limit => (error, None),
                content => return content.map_err(|it| it.context(format!("cannot read {path}"))),
            },
        };
        // A result from the cache would come without the warning.
        self.store.cache().freeze();
        let message = format!("{path} was not searched for Applications: {error}");
        let hides = known.map_or(Hides::Nothing, |_| Hides::Differences);
        self.store.warn(Warning {
            hint: error.hint,
            ..Warning::new(WarningCode::UnreadableFile, message)
                .hiding(hides)
                .at(path)
        });
        known.map_or(Ok(Vec::new()), |blob| self.blob(path, blob))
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
                let message = format!("the submodule {path} was read as an empty folder");
                let warning = Warning::new(WarningCode::Submodule, message).at(&*path);
                self.store.warn(warning.with_hint(HOW_TO_GET));
            }
            if dir != real_dir {
                *path = paths::join(&dir, path[real_dir.len()..].trim_start_matches('/'));
            }
        }
        Ok(found)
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
