//! Finds Argo CD's objects in plain YAML and JSON files.

use std::collections::BTreeMap;

use memchr::memmem;
use serde_json::Value;

use super::installers;
use crate::cache::{Cache, Key};
use crate::control_plane::objects;
use crate::error::{Error, Result};
use crate::git::{Snapshot, paths};
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::manifest::{Resource, decode_lossy, resources_in, yaml};
use crate::parallel;
use crate::report::{AppId, AppKind};

/// What each file holds. Files that hold nothing of Argo CD's are left out.
pub type Found = BTreeMap<String, Content>;

#[derive(Clone, PartialEq)]
pub enum Content {
    /// Its Applications, ApplicationSets, AppProjects, cluster Secrets and settings.
    Objects(Vec<Resource>),
    Unparsed(Error, Looks),
}

/// What a file that does not parse seems meant to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Looks {
    App,
    /// An app with placeholders, which another tool may fill in.
    Template,
    Other,
}

impl Content {
    /// `read` gives the text of a file beside this one.
    pub fn of(bytes: &[u8], read: &dyn Fn(&str) -> Option<String>) -> Self {
        let text = decode_lossy(bytes);
        let mentions = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        if !objects::may_be_in(mentions) && !installers::KEYWORDS.into_iter().any(mentions) {
            return Self::Objects(Vec::new());
        }
        parse(&text, read).map_or_else(|error| Self::Unparsed(error, looks(&text)), Self::Objects)
    }

    pub fn objects(&self) -> &[Resource] {
        match self {
            Self::Objects(objects) => objects,
            Self::Unparsed(..) => &[],
        }
    }
}

pub fn is_manifest_name(path: &str) -> bool {
    [".yaml", ".yml", ".json"]
        .iter()
        .any(|extension| path.ends_with(extension))
}

fn looks(text: &str) -> Looks {
    match (declares_app(text), is_template(text)) {
        (true, false) => Looks::App,
        (true, true) => Looks::Template,
        (false, _) => Looks::Other,
    }
}

pub fn declares_app(text: &str) -> bool {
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

fn parse(text: &str, read: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Resource>> {
    let mut found = Vec::new();
    for document in yaml::parse_documents(text)? {
        found.extend(installers::objects_made_by(&document, read));
        if document["kind"].is_string() {
            found.extend(resources_in(document)?);
        }
    }
    // A name with a placeholder belongs to some other tool's template.
    let is_app =
        |object: &Resource| AppId::of(object).is_some_and(|id| !id.name.contains(['{', '$', '<']));
    found.retain(|object| is_app(object) || objects::is_setting(object));
    Ok(found)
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

fn file(snapshot: &Snapshot, path: &str) -> Result<Option<Content>> {
    // A link that leaves the repository is reported on its own.
    let entry = snapshot
        .resolve(path)
        .ok()
        .and_then(|resolved| resolved.entry);
    if !entry.is_some_and(|entry| entry.is_file()) {
        return Ok(None);
    }
    let mut content = content_of(snapshot, path)?;
    if let Content::Objects(objects) = &mut content
        && objects.iter().any(is_fragment)
        && is_patch(snapshot, path)
    {
        objects.retain(|object| !is_fragment(object));
    }
    let is_empty = content == Content::Objects(Vec::new());
    Ok((!is_empty && !is_chart_template(snapshot, path)?).then_some(content))
}

fn content_of(snapshot: &Snapshot, path: &str) -> Result<Content> {
    let beside = |name: &str| {
        text_of(
            snapshot,
            &paths::normalize(&paths::join(paths::parent(path), name))?,
        )
    };
    Ok(Content::of(&snapshot.peek(path)?, &beside))
}

/// Nothing if there is no such file to search.
pub fn text_of(snapshot: &Snapshot, path: &str) -> Option<String> {
    Some(decode_lossy(&snapshot.peek(path).ok()?).into_owned())
}

/// Whether an app lacks what the API server demands of it, as a Kustomize patch does.
fn is_fragment(object: &Resource) -> bool {
    let required: &[&str] = match AppId::of(object).map(|id| id.kind) {
        Some(AppKind::Application) => &["destination", "project"],
        Some(AppKind::ApplicationSet) => &["generators", "template"],
        None => &[],
    };
    required
        .iter()
        .any(|field| object.value()["spec"][field].is_null())
}

/// Where a folder's kustomization would be.
pub fn kustomizations_in(folder: &str) -> [String; 3] {
    KUSTOMIZATIONS.map(|name| paths::join(folder, name))
}

/// Whether a kustomization above the file names it as a patch.
fn is_patch(snapshot: &Snapshot, path: &str) -> bool {
    paths::folders_above(path).any(|folder| {
        let name = path[folder.len()..].trim_start_matches('/');
        let mut files = kustomizations_in(folder).into_iter();
        let text = files.find_map(|it| text_of(snapshot, &it));
        let kustomization = yaml::parse_first(&text.unwrap_or_default()).unwrap_or_default();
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
            content_of(snapshot, path)?,
        )])),
    }
}

/// What the cache keeps of one file. `None` is read again: an error, or a Secret.
type Stored = BTreeMap<String, Option<Vec<Value>>>;

/// Reads the whole tree, or recalls what it holds.
pub fn whole_tree(snapshot: &Snapshot, cache: &Cache) -> Result<Found> {
    let key = Key::builder("argocd-files").add(snapshot.id()).finish();
    if let Some(stored) = cache
        .get(&key)
        .and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok())
    {
        let (mut found, mut unstored) = (Found::new(), Vec::new());
        for (path, objects) in stored {
            match objects {
                Some(objects) => drop(found.insert(
                    path,
                    Content::Objects(objects.into_iter().map(Resource::new).collect()),
                )),
                None => unstored.push(path),
            }
        }
        found.extend(files(snapshot, &unstored)?);
        return Ok(found);
    }
    let mut found = below(snapshot, "")?;
    found.retain(|_, content| {
        !matches!(
            content,
            Content::Unparsed(_, Looks::Template | Looks::Other)
        )
    });
    let stored: BTreeMap<_, _> = found
        .iter()
        .map(|(path, objects)| (path, storable(objects)))
        .collect();
    cache.put(&key, &serde_json::to_vec(&stored)?);
    Ok(found)
}

fn storable(content: &Content) -> Option<Vec<&Value>> {
    let Content::Objects(objects) = content else {
        return None;
    };
    let has_secret = objects.iter().any(|object| object.is("", "Secret"));
    (!has_secret).then(|| objects.iter().map(Resource::value).collect())
}
