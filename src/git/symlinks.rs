//! Following symlinks, and finding those that leave the tree.

use std::collections::BTreeMap;

use super::entry::{Entry, EntryKind};
use super::snapshot::{Snapshot, outside_root};
use super::{names, paths};
use crate::cache::Key;
use crate::error::{Error, Result};

/// Linux's limit for one path.
const MAX_LINKS: usize = 40;

/// Each symlink's path and target.
pub type Symlinks = BTreeMap<String, String>;

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    /// The path without symlinks, `.` or `..`, whether or not anything is there.
    pub path: String,
    /// What else decided the outcome: the symlinks crossed, and a submodule that is not at hand.
    pub links: Vec<String>,
    /// Never a symlink.
    pub entry: Option<Entry>,
}

impl Snapshot {
    /// Follows a path as the operating system would. Leaving the root, even to return, and
    /// loops are errors.
    pub fn resolve(&self, path: &str) -> Result<Resolved> {
        let root = Entry::directory(self.root);
        let mut pending: Vec<String> = paths::components(path).rev().map(Into::into).collect();
        let mut links = Vec::new();
        let mut reached = String::new();
        let mut ancestors = Vec::new();
        let mut current = Some(root);
        while let Some(dir) = current.filter(Entry::is_dir)
            && let Some(name) = pending.pop()
        {
            if name == ".." {
                current = Some(ancestors.pop().ok_or_else(|| escape(path, &links))?);
                reached.truncate(paths::parent(&reached).len());
                continue;
            }
            let child = self.tree_at(&reached, dir)?.get(&name);
            let child_path = paths::join(&reached, &name);
            if let Some(link) = child.filter(|entry| entry.kind == EntryKind::Symlink) {
                let target = self.link_target(&child_path, link)?;
                links.push(child_path);
                check_link(path, &links, &target)?;
                pending.extend(paths::components(&target).rev().map(Into::into));
            } else {
                ancestors.push(dir);
                (reached, current) = (child_path, child);
            }
        }
        if current.is_some_and(|entry| entry.kind == EntryKind::Submodule) {
            links.push(reached.clone());
        } else if !pending.is_empty() {
            current = None;
        }
        for name in pending.iter().rev().take_while(|name| *name != "..") {
            reached = paths::join(&reached, name);
        }
        Ok(Resolved {
            path: reached,
            links,
            entry: current,
        })
    }

    /// The symlinks at or below `dir`, which must itself hold no symlink.
    pub fn symlinks_under(&self, dir: &str) -> Result<Vec<String>> {
        let dir = super::snapshot::normalize(dir)?;
        let candidates = self.symlinks()?.range(dir.clone()..).map(|(path, _)| path);
        Ok(candidates
            .take_while(|path| path.starts_with(&dir))
            .filter(|path| paths::is_within(path, &dir))
            .cloned()
            .collect())
    }

    /// The symlinks for which Argo CD refuses a whole repository: those that are absolute or
    /// step above the root, even to return.
    pub fn out_of_bounds_symlinks(&self) -> Result<Vec<String>> {
        Ok((self.symlinks()?.iter())
            .filter(|(path, target)| is_out_of_bounds(path, target))
            .map(|(path, _)| path.clone())
            .collect())
    }

    pub(super) fn link_target(&self, path: &str, link: Entry) -> Result<String> {
        Ok(names::to_text(&self.store_at(path).read(link.object())?))
    }

    fn symlinks(&self) -> Result<&Symlinks> {
        let scan = self.symlinks.get_or_init(|| match &self.baseline {
            Some(baseline) => self.update_scan(baseline),
            None => self.cached_scan(),
        });
        scan.as_ref().map_err(Error::clone)
    }

    fn cached_scan(&self) -> Result<Symlinks> {
        let cache = self.store.cache();
        let key = Key::builder("symlinks").add(self.id()).finish();
        let cached = cache.get(&key);
        if let Some(links) = cached.and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(links);
        }
        let links = self.read_links(self.descendants("")?)?;
        cache.put(&key, &serde_json::to_vec(&links)?);
        Ok(links)
    }

    fn update_scan(&self, baseline: &Self) -> Result<Symlinks> {
        let mut links = baseline.symlinks()?.clone();
        let mut changed = Vec::new();
        for change in baseline.changes(self)? {
            links.remove(&change.path);
            changed.extend(change.new.map(|entry| (change.path, entry)));
        }
        links.extend(self.read_links(changed)?);
        Ok(links)
    }

    fn read_links(&self, mut entries: Vec<(String, Entry)>) -> Result<Symlinks> {
        entries.retain(|(_, entry)| entry.kind == EntryKind::Symlink);
        self.prefetch(&entries)?;
        entries
            .into_iter()
            .map(|(path, link)| self.link_target(&path, link).map(|target| (path, target)))
            .collect()
    }
}

pub fn is_out_of_bounds(link: &str, target: &str) -> bool {
    target.starts_with('/') || paths::normalize(&paths::join(paths::parent(link), target)).is_none()
}

fn check_link(path: &str, links: &[String], target: &str) -> Result<()> {
    if target.starts_with('/') {
        Err(escape(path, links))
    } else if links.len() > MAX_LINKS {
        Err(Error::new(format!("{path} is a loop of symlinks")))
    } else {
        Ok(())
    }
}

fn escape(path: &str, links: &[String]) -> Error {
    match links.last() {
        Some(link) => out_of_bounds(link),
        None => outside_root(path),
    }
}

pub fn out_of_bounds(link: &str) -> Error {
    Error::new(format!(
        "the symlink {link} is out of bounds: it leads outside the repository"
    ))
    .with_hint("point it at a relative path inside the repository, or remove it")
}
