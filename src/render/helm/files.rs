//! Loads a chart from a snapshot for the built-in Helm, as `helm dependency build` would leave it.

use std::sync::Arc;

use super::chart::Chart;
use super::dependencies::{Dependencies, LocalDependency};
use crate::cache::Key;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::git::{Entry, EntryKind, Snapshot};
use crate::helm::{self, File, IgnoreRules, Loader, Version};
use crate::render::located::LocatedSource;
use crate::render::paths;
use crate::template::unsupported;

/// Symlinked folders can multiply a walk without end.
const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 40;

pub fn load(
    located: &LocatedSource<'_>,
    chart: &Chart,
    dependencies: &Dependencies,
    version: Version,
) -> Result<Arc<helm::Chart>> {
    let memo = &located.renderer.helm;
    let loader = memo
        .loaders
        .get_or_compute(version, || Arc::new(Loader::new(version)));
    let mut key = Key::builder("with-dependencies");
    let key = (
        version,
        key.add(located.label())
            .add(chart.key()?)
            .add(dependencies.key())
            .finish(),
    );
    memo.loaded.get_or_compute(key, || {
        load_with_dependencies(located, chart, dependencies, &loader)
    })
}

fn load_with_dependencies(
    located: &LocatedSource<'_>,
    chart: &Chart,
    dependencies: &Dependencies,
    loader: &Loader,
) -> Result<Arc<helm::Chart>> {
    let Folder {
        rules, mut files, ..
    } = Folder::read(located.snapshot(), &chart.directory)?;
    let is_outdated = |name: &str| dependencies.outdated.iter().any(|archive| archive == name);
    files.retain(|(path, _)| !path.strip_prefix("charts/").is_some_and(is_outdated));
    let remote = dependencies
        .remote
        .iter()
        .map(|archive| loader.load_archive(&archive.bytes));
    let local = dependencies
        .local
        .iter()
        .map(|it| load_local(located, it, loader));
    let built = remote.chain(local).collect::<Result<Vec<_>>>();
    let mut built = built.context(&chart.dependencies_file)?;
    // The archives that a build writes are under the rules too.
    built.retain(|chart| {
        let archive = format!("charts/{}-{}.tgz", chart.name(), chart.own_version());
        !rules.leave_out("charts", true) && !rules.leave_out(&archive, false)
    });
    loader.load(files, built)
}

fn load_local(
    located: &LocatedSource<'_>,
    dependency: &LocalDependency,
    loader: &Loader,
) -> Result<Arc<helm::Chart>> {
    let load = || {
        let folder = Folder::read(located.snapshot(), &dependency.chart.directory)?;
        loader.load(folder.files, Vec::new())
    };
    let key = (loader.version(), dependency.chart.key()?);
    let chart = located.renderer.helm.loaded.get_or_compute(key, load);
    let chart = chart.context(&dependency.chart.directory)?;
    let (found, wanted) = (chart.own_version(), &dependency.constraint);
    if loader.version().is_in_range(found, wanted) {
        return Ok(chart);
    }
    let name = &dependency.name;
    Err(Error::new(format!(
        "can't get a valid version for {name}: {found} does not meet {wanted:?}"
    ))
    .with_hint("check that the dependency's version meets the one asked for"))
}

/// The files that `.helmignore` leaves, in the order of helm's walk.
struct Folder<'a> {
    snapshot: &'a Snapshot,
    rules: IgnoreRules,
    files: Vec<File>,
    entries: usize,
}

impl<'a> Folder<'a> {
    fn read(snapshot: &'a Snapshot, directory: &str) -> Result<Self> {
        let path = paths::child(directory, IgnoreRules::FILE_NAME);
        let rules = snapshot
            .entry(&path)?
            .map(|_| snapshot.read(&path))
            .transpose()?;
        let mut folder = Self {
            snapshot,
            rules: IgnoreRules::parse(&rules.unwrap_or_default())?,
            files: Vec::new(),
            entries: 0,
        };
        folder.walk(directory, "").map(|()| folder)
    }

    fn walk(&mut self, directory: &str, prefix: &str) -> Result<()> {
        for (file_name, entry) in self.snapshot.list(directory)? {
            let name = paths::child(prefix, &file_name);
            self.entries += 1;
            if self.entries > MAX_ENTRIES || name.split('/').count() > MAX_DEPTH {
                let limit = format!("{MAX_ENTRIES} files or {MAX_DEPTH} levels of folders");
                return Err(Error::new(format!("the chart has more than {limit}"))
                    .with_hint("look for a symlink that leads back up")
                    .with_kind(ErrorKind::Limit));
            }
            let (path, entry) = self.follow(paths::child(directory, &file_name), entry)?;
            match entry.kind {
                kind if self.rules.leave_out(&name, kind != EntryKind::File) => {}
                EntryKind::File => self.files.push((name, self.snapshot.read(&path)?.into())),
                EntryKind::Directory => self.walk(&path, &name)?,
                _ => return Err(unsupported(format_args!("the absent submodule {path}"))),
            }
        }
        Ok(())
    }

    /// Helm refuses a broken link even where the rules leave it out.
    fn follow(&self, path: String, entry: Entry) -> Result<(String, Entry)> {
        if entry.kind != EntryKind::Symlink {
            return Ok((path, entry));
        }
        let resolved = self.snapshot.resolve(&path)?;
        let target = resolved.entry.map(|entry| (resolved.path, entry));
        target
            .ok_or_else(|| Error::new(format!("error evaluating symlink {path}: it leads nowhere")))
    }
}
