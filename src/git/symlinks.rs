//! Following symlinks.

use std::borrow::Cow;

use super::entry::{Entry, EntryKind};
use super::snapshot::{Snapshot, outside_root};
use super::{names, paths};
use crate::error::{Error, ErrorKind, Result};

/// Linux's limit for one path.
const MAX_LINKS: usize = 40;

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
        let mut pending = Vec::from_iter(paths::components(path).rev().map(Cow::from));
        let mut links = Vec::new();
        let mut reached = String::with_capacity(path.len());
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
            if let Some(link) = child.filter(|entry| entry.kind == EntryKind::Symlink) {
                let child_path = paths::join(&reached, &name);
                let target = self.link_target(&child_path, link)?;
                links.push(child_path);
                check_link(path, &links, &target)?;
                pending.extend(
                    paths::components(&target)
                        .rev()
                        .map(|it| it.to_owned().into()),
                );
            } else {
                ancestors.push(dir);
                reached.extend([if reached.is_empty() { "" } else { "/" }, &name]);
                current = child;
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

    pub(super) fn link_target(&self, path: &str, link: Entry) -> Result<String> {
        Ok(names::to_text(&self.content(path, link)?))
    }
}

pub fn is_out_of_bounds(link: &str, target: &str) -> bool {
    target.starts_with('/') || paths::normalize(&paths::join(paths::parent(link), target)).is_none()
}

fn check_link(path: &str, links: &[String], target: &str) -> Result<()> {
    if target.starts_with('/') {
        Err(escape(path, links))
    } else if links.len() <= MAX_LINKS {
        Ok(())
    } else if links
        .iter()
        .filter(|link| Some(*link) == links.last())
        .count()
        > 1
    {
        Err(Error::new(format!("{path} is a loop of symlinks")))
    } else {
        let message = format!("the way to {path} passes the limit of {MAX_LINKS} symlinks");
        Err(Error::new(message)
            .with_hint("point the first link at the file itself")
            .with_kind(ErrorKind::Limit))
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
