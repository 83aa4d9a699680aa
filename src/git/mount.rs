//! Completing a tree with what the clone has: its submodules and its LFS objects.

use gix::ObjectId;

use super::repository::Repository;
use super::snapshot::Snapshot;
use super::submodules::Submodule;
use crate::error::{Context, Result};
use crate::report::{Hides, Warning, WarningCode};

/// Which files of a submodule to mount.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Committed,
    /// Its working tree, if the commit in question is the one checked out.
    CheckedOut,
}

impl Repository {
    /// A commit's files, as Argo CD would check them out.
    pub(super) fn snapshot(&self, commit: ObjectId) -> Result<Snapshot> {
        self.check_out(&self.tree(commit)?, Contents::Committed)
    }

    pub(super) fn check_out(&self, tree: &Snapshot, contents: Contents) -> Result<Snapshot> {
        self.with_submodules(tree, contents)?.with_lfs_content()
    }

    /// Applies the attributes, and mounts each submodule whose commit is in a local clone.
    fn with_submodules(&self, tree: &Snapshot, contents: Contents) -> Result<Snapshot> {
        let tree = tree.checked_out()?;
        let mut mounted = tree.clone();
        for submodule in tree.submodules()? {
            let files = self.submodule_files(&submodule, contents);
            if let Some(files) = files.with_context(|| format!("submodule {}", submodule.path))? {
                mounted = mounted.with_mount(&submodule.path, &files)?;
            }
        }
        Ok(mounted)
    }

    fn submodule_files(&self, submodule: &Submodule, wanted: Contents) -> Result<Option<Snapshot>> {
        let commit = ObjectId::from_hex(submodule.commit.as_bytes())?;
        let checkout = self.nested_at(&submodule.path)?;
        if let Some(checkout) = checkout.as_ref().filter(|_| wanted == Contents::CheckedOut) {
            let head = checkout.refs().head()?;
            let files = checkout.working_tree(head)?;
            if head == Some(commit) {
                return checkout.with_submodules(&files, wanted).map(Some);
            }
            if files.root != checkout.tree_or_empty(head)?.root {
                let message = format!(
                    "uncommitted changes in the submodule {} are left out, because the base \
                     moves it to another commit",
                    submodule.path
                );
                self.store()
                    .warn(Warning::new(WarningCode::Sides, message).hiding(Hides::Differences));
            }
        }
        // A submodule that is removed or not checked out may still have its clone under `.git`.
        let kept = || self.open_nested(self.module_dir(&submodule.name)?).ok();
        let has_commit = |clone: &Self| clone.store().contains(commit);
        let clone = checkout
            .filter(has_commit)
            .or_else(|| kept().filter(has_commit));
        let files = |clone: Self| clone.with_submodules(&clone.tree(commit)?, Contents::Committed);
        clone.map(files).transpose()
    }
}
