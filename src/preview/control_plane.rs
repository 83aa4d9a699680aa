//! Argo CD's own settings: from the cluster, or else from files.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::app_files::{AppFiles, in_namespace};
use super::registry::{self, CONFIG_MAP, Overlay, PARAMS_CONFIG_MAP, Registry};
use crate::argocd::{Capabilities, Settings, string_map};
use crate::cluster::{Cluster, Destinations, Installation, USUAL_NAMESPACE};
use crate::manifest::Resource;
use crate::side::{Pair, Side};

/// The cluster that Argo CD runs in, and what was read from it.
pub struct Connection {
    pub cluster: Cluster,
    pub installation: Installation,
    pub destinations: Destinations,
}

pub struct ControlPlane {
    pub settings: Arc<Settings>,
    pub registries: Pair<Registry>,
    pub capabilities: Arc<Capabilities>,
    pub cluster: Option<Cluster>,
    pub destinations: Option<Destinations>,
    pub warnings: Vec<String>,
}

impl ControlPlane {
    pub fn in_cluster(connection: Connection) -> Self {
        let Connection {
            cluster,
            installation,
            destinations,
        } = connection;
        let settings = Arc::new(installation.settings);
        let registry = Registry::new(
            Arc::clone(&settings),
            Some(cluster.clone()),
            installation.projects.as_deref(),
        );
        Self {
            settings,
            registries: Pair::both(registry),
            capabilities: installation.capabilities,
            cluster: Some(cluster),
            destinations: Some(destinations),
            warnings: installation
                .warnings
                .iter()
                .map(ToString::to_string)
                .collect(),
        }
    }

    /// Takes a project in a changed file as applied by hand, if it is new or was the cluster's own.
    /// Any other may be a patch, or meant for another cluster. One that an app renders still wins.
    ///
    /// Returns the files whose edits to a project or a cluster Secret were not taken.
    pub fn add_hand_applied_projects(&mut self, changed: &AppFiles) -> Vec<String> {
        let namespace = &self.settings.namespace;
        let projects = |side| {
            let projects = changed.objects(side).filter(|it| registry::is_project(it));
            let projects = projects.map(|it| in_namespace(it, namespace));
            projects.filter(|it| it.namespace() == namespace)
        };
        let known = &self.registries.base;
        let edits = projects(Side::Target).filter(|project| {
            let mut earlier = projects(Side::Base).filter(|it| it.name() == project.name());
            match known.lacks_project(project.name()) {
                true => earlier.next().is_none(),
                false => earlier.any(|it| it != *project && known.has_project_like(&it)),
            }
        });
        let overlay: Overlay = edits.map(|it| (it.id(), Some(it))).collect();
        self.registries.target = self.registries.target.with(&overlay);
        changed.files_editing(|object| {
            let is_taken = overlay.contains_key(&in_namespace(object, namespace).id());
            registry::is_cluster_secret(object) || (registry::is_project(object) && !is_taken)
        })
    }

    /// `named` says that the user chose the files, so that what they lack does not exist.
    pub fn in_files(files: &AppFiles, namespace: Option<&str>, named: bool) -> Self {
        let mut warnings = Vec::new();
        let namespace = namespace
            .or_else(|| config_namespace(files))
            .unwrap_or(USUAL_NAMESPACE);
        let settings = Arc::new(Settings {
            namespace: namespace.to_owned(),
            config: config_data(files, CONFIG_MAP, &mut warnings),
            params: config_data(files, PARAMS_CONFIG_MAP, &mut warnings),
            version: None,
        });
        let registry = |side| {
            let objects = files.objects(side).filter(|object| {
                registry::is_project(object) || registry::is_cluster_secret(object)
            });
            let objects = objects.map(|object| in_namespace(object, namespace));
            let overlay: Overlay = objects.map(|object| (object.id(), Some(object))).collect();
            let mut registry = Registry::new(Arc::clone(&settings), None, None).with(&overlay);
            if named {
                registry.trust_as_complete();
            }
            registry
        };
        Self {
            registries: Pair::from_fn(registry),
            settings,
            capabilities: Arc::default(),
            cluster: None,
            destinations: None,
            warnings,
        }
    }
}

fn config_maps<'a>(
    files: &'a AppFiles,
    name: &'a str,
    side: Side,
) -> impl Iterator<Item = &'a Resource> {
    files
        .objects(side)
        .filter(move |object| registry::is_config_map(object) && object.name() == name)
}

fn config_namespace(files: &AppFiles) -> Option<&str> {
    config_maps(files, CONFIG_MAP, Side::Base)
        .map(Resource::namespace)
        .find(|namespace| !namespace.is_empty())
}

/// The base side's data, so that a branch cannot change how it is judged.
///
/// A repository often holds the upstream copy and patches to it, so the copies are merged.
fn config_data(
    files: &AppFiles,
    name: &str,
    warnings: &mut Vec<String>,
) -> BTreeMap<String, String> {
    let entries = |side| -> Vec<_> {
        config_maps(files, name, side)
            .flat_map(|copy| string_map(&copy.value()["data"]))
            .collect()
    };
    let base = entries(Side::Base);
    if base != entries(Side::Target) {
        warnings.push(edited_settings_warning(name));
    }
    let mut data = BTreeMap::new();
    for (key, value) in base {
        let differs = data
            .insert(key.clone(), value.clone())
            .is_some_and(|earlier| earlier != value);
        if differs && affects_rendering(&key) {
            warnings.push(format!("the copies of {name} disagree about {key}, and the last was used; choose one with --apps"));
        }
    }
    data
}

fn affects_rendering(key: &str) -> bool {
    [
        "helm.",
        "kustomize.",
        "jsonnet.",
        "resource.exclusions",
        "resource.inclusions",
        "applicationsetcontroller.",
    ]
    .iter()
    .any(|prefix| key.starts_with(prefix))
}

pub fn edited_settings_warning(name: &str) -> String {
    format!("the change edits {name}; what that does to other apps is not shown")
}
