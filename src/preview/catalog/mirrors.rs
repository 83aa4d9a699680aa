//! Guesses the other URLs under which apps know this repository, as a mirror's or a fork's.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::change::Change;
use crate::argocd::repo_url;
use crate::git::paths::normalize;
use crate::manifest::Resource;

/// Of the folders that apps read in a repository of another name, how many must be here.
const LEAST_FOLDERS: usize = 2;

/// A repository is taken for this one if most of the folders that apps read in it are here, and it
/// has this one's name or no app names this one.
pub fn guess<'a>(change: &Change, apps: impl Iterator<Item = &'a Resource>) -> Vec<String> {
    let mut folders = BTreeMap::new();
    apps.for_each(|app| collect(&app.value()["spec"], &mut folders));
    let is_unnamed = folders.keys().all(|url| !change.is_named_by(url));
    let last_part = |identity: &str| identity.rsplit('/').next().unwrap_or_default().to_owned();
    let is_here = |folder: &&&str| {
        let fixed = folder
            .split('/')
            .take_while(|part| !part.contains(['*', '?', '[', '{']));
        let fixed = normalize(&Vec::from_iter(fixed).join("/")).unwrap_or_default();
        (!fixed.is_empty()).then(|| {
            change
                .sides
                .iter()
                .any(|side| matches!(side.snapshot.entry(&fixed), Ok(Some(_))))
        })
    };
    let is_mirror = |(url, folders): &(&str, BTreeSet<&str>)| {
        let verdicts = Vec::from_iter(folders.iter().filter_map(|it| is_here(&it)));
        let here = verdicts.iter().filter(|it| **it).count();
        let has_our_name = change
            .identities()
            .any(|it| last_part(it) == last_part(&repo_url::identity(url)));
        change.named_by(url).is_none()
            && 2 * here > verdicts.len()
            && (has_our_name || (is_unnamed && here >= LEAST_FOLDERS))
    };
    folders
        .into_iter()
        .filter(is_mirror)
        .map(|(url, _)| url.to_owned())
        .collect()
}

/// The paths that sources, templates and git generators name, by repository.
fn collect<'a>(value: &'a Value, folders: &mut BTreeMap<&'a str, BTreeSet<&'a str>>) {
    if let Some(url) = value["repoURL"]
        .as_str()
        .filter(|url| !url.contains("{{") && value["chart"].is_null())
    {
        let items = ["directories", "files"]
            .iter()
            .flat_map(|key| value[key].as_array())
            .flatten();
        let included = items.filter(|it| it["exclude"] != true).chain([value]);
        folders
            .entry(url)
            .or_default()
            .extend(included.filter_map(|it| it["path"].as_str()));
    }
    // A source that only lends value files names them in its siblings.
    for lender in value.as_array().into_iter().flatten() {
        let (Some(url), Some(name)) = (lender["repoURL"].as_str(), lender["ref"].as_str()) else {
            continue;
        };
        let files = value
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|it| it["helm"]["valueFiles"].as_array())
            .flatten();
        let lent = files.filter_map(|it| {
            it.as_str()?
                .strip_prefix('$')?
                .strip_prefix(name)?
                .strip_prefix('/')
        });
        folders.entry(url).or_default().extend(lent);
    }
    match value {
        Value::Object(fields) => fields.values().for_each(|it| collect(it, folders)),
        Value::Array(items) => items.iter().for_each(|it| collect(it, folders)),
        _ => {}
    }
}
