//! Argo CD's objects in files: those that `--apps` names, those that change, or all of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::change::Change;
use super::definition::{Definition, Manager, Manifest};
use super::scan::{self, Content, Found, Looks};
use crate::cache::Cache;
use crate::control_plane::objects::{in_namespace, is_setting};
use crate::error::{Context, Error, Result};
use crate::git::{Snapshot, paths};
use crate::manifest::Resource;
use crate::report::{AppId, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};

/// What some files hold on each side.
#[derive(Default)]
pub struct AppFiles(Pair<Found>);

impl AppFiles {
    pub fn changed(change: &Change) -> Result<Self> {
        Self::of_each(change, Self::changed_in)
    }

    pub fn whole_repo(change: &Change, cache: &Cache) -> Result<Self> {
        Self::of_each(change, |it| Self::all_in(it, cache))
    }

    fn of_each(change: &Change, read: impl Fn(&Change) -> Result<Self>) -> Result<Self> {
        let mut all = read(change)?;
        for linked in &change.linked {
            let found = labelled(linked, read(linked)?.0);
            all.0.base.extend(found.base);
            all.0.target.extend(found.target);
        }
        Ok(all)
    }

    fn changed_in(change: &Change) -> Result<Self> {
        let mut found = on_each_side(change, &change.files)?;
        // What a generator makes of a changed file counts as that file's content.
        let generated = on_each_side(change, &kustomizations_above(change))?;
        for (path, old) in &generated.base {
            let Some(new) = generated.target.get(path).filter(|new| *new != old) else {
                continue;
            };
            let text = scan::text_of(change.snapshot(Side::Target), path).unwrap_or_default();
            let is_input = |file: &&String| {
                paths::is_within(file, paths::parent(path)) && text.contains(paths::file_name(file))
            };
            for file in change.files.iter().filter(is_input) {
                for (found, content) in [(&mut found.base, old), (&mut found.target, new)] {
                    found.entry(file.clone()).or_insert_with(|| content.clone());
                }
            }
        }
        Ok(Self(found))
    }

    fn all_in(change: &Change, cache: &Cache) -> Result<Self> {
        let mut base = scan::whole_tree(change.snapshot(Side::Base), cache)?;
        base.extend(scan::files(change.snapshot(Side::Base), &change.files)?);
        let target_tree = change.snapshot(Side::Target);
        // What a link leads to can change while the link does not.
        let mut outdated = target_tree.symlinks_under("")?;
        outdated.extend(change.files.iter().cloned());
        outdated.extend(kustomizations_above(change));
        let mut target = base.clone();
        for path in &outdated {
            target.remove(path);
        }
        target.extend(scan::files(target_tree, &outdated)?);
        Ok(Self(Pair { base, target }))
    }

    /// Paths inside the repository are read on each side, and others as they are.
    pub fn named(change: &Change, paths: &[PathBuf]) -> Result<Self> {
        let mut all = Pair::<Found>::default();
        for path in paths {
            let found =
                read_named(change, path).with_context(|| format!("--apps {}", path.display()))?;
            all.base.extend(found.base);
            all.target.extend(found.target);
        }
        Ok(Self(all))
    }

    /// Drops the foreign files, and says whether they held any of Argo CD's setup.
    pub fn forget(&mut self, is_foreign: impl Fn(&str) -> bool) -> bool {
        let mut has_forgotten = false;
        for found in [&mut self.0.base, &mut self.0.target] {
            for (_, content) in found.extract_if(.., |path, _| is_foreign(path)) {
                has_forgotten |= content.objects().iter().any(is_setting);
            }
        }
        has_forgotten
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.iter().any(|found| found.contains_key(path))
    }

    pub fn objects(&self, side: Side) -> impl Iterator<Item = &Resource> {
        self.0[side].values().flat_map(Content::objects)
    }

    /// Each file with its objects on each side.
    pub fn by_file(&self) -> impl Iterator<Item = (&str, Pair<&[Resource]>)> {
        let paths = BTreeSet::from_iter(self.0.iter().flat_map(Found::keys));
        paths.into_iter().map(|path| {
            let objects = |side: Side| self.0[side].get(path).map_or(&[][..], Content::objects);
            (path.as_str(), Pair::from_fn(objects))
        })
    }

