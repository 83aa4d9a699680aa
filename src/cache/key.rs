//! Keys: a digest of everything that a value depends on.

use std::fmt;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

/// Displays as hex. It decrypts the entry that is stored under it, so keep it out of logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key([u8; Self::LENGTH]);

/// Each part is hashed with its length, so `"ab", "c"` and `"a", "bc"` differ.
#[derive(Clone)]
pub struct KeyBuilder(Sha256);

impl Key {
    pub(super) const LENGTH: usize = 32;

    /// Starts a key for one kind of value. Keys differ between releases of this program.
    pub fn builder(namespace: &str) -> KeyBuilder {
        let mut builder = KeyBuilder(Sha256::new());
        builder.add(env!("CARGO_PKG_VERSION")).add(namespace);
        builder
    }

    pub fn as_bytes(&self) -> &[u8; Self::LENGTH] {
        &self.0
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&HEXLOWER.encode(&self.0))
    }
}

impl KeyBuilder {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    /// Adds a list as one part, so that neighbouring lists cannot trade items.
    pub fn add_all(&mut self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> &mut Self {
        let mut list = Self(Sha256::new());
        for part in parts {
            list.add(part);
        }
        self.add(list.finish())
    }

    pub fn finish(&self) -> Key {
        Key(self.0.clone().finalize().into())
    }
}
