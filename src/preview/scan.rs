//! Finds Argo CD's objects in plain YAML and JSON files.

use std::collections::BTreeMap;

use memchr::memmem;
use serde_json::Value;

use super::definition::node_id;
use super::{registry, signs};
use crate::cache::{Cache, Key};
use crate::error::{Error, Result};
use crate::git::Snapshot;
use crate::manifest::{Resource, decode_text, resources_in, yaml};
use crate::parallel;
use crate::report::AppKind;

/// What each file holds. Files that hold nothing of Argo CD's are left out.
pub type Found = BTreeMap<String, Result<Vec<Resource>>>;

pub fn is_manifest_name(path: &str) -> bool {
    [".yaml", ".yml", ".json"]
        .iter()
        .any(|extension| path.ends_with(extension))
}

/// The Applications, ApplicationSets, AppProjects, cluster Secrets and settings in one file.
///
/// A file that does not parse is an error only if it looks meant to hold an app.
pub fn objects_in(bytes: &[u8]) -> Result<Vec<Resource>> {
    let lossy;
    let decoded = decode_text(bytes);
    let text = match &decoded {
        Ok(text) => text.as_str(),
        Err(_) => {
            lossy = String::from_utf8_lossy(bytes);
            &lossy
        }
    };
    if !may_hold_objects(text) {
        return Ok(Vec::new());
    }
    match decoded.as_deref().map_err(Error::clone).and_then(parse) {
        Err(_) if !declares_app(text) || is_template(text) => Ok(Vec::new()),
        parsed => parsed,
    }
}

fn may_hold_objects(text: &str) -> bool {
    signs::of_objects_and_settings()
        .any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

fn declares_app(text: &str) -> bool {
    text.lines().any(|line| {
        let kind = line.trim_start_matches([' ', '"']).strip_prefix("kind");
        kind.is_some_and(|rest| {
            rest.trim_start_matches([' ', '"', '\'', ':'])
                .starts_with("Application")
        })
    })
}

/// Whether a placeholder stands outside quotes, where only another tool's template can have one.
fn is_template(text: &str) -> bool {
    text.lines().any(|line| {
        let before = line
            .split_once("{{")
            .or(line.split_once("{%"))
            .map(|(before, _)| before);
        before.is_some_and(|before| !before.contains(['"', '\'']))
    })
}

fn parse(text: &str) -> Result<Vec<Resource>> {
    let mut objects = Vec::new();
    for document in yaml::parse_documents(text)? {
        if document["kind"].is_string() {
            objects.extend(resources_in(document)?);
        }
    }
    // A name with a placeholder belongs to some other tool's template.
    let is_app =
        |object: &Resource| node_id(object).is_some_and(|id| !id.name.contains(['{', '$', '<']));
    objects.retain(|object| is_app(object) || registry::is_setting(object));
    Ok(objects)
}

/// Reads those of `paths` that are manifest files.
pub fn files(snapshot: &Snapshot, paths: &[String]) -> Result<Found> {
    let paths: Vec<_> = paths.iter().filter(|path| is_manifest_name(path)).collect();
    let read = parallel::map(&paths, parallel::cpus(), |path| file(snapshot, path));
    let mut found = Found::new();
    for (path, objects) in paths.into_iter().zip(read) {
        found.extend(objects?.map(|objects| (path.clone(), objects)));
    }
    Ok(found)
}

fn file(snapshot: &Snapshot, path: &str) -> Result<Option<Result<Vec<Resource>>>> {
    // A link that leaves the repository is reported on its own.
    let entry = snapshot
        .resolve(path)
        .ok()
        .and_then(|resolved| resolved.entry);
    if !entry.is_some_and(|entry| entry.is_file()) {
        return Ok(None);
    }
    let mut objects = objects_in(&snapshot.read(path)?);
    if let Ok(objects) = &mut objects
        && objects.iter().any(is_fragment)
        && is_patch(snapshot, path)
    {
        objects.retain(|object| !is_fragment(object));
    }
    let is_empty = objects.as_ref().is_ok_and(Vec::is_empty);
    Ok((!is_empty && !is_chart_template(snapshot, path)?).then_some(objects))
}

/// Whether an app lacks what the API server demands of it, as a Kustomize patch does.
fn is_fragment(object: &Resource) -> bool {
    let required: &[&str] = match node_id(object).map(|id| id.kind) {
        Some(AppKind::Application) => &["destination", "project"],
        Some(AppKind::ApplicationSet) => &["generators", "template"],
        None => &[],
    };
    required
        .iter()
        .any(|field| object.value()["spec"][field].is_null())
}

/// Whether a kustomization above the file names it as a patch.
fn is_patch(snapshot: &Snapshot, path: &str) -> bool {
    let folders = path
        .rmatch_indices('/')
        .map(|(index, _)| index + 1)
        .chain([0]);
    folders
        .map(|start| path.split_at(start))
        .any(|(folder, name)| {
            let text = snapshot
                .read(&format!("{folder}kustomization.yaml"))
                .and_then(|bytes| decode_text(&bytes));
            let kustomization = text
                .and_then(|text| yaml::parse_first(&text))
                .unwrap_or_default();
            ["patches", "patchesStrategicMerge"]
                .iter()
                .any(|field| kustomization[field].to_string().contains(name))
        })
}

fn is_chart_template(snapshot: &Snapshot, path: &str) -> Result<bool> {
    let rooted = format!("/{path}");
    for (index, _) in rooted.match_indices("/templates/") {
        let chart_file = format!("{}/Chart.yaml", &rooted[..index]);
        if snapshot
            .entry(chart_file.trim_start_matches('/'))?
            .is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reads every manifest file at or below `path`.
pub fn below(snapshot: &Snapshot, path: &str) -> Result<Found> {
    match snapshot.resolve(path)?.entry {
        None => Ok(Found::new()),
        Some(entry) if entry.is_dir() => {
            let paths: Vec<_> = snapshot
                .walk(path)?
                .into_iter()
                .map(|(path, _)| path)
                .collect();
            files(snapshot, &paths)
        }
        Some(_) => Ok(Found::from([(
            path.to_owned(),
            objects_in(&snapshot.read(path)?),
        )])),
    }
}

/// What the cache keeps of one file. `None` is read again: an error, or a Secret.
type Stored = BTreeMap<String, Option<Vec<Value>>>;

/// Reads the whole tree, or recalls what it holds.
pub fn whole_tree(snapshot: &Snapshot, cache: &Cache) -> Result<Found> {
    let key = Key::builder("scan").add(snapshot.id()).finish();
    if let Some(stored) = cache
        .get(&key)
        .and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok())
    {
        let (mut found, mut unstored) = (Found::new(), Vec::new());
        for (path, objects) in stored {
            match objects {
                Some(objects) => {
                    drop(found.insert(path, Ok(objects.into_iter().map(Resource::new).collect())))
                }
                None => unstored.push(path),
            }
        }
        found.extend(files(snapshot, &unstored)?);
        return Ok(found);
    }
    let found = below(snapshot, "")?;
    let stored: BTreeMap<_, _> = found
        .iter()
        .map(|(path, objects)| (path, storable(objects)))
        .collect();
    cache.put(&key, &serde_json::to_vec(&stored)?);
    Ok(found)
}

fn storable(objects: &Result<Vec<Resource>>) -> Option<Vec<&Value>> {
    let objects = objects.as_ref().ok()?;
    let has_secret = objects.iter().any(|object| object.is("", "Secret"));
    (!has_secret).then(|| objects.iter().map(Resource::value).collect())
}
