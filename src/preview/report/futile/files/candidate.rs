//! A changed file, and what its place and its content say it is meant for.

use serde_json::Value;

use crate::git::paths;
use crate::manifest::well_known::is_kustomization;
use crate::manifest::yaml;
use crate::preview::catalog::{Change, kustomizations_in};
use crate::preview::report::edited;
use crate::preview::select::files;
use crate::side::Side;

/// What is in these folders, or has one of these words in its name, is not meant to be deployed.
const ASIDES: [&str; 22] = [
    "archive", "archived", "bak", "ci", "disabled", "doc", "docs", "example", "examples",
    "fixtures", "hack", "manual", "old", "sample", "samples", "scripts", "template", "testdata",
    "tests", "tmpl", "tools", "unused",
];

/// A changed file that exists on the target side.
pub struct File<'a> {
    pub label: &'a str,
    pub checkout: &'a Change,
    pub path: &'a str,
    pub is_new: bool,
}

impl<'a> File<'a> {
    pub fn of(change: &'a Change, label: &'a str) -> Option<Self> {
        let (checkout, path) = change.locate(label);
        checkout
            .snapshot(Side::Target)
            .entry(path)
            .ok()?
            .filter(|it| it.is_file())?;
        (!path.split('/').any(|it| it == "templates")).then(|| Self {
            label,
            checkout,
            path,
            is_new: checkout.snapshot(Side::Base).entry(path) == Ok(None),
        })
    }

    pub fn text_of(&self, path: &str) -> Option<String> {
        edited::text(self.checkout.snapshot(Side::Target), path)
    }

    pub fn documents(&self) -> Vec<Value> {
        let text = self.text_of(self.path).unwrap_or_default();
        yaml::parse_documents(&text).unwrap_or_default()
    }

    /// The settings of many tools have a kind, but no name.
    pub fn holds_manifests(&self) -> bool {
        let is_object = |it: &Value| {
            let metadata = &it["metadata"];
            it["apiVersion"].is_string()
                && it["kind"].is_string()
                && (metadata["name"].is_string() || metadata["generateName"].is_string())
        };
        let may = |text: String| text.contains("apiVersion");
        is_kustomization(self.path)
            || (self.text_of(self.path).is_some_and(may) && self.documents().iter().any(is_object))
    }

    /// Whether its path below `folder` says that it is not for deploying.
    pub fn is_aside(&self, folder: &str) -> bool {
        let below = self.path[folder.len()..].to_lowercase();
        below.contains("/.")
            || below.contains("/_")
            || below
                .split(['/', '.', '-', '_'])
                .any(|it| ASIDES.contains(&it))
    }

    /// The kustomizations in the folders above it, the nearest first, less itself.
    pub fn kustomizations(&self) -> impl Iterator<Item = String> {
        let files = self.checkout.snapshot(Side::Target);
        let named = paths::folders_above(self.path).flat_map(kustomizations_in);
        named.filter(|it| it != self.path && matches!(files.entry(it), Ok(Some(_))))
    }

    /// The kustomization that would be expected to list it.
    pub fn lister(&self) -> Option<String> {
        let nearest = self.kustomizations().next()?;
        let folder = paths::parent(&nearest);
        let listed = if is_kustomization(self.path) {
            paths::parent(self.path)
        } else {
            self.path
        };
        // A line that is commented out shows that someone has decided.
        let is_named = |file: String| {
            let relative = listed[paths::parent(&file).len()..].trim_start_matches('/');
            let text = self.text_of(&file).unwrap_or_default();
            let mut words = text.split([' ', '\n', '\r', '"', '\'', ',', '[', ']', '=', '#']);
            words.any(|it| it.trim_start_matches(['.', '/', '-']).trim_end_matches('/') == relative)
        };
        if self.is_aside(folder) || self.kustomizations().any(is_named) {
            return None;
        }
        // A folder below it counts only if that is where it keeps such things.
        let holder = paths::parent(listed);
        let document = yaml::parse_first(&self.text_of(&nearest)?).ok()?;
        let entries = ["resources", "bases", "components"]
            .iter()
            .flat_map(|key| document[key].as_array())
            .flatten();
        let mut entries =
            entries.filter_map(|it| paths::normalize(&paths::join(folder, it.as_str()?)));
        let is_alike = |it: String| {
            paths::parent(&it) == holder
                && files::could_be_manifest(&it) != is_kustomization(self.path)
        };
        match is_kustomization(self.path) {
            true => self.is_new && entries.any(is_alike),
            false => holder == folder || entries.any(is_alike),
        }
        .then_some(nearest)
    }
}
