//! The apps that are known before anything is rendered.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::app_files::AppFiles;
use super::definition::{Definer, Definition, node_id};
use crate::argocd::tracking::Tracking;
use crate::cluster::Installation;
use crate::error::Error;
use crate::manifest::{Resource, ResourceId};
use crate::report::{AppId, AppKind};

#[derive(Default)]
pub struct Catalog {
    /// What the cluster has.
    pub listed: BTreeMap<AppId, Listed>,
    /// What files define. Any of them may turn out to be rendered by an app.
    pub files: Vec<(AppId, Definition)>,
    /// The new files that are only presumed to be applied by hand.
    pub presumed: BTreeSet<String>,
    /// Files that matter only if no app renders them, with what to say then.
    pub passed_over: Vec<(String, String)>,
    /// Files that edit a project or a cluster Secret, to no effect here unless an app renders them.
    pub unused_settings: Vec<String>,
    /// The parents of listed apps, in namespaces from which nothing was listed.
    pub unlisted_parents: BTreeSet<AppId>,
}

pub struct Listed {
    pub object: Resource,
    pub parent: Option<AppId>,
    /// What it manages, according to its status.
    pub resources: Vec<ResourceId>,
}

impl Catalog {
    pub fn add_listed(&mut self, installation: &mut Installation) {
        let applications = std::mem::take(&mut installation.applications).into_iter();
        let sets = std::mem::take(&mut installation.application_sets).into_iter();
        let tracking = Tracking::new(&installation.settings);
        let all = applications.map(|app| (app.object, app.resources));
        for (object, resources) in all.chain(sets.map(|set| (set, Vec::new()))) {
            if let Some(id) = node_id(&object) {
                let parent = owner(&object, &tracking, &installation.settings.namespace);
                self.listed.insert(
                    id,
                    Listed {
                        object,
                        parent,
                        resources,
                    },
                );
            }
        }
        let known: BTreeSet<AppId> = self.listed.keys().cloned().collect();
        let namespaces: BTreeSet<_> = known.iter().map(|id| &id.namespace).collect();
        for (id, listed) in &mut self.listed {
            let unknown = listed
                .parent
                .take_if(|parent| parent == id || !known.contains(parent));
            self.unlisted_parents
                .extend(unknown.filter(|parent| !namespaces.contains(&parent.namespace)));
        }
    }

    /// Adds every app in the files as a root.
    pub fn add_roots(&mut self, files: &AppFiles, argocd_namespace: &str) {
        self.files.extend(files.definitions(argocd_namespace));
        let unreadable = files.unreadable();
        self.passed_over
            .extend(unreadable.map(|(path, error)| unreadable_note(path, error)));
    }

    /// Adds the apps that changed files edit, where the file is new or the cluster has the app.
    pub fn add_hand_applied(
        &mut self,
        changed: &AppFiles,
        roots: &AppFiles,
        argocd_namespace: &str,
    ) {
        let definitions = changed.definitions(argocd_namespace);
        let on_base = definitions
            .iter()
            .filter(|(_, definition)| definition.manifests.base.is_some());
        let on_base: BTreeSet<AppId> = on_base.map(|(id, _)| id.clone()).collect();
        for (id, definition) in definitions {
            let Definer::File(path) = definition.definer.clone() else {
                continue;
            };
            if !definition.is_edited() || roots.contains(&path) {
                continue;
            }
            if self.listed.contains_key(&id) {
                self.files.push((id, definition));
            } else if !on_base.contains(&id) {
                self.presumed.insert(path);
                self.files.push((id, definition));
            } else if definition.manifests.target.is_some() {
                let note = format!(
                    "{path} edits {id}, which no app renders and which is not among the known apps, \
                     so it was not previewed; name the file with --apps if it is applied by hand"
                );
                self.passed_over.push((path, note));
            }
        }
        let unreadable = changed
            .unreadable()
            .filter(|(path, _)| !roots.contains(path));
        self.passed_over
            .extend(unreadable.map(|(path, error)| unreadable_note(path, error)));
    }

    /// What an app manages according to its status. Nothing, if the cluster does not list it.
    pub fn resources_of(&self, id: &AppId) -> &[ResourceId] {
        self.listed.get(id).map_or(&[], |listed| &listed.resources)
    }

    pub fn manifests(&self) -> impl Iterator<Item = &Resource> {
        let in_files = self
            .files
            .iter()
            .flat_map(|(_, definition)| definition.manifests.iter().flatten());
        self.listed
            .values()
            .map(|listed| &listed.object)
            .chain(in_files)
    }

    /// Every file whose fate depends on whether an app renders it, with the apps that it defines.
    pub fn apps_by_file(&self) -> BTreeMap<String, Vec<AppId>> {
        let passed_over = self
            .passed_over
            .iter()
            .map(|(path, _)| (path.clone(), Vec::new()));
        let mut apps: BTreeMap<_, _> = passed_over.collect();
        for (id, definition) in &self.files {
            if let Some(path) = definition.file() {
                apps.entry(path.to_owned()).or_default().push(id.clone());
            }
        }
        apps
    }
}

fn unreadable_note(path: &str, error: &Error) -> (String, String) {
    let note = format!("{path} seems to hold an Application but does not parse: {error}");
    (path.to_owned(), note)
}

/// The set that generated an object, or else the app that tracks it.
fn owner(object: &Resource, tracking: &Tracking, argocd_namespace: &str) -> Option<AppId> {
    let mut references = object.value()["metadata"]["ownerReferences"]
        .as_array()
        .into_iter()
        .flatten();
    if let Some(set) = references.find(|reference| reference["kind"] == "ApplicationSet") {
        return Some(AppId {
            kind: AppKind::ApplicationSet,
            namespace: object.namespace().to_owned(),
            name: set["name"].as_str()?.to_owned(),
        });
    }
    let instance = tracking.owner(object)?;
    let (namespace, name) = instance
        .split_once('_')
        .unwrap_or((argocd_namespace, instance));
    Some(AppId {
        kind: AppKind::Application,
        namespace: namespace.to_owned(),
        name: name.to_owned(),
    })
}

/// Every `(URL, revision)` in an app's or a set's spec: sources, templates and git generators.
pub fn repo_references(manifest: &Resource) -> Vec<(&str, &str)> {
    fn collect<'a>(value: &'a Value, found: &mut Vec<(&'a str, &'a str)>) {
        if let Some(url) = value["repoURL"].as_str() {
            let revision = value["targetRevision"]
                .as_str()
                .or(value["revision"].as_str());
            return found.push((url, revision.unwrap_or_default()));
        }
        match value {
            Value::Object(fields) => fields.values().for_each(|field| collect(field, found)),
            Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(&manifest.value()["spec"], &mut found);
    found
}
