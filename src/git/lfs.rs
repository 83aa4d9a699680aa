//! Git LFS pointers and objects, read without git-lfs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use sha2::{Digest, Sha256};

use crate::once::lock;

const HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";
pub const MAX_POINTER_BYTES: u64 = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// SHA-256, in hex.
    pub digest: String,
    pub size: u64,
}

impl Pointer {
    pub fn parse(blob: &[u8]) -> Option<Self> {
        let fields = str::from_utf8(blob.strip_prefix(HEADER.as_bytes())?).ok()?;
        let field = |name| fields.lines().find_map(|line| line.strip_prefix(name));
        let is_digest = |it: &&str| it.len() == 64 && it.bytes().all(|b| b.is_ascii_hexdigit());
        Some(Self {
            digest: field("oid sha256:").filter(is_digest)?.to_owned(),
            size: field("size ")?.parse().ok()?,
        })
    }

    /// What git-lfs would commit in place of this file.
    pub fn of(file: &Path) -> io::Result<Self> {
        let mut reader = BufReader::new(File::open(file)?);
        let (mut hash, mut size) = (Sha256::new(), 0);
        while let chunk @ [_, ..] = reader.fill_buf()? {
            let length = chunk.len();
            hash.update(chunk);
            size += length as u64;
            reader.consume(length);
        }
        let digest = data_encoding::HEXLOWER.encode(&hash.finalize());
        Ok(Self { digest, size })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        format!("{HEADER}oid sha256:{}\nsize {}\n", self.digest, self.size).into_bytes()
    }
}

/// Where a clone has the content behind its pointers.
#[derive(Default)]
pub struct Objects {
    dir: Option<PathBuf>,
    /// Whether git would run git-lfs on a file that is added.
    pub is_installed: bool,
    in_working_tree: Mutex<HashMap<Pointer, PathBuf>>,
}

impl Objects {
    pub fn of(repository: &gix::Repository) -> Self {
        let config = repository.config_snapshot();
        let storage = config.string("lfs.storage");
        let storage = storage.map_or_else(|| "lfs".to_owned(), |path| path.to_string());
        let is_set = |key| config.string(key).is_some_and(|value| !value.is_empty());
        Self {
            dir: Some(repository.common_dir().join(storage).join("objects")),
            is_installed: is_set("filter.lfs.clean") || is_set("filter.lfs.process"),
            in_working_tree: Mutex::default(),
        }
    }

    pub fn add(&self, pointer: Pointer, file: PathBuf) {
        lock(&self.in_working_tree).insert(pointer, file);
    }

    /// The file with the content, if it is downloaded.
    pub fn find(&self, pointer: &Pointer) -> Option<PathBuf> {
        let name = &pointer.digest;
        let stored =
            (self.dir.as_ref()).map(|dir| dir.join(&name[..2]).join(&name[2..4]).join(name));
        stored
            .filter(|file| file.metadata().is_ok_and(|it| it.len() == pointer.size))
            .or_else(|| lock(&self.in_working_tree).get(pointer).cloned())
    }
}
