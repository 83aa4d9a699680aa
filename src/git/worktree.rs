//! The working tree as `git add --all` would record it.

use std::fs::{self, Metadata};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use gix::ObjectId;
use gix::objs::Kind;
use gix::objs::tree::EntryKind as Mode;

use super::edit::{self, Edits};
use super::entry::{Entry, EntryKind};
use super::lfs::Pointer;
use super::names;
use super::repository::Repository;
use super::snapshot::Snapshot;
use super::status::Status;
use crate::error::{Context, Result};

/// A stray download or database dump should cost nothing unless an app reads it.
const LARGE_FILE_BYTES: u64 = 16 * 1024 * 1024;

impl Repository {
    /// `head` plus staged, unstaged and untracked changes, with submodules as pointers.
    pub(super) fn working_tree(&self, head: Option<ObjectId>) -> Result<Snapshot> {
        self.require_working_tree()?;
        let head = self.tree_or_empty(head)?;
        let files = self.store().with_repository(|repository| {
            let status = self.status(repository, &head)?;
            let staged = head.edited(&status.edits)?;
            staged.edited(&self.read_changes(repository, &staged, status.to_read)?)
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

    fn status(&self, repository: &gix::Repository, head: &Snapshot) -> Result<Status> {
        let is_sparse = !repository.index_or_empty().is_ok_and(|i| !i.is_sparse());
        if is_sparse || self.refs().is_reftable {
            return Status::from_binary(self.root());
        }
        Status::from_gix(repository, head).or_else(|error| {
            log::debug!("asking git for the status, because gix failed: {error}");
            Status::from_binary(self.root())
        })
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
            index: &index,
            has_symlinks: filesystem.symlink,
            has_executable_bit: filesystem.executable_bit,
        };
        for path in paths {
            let entry = reader.read(&path, staged.entry(&path)?).context(&path)?;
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
    index: &'a gix::index::State,
    has_symlinks: bool,
    has_executable_bit: bool,
}

impl Reader<'_> {
    fn read(&mut self, path: &str, staged: Option<Entry>) -> Result<Option<Entry>> {
        let on_disk = self.repository.root().join(names::to_path(path));
        let metadata = match fs::symlink_metadata(&on_disk) {
            Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            metadata => metadata?,
        };
        let staged_as = |kind| staged.filter(|entry| entry.kind == kind);
        if metadata.is_dir() {
            let pointer = self.repository.checked_out_pointer(path)?;
            return Ok(pointer.or(staged_as(EntryKind::Submodule)));
        }
        if !metadata.is_file() {
            return edit::load(self.repository.store(), &on_disk);
        }

        let blob = if metadata.len() > LARGE_FILE_BYTES {
            self.stand_in(&on_disk, &metadata)?
        } else {
            self.blob(path, &on_disk, staged_as(EntryKind::File))?
        };
        // Where the file system lacks symlinks or modes, git keeps what the index says.
        if !self.has_symlinks && staged_as(EntryKind::Symlink).is_some() {
            return Ok(Some(Entry::new(Mode::Link, blob)));
        }
        let is_executable = if self.has_executable_bit {
            edit::is_executable(&metadata)
        } else {
            staged.is_some_and(|entry| entry.is_executable())
        };
        Ok(Some(Entry::file(blob, is_executable)))
    }

    /// The file after line-ending conversion and clean filters.
    fn blob(&mut self, path: &str, on_disk: &Path, staged: Option<Entry>) -> Result<ObjectId> {
        let store = self.repository.store();
        let mut content = Vec::new();
        self.filters
            .convert_to_git(fs::File::open(on_disk)?, &names::to_path(path), self.index)?
            .read_to_end(&mut content)?;

        // The LFS filter is not run, so see here whether it would give the same pointer again.
        if let Some(staged) = staged.map(|entry| entry.object())
            && store.contains(staged)
            && Pointer::parse(&store.read(staged)?).is_some_and(|p| p.points_to(&content))
        {
            store.add_stand_in(staged, on_disk.to_owned());
            return Ok(staged);
        }
        store.write(Kind::Blob, content)
    }

    /// A small blob that changes whenever the file does.
    fn stand_in(&self, on_disk: &Path, metadata: &Metadata) -> Result<ObjectId> {
        let changed_at = (metadata.ctime(), metadata.ctime_nsec());
        let version = (on_disk, metadata.ino(), metadata.len(), changed_at);
        let store = self.repository.store();
        // The NUL makes a merge treat it as binary.
        let blob = store.write(Kind::Blob, format!("\0{version:?}").into_bytes())?;
        store.add_stand_in(blob, on_disk.to_owned());
        Ok(blob)
    }
}
