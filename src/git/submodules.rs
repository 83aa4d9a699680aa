//! Putting a submodule's files in the place of its pointer.

use std::sync::Arc;

use gix::ObjectId;

use super::edit::Edits;
use super::entry::{Entry, EntryKind};
use super::snapshot::{Filter, Snapshot, normalize};
use super::{names, paths};
use crate::error::{Context, Error, ErrorKind, Result};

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

impl Snapshot {
    /// The submodules that the root's `.gitmodules` lists, that git would check out, and that
    /// are not mounted.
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
            let is_wanted = !is_repeat && text("update") != "none";
            if let Some(commit) = self.pointer_at(&path)?.filter(|_| is_wanted) {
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
        // Argo CD fetches no LFS content for a submodule.
        let inner = contents
            .filters
            .iter()
            .filter(|(_, it)| matches!(it, Filter::Other(_)));
        let mut filters = (*self.filters).clone();
        filters.extend(inner.map(|(file, it)| (paths::join(&path, file), it.clone())));
        Ok(Self {
            filters: Arc::new(filters),
            mounts: mounts.into(),
            ..self.edited(&edits)?
        })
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

pub fn not_available(path: &str) -> Error {
    Error::new(format!(
        "{path} is in a submodule whose commit is not in this clone"
    ))
    .with_hint(HOW_TO_GET)
    .with_kind(ErrorKind::Unavailable)
}
