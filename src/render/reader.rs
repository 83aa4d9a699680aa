//! Reads a snapshot and records everything that decided the outcome, failures included.

use std::collections::HashSet;
use std::sync::Arc;

use super::paths;
use super::reads::{Input, Reads, Usage};
use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::git::{Entry, EntryKind, Snapshot, submodule_not_available};

/// Symlinked folders can multiply a walk without end.
const GLOB_FOLDER_LIMIT: usize = 100_000;

pub struct Reader<'a> {
    snapshot: &'a Snapshot,
    reads: &'a mut Reads,
    named_by: Option<Arc<str>>,
}

/// A file or a folder, by its path with no symlink in it.
pub struct Found {
    pub path: String,
    pub entry: Entry,
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot, reads: &'a mut Reads) -> Self {
        Self {
            snapshot,
            reads,
            named_by: None,
        }
    }

    /// Says which file leads to whatever is read next.
    pub fn named_by(mut self, file: &str) -> Self {
        self.named_by = Some(file.into());
        self
    }

    /// Follows symlinks and records them. What is found is left for the caller to record.
    pub fn find(&mut self, path: &str) -> Result<Option<Found>> {
        let resolved = self.snapshot.resolve(path).inspect_err(|_| {
            // It is a loop or a way out, and any link may be the one to mend.
            self.watch_all(path);
            for link in self.snapshot.symlinks_under("").unwrap_or_default() {
                self.watch_all(&link);
            }
        })?;
        for link in &resolved.links {
            let entry = self.snapshot.entry(link)?;
            self.record(link, Usage::Content(entry));
        }
        match resolved.entry {
            Some(entry) if entry.kind == EntryKind::Submodule => Err(submodule_not_available(path)),
            Some(entry) => Ok(Some(Found {
                path: resolved.path,
                entry,
            })),
            None => {
                self.record(&resolved.path, Usage::Content(None));
                Ok(None)
            }
        }
    }

    /// The real path of a file; nothing if it is absent or a folder.
    pub fn file(&mut self, path: &str) -> Result<Option<String>> {
        let Some(found) = self.find(path)? else {
            return Ok(None);
        };
        if found.entry.is_dir() {
            self.watch_all(&found.path);
            return Ok(None);
        }
        self.record(&found.path, Usage::Content(Some(found.entry)));
        Ok(Some(found.path))
    }

    pub fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let file = self.file(path)?;
        file.map(|file| self.snapshot.read(&file)).transpose()
    }

    /// Records a folder with all that its symlinks lead to, and says whether it exists.
    pub fn tree(&mut self, path: &str) -> Result<bool> {
        let Some(root) = self.find(path)? else {
            return Ok(false);
        };
        let (is_folder, named_by) = (root.entry.is_dir(), self.named_by.clone());
        let mut seen = HashSet::from([root.path.clone()]);
        let mut pending = vec![(root, named_by.clone())];
        let mut outcome = Ok(is_folder);
        while let Some((found, via)) = pending.pop() {
            self.named_by = via;
            self.record(&found.path, Usage::Content(Some(found.entry)));
            for link in self.snapshot.symlinks_under(&found.path)? {
                self.named_by = Some(link.as_str().into());
                match self.find(&link) {
                    Ok(Some(target)) if seen.insert(target.path.clone()) => {
                        pending.push((target, self.named_by.clone()));
                    }
                    Ok(_) => {}
                    Err(error) => outcome = outcome.and(Err(error)),
                }
            }
        }
        self.named_by = named_by;
        outcome
    }

    /// The paths that `filter` picks among the files and symlinks in a folder, relative to it and
    /// in the order of a lexical walk. Symlinked folders are not entered.
    pub fn names_below(
        &mut self,
        folder: &str,
        recurse: bool,
        filter: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<Vec<String>> {
        let filter = Arc::new(filter);
        self.record(folder, Usage::Watch(filter.clone()));
        if !recurse {
            let entries = self.snapshot.list(folder)?.into_iter();
            let picked = entries.filter(|(name, entry)| !entry.is_dir() && filter(name));
            return Ok(picked.map(|(name, _)| name).collect());
        }
        // A submodule that is not at hand shows only as a path that no filter would pick.
        self.watch_all(".gitmodules");
        let mut names = Vec::new();
        for (path, entry) in self.snapshot.walk(folder)? {
            let name = paths::below(folder, &path).unwrap_or_default();
            if entry.kind == EntryKind::Submodule {
                self.watch_all(&path);
            } else if !entry.is_dir() && filter(name) {
                names.push(name.to_owned());
            }
        }
        Ok(names)
    }

    /// What a doublestar pattern matches: alphabetically, a folder's own entries before those of
    /// its subfolders. Symlinked folders are entered.
    pub fn glob(&mut self, pattern: &str) -> Result<Vec<String>> {
        let prefix = paths::literal_prefix(pattern);
        let Some(start) = self.find(prefix)? else {
            return Ok(Vec::new());
        };
        let rest = paths::below(prefix, pattern).unwrap_or_default();
        if rest.is_empty() || !start.entry.is_dir() {
            self.watch_all(&start.path);
            return Ok(Vec::from_iter(rest.is_empty().then(|| pattern.to_owned())));
        }
        let search = Arc::new(GlobSearch::new(rest)?);
        let watched = Arc::clone(&search);
        self.watch(&start.path, move |path| {
            watched.whole.matches(path) || watched.passes_through(path)
        });
        let names = self.search(&start.path, &search)?;
        Ok(names
            .iter()
            .map(|name| paths::child(prefix, name))
            .collect())
    }

    fn search(&mut self, start: &str, search: &GlobSearch) -> Result<Vec<String>> {
        let mut matches = Vec::new();
        let mut pending = vec![(String::new(), start.to_owned())];
        for _ in 0..GLOB_FOLDER_LIMIT {
            let Some((name, folder)) = pending.pop() else {
                return Ok(matches);
            };
            let mut subfolders = Vec::new();
            for (entry_name, entry) in self.snapshot.list(&folder)? {
                let name = paths::child(&name, &entry_name);
                if search.whole.matches(&name) {
                    matches.push(name.clone());
                }
                if !entry.is_file() && search.passes_through(&name) {
                    let subfolder = self.enter(&paths::child(&folder, &entry_name), entry)?;
                    subfolders.extend(subfolder.map(|subfolder| (name, subfolder)));
                }
            }
            pending.extend(subfolders.into_iter().rev());
        }
        Err(Error::new(format!(
            "the glob passes through more than {GLOB_FOLDER_LIMIT} folders"
        )))
    }

    /// The folder that an entry is or links to, unless that leads back up.
    fn enter(&mut self, path: &str, entry: Entry) -> Result<Option<String>> {
        if entry.is_dir() {
            return Ok(Some(path.to_owned()));
        }
        let target = self.find(path)?;
        let target =
            target.filter(|to| to.entry.is_dir() && paths::below(&to.path, path).is_none());
        Ok(target.map(|target| {
            self.watch_all(&target.path);
            target.path
        }))
    }

    pub fn watch(&mut self, folder: &str, filter: impl Fn(&str) -> bool + Send + Sync + 'static) {
        self.record(folder, Usage::Watch(Arc::new(filter)));
    }

    pub fn watch_all(&mut self, path: &str) {
        self.watch(path, |_| true);
    }

    fn record(&mut self, path: &str, usage: Usage) {
        self.reads.push(Input {
            path: path.to_owned(),
            named_by: self.named_by.clone(),
            usage,
        });
    }
}

struct GlobSearch {
    whole: Glob,
    /// One pattern for the folders at each depth on the way to a match.
    on_the_way: Vec<Glob>,
}

impl GlobSearch {
    fn new(pattern: &str) -> Result<Self> {
        let whole = Glob::doublestar(pattern);
        if whole.is_malformed() {
            return Err(Error::new(format!("{pattern} is not a valid glob")));
        }
        let ends = pattern.match_indices('/').map(|(end, _)| end);
        let ends = ends.chain(pattern.ends_with("**").then_some(pattern.len()));
        // A slash between braces leaves a broken piece, which rules nothing out.
        let piece =
            |end| Some(Glob::doublestar(&pattern[..end])).filter(|glob| !glob.is_malformed());
        let on_the_way = ends.map(|end| piece(end).unwrap_or_else(|| Glob::doublestar("**")));
        Ok(Self {
            whole,
            on_the_way: on_the_way.collect(),
        })
    }

    fn passes_through(&self, path: &str) -> bool {
        self.on_the_way.iter().any(|glob| glob.matches(path))
    }
}
