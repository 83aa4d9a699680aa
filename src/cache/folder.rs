//! Entries that are whole folders, such as a fetched repository. They are stored as archives, and
//! unpacked for each run, so that their files are never in the store in the clear.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::{Cache, Key};
use crate::error::Result;
use crate::process::TempDir;

/// A folder to read and never to change. Keep this value for as long as the path is in use.
#[derive(Clone, Debug)]
pub struct Folder(Arc<TempDir>);

impl Folder {
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Cache {
    /// The folder stored under `key`, if every file in it is as it was stored.
    pub fn get_folder(&self, key: &Key) -> Option<Folder> {
        self.read(key, |entry| {
            let folder = TempDir::new()?;
            tar::Archive::new(entry).unpack(folder.path())?;
            Ok(Folder(Arc::new(folder)))
        })
    }

    /// Lets `fill` write into an empty folder, and stores the result under `key`.
    ///
    /// A later run finds the files in another place, so they must not name the folder's path.
    pub fn put_folder(&self, key: &Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Folder> {
        let folder = TempDir::new()?;
        fill(folder.path())?;
        self.write(key, |entry: &mut dyn Write| {
            let mut archive = tar::Builder::new(entry);
            archive.follow_symlinks(false);
            archive.append_dir_all("", folder.path())?;
            archive.finish()
        });
        Ok(Folder(Arc::new(folder)))
    }
}
