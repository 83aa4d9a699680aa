//! Git's file names are bytes and ours are text; this maps one onto the other without loss.
//!
//! A byte that is not UTF-8 becomes a private-use character, so two different names never
//! become the same text.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// The first of the 256 characters that each stand for one byte.
const ESCAPES: u32 = 0x10_FE00;

pub fn to_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                None => text.push(character),
                Some(_) => text.extend(character.to_string().bytes().filter_map(escape)),
            }
        }
        text.extend(chunk.invalid().iter().copied().filter_map(escape));
    }
    text
}

pub fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

pub fn to_path(text: &str) -> PathBuf {
    OsString::from_vec(to_bytes(text)).into()
}

fn escape(byte: u8) -> Option<char> {
    char::from_u32(ESCAPES + u32::from(byte))
}

/// ASCII is never escaped, so no text can turn into a `/` or a `.` on its way to the disk.
fn escaped_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(ESCAPES)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

/// Whether git would check out a file of this name.
pub fn is_valid(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '\0']) && !is_dot_git(name)
}

pub fn is_dot_git(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}
