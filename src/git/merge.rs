//! Merging in memory.

use gix::ObjectId;
use gix::merge::tree::TreatAsUnresolved;

use super::names;
use super::repository::Repository;
use super::snapshot::Snapshot;
use crate::error::{Context, Result};

pub enum Merge {
    Clean(Snapshot),
    /// The paths in conflict.
    Conflict(Vec<String>),
}

impl Repository {
    /// Whether `commit` has `ancestor` in its history, itself included. False if this clone lacks
    /// either.
    pub fn is_ancestor(&self, ancestor: &str, commit: &str) -> bool {
        let parse = |revision| self.refs().parse(revision).ok().flatten();
        (parse(ancestor).zip(parse(commit))).is_some_and(|(ancestor, commit)| {
            let bases = self.merge_bases(ancestor, &[commit]);
            bases.is_ok_and(|bases| bases.contains(&ancestor))
        })
    }

    /// The best common ancestors of `base` and a merge of `heads`, newest first.
    pub(super) fn merge_bases(&self, base: ObjectId, heads: &[ObjectId]) -> Result<Vec<ObjectId>> {
        if heads.contains(&base) {
            return Ok(vec![base]);
        }
        let found = self.store().with_repository(|repository| {
            let bases = repository.merge_bases_many(base, heads)?;
            Ok(bases.into_iter().map(gix::Id::detach).collect())
        });
        found.context("cannot find the merge base")
    }

    /// Merges `target` into `base`. Submodules must be pointers in both.
    pub(super) fn merge(
        &self,
        merge_bases: &[ObjectId],
        base: &Snapshot,
        target: &Snapshot,
    ) -> Result<Merge> {
        for &commit in merge_bases {
            let ancestor = self.tree(commit)?;
            if merge_bases.len() == 1 && ancestor.root == target.root {
                return Ok(Merge::Clean(base.clone()));
            }
            prefetch_changes(&ancestor, &[base, target])?;
        }
        self.store().with_scratch_repository(|repository| {
            let options = repository.tree_merge_options()?;
            let ancestor = repository
                .virtual_merge_base(merge_bases.iter().copied(), options.clone())?
                .tree_id;
            let labels = Default::default();
            let mut outcome =
                repository.merge_trees(ancestor, base.root, target.root, labels, options)?;
            let mut conflicts: Vec<_> = (outcome.conflicts.iter())
                .filter(|conflict| conflict.is_unresolved(TreatAsUnresolved::git()))
                .map(|conflict| names::to_text(conflict.theirs.location()))
                .collect();
            if conflicts.is_empty() {
                let tree = outcome.tree.write()?.detach();
                return Ok(Merge::Clean(Snapshot::new(self.store(), tree)));
            }
            conflicts.sort();
            conflicts.dedup();
            Ok(Merge::Conflict(conflicts))
        })
    }
}

/// In a partial clone, fetches every version of each file that a side changes, in one request.
fn prefetch_changes(ancestor: &Snapshot, sides: &[&Snapshot]) -> Result<()> {
    if ancestor.store.promisor.is_none() {
        return Ok(());
    }
    let mut files = Vec::new();
    for side in sides {
        for change in ancestor.changes(side)? {
            let versions = [change.old, change.new].into_iter().flatten();
            files.extend(versions.map(|entry| (change.path.clone(), entry)));
        }
    }
    ancestor.prefetch(&files)
}
