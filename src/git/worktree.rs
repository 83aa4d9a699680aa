//! The working tree as `git add --all` would record it, with the edits that git is told to
//! overlook.

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use gix::ObjectId;
use gix::objs::tree::EntryKind as Mode;
use gix::objs::{Kind, compute_hash};
use gix::worktree::stack::state::attributes::Source;

use super::edit::Edits;
use super::entry::{Entry, EntryKind, HASH};
use super::lfs::{MAX_POINTER_BYTES, Pointer};
use super::repository::Repository;
use super::snapshot::Snapshot;
use super::stand_in::StandIn;
use super::status::Status;
use super::{attributes, folder, names};
use crate::error::{Context, Error, ErrorKind, Result};

/// How much of the changed files is held in memory. Stray downloads and dumps beyond that cost
/// nothing unless an app reads them.
const HELD_BYTES: u64 = 16 << 20;

impl Repository {
    /// `head` plus staged, unstaged and untracked changes, with submodules as pointers.
    pub(super) fn working_tree(&self, head: Option<ObjectId>) -> Result<Snapshot> {
        self.require_working_tree()?;
        let head = self.tree_or_empty(head)?;
        let files = self.store().with_repository(|repository| {
            let status = Status::of(repository, self.root(), &head, self.refs().is_reftable)?;
            let staged = head.edited(&status.edits)?;
            let mut edits = self.read_changes(repository, &staged, status.to_read)?;
            for (dir, error) in status.unreadable {
                let error = unreadable(error.into()).context(format!("the folder {dir}"));
                edits.extend([staged.unreadable_folder(&dir, error)?]);
            }
            staged.edited(&edits)
        });
        let files = files.context("cannot read the working tree")?;

        let mut pointers = Edits::new();
        for submodule in files.submodules()? {
            if let Some(pointer) = self.checked_out_pointer(&submodule.path)? {
                pointers.insert(submodule.path, Some(pointer));
            }
        }
        files.edited(&pointers)
    }

    fn read_changes(
        &self,
        repository: &gix::Repository,
        staged: &Snapshot,
        paths: Vec<String>,
    ) -> Result<Edits> {
        let mut edits = Edits::new();
        if paths.is_empty() {
            return Ok(edits);
        }
        let (filters, index) = repository.filter_pipeline(None)?;
        let filesystem = repository.filesystem_options()?;
        let mut reader = Reader {
            repository: self,
            filters,
            attributes: repository.attributes_only(&index, Source::WorktreeThenIdMapping)?,
            room: HELD_BYTES,
            index: &index,
            has_symlinks: filesystem.symlink,
            has_executable_bit: filesystem.executable_bit,
        };
        let mut files = Vec::new();
        for path in paths {
            files.push((staged.entry(&path)?, path));
        }
        // Tracked files and small ones are the likeliest to be read.
        files.sort_by_cached_key(|(staged, path)| {
            let metadata = self.root().join(names::to_path(path)).symlink_metadata();
            (staged.is_none(), metadata.map_or(0, |it| it.len()))
        });
        for (staged, path) in files {
            let entry = reader.read_or_stand_in(&path, staged)?;
            edits.insert(path, entry);
        }
        Ok(edits)
    }

    fn checked_out_pointer(&self, path: &str) -> Result<Option<Entry>> {
        let Some(nested) = self.nested_at(path)? else {
            return Ok(None);
        };
        let head = nested.refs().head()?;
        Ok(head.map(|commit| Entry::new(Mode::Commit, commit)))
    }
}

struct Reader<'a> {
    repository: &'a Repository,
    filters: gix::filter::Pipeline<'a>,
    attributes: gix::AttributeStack<'a>,
    index: &'a gix::index::State,
    /// How many more bytes may be held in memory.
    room: u64,
    has_symlinks: bool,
    has_executable_bit: bool,
}

