//! What a set's generators read, found without running them.
//!
//! A matrix may fill in any part of a git generator. Such a part is taken to match anything.

use std::collections::BTreeSet;

use super::generators::git::{self, Item};
use super::generators::{self, Input};
use super::patterns::{self, DirectoryPattern, FilePattern};
use super::set::ApplicationSet;
use crate::argocd::{Settings, decode};
use crate::error::Result;
use crate::git::Snapshot;
use crate::git::paths::{is_within, parent};

#[derive(Default)]
pub struct Reads {
    pub clusters: bool,
    /// It asks a git host's API or a plugin.
    pub apis: bool,
    pub git: Vec<GitRead>,
}

pub struct GitRead(git::Spec);

impl Reads {
    pub fn of(set: &ApplicationSet) -> Self {
        let mut reads = Self::default();
        for (generator, spec) in generators::leaves(&set.spec.generators) {
            match generator.reads {
                // A matrix or merge is a leaf only if it has no children.
                Input::Nothing | Input::Children => {}
                Input::Clusters => reads.clusters = true,
                Input::Api => reads.apis = true,
                // One that does not decode fails whatever the files hold.
                Input::Git => reads.git.extend(decode(spec, "").ok().map(GitRead)),
            }
        }
        reads
    }
}

impl GitRead {
    /// `None` when it could be any.
    pub fn repo_url(&self) -> Option<&str> {
        fixed(&self.0.repo_url)
    }

    /// `None` when it could be any.
    pub fn revision(&self) -> Option<&str> {
        fixed(&self.0.revision)
    }

    /// Which of the `changed` paths between the two trees can alter the generator's answer.
    pub fn reached_by(
        &self,
        changed: &[String],
        trees: [&Snapshot; 2],
        settings: &Settings,
    ) -> Result<BTreeSet<String>> {
        match self.0.directories.is_empty() {
            true => reached_files(&self.0.files, changed, trees, settings),
            false => reached_directories(&self.0.directories, changed, trees, settings),
        }
    }
}

fn fixed(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.contains("{{"))
}

/// The patterns of the items that include, or exclude, and hold no template.
fn fixed_patterns(items: &[Item], exclude: bool) -> impl Iterator<Item = &str> {
    let items = items.iter().filter(move |item| item.exclude == exclude);
    items.filter_map(|item| fixed(&item.path))
}

/// For each templated include, the folders that come before the template.
fn template_roots(items: &[Item]) -> impl Iterator<Item = &str> {
    let included = items.iter().filter(|item| !item.exclude);
    included.filter_map(|item| Some(parent(item.path.split_once("{{")?.0)))
}

/// Only a directory's coming or going counts, not what happens inside it.
fn reached_directories(
    items: &[Item],
    changed: &[String],
    trees: [&Snapshot; 2],
    settings: &Settings,
) -> Result<BTreeSet<String>> {
    let compile = |pattern| DirectoryPattern::new(pattern, settings);
    let includes: Vec<_> = fixed_patterns(items, false).map(compile).collect();
    let excludes: Vec<_> = fixed_patterns(items, true).map(compile).collect();
    let roots: Vec<_> = template_roots(items).collect();
    let open_ended: Vec<_> = roots.iter().copied().map(compile).collect();
    let may_match = |directory: &str| {
        let included = roots.contains(&"")
            || open_ended
                .iter()
                .any(|root| root.may_match_below(directory))
            || includes.iter().any(|pattern| pattern.matches(directory));
        included && !excludes.iter().any(|pattern| pattern.matches(directory))
    };
    let mut reached = BTreeSet::new();
    for path in changed {
        let ancestors = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        for directory in ancestors
            .chain([path.as_str()])
            .filter(|directory| may_match(directory))
        {
            let [old, new] = trees.map(|tree| tree.entry(directory));
            if old?.is_some_and(patterns::is_directory) != new?.is_some_and(patterns::is_directory)
            {
                reached.insert(path.clone());
            }
        }
        // A changed path that is a directory is a submodule whose content is not at hand.
        let hides_matches = includes
            .iter()
            .chain(&open_ended)
            .any(|it| it.may_match_below(path) && !it.matches(path));
        if hides_matches && trees[1].entry(path)?.is_some_and(patterns::is_directory) {
            reached.insert(path.clone());
        }
    }
    Ok(reached)
}

fn reached_files(
    items: &[Item],
    changed: &[String],
    trees: [&Snapshot; 2],
    settings: &Settings,
) -> Result<BTreeSet<String>> {
    let compile = |exclude| -> Vec<_> {
        let patterns = fixed_patterns(items, exclude);
        patterns
            .filter_map(|pattern| FilePattern::new(pattern, settings).ok())
            .collect()
    };
    let (includes, excludes) = (compile(false), compile(true));
    let roots: Vec<_> = template_roots(items)
        .filter_map(|root| FilePattern::new(root, settings).ok())
        .collect();
    let may_match = |path: &str| {
        let included = includes.iter().any(|pattern| pattern.matches(path))
            || roots.iter().any(|root| is_within(path, root.root()));
        included && !excludes.iter().any(|pattern| pattern.matches(path))
    };
    // A submodule or a symlink may stand where a pattern expects a folder.
    let is_on_the_way = |path: &str| {
        includes
            .iter()
            .chain(&roots)
            .any(|it| is_within(it.root(), path))
    };
    let counts = |path: &str| may_match(path) || is_on_the_way(path);
    let mut reached: BTreeSet<_> = changed
        .iter()
        .filter(|path| counts(path))
        .cloned()
        .collect();
    for tree in trees {
        for link in tree.symlinks_under("")?.iter().filter(|link| counts(link)) {
            let behind: Vec<_> = match tree.resolve(link) {
                Ok(resolved) => resolved.links.into_iter().chain([resolved.path]).collect(),
                Err(_) => continue,
            };
            let is_behind = |path: &&String| behind.iter().any(|place| is_within(path, place));
            reached.extend(changed.iter().filter(is_behind).cloned());
        }
    }
    Ok(reached)
}
