//! Apps and settings that come from files: `--apps`, or the whole repository without a cluster.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::definition::{Definer, Definition};
use super::registry;
use super::scan::{self, Found};
use super::this_repo::ThisRepo;
use crate::cache::Cache;
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::manifest::Resource;
use crate::report::AppId;
use crate::side::{Pair, Side};

/// What some files hold on each side.
#[derive(Default)]
pub struct AppFiles(Pair<Found>);

impl AppFiles {
    pub fn changed(repo: &ThisRepo) -> Result<Self> {
        Ok(Self(Pair {
            base: scan::files(repo.snapshot(Side::Base), &repo.changed)?,
            target: scan::files(repo.snapshot(Side::Target), &repo.changed)?,
        }))
    }

    pub fn whole_repo(repo: &ThisRepo, cache: &Cache) -> Result<Self> {
        let base = scan::whole_tree(repo.snapshot(Side::Base), cache)?;
        let target_tree = repo.snapshot(Side::Target);
        // What a link leads to can change while the link does not.
        let mut outdated = target_tree.symlinks_under("")?;
        outdated.extend(repo.changed.iter().cloned());
        let mut target = base.clone();
        for path in &outdated {
            target.remove(path);
        }
        target.extend(scan::files(target_tree, &outdated)?);
        Ok(Self(Pair { base, target }))
    }

    /// Paths inside the repository are read on each side, and others as they are.
    pub fn named(repo: &ThisRepo, paths: &[PathBuf]) -> Result<Self> {
        let mut all = Pair::<Found>::default();
        for path in paths {
            let found =
                read_named(repo, path).with_context(|| format!("--apps {}", path.display()))?;
            all.base.extend(found.base);
            all.target.extend(found.target);
        }
        Ok(Self(all))
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.iter().any(|found| found.contains_key(path))
    }

    pub fn objects(&self, side: Side) -> impl Iterator<Item = &Resource> {
        self.0[side].values().flatten().flatten()
    }

    fn paths(&self) -> BTreeSet<&String> {
        self.0.iter().flat_map(Found::keys).collect()
    }

    fn objects_in(&self, side: Side, path: &str) -> impl Iterator<Item = &Resource> + use<'_> {
        self.0[side].get(path).into_iter().flatten().flatten()
    }

    /// Those of Argo CD's ConfigMaps whose data differs between the sides in some file.
    pub fn edited_settings(&self) -> impl Iterator<Item = &'static str> {
        let data = |side: Side, path: &str, name: &str| {
            let mut objects = self.objects_in(side, path);
            let found = objects.find(|it| registry::is_config_map(it) && it.name() == name)?;
            Some(&found.value()["data"])
        };
        let names = [registry::CONFIG_MAP, registry::PARAMS_CONFIG_MAP];
        names.into_iter().filter(move |name| {
            let mut paths = self.paths().into_iter();
            paths.any(|path| data(Side::Base, path, name) != data(Side::Target, path, name))
        })
    }

    /// The files that add, edit or remove an object of interest.
    pub fn files_editing(&self, is_of_interest: impl Fn(&Resource) -> bool) -> Vec<String> {
        let objects = |side: Side, path: &str| -> Vec<_> {
            let objects = self.objects_in(side, path);
            objects.filter(|object| is_of_interest(object)).collect()
        };
        let edited = self
            .paths()
            .into_iter()
            .filter(|path| objects(Side::Base, path) != objects(Side::Target, path));
        edited.cloned().collect()
    }

    /// The files that look meant to hold an app on the target side, but do not parse.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &Error)> {
        let files = self.0.target.iter();
        files.filter_map(|(path, objects)| Some((path.as_str(), objects.as_ref().err()?)))
    }

    /// Every app in the files. One that names no namespace is in Argo CD's.
    pub fn definitions(&self, argocd_namespace: &str) -> Vec<(AppId, Definition)> {
        let mut definitions = Vec::new();
        for path in self.paths() {
            let objects_on = |side: Side| -> Vec<_> {
                let objects = self.objects_in(side, path);
                objects
                    .map(|object| in_namespace(object, argocd_namespace))
                    .collect()
            };
            // Sides that share one copy of an object are compared in no time.
            let objects = match self.0.base.get(path) == self.0.target.get(path) {
                true => Pair::both(objects_on(Side::Base)),
                false => Pair::from_fn(objects_on),
            };
            let problem = self
                .0
                .target
                .get(path)
                .and_then(|objects| objects.as_ref().err());
            // A copy that does not parse is an error, not a removal.
            let sides = Pair {
                base: objects.base.as_slice(),
                target: if problem.is_some() {
                    &objects.base
                } else {
                    &objects.target
                },
            };
            for (id, mut definition) in Definition::all_in(&Definer::File(path.clone()), sides) {
                definition.problem = problem.map(|error| error.clone().context(path));
                definitions.push((id, definition));
            }
        }
        definitions
    }
}

pub fn in_namespace(object: &Resource, default: &str) -> Resource {
    let mut object = object.clone();
    if object.namespace().is_empty() {
        object.set_namespace(default);
    }
    object
}

/// A folder may hold templates beside its apps, but a file that is named by itself must parse.
fn read_named(repo: &ThisRepo, path: &Path) -> Result<Pair<Found>> {
    let found = read_path(repo, path)?;
    match found.target.values().next() {
        Some(Err(error)) if !path.is_dir() => Err(error.clone()),
        _ => Ok(found),
    }
}

fn read_path(repo: &ThisRepo, path: &Path) -> Result<Pair<Found>> {
    if let Some(inside) = path_in_repo(repo, path) {
        let exists = |side| Ok::<_, Error>(repo.snapshot(side).resolve(&inside)?.entry.is_some());
        if exists(Side::Base)? || exists(Side::Target)? {
            return Ok(Pair {
                base: scan::below(repo.snapshot(Side::Base), &inside)?,
                target: scan::below(repo.snapshot(Side::Target), &inside)?,
            });
        }
    }
    let found = match path.is_dir() {
        true => scan::below(&Snapshot::from_directory(path)?, "")?,
        false => {
            let bytes =
                fs::read(path).map_err(|error| Error::from(error).with_hint("check the path"))?;
            Found::from([(String::new(), scan::objects_in(&bytes))])
        }
    };
    let full_name = |name: String| match name.is_empty() {
        true => path.display().to_string(),
        false => path.join(name).display().to_string(),
    };
    Ok(Pair::both(
        found
            .into_iter()
            .map(|(name, objects)| (full_name(name), objects))
            .collect(),
    ))
}

/// The path from the repository's root, if it lies inside. It need not exist on disk.
pub fn path_in_repo(repo: &ThisRepo, path: &Path) -> Option<String> {
    let root = repo.repository.as_ref()?.root();
    let absolute = std::path::absolute(path).ok()?;
    let (existing, real) = absolute
        .ancestors()
        .find_map(|part| Some((part, part.canonicalize().ok()?)))?;
    let whole = real.join(absolute.strip_prefix(existing).ok()?);
    let names: Option<Vec<_>> = whole
        .strip_prefix(root)
        .ok()?
        .iter()
        .map(|name| name.to_str())
        .collect();
    Some(names?.join("/"))
}