impl Reader<'_> {
    /// A file that cannot be read fails only what reads it.
    fn read_or_stand_in(&mut self, path: &str, staged: Option<Entry>) -> Result<Option<Entry>> {
        let on_disk = self.repository.root().join(names::to_path(path));
        let is_gone = |error: io::Error| {
            matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            )
        };
        match self.read(path, &on_disk, staged) {
            Ok(entry) => Ok(entry),
            // It may have vanished at any point since it was listed.
            Err(_) if on_disk.symlink_metadata().is_err_and(is_gone) => Ok(None),
            Err(error) => {
                let known = staged.filter(Entry::is_file).map(|entry| entry.object());
                let stand_in = StandIn::Unreadable(known, unreadable(error));
                Ok(Some(Entry::file(
                    self.repository.store().add(stand_in)?,
                    false,
                )))
            }
        }
    }

    fn read(&mut self, path: &str, on_disk: &Path, staged: Option<Entry>) -> Result<Option<Entry>> {
        let metadata = fs::symlink_metadata(on_disk)?;
        let staged_as = |kind| staged.filter(|entry| entry.kind == kind);
        if metadata.is_dir() {
            let pointer = self.repository.checked_out_pointer(path)?;
            return Ok(pointer.or(staged_as(EntryKind::Submodule)));
        }
        if !metadata.is_file() {
            return folder::load(self.repository.store(), on_disk);
        }

        let known = staged.map(|entry| entry.object());
        let blob = match self.lfs_pointer(path, on_disk, &metadata, known)? {
            Some(pointer) => pointer,
            None if metadata.len() > self.room => self.leave_on_disk(on_disk, &metadata)?,
            None => self.load(path, on_disk, known)?,
        };
        // Where the file system lacks symlinks or modes, git keeps what the index says.
        if !self.has_symlinks && staged_as(EntryKind::Symlink).is_some() {
            return Ok(Some(Entry::new(Mode::Link, blob)));
        }
        let is_executable = if self.has_executable_bit {
            folder::is_executable(&metadata)
        } else {
            staged.is_some_and(|entry| entry.is_executable())
        };
        Ok(Some(Entry::file(blob, is_executable)))
    }

    /// The file after line-ending conversion and clean filters.
    fn load(&mut self, path: &str, on_disk: &Path, staged: Option<ObjectId>) -> Result<ObjectId> {
        let mut content = Vec::new();
        self.filters
            .convert_to_git(fs::File::open(on_disk)?, &names::to_path(path), self.index)?
            .read_to_end(&mut content)?;
        let (store, blob) = (
            self.repository.store(),
            compute_hash(HASH, Kind::Blob, &content)?,
        );
        if Some(blob) == staged && store.contains(blob) {
            return Ok(blob);
        }
        self.room = self.room.saturating_sub(content.len() as u64);
        store.write(Kind::Blob, content)
    }

    /// The pointer that git-lfs would commit. Its filter is not run, since it writes to `.git`.
    fn lfs_pointer(
        &mut self,
        path: &str,
        on_disk: &Path,
        metadata: &Metadata,
        staged: Option<ObjectId>,
    ) -> Result<Option<ObjectId>> {
        let mut outcome = self.attributes.selected_attribute_matches(["filter"]);
        self.attributes
            .at_path(names::to_path(path), None)?
            .matching_attributes(&mut outcome);
        let filter = outcome
            .iter_selected()
            .find_map(|it| attributes::value(it.assignment.state));
        if filter.as_deref() != Some("lfs") || metadata.len() == 0 {
            return Ok(None);
        }
        if metadata.len() <= MAX_POINTER_BYTES && Pointer::parse(&fs::read(on_disk)?).is_some() {
            return Ok(None);
        }
        let (store, pointer) = (self.repository.store(), Pointer::of(on_disk)?);
        let blob = store.write(Kind::Blob, pointer.to_bytes())?;
        store.lfs.add(pointer, on_disk.to_owned());
        Ok(Some(blob).filter(|blob| store.lfs.is_installed || Some(*blob) == staged))
    }

    fn leave_on_disk(&self, on_disk: &Path, metadata: &Metadata) -> Result<ObjectId> {
        let changed_at = (metadata.ctime(), metadata.ctime_nsec());
        let version = (on_disk, metadata.ino(), metadata.len(), changed_at);
        (self.repository.store()).add_as(&version, StandIn::OnDisk(on_disk.to_owned()))
    }
}

fn unreadable(error: Error) -> Error {
    error
        .or_hint("make it readable, or list it in .gitignore if it is no part of the change")
        .with_kind(ErrorKind::Unavailable)
}
