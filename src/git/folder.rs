//! Snapshots of plain files, outside any repository.

use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use gix::objs::tree::EntryKind as Mode;
use gix::objs::{Kind, compute_stream_hash};
use gix::progress::Discard;

use super::edit::Edits;
use super::entry::{Entry, HASH};
use super::snapshot::{Snapshot, normalize};
use super::stand_in::StandIn;
use super::store::Store;
use super::{names, paths};
use crate::error::{Context, Result};
use crate::process::TempDir;

/// How much of a folder is held in memory.
const HELD_BYTES: u64 = 8 << 20;

impl Snapshot {
    /// Plain files, each a path and its content.
    pub fn from_files(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
    ) -> Result<Self> {
        let empty = Self::empty(&Arc::default());
        let mut edits = Edits::new();
        for (path, content) in files {
            let blob = empty.store.write(Kind::Blob, content.as_ref().to_vec())?;
            edits.insert(normalize(path.as_ref())?, Some(Entry::file(blob, false)));
        }
        empty.edited(&edits)
    }

    /// As [`Self::from_directory`], for a `root` inside `folder`, which is kept while it is needed.
    pub fn from_temporary(folder: TempDir, root: &Path) -> Result<Self> {
        let snapshot = Self::from_directory(root)?;
        if snapshot.store.has_stand_ins() {
            snapshot.store.folder.get_or_init(|| folder);
        }
        Ok(snapshot)
    }

    /// A folder's files, symlinks and executable bits, without `.git`. What does not fit in a few
    /// megabytes is read on demand, so a large folder must stay as it is.
    pub fn from_directory(root: &Path) -> Result<Self> {
        let empty = Self::empty(&Arc::default());
        let mut edits = Edits::new();
        let mut pending = vec![String::new()];
        let mut room = HELD_BYTES;
        while let Some(dir) = pending.pop() {
            let on_disk = root.join(names::to_path(&dir));
            let reading = |path: &Path| format!("cannot read {}", path.display());
            for child in fs::read_dir(&on_disk).with_context(|| reading(&on_disk))? {
                let child = child?;
                let name = names::to_text(child.file_name().as_bytes());
                if names::is_dot_git(&name) {
                    continue;
                }
                let path = paths::join(&dir, &name);
                if child.file_type()?.is_dir() {
                    pending.push(path);
                } else {
                    let entry = load_within(&mut room, &empty.store, &child.path());
                    edits.insert(path, entry.with_context(|| reading(&child.path()))?);
                }
            }
        }
        empty.edited(&edits)
    }
}

/// As [`load`], but a file that does not fit in `room` stays on disk.
fn load_within(room: &mut u64, store: &Store, path: &Path) -> Result<Option<Entry>> {
    let metadata = fs::symlink_metadata(path)?;
    let size = metadata.len();
    if !metadata.is_file() || size <= *room {
        *room = room.saturating_sub(size);
        return load(store, path);
    }
    let mut file = fs::File::open(path)?;
    let never = AtomicBool::new(false);
    let blob = compute_stream_hash(HASH, Kind::Blob, &mut file, size, &mut Discard, &never)?;
    store.add_at(blob, StandIn::OnDisk(path.to_owned()));
    Ok(Some(Entry::file(blob, is_executable(&metadata))))
}

/// Stores a file or symlink as it is on disk. Like git, leaves out sockets and the like.
pub fn load(store: &Store, path: &Path) -> Result<Option<Entry>> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_symlink() {
        let target = fs::read_link(path)?.into_os_string().into_vec();
        let blob = store.write(Kind::Blob, target)?;
        Ok(Some(Entry::new(Mode::Link, blob)))
    } else if metadata.is_file() {
        let blob = store.write(Kind::Blob, fs::read(path)?)?;
        Ok(Some(Entry::file(blob, is_executable(&metadata))))
    } else {
        Ok(None)
    }
}

pub fn is_executable(metadata: &fs::Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}
