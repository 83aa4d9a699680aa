//! One directory, parsed from or written to git's tree format.

use gix::objs::{TreeRefIter, WriteTo};

use super::entry::{Entry, HASH};
use super::names;
use crate::error::{Error, Result};

/// Names are valid, distinct and sorted, which lookups and `export` rely on.
#[derive(Default)]
pub struct Tree {
    entries: Vec<(String, Entry)>,
}

impl Tree {
    pub fn new(mut entries: Vec<(String, Entry)>) -> Result<Self> {
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some((name, _)) = entries.iter().find(|(name, _)| !names::is_valid(name)) {
            return Err(Error::new(format!("git does not allow the name {name:?}")));
        }
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let name = &pair[0].0;
            return Err(Error::new(format!("a folder holds {name:?} twice")));
        }
        Ok(Self { entries })
    }

    pub fn parse(data: &[u8]) -> Result<Self> {
        let mut entries = Vec::new();
        for entry in TreeRefIter::from_bytes(data, HASH) {
            let entry = entry?;
            let content = Entry::new(entry.mode.kind(), entry.oid.to_owned());
            entries.push((names::to_text(entry.filename), content));
        }
        Self::new(entries)
    }

    pub fn serialize(&self) -> Result<Vec<u8>> {
        let mut tree = gix::objs::Tree::empty();
        for (name, entry) in &self.entries {
            tree.entries.push(gix::objs::tree::Entry {
                mode: entry.mode().into(),
                filename: names::to_bytes(name).into(),
                oid: entry.object(),
            });
        }
        tree.entries.sort();
        let mut data = Vec::new();
        tree.write_to(&mut data)?;
        Ok(data)
    }

    pub fn entries(&self) -> &[(String, Entry)] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<Entry> {
        let found = self.entries.binary_search_by(|e| e.0.as_str().cmp(name));
        found.ok().map(|index| self.entries[index].1)
    }
}
