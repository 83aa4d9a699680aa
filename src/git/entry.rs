//! What a path in a snapshot holds.

use std::fmt;

use gix::ObjectId;
use gix::objs::tree::EntryKind as Mode;

pub const HASH: gix::hash::Kind = gix::hash::Kind::Sha1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    File,
    Symlink,
    Directory,
    /// A submodule whose commit is not at hand. One that is, is a `Directory`.
    Submodule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub kind: EntryKind,
    pub id: ContentId,
}

/// Equal ids mean equal content, kind and executable bit. A directory's covers all below it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContentId([u8; Self::LENGTH]);

impl ContentId {
    pub const LENGTH: usize = 21;
}

impl Entry {
    pub(super) fn new(mode: Mode, object: ObjectId) -> Self {
        let kind = match mode {
            Mode::Blob | Mode::BlobExecutable => EntryKind::File,
            Mode::Link => EntryKind::Symlink,
            Mode::Tree => EntryKind::Directory,
            Mode::Commit => EntryKind::Submodule,
        };
        let mut id = [0; ContentId::LENGTH];
        id[0] = (kind as u8) << 1 | u8::from(mode == Mode::BlobExecutable);
        id[1..].copy_from_slice(object.as_slice());
        Self {
            kind,
            id: ContentId(id),
        }
    }

    pub(super) fn directory(tree: ObjectId) -> Self {
        Self::new(Mode::Tree, tree)
    }

    pub(super) fn file(blob: ObjectId, is_executable: bool) -> Self {
        if is_executable {
            Self::new(Mode::BlobExecutable, blob)
        } else {
            Self::new(Mode::Blob, blob)
        }
    }

    pub(super) fn with_object(self, object: ObjectId) -> Self {
        Self::new(self.mode(), object)
    }

    pub fn is_file(&self) -> bool {
        self.kind == EntryKind::File
    }

    pub fn is_dir(&self) -> bool {
        self.kind == EntryKind::Directory
    }

    pub fn is_executable(&self) -> bool {
        self.id.0[0] & 1 == 1
    }

    pub(super) fn object(&self) -> ObjectId {
        ObjectId::from_bytes_or_panic(&self.id.0[1..])
    }

    pub(super) fn mode(&self) -> Mode {
        match self.kind {
            EntryKind::File if self.is_executable() => Mode::BlobExecutable,
            EntryKind::File => Mode::Blob,
            EntryKind::Symlink => Mode::Link,
            EntryKind::Directory => Mode::Tree,
            EntryKind::Submodule => Mode::Commit,
        }
    }
}

impl AsRef<[u8]> for ContentId {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for ContentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&data_encoding::HEXLOWER.encode(&self.0))
    }
}
