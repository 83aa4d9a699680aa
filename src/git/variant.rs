//! A snapshot as it would be with other content in a few files.

use std::sync::Arc;

use gix::objs::Kind;

use super::edit::Edits;
use super::entry::{Entry, EntryKind};
use super::snapshot::Snapshot;
use crate::error::Result;

/// What a path is to hold.
pub enum Replacement<'a> {
    Text(String),
    /// Whatever another snapshot of this repository has there, which may be nothing.
    AsIn(&'a Snapshot),
}

impl Snapshot {
    pub fn with_files<'a>(
        &self,
        files: impl IntoIterator<Item = (&'a str, Replacement<'a>)>,
    ) -> Result<Self> {
        let (mut edits, mut keeps_links) = (Edits::new(), true);
        for (path, replacement) in files {
            let old = self.entry(path)?;
            let new = match replacement {
                Replacement::Text(text) => {
                    let blob = self.store_at(path).write(Kind::Blob, text.into_bytes())?;
                    Some(Entry::file(blob, old.is_some_and(|it| it.is_executable())))
                }
                Replacement::AsIn(other) => other.entry(path)?,
            };
            keeps_links &= old.iter().chain(&new).all(|it| it.kind == EntryKind::File);
            edits.insert(path.to_owned(), new);
        }
        let mut edited = self.edited(&edits)?;
        if keeps_links {
            edited.inventory = Arc::clone(&self.inventory);
            edited.baseline.clone_from(&self.baseline);
        }
        Ok(edited)
    }
}
