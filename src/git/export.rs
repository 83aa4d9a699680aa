//! Writing part of a snapshot to a folder, for a tool to read.
//!
//! Nothing is written through a symlink: every folder on the way is checked to be a real one, and
//! every file is created anew. No symlink that is written leads out of the destination.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;

use super::entry::{Entry, EntryKind};
use super::snapshot::Snapshot;
use super::stand_in::StandIn;
use super::submodules::not_available;
use super::symlinks::{is_out_of_bounds, out_of_bounds};
use super::{names, paths};
use crate::error::{Context, Error, Result};

impl Snapshot {
    /// Writes files, symlinks and whole directories (`""` is everything) to their places below
    /// `destination`, along with all that their symlinks lead to. Absent paths are left out.
    pub fn export(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
        destination: &Path,
    ) -> Result<()> {
        let mut selection = Selection::default();
        for path in paths {
            selection.add(self, path.as_ref())?;
        }
        let entries = Vec::from_iter(selection.entries);
        self.prefetch(&entries)?;

        fs::create_dir_all(destination)?;
        let mut writer = Writer {
            root: destination,
            folders: HashSet::new(),
        };
        for (path, entry) in &entries {
            let written = match entry.kind {
                EntryKind::Directory | EntryKind::Submodule => writer.folder(path),
                EntryKind::File => match self.open(path, *entry)? {
                    Some(mut content) => writer.file(path, &mut content, *entry),
                    None => Ok(()),
                },
                EntryKind::Symlink => writer.link(path, &self.link_target(path, *entry)?),
            };
            written.with_context(|| format!("cannot write {path} in {}", destination.display()))?;
        }
        Ok(())
    }

    /// A file that was left on disk may be too large to read whole. It may also be gone by now,
    /// as a build's files come and go.
    fn open(&self, path: &str, file: Entry) -> Result<Option<Box<dyn Read>>> {
        let Some(StandIn::OnDisk(on_disk)) = self.store_at(path).stand_in(file.object()) else {
            return Ok(Some(Box::new(io::Cursor::new(self.content(path, file)?))));
        };
        match fs::File::open(on_disk) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                // The snapshot's ids no longer describe what the tool reads.
                self.store.cache().freeze();
                Ok(None)
            }
            opened => Ok(Some(Box::new(
                opened.with_context(|| format!("cannot read {path}"))?,
            ))),
        }
    }
}

#[derive(Default)]
struct Selection {
    entries: BTreeMap<String, Entry>,
    unfollowed_links: Vec<String>,
}

impl Selection {
    fn add(&mut self, snapshot: &Snapshot, path: &str) -> Result<()> {
        self.add_resolved(snapshot, path)?;
        while let Some(link) = self.unfollowed_links.pop() {
            self.add_resolved(snapshot, &link)?;
        }
        Ok(())
    }

    fn add_resolved(&mut self, snapshot: &Snapshot, path: &str) -> Result<()> {
        let resolved = snapshot.resolve(path)?;
        if resolved.entry.map(|entry| entry.kind) == Some(EntryKind::Submodule) {
            return Err(not_available(path));
        }
        for link in resolved.links {
            if let Some(entry) = snapshot.entry(&link)? {
                check_bounds(snapshot, &link, entry)?;
                self.entries.insert(link, entry);
            }
        }
        let Some(entry) = resolved.entry else {
            return Ok(());
        };
        let is_new = self.entries.insert(resolved.path.clone(), entry).is_none();
        if is_new && entry.is_dir() {
            for (path, entry) in snapshot.walk(&resolved.path)? {
                if entry.kind == EntryKind::Symlink {
                    self.unfollowed_links.push(path.clone());
                }
                self.entries.insert(path, entry);
            }
        }
        Ok(())
    }
}

/// A dangling link resolves harmlessly, but a tool may create the folder that it passes through.
fn check_bounds(snapshot: &Snapshot, path: &str, link: Entry) -> Result<()> {
    if is_out_of_bounds(path, &snapshot.link_target(path, link)?) {
        return Err(out_of_bounds(path));
    }
    Ok(())
}

struct Writer<'a> {
    root: &'a Path,
    /// Those known to be real folders.
    folders: HashSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn folder(&mut self, path: &'a str) -> Result<()> {
        let ends = path.match_indices('/').map(|(index, _)| index);
        for folder in ends.chain([path.len()]).map(|end| &path[..end]) {
            if folder.is_empty() || !self.folders.insert(folder) {
                continue;
            }
            let on_disk = self.root.join(names::to_path(folder));
            if let Err(error) = fs::create_dir(&on_disk) {
                let existing = fs::symlink_metadata(&on_disk).map_err(|_| error)?;
                if !existing.is_dir() {
                    return Err(Error::new(format!("{folder} is not a folder")));
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &'a str, content: &mut dyn Read, entry: Entry) -> Result<()> {
        let mut options = OpenOptions::new();
        let mode = if entry.is_executable() { 0o755 } else { 0o644 };
        options.write(true).create_new(true).mode(mode);
        self.create(path, |on_disk| {
            io::copy(content, &mut options.open(on_disk)?).map(drop)
        })
    }

    fn link(&mut self, path: &'a str, target: &str) -> Result<()> {
        self.create(path, |on_disk| symlink(names::to_path(target), on_disk))
    }

    fn create(
        &mut self,
        path: &'a str,
        mut create: impl FnMut(&Path) -> io::Result<()>,
    ) -> Result<()> {
        self.folder(paths::parent(path))?;
        let on_disk = self.root.join(names::to_path(path));
        match create(&on_disk) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                fs::remove_file(&on_disk)?;
                Ok(create(&on_disk)?)
            }
            outcome => Ok(outcome?),
        }
    }
}
