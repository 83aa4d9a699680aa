//! Making a snapshot in memory from another, with some paths changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use gix::ObjectId;

use super::entry::{Entry, HASH};
use super::paths;
use super::snapshot::Snapshot;
use super::stand_in::StandIn;
use super::tree::Tree;
use crate::error::{Error, ErrorKind, Result};

const MAX_DEPTH: usize = 256;
/// Stands for the unknown files of a folder. Whatever would read a manifest there reads this.
const UNKNOWN_FILES: &str = "(unreadable).yaml";

/// What each path becomes; `None` removes it.
pub type Edits = BTreeMap<String, Option<Entry>>;

impl Snapshot {
    /// The objects that `edits` name must be in the store that serves their path.
    pub(super) fn edited(&self, edits: &Edits) -> Result<Self> {
        if edits.is_empty() {
            return Ok(self.clone());
        }
        let mut cut = Edits::new();
        let mut kept = Vec::new();
        for (path, edit) in edits {
            match path.match_indices('/').nth(MAX_DEPTH) {
                None => kept.push((path.as_str(), *edit)),
                Some((end, _)) => {
                    cut.extend([self.unreadable_folder(paths::parent(&path[..end]), too_deep())?])
                }
            }
        }
        kept.extend(cut.iter().map(|(path, edit)| (path.as_str(), *edit)));
        let is_scanned = self.inventory.get().is_some();
        Ok(Self {
            root: self.edit_tree("", self.root, &kept)?,
            baseline: is_scanned
                .then(|| Arc::new(self.afresh()))
                .or(self.baseline.clone()),
            inventory: Arc::default(),
            ..self.afresh()
        })
    }

    /// The edit that fails whatever reads the manifests in `dir`, or all of it.
    pub(super) fn unreadable_folder(
        &self,
        dir: &str,
        error: Error,
    ) -> Result<(String, Option<Entry>)> {
        let blob = self.store_at(dir).add(StandIn::Unreadable(None, error))?;
        Ok((
            paths::join(dir, UNKNOWN_FILES),
            Some(Entry::file(blob, false)),
        ))
    }

    fn edit_tree(
        &self,
        dir: &str,
        tree: ObjectId,
        edits: &[(&str, Option<Entry>)],
    ) -> Result<ObjectId> {
        let store = self.store_at(dir);
        let mut entries: BTreeMap<_, _> = store.tree(tree)?.entries().iter().cloned().collect();
        let mut nested = BTreeMap::<&str, Vec<_>>::new();
        for &(path, edit) in edits {
            match (path.split_once('/'), edit) {
                (Some((name, rest)), _) => nested.entry(name).or_default().push((rest, edit)),
                (None, Some(entry)) => drop(entries.insert(path.to_owned(), entry)),
                (None, None) => drop(entries.remove(path)),
            }
        }
        for (name, edits) in nested {
            let folder = entries.get(name).copied().filter(Entry::is_dir);
            let before = folder.map_or(ObjectId::empty_tree(HASH), |entry| entry.object());
            let after = self.edit_tree(&paths::join(dir, name), before, &edits)?;
            if !after.is_empty_tree() {
                entries.insert(name.to_owned(), Entry::directory(after));
            } else if folder.is_some() {
                // Git has no empty folders. A file that took the folder's place stays.
                entries.remove(name);
            }
        }
        store.write_tree(Tree::new(entries.into_iter().collect())?)
    }
}

fn too_deep() -> Error {
    Error::new(format!(
        "folders are nested deeper than the limit of {MAX_DEPTH}"
    ))
    .with_hint("remove them, or list them in .gitignore")
    .with_kind(ErrorKind::Limit)
}
