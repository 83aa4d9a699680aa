//! Putting a submodule's files in the place of its pointer.

use std::sync::Arc;

use gix::ObjectId;

use super::edit::Edits;
use super::entry::{Entry, EntryKind};
use super::repository::Repository;
use super::snapshot::{Snapshot, normalize};
use super::{names, paths};
use crate::error::{Context, Error, Result};
use crate::report::{Hides, Warning, WarningCode};

const GITMODULES: &str = ".gitmodules";
pub const HOW_TO_GET: &str = "run `git submodule update --init --recursive`, and fetch in the \
                              submodule if it lacks the commit";

/// A submodule as `.gitmodules` and the tree describe it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submodule {
    pub name: String,
    pub path: String,
    /// As written: it may be relative to the parent's URL, and is not to be trusted.
    pub url: String,
    pub commit: String,
}

/// Which files of a submodule to mount.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Committed,
    /// Its working tree, if the commit in question is the one checked out.
    CheckedOut,
}

impl Snapshot {
    /// The submodules that the root's `.gitmodules` lists and that are not mounted.
    pub fn submodules(&self) -> Result<Vec<Submodule>> {
        let Some(file) = self.entry(GITMODULES)?.filter(Entry::is_file) else {
            return Ok(Vec::new());
        };
        let config = gix::config::File::from_bytes_no_includes(
            &self.content(GITMODULES, file)?,
            gix::config::file::Metadata::api(),
            Default::default(),
        )
        .context("cannot parse .gitmodules")?;
        let mut submodules = Vec::<Submodule>::new();
        for section in config.sections_by_name("submodule").into_iter().flatten() {
            let text = |key| names::to_text(&section.value(key).unwrap_or_default());
            let path = paths::normalize(&text("path")).unwrap_or_default();
            let is_repeat = submodules.iter().any(|known| known.path == path);
            if let Some(commit) = self.pointer_at(&path)?.filter(|_| !is_repeat) {
                let name = section.header().subsection_name().unwrap_or_default();
                submodules.push(Submodule {
                    name: names::to_text(name),
                    path,
                    url: text("url"),
                    commit: commit.to_string(),
                });
            }
        }
        Ok(submodules)
    }

    /// This snapshot with `contents` as the directory at `path`.
    pub fn with_mount(&self, path: &str, contents: &Self) -> Result<Self> {
        let path = normalize(path)?;
        let edits = Edits::from([(path.clone(), Some(Entry::directory(contents.root)))]);
        let mut mounts = self.mounts.to_vec();
        mounts.push((path.clone(), Arc::clone(&contents.store)));
        for (inner, store) in contents.mounts.iter() {
            mounts.push((paths::join(&path, inner), Arc::clone(store)));
        }
        Ok(Self {
            mounts: mounts.into(),
            ..self.edited(&edits)?
        })
    }

    pub(super) fn warn_of_submodule(&self, path: &str) {
        let message = format!("the submodule {path} was read as an empty folder");
        let warning = Warning::new(WarningCode::Submodule, message).at(path);
        self.store.warn(warning.with_hint(HOW_TO_GET));
    }

    fn pointer_at(&self, path: &str) -> Result<Option<ObjectId>> {
        let is_pointer = |entry: &Entry| entry.kind == EntryKind::Submodule;
        let is_below_one = self
            .entry(paths::parent(path))?
            .is_some_and(|e| is_pointer(&e));
        let pointer = self.entry(path)?.filter(is_pointer);
        Ok(pointer.filter(|_| !is_below_one).map(|e| e.object()))
    }
}

impl Repository {
    /// Mounts each submodule whose commit is in a local clone.
    pub(super) fn mount_submodules(&self, tree: Snapshot, contents: Contents) -> Result<Snapshot> {
        let mut mounted = tree.clone();
        for submodule in tree.submodules()? {
            let files = self.submodule_files(&submodule, contents);
            if let Some(files) = files.with_context(|| format!("submodule {}", submodule.path))? {
                mounted = mounted.with_mount(&submodule.path, &files)?;
            }
        }
        Ok(mounted)
    }

    /// The repository that is checked out at `path` in the working tree.
    pub(super) fn nested_at(&self, path: &str) -> Result<Option<Self>> {
        let dir = self.root().join(names::to_path(path));
        if !dir.join(".git").exists() {
            return Ok(None);
        }
        self.open_nested(dir).map(Some)
    }

    fn submodule_files(&self, submodule: &Submodule, wanted: Contents) -> Result<Option<Snapshot>> {
        let commit = ObjectId::from_hex(submodule.commit.as_bytes())?;
        let checkout = self.nested_at(&submodule.path)?;
        if let Some(checkout) = checkout.as_ref().filter(|_| wanted == Contents::CheckedOut) {
            let head = checkout.refs().head()?;
            let files = checkout.working_tree(head)?;
            if head == Some(commit) {
                return checkout.mount_submodules(files, wanted).map(Some);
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
        clone.map(|clone| clone.snapshot(commit)).transpose()
    }
}

pub fn not_available(path: &str) -> Error {
    Error::new(format!(
        "{path} is in a submodule whose commit is not in this clone"
    ))
    .with_hint(HOW_TO_GET)
}
