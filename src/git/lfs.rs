//! Git LFS pointers, read without git-lfs.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

const HEADER: &str = "version https://git-lfs.github.com/spec/v1\n";
const MAX_POINTER_LENGTH: usize = 1024;

pub struct Pointer {
    digest: [u8; 32],
}

impl Pointer {
    pub fn parse(blob: &[u8]) -> Option<Self> {
        if blob.len() > MAX_POINTER_LENGTH {
            return None;
        }
        let fields = str::from_utf8(blob.strip_prefix(HEADER.as_bytes())?).ok()?;
        let digest = fields.lines().find_map(|l| l.strip_prefix("oid sha256:"))?;
        let digest = hex::decode(digest).ok()?.try_into().ok()?;
        Some(Self { digest })
    }

    pub fn points_to(&self, content: &[u8]) -> bool {
        Sha256::digest(content)[..] == self.digest
    }

    /// The content, if git-lfs has downloaded it.
    pub fn load(&self, objects_dir: &Path) -> Option<Vec<u8>> {
        let name = hex::encode(self.digest);
        let path = objects_dir.join(&name[..2]).join(&name[2..4]).join(&name);
        let content = std::fs::read(path).ok()?;
        self.points_to(&content).then_some(content)
    }
}

pub fn objects_dir(repository: &gix::Repository) -> PathBuf {
    let configured = repository.config_snapshot().string("lfs.storage");
    let storage = configured.map_or_else(|| "lfs".to_owned(), |path| path.to_string());
    repository.common_dir().join(storage).join("objects")
}
