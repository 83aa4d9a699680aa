//! A record of what was read from a snapshot. It selects apps, keys the cache, and says what to
//! write to disk for a tool.

use std::path::Path;
use std::sync::Arc;

use super::paths;
use crate::cache::Key;
use crate::error::Result;
use crate::git::{Entry, Snapshot};

/// Chooses among the paths below a folder, which it is given relative to that folder.
type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Clone)]
pub struct Input {
    pub path: String,
    /// The file that led here.
    pub named_by: Option<Arc<str>>,
    pub usage: Usage,
}

#[derive(Clone)]
pub enum Usage {
    /// The file, symlink or whole folder at the path, or the fact that nothing is there.
    Content(Option<Entry>),
    /// Matching paths select the app when they change, but are not handed to a tool.
    Watch(Filter),
}

impl Input {
    /// Whether the file is part of this input.
    pub fn holds(&self, file: &str) -> bool {
        paths::below(&self.path, file).is_some_and(|name| self.takes(name))
    }

    fn takes(&self, name: &str) -> bool {
        match &self.usage {
            Usage::Content(_) => true,
            Usage::Watch(filter) => filter(name),
        }
    }

    /// The sorted `changed` paths that touch this input: itself, what is below it, and what is
    /// above it, where a folder became a link or a submodule moved on.
    pub fn changed_among<'a>(&self, changed: &'a [String]) -> impl Iterator<Item = &'a String> {
        let ends = self.path.match_indices('/').map(|(end, _)| end);
        let at_or_above = ends.chain([self.path.len()]).filter_map(|end| {
            let found = changed.binary_search_by(|file| file.as_str().cmp(&self.path[..end]));
            changed.get(found.ok()?)
        });
        let prefix = paths::child(&self.path, "");
        let start = changed.partition_point(|file| *file < prefix);
        let count = changed[start..].partition_point(|file| file.starts_with(&prefix));
        let below = changed[start..start + count].iter();
        at_or_above.chain(below.filter(move |file| self.takes(&file[prefix.len()..])))
    }
}

/// Inputs in the order in which they were met. What many apps read is held once.
#[derive(Clone, Default)]
pub struct Reads {
    own: Vec<Input>,
    shared: Vec<Arc<Reads>>,
}

impl Reads {
    pub fn push(&mut self, input: Input) {
        self.own.push(input);
    }

    /// Adds the inputs of a chart or a kustomization, which must itself share none.
    pub fn share(&mut self, reads: &Arc<Self>) {
        self.shared.push(Arc::clone(reads));
    }

    pub fn extend(&mut self, other: &Self) {
        self.shared.push(Arc::new(Self {
            own: other.own.clone(),
            shared: Vec::new(),
        }));
        self.shared.extend(other.shared.iter().cloned());
    }

    pub fn holds(&self, file: &str) -> bool {
        self.iter().any(|input| input.holds(file))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Input> {
        let shared = self.shared.iter().flat_map(|reads| &reads.own);
        self.own.iter().chain(shared)
    }

    fn contents(&self) -> impl Iterator<Item = (&str, Option<Entry>)> {
        self.iter().filter_map(|input| match input.usage {
            Usage::Content(entry) => Some((input.path.as_str(), entry)),
            Usage::Watch(_) => None,
        })
    }

    pub fn key(&self) -> Key {
        let mut key = Key::builder("reads");
        for (path, entry) in self.contents() {
            key.add(path).add_all(entry.map(|entry| entry.id));
        }
        key.finish()
    }

    pub fn export(&self, snapshot: &Snapshot, destination: &Path) -> Result<()> {
        let present = self.contents().filter(|(_, entry)| entry.is_some());
        snapshot.export(present.map(|(path, _)| path), destination)
    }

    /// Every file that was read, alone or as part of a folder.
    pub fn files(&self, snapshot: &Snapshot) -> Result<Vec<(String, Entry)>> {
        let mut files = Vec::new();
        for (path, entry) in self.contents() {
            match entry {
                Some(entry) if entry.is_file() => files.push((path.to_owned(), entry)),
                Some(entry) if entry.is_dir() => {
                    let below = snapshot.walk(path)?.into_iter();
                    files.extend(below.filter(|(_, entry)| entry.is_file()));
                }
                _ => {}
            }
        }
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn touching(path: &str, usage: Usage) -> Vec<String> {
        let changed = [
            "a",
            "a.b/c",
            "a/b",
            "a/b-c",
            "a/b/c.md",
            "a/b/d/e.yaml",
            "b",
        ]
        .map(String::from);
        let input = Input {
            path: path.to_owned(),
            named_by: None,
            usage,
        };
        input.changed_among(&changed).cloned().collect()
    }

    #[test]
    fn a_change_at_above_or_below_an_input_touches_it() {
        let touched = touching("a/b", Usage::Content(None));
        assert_eq!(touched, ["a", "a/b", "a/b/c.md", "a/b/d/e.yaml"]);
        assert_eq!(touching("", Usage::Content(None)).len(), 7);
    }

    #[test]
    fn a_watch_filters_what_is_below() {
        let watch = Usage::Watch(Arc::new(|path| path == "d/e.yaml"));
        assert_eq!(touching("a/b", watch), ["a", "a/b", "a/b/d/e.yaml"]);
    }
}
