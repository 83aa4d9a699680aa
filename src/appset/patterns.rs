//! The path patterns of git generators. Directories and files follow different rules.

use gix::glob::wildmatch;

use crate::argocd::Settings;
use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::git::paths::{is_within, join, normalize, parent};
use crate::git::{Entry, EntryKind, Snapshot};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// Go's `path.Match` on a directory's whole path, so each segment matches one name.
pub struct DirectoryPattern {
    segments: Vec<Glob>,
    includes_hidden: bool,
}

impl DirectoryPattern {
    pub fn new(pattern: &str, settings: &Settings) -> Self {
        Self {
            segments: pattern.split('/').map(Glob::path_match).collect(),
            includes_hidden: settings.param_flag("reposerver.include.hidden.directories")
                == Some(true),
        }
    }

    pub fn matches(&self, directory: &str) -> bool {
        directory.split('/').count() == self.segments.len() && self.may_match_below(directory)
    }

    /// Whether the path and the pattern agree as far as both go.
    pub fn may_match_below(&self, path: &str) -> bool {
        let mut pairs = self.segments.iter().zip(path.split('/'));
        pairs.all(|(segment, name)| self.accepts(segment, name))
    }

    pub fn find(&self, tree: &Snapshot, warn: &dyn Fn(String)) -> Result<Vec<String>> {
        let mut reached = vec![(String::new(), EntryKind::Directory)];
        for segment in &self.segments {
            let mut below = Vec::new();
            for (parent, kind) in reached {
                if kind == EntryKind::Submodule {
                    warn(format!(
                        "its git generator cannot see into the submodule {parent}; \
                         run `git submodule update --init`"
                    ));
                    continue;
                }
                let children = candidates(tree, &parent, segment)?.into_iter();
                let found = children
                    .filter(|(name, entry)| is_directory(*entry) && self.accepts(segment, name));
                below.extend(found.map(|(name, entry)| (join(&parent, &name), entry.kind)));
            }
            reached = below;
        }
        Ok(reached.into_iter().map(|(path, _)| path).collect())
    }

    fn accepts(&self, segment: &Glob, name: &str) -> bool {
        (self.includes_hidden || !name.starts_with('.')) && segment.matches(name)
    }
}

/// A submodule is a directory in Argo CD's checkout, and a symlink never is.
pub fn is_directory(entry: Entry) -> bool {
    matches!(entry.kind, EntryKind::Directory | EntryKind::Submodule)
}

/// A matrix may ask for one name in a large folder thousands of times, so that is not a listing.
fn candidates(tree: &Snapshot, parent: &str, segment: &Glob) -> Result<Vec<(String, Entry)>> {
    match segment.literal() {
        Some("" | "." | "..") => Ok(Vec::new()),
        Some(name) => {
            let entry = tree.entry(&join(parent, name))?;
            Ok(Vec::from_iter(entry.map(|entry| (name.to_owned(), entry))))
        }
        None => tree.list(parent),
    }
}

pub struct FilePattern {
    text: String,
    dialect: Dialect,
}

enum Dialect {
    /// As `git ls-files` has it: `*` crosses `/`, and a directory stands for all below it.
    Pathspec(wildmatch::Mode),
    Doublestar(Glob),
}

impl FilePattern {
    pub fn new(pattern: &str, settings: &Settings) -> Result<Self> {
        let refusal = |problem: &str| {
            Error::new(format!("the file pattern {pattern:?} {problem}"))
                .with_hint("write it from the repository's root, as in `apps/*/config.json`")
        };
        let clean =
            |pattern| normalize(pattern).ok_or_else(|| refusal("is outside the repository"));
        if settings.param_flag("applicationsetcontroller.enable.new.git.file.globbing")
            == Some(true)
        {
            let text = clean(pattern)?;
            let dialect = Dialect::Doublestar(Glob::doublestar(&text));
            return Ok(Self { text, dialect });
        }
        let (mode, plain) = match pattern.strip_prefix(":(glob)") {
            Some(plain) => (wildmatch::Mode::NO_MATCH_SLASH_LITERAL, plain),
            None if pattern.starts_with(':') => {
                return Err(refusal("uses pathspec magic other than :(glob)"));
            }
            None => (wildmatch::Mode::empty(), pattern),
        };
        if plain.starts_with('/') {
            return Err(refusal("is outside the repository"));
        }
        let mut text = clean(plain)?;
        if plain.ends_with('/') && text.contains(WILDCARDS) {
            text.push('/');
        }
        let dialect = Dialect::Pathspec(mode);
        Ok(Self { text, dialect })
    }

    pub fn matches(&self, path: &str) -> bool {
        match &self.dialect {
            Dialect::Doublestar(glob) => glob.matches(path),
            Dialect::Pathspec(mode) => {
                is_within(path, &self.text)
                    || wildmatch(self.text.as_str().into(), path.into(), *mode)
            }
        }
    }

    /// The path that every match is, or lies below.
    pub fn root(&self) -> &str {
        match self.text.find(WILDCARDS) {
            Some(wildcard) => parent(&self.text[..wildcard]),
            None => &self.text,
        }
    }

    /// Doublestar reads the checkout, where directories match too and symlinks lead into them.
    pub fn reads_checkout(&self) -> bool {
        matches!(self.dialect, Dialect::Doublestar(_))
    }

    pub fn find(&self, tree: &Snapshot) -> Result<Vec<String>> {
        let root = self.root();
        let entry = match self.reads_checkout() {
            true => tree.resolve(root)?.entry,
            false => tree.entry(root)?,
        };
        let mut found = Vec::from_iter(entry.map(|entry| (root.to_owned(), entry)));
        if entry.is_some_and(is_directory) {
            found.extend(tree.walk(root)?);
        }
        found.retain(|(path, entry)| {
            (self.reads_checkout() || !entry.is_dir()) && self.matches(path)
        });
        Ok(found.into_iter().map(|(path, _)| path).collect())
    }
}