    /// A warning for each file that looks meant to hold an app on the target side, but does not parse.
    pub fn unparsed<'a>(&'a self, change: &'a Change) -> impl Iterator<Item = Warning> + 'a {
        self.0.target.iter().filter_map(|(path, content)| {
            let Content::Unparsed(error, looks) = content else {
                return None;
            };
            let hides = match (looks, self.0.base.get(path)) {
                // What it held fails as apps, or is an edit to Argo CD's setup.
                (_, Some(Content::Objects(_))) | (Looks::Other, _) => return None,
                (Looks::Template, Some(Content::Unparsed(..))) => return None,
                (Looks::App | Looks::Template, _) if change.touches(path) => Hides::Differences,
                (Looks::App, _) => Hides::UnreadFiles,
                (Looks::Template, None) => return None,
            };
            let message =
                format!("{path} seems to hold an Application but does not parse: {error}");
            Some(
                Warning::new(WarningCode::BrokenAppFile, message)
                    .hiding(hides)
                    .at(path),
            )
        })
    }

    /// Every app in the files. One that names no namespace is in Argo CD's.
    pub fn definitions(&self, argocd_namespace: &str) -> Vec<(AppId, Definition)> {
        let placed = |objects: &[Resource]| {
            Vec::from_iter(objects.iter().map(|it| in_namespace(it, argocd_namespace)))
        };
        let mut definitions = Vec::new();
        for (path, objects) in self.by_file() {
            // Sides that share one copy of an object are compared in no time.
            let objects = match objects.base == objects.target {
                true => Pair::both(placed(objects.base)),
                false => objects.map(placed),
            };
            let manager = Manager::File(path.to_owned());
            for (id, mut definition) in
                Definition::all_in(&manager, Pair::from_fn(|side| &objects[side][..]))
            {
                if let Some(Content::Unparsed(error, _)) = self.0.target.get(path) {
                    definition.manifests.target = Manifest::Broken(error.clone().context(path));
                }
                definitions.push((id, definition));
            }
        }
        definitions
    }
}

fn on_each_side(change: &Change, paths: &[String]) -> Result<Pair<Found>> {
    Ok(Pair {
        base: scan::files(change.snapshot(Side::Base), paths)?,
        target: scan::files(change.snapshot(Side::Target), paths)?,
    })
}

/// Where an unchanged kustomization would be whose generators read a changed file.
fn kustomizations_above(change: &Change) -> Vec<String> {
    let folders = change.files.iter().flat_map(|it| paths::folders_above(it));
    let all = BTreeSet::from_iter(folders).into_iter();
    all.flat_map(scan::kustomizations_in)
        .filter(|it| change.files.binary_search(it).is_err())
        .collect()
}

/// A folder may hold templates beside its apps, but a file that is named by itself must parse.
fn read_named(change: &Change, path: &Path) -> Result<Pair<Found>> {
    let found = read_path(change, path)?;
    match found.target.values().next() {
        Some(Content::Unparsed(error, _)) if !path.is_dir() => Err(error.clone()),
        _ => Ok(found),
    }
}

fn labelled(change: &Change, found: Pair<Found>) -> Pair<Found> {
    found.map(|it| Found::from_iter(it.into_iter().map(|(path, it)| (change.label(&path), it))))
}

fn read_path(change: &Change, path: &Path) -> Result<Pair<Found>> {
    // One checkout may lie inside another.
    let holders = change
        .all()
        .filter_map(|it| Some((it, it.path_in_repo(path)?)));
    if let Some((change, inside)) = holders.min_by_key(|(_, inside)| inside.len()) {
        let exists = |side| Ok::<_, Error>(change.snapshot(side).resolve(&inside)?.entry.is_some());
        if exists(Side::Base)? || exists(Side::Target)? {
            let found = change.scanned.get_or_compute(inside.clone(), || {
                Ok(Pair {
                    base: scan::below(change.snapshot(Side::Base), &inside)?,
                    target: scan::below(change.snapshot(Side::Target), &inside)?,
                })
            })?;
            return Ok(labelled(change, found));
        }
    }
    if !path.is_dir() {
        let bytes =
            fs::read(path).map_err(|error| Error::from(error).with_hint("check the path"))?;
        return Ok(Pair::both(Found::from([(
            path.display().to_string(),
            Content::of(&bytes, &|_| None),
        )])));
    }
    let found = scan::below(&Snapshot::from_directory(path)?, "")?.into_iter();
    let found = found.map(|(name, content)| (path.join(name).display().to_string(), content));
    Ok(Pair::both(found.collect()))
}
