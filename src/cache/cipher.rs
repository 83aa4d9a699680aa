//! The form of an entry on disk: AES-256-GCM under a key derived from the entry's [`Key`].
//!
//! An entry is a random salt and then sealed chunks, so that a large one need not fit in memory.
//! Every chunk but the last is full, which shows an entry that was cut short.

use std::io::{self, Cursor, Read, Write};

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::error::Unspecified;

use super::Key;

pub const CHUNK: usize = 256 * 1024;
const TAG: usize = 16;

type Salt = [u8; 16];

/// The salt gives each write a key of its own, so counting the chunks never repeats a nonce.
struct Cipher {
    key: LessSafeKey,
    chunks: u64,
}

impl Cipher {
    fn new(key: &Key, salt: &Salt) -> io::Result<Self> {
        let derived = Key::builder("cipher").add(key).add(salt).finish();
        let key = UnboundKey::new(&AES_256_GCM, derived.as_bytes()).map_err(damaged)?;
        Ok(Self {
            key: LessSafeKey::new(key),
            chunks: 0,
        })
    }

    fn next_nonce(&mut self) -> Nonce {
        let mut nonce = [0; NONCE_LEN];
        nonce[..8].copy_from_slice(&self.chunks.to_le_bytes());
        self.chunks += 1;
        Nonce::assume_unique_for_key(nonce)
    }
}

fn damaged(_: Unspecified) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the entry is damaged")
}

/// What it writes is an entry only after [`Self::finish`].
pub struct Encryptor<W> {
    file: W,
    cipher: Cipher,
    chunk: Vec<u8>,
}

impl<W: Write> Encryptor<W> {
    pub fn new(key: &Key, mut file: W) -> io::Result<Self> {
        // The library's own generator takes many milliseconds to seed.
        let salt = uuid::Uuid::new_v4().into_bytes();
        file.write_all(&salt)?;
        Ok(Self {
            file,
            cipher: Cipher::new(key, &salt)?,
            chunk: Vec::new(),
        })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_chunk()
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        let nonce = self.cipher.next_nonce();
        let key = &self.cipher.key;
        key.seal_in_place_append_tag(nonce, Aad::empty(), &mut self.chunk)
            .map_err(damaged)?;
        self.file.write_all(&self.chunk)?;
        self.chunk.clear();
        Ok(())
    }
}

impl<W: Write> Write for Encryptor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(CHUNK - self.chunk.len());
        self.chunk.extend_from_slice(&bytes[..taken]);
        if self.chunk.len() == CHUNK {
            self.write_chunk()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Yields only bytes that were written under the same key.
pub struct Decryptor<R> {
    file: R,
    cipher: Cipher,
    chunk: Cursor<Vec<u8>>,
    has_more: bool,
}

impl<R: Read> Decryptor<R> {
    pub fn new(key: &Key, mut file: R) -> io::Result<Self> {
        let mut salt = Salt::default();
        file.read_exact(&mut salt)?;
        Ok(Self {
            file,
            cipher: Cipher::new(key, &salt)?,
            chunk: Cursor::new(Vec::with_capacity(CHUNK + TAG)),
            has_more: true,
        })
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        let mut chunk = std::mem::take(&mut self.chunk).into_inner();
        chunk.clear();
        let mut sealed = self.file.by_ref().take((CHUNK + TAG) as u64);
        sealed.read_to_end(&mut chunk)?;
        let nonce = self.cipher.next_nonce();
        let key = &self.cipher.key;
        let opened = key.open_in_place(nonce, Aad::empty(), &mut chunk);
        let length = opened.map_err(damaged)?.len();
        chunk.truncate(length);
        self.has_more = length == CHUNK;
        self.chunk = Cursor::new(chunk);
        Ok(())
    }
}

impl<R: Read> Read for Decryptor<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_more && self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.read_chunk()?;
        }
        self.chunk.read(buffer)
    }
}
