//! The few paths of a whole tree that change how the rest is read, found once and remembered.

use super::entry::{Entry, EntryKind};
use super::paths;
use super::snapshot::{Inventory, Snapshot, normalize};
use super::symlinks::is_out_of_bounds;
use crate::cache::Key;
use crate::error::{Error, Result};

impl Snapshot {
    /// The symlinks at or below `dir`, which must itself hold no symlink.
    pub fn symlinks_under(&self, dir: &str) -> Result<Vec<String>> {
        let dir = normalize(dir)?;
        let candidates = self.inventory()?.symlinks.range(dir.clone()..);
        Ok(candidates
            .map(|(path, _)| path)
            .take_while(|path| path.starts_with(&dir))
            .filter(|path| paths::is_within(path, &dir))
            .cloned()
            .collect())
    }

    /// The symlinks for which Argo CD refuses a whole repository: those that are absolute or
    /// step above the root, even to return.
    pub fn out_of_bounds_symlinks(&self) -> Result<Vec<String>> {
        Ok((self.inventory()?.symlinks.iter())
            .filter(|(path, target)| is_out_of_bounds(path, target))
            .map(|(path, _)| path.clone())
            .collect())
    }

    pub(super) fn inventory(&self) -> Result<&Inventory> {
        let scan = self.inventory.get_or_init(|| match &self.baseline {
            Some(baseline) => self.update_scan(baseline),
            None => self.cached_scan(),
        });
        scan.as_ref().map_err(Error::clone)
    }

    fn cached_scan(&self) -> Result<Inventory> {
        let cache = self.store.cache();
        let key = Key::builder("inventory").add(self.id()).finish();
        let cached = cache.get(&key);
        if let Some(inventory) = cached.and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(inventory);
        }
        let inventory = self.with_entries(Inventory::default(), self.descendants("")?)?;
        cache.put(&key, &serde_json::to_vec(&inventory)?);
        Ok(inventory)
    }

    fn update_scan(&self, baseline: &Self) -> Result<Inventory> {
        let mut inventory = baseline.inventory()?.clone();
        let mut changed = Vec::new();
        for change in baseline.changes(self)? {
            inventory.symlinks.remove(&change.path);
            inventory.attribute_files.remove(&change.path);
            inventory.submodules.remove(&change.path);
            changed.extend(change.new.map(|entry| (change.path, entry)));
        }
        self.with_entries(inventory, changed)
    }

    fn with_entries(
        &self,
        mut found: Inventory,
        entries: Vec<(String, Entry)>,
    ) -> Result<Inventory> {
        let mut links = Vec::new();
        for (path, entry) in entries {
            match entry.kind {
                EntryKind::Symlink => links.push((path, entry)),
                EntryKind::Submodule => drop(found.submodules.insert(path)),
                EntryKind::File if super::paths::file_name(&path) == ".gitattributes" => {
                    found.attribute_files.insert(path);
                }
                EntryKind::File | EntryKind::Directory => {}
            }
        }
        self.prefetch(&links)?;
        for (path, link) in links {
            let target = self.link_target(&path, link)?;
            found.symlinks.insert(path, target);
        }
        Ok(found)
    }
}
