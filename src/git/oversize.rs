//! Setting aside the folders that hold too much to walk, so that the rest can be previewed.

use std::collections::HashMap;

use gix::ObjectId;

use super::edit::Edits;
use super::entry::Entry;
use super::paths;
use super::snapshot::{Budget, Snapshot, too_many_entries};
use crate::error::{ErrorKind, Result};

/// No path that a file system takes is this deep.
const MAX_DEPTH: usize = 2048;

impl Snapshot {
    /// This tree, with each folder that passes the limit of a walk made unreadable.
    pub(super) fn within_limits(&self) -> Result<Self> {
        match self.inventory() {
            Err(error) if error.kind == ErrorKind::Limit => {}
            scanned => return scanned.map(|_| self.clone()),
        }
        let mut sizes = Sizes {
            snapshot: self,
            known: HashMap::new(),
        };
        let mut edits = Edits::new();
        for (mut dir, mut entry) in sizes.oversize_children("", Entry::directory(self.root))? {
            while let [only] = &sizes.oversize_children(&dir, entry)?[..] {
                (dir, entry) = only.clone();
            }
            edits.extend([self.unreadable_folder(&dir, too_many_entries())?]);
            edits.insert(dir, None);
        }
        Ok(Self {
            baseline: None,
            ..self.edited(&edits)?
        })
    }
}

/// Counts each distinct tree once, however often it is repeated.
struct Sizes<'a> {
    snapshot: &'a Snapshot,
    known: HashMap<ObjectId, Budget>,
}

impl Sizes<'_> {
    fn oversize_children(&mut self, dir: &str, entry: Entry) -> Result<Vec<(String, Entry)>> {
        let mut found = Vec::new();
        for (name, child) in self.snapshot.tree_at(dir, entry)?.entries() {
            if self.of(*child, 0)?.is_spent() {
                found.push((paths::join(dir, name), *child));
            }
        }
        Ok(found)
    }

    fn of(&mut self, entry: Entry, depth: usize) -> Result<Budget> {
        let mut size = Budget::default();
        if !entry.is_dir() || depth > MAX_DEPTH {
            return Ok(size);
        }
        if let Some(known) = self.known.get(&entry.object()) {
            return Ok(*known);
        }
        for (name, child) in self.snapshot.store.tree(entry.object())?.entries() {
            let below = self.of(*child, depth + 1)?;
            let entries = below.entries.saturating_add(1);
            let path_bytes = entries
                .saturating_mul(name.len() + 1)
                .saturating_add(below.path_bytes);
            size.entries = size.entries.saturating_add(entries);
            size.path_bytes = size.path_bytes.saturating_add(path_bytes);
        }
        self.known.insert(entry.object(), size);
        Ok(size)
    }
}
