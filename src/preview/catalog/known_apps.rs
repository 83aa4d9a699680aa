//! The apps that are known before anything is rendered.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::app_files::AppFiles;
use super::bootstrap::Bootstrap;
use super::change::Change;
use super::definition::{Definition, Manifest};
use crate::control_plane::{ListedApp, ListedApps};
use crate::manifest::Resource;
use crate::report::{AppId, Hides, Warning, WarningCode};
use crate::wording::some_of;

#[derive(Default)]
pub struct Catalog {
    /// What the cluster has.
    pub listed: Arc<ListedApps>,
    /// The listed apps that own listed apps.
    pub listed_parents: BTreeSet<AppId>,
    /// What files define. Any of them may turn out to be rendered by an app.
    pub in_files: BTreeMap<AppId, Vec<Definition>>,
    /// Every file of which it matters whether an app renders it, with the apps that it defines.
    pub apps_by_file: BTreeMap<String, Vec<AppId>>,
    /// The keys of `apps_by_file`.
    pub files: Vec<String>,
    /// The apps that stand for charts and kustomizations, sorted by their files.
    pub bootstraps: Vec<(Bootstrap, AppId)>,
    /// The new files that are only presumed to be applied by hand.
    pub presumed: BTreeSet<String>,
    /// One with a path holds only if no app renders that file.
    pub warnings: Vec<Warning>,
}

/// The files that may hold apps.
pub struct Sources<'a> {
    /// Every app in these is a root, unless another app renders it.
    pub roots: &'a AppFiles,
    pub changed: &'a AppFiles,
    /// Apps from other files that are to be compared with the cluster's.
    pub asked_for: Vec<(AppId, Definition)>,
    pub bootstraps: BTreeSet<Bootstrap>,
}

impl Catalog {
    pub fn new(
        listed: Arc<ListedApps>,
        files: Sources<'_>,
        change: &Change,
        argocd_namespace: &str,
    ) -> Self {
        let mut catalog = Self::of_definitions(listed, files.roots.definitions(argocd_namespace));
        catalog.add_hand_applied(files.changed.definitions(argocd_namespace), files.roots);
        for (id, definition) in files.asked_for {
            if !definition.is_edited() {
                catalog.add(id, definition);
            }
        }
        catalog.warnings.extend(
            files
                .roots
                .unparsed(change)
                .chain(files.changed.unparsed(change)),
        );
        for path in catalog.warnings.iter().filter_map(|it| it.path.clone()) {
            catalog.apps_by_file.entry(path).or_default();
        }
        for bootstrap in files.bootstraps {
            if let Some((id, definition)) = bootstrap.as_app(change, argocd_namespace) {
                catalog.in_files.insert(id.clone(), vec![definition]);
                catalog.bootstraps.push((bootstrap, id));
            }
        }
        catalog.files = catalog.apps_by_file.keys().cloned().collect();
        catalog.warnings.extend(catalog.unlisted_parents());
        catalog
    }

    pub fn of_definitions(listed: Arc<ListedApps>, in_files: Vec<(AppId, Definition)>) -> Self {
        let owners = listed.values().filter_map(|app| app.owner.as_ref());
        let mut catalog = Self {
            listed_parents: owners
                .filter(|it| listed.contains_key(it))
                .cloned()
                .collect(),
            listed,
            ..Self::default()
        };
        in_files
            .into_iter()
            .for_each(|(id, definition)| catalog.add(id, definition));
        catalog
    }

    fn add(&mut self, id: AppId, definition: Definition) {
        let path = definition.manager.file().unwrap_or_default();
        let known = self.in_files.entry(id.clone()).or_default();
        if known
            .iter()
            .any(|it| it.manager == definition.manager && !it.is_removed())
            && !definition.is_removed()
        {
            let message = format!(
                "{path} defines {id} more than once; each copy is previewed, but applying the file keeps the last"
            );
            self.warnings
                .push(Warning::new(WarningCode::RepeatedApp, message).at(path));
        }
        self.apps_by_file
            .entry(path.to_owned())
            .or_default()
            .push(id);
        known.push(definition);
    }

    /// Adds the apps that changed files edit, where the file is new or the cluster has the app.
    fn add_hand_applied(&mut self, changed: Vec<(AppId, Definition)>, roots: &AppFiles) {
        let on_base = changed.iter().filter(|(_, it)| !it.is_added());
        let on_base = BTreeSet::from_iter(on_base.map(|(id, _)| id.clone()));
        for (id, definition) in changed {
            let path = definition.manager.file().unwrap_or_default().to_owned();
            if !definition.is_edited() || roots.contains(&path) {
                continue;
            }
            if self.listed.contains_key(&id) {
                self.add(id, definition);
            } else if !on_base.contains(&id) {
                self.presumed.insert(path);
                self.add(id, definition);
            } else if !definition.is_removed() {
                self.warnings.push(unknown_app(&path, &id, &definition));
            }
        }
    }

    /// The parents of listed apps, in namespaces from which nothing was listed.
    fn unlisted_parents(&self) -> Option<Warning> {
        let namespaces = BTreeSet::from_iter(self.listed.keys().map(|id| &id.namespace));
        let owners = self.listed.values().filter_map(|app| app.owner.as_ref());
        let unlisted = BTreeSet::from_iter(owners.filter(|it| !namespaces.contains(&it.namespace)));
        let names = Vec::from_iter(unlisted.iter().map(ToString::to_string));
        let message = format!(
            "some apps are managed from a namespace that was not listed, by {}, so a change to their specs may be missed",
            some_of(&names)
        );
        let warning = Warning::new(WarningCode::UnlistedParent, message)
            .with_hint("add it to --application-namespaces");
        (!names.is_empty()).then(|| warning.hiding(Hides::Apps))
    }

    /// The listed app that owns this one.
    pub fn listed_parent(&self, id: &AppId) -> Option<&AppId> {
        let owner = self.listed.get(id)?.owner.as_ref();
        owner.filter(|owner| self.listed.contains_key(owner))
    }

    pub fn listed_children<'a>(&'a self, parent: &'a AppId) -> impl Iterator<Item = &'a ListedApp> {
        self.listed
            .values()
            .filter(move |app| app.owner.as_ref() == Some(parent))
    }

    pub fn manifests(&self) -> impl Iterator<Item = &Resource> {
        let in_files = self
            .in_files
            .values()
            .flatten()
            .filter(|it| !it.is_bootstrap())
            .flat_map(Definition::objects);
        self.listed.values().map(|app| &app.object).chain(in_files)
    }
}

/// An app that this cluster lacks is most likely another's, but a file that breaks is never fine.
fn unknown_app(path: &str, id: &AppId, definition: &Definition) -> Warning {
    let warning = match &definition.manifests.target {
        Manifest::Broken(error) => {
            let message = format!("the file of {id} no longer parses: {error}");
            Warning::new(WarningCode::BrokenAppFile, message).hiding(Hides::Differences)
        }
        _ => {
            let message = format!(
                "{path} edits {id}, which no app renders and which is not among the known apps, so it was not previewed"
            );
            Warning::new(WarningCode::UnknownApp, message)
                .with_hint("name the file with --apps if it is applied by hand")
        }
    };
    warning.at(path)
}
