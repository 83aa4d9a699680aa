//! Writes an export. What is not known to matter is left out, and the rest is masked as a report is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::format::{self, App, Caveat, Cluster, Clusters, Index, Projects, Reached, Served};
use crate::argocd::{self, Capabilities, Destination, decode, repo_url, string_map};
use crate::control_plane::plane::{Access, ControlPlane, ListedApp, Listing};
use crate::error::{Context, Result};
use crate::manifest::Resource;
use crate::manifest::well_known::LAST_APPLIED;
use crate::mask::{Ledger, Masker};
use crate::parallel;
use crate::report::{AppId, AppKind, Hides};
use crate::wording::some_of;

/// Controllers write these as they go.
const PASSING_ANNOTATIONS: [&str; 3] = [
    "argocd.argoproj.io/hydrate",
    "argocd.argoproj.io/refresh",
    "notified.notifications.argoproj.io",
];
/// How the keys start that a preview reads. Others, such as `dex.config`, can hold secrets.
const CONFIG_KEYS: [&str; 14] = [
    "application.instanceLabelKey",
    "application.resourceTrackingMethod",
    "cluster.inClusterEnabled",
    "globalProjects",
    "helm.",
    "installationID",
    "jsonnet.",
    "kustomize.",
    "resource.compareoptions",
    "resource.customizations.ignoreDifferences.",
    "resource.customizations.knownTypeFields.",
    "resource.exclusions",
    "resource.inclusions",
    "resource.sensitive.",
];
const PARAM_KEYS: [&str; 4] = [
    "application.namespaces",
    "applicationsetcontroller.",
    "controller.",
    "reposerver.",
];

pub struct Written {
    pub apps: usize,
    pub projects: usize,
    pub clusters: usize,
    /// What the export lacks.
    pub warnings: Vec<String>,
}

pub fn write(plane: &dyn ControlPlane, folder: &Path) -> Result<Written> {
    let mut warnings = Vec::new();
    let apps = apps(plane, &mut warnings);
    let projects = projects(plane);
    let clusters = clusters(plane, &mut warnings)?;
    let inherited = plane.warnings().iter().map(|it| Caveat {
        message: it.summary(),
        hides_apps: it.hides != Hides::Nothing,
    });
    let index = Index {
        format: format::VERSION,
        exported_at: format!("{:.0}", jiff::Timestamp::now()),
        source: plane.name().to_owned(),
        warnings: inherited.collect(),
    };
    let settings = settings(plane)?;
    fs::create_dir_all(folder).context(folder.display())?;
    save(folder, format::APPS, &apps)?;
    save(folder, format::PROJECTS, &projects)?;
    save(folder, format::CLUSTERS, &clusters)?;
    save(folder, format::SETTINGS, &settings)?;
    save(folder, format::INDEX, &index)?;
    warnings.extend(plane.warnings().iter().map(ToString::to_string));
    Ok(Written {
        apps: apps.len(),
        projects: projects.items.len(),
        clusters: clusters.reached.len(),
        warnings,
    })
}

/// Replaces the file, so that a link in its place leads the write nowhere else.
fn save(folder: &Path, name: &str, content: &impl Serialize) -> Result<()> {
    let path = folder.join(name);
    let text = serde_json::to_string_pretty(content)? + "\n";
    if path.is_symlink() {
        fs::remove_file(&path).context(path.display())?;
    }
    fs::write(&path, text).context(path.display())
}

fn masked(value: &Value) -> Value {
    let masker = Masker {
        show_secrets: false,
        sensitive_annotations: &[],
        ledger: &Ledger::default(),
    };
    masker.object(value)
}

fn masked_as<T: Serialize + DeserializeOwned>(content: &T) -> Result<T> {
    Ok(serde_json::from_value(masked(&serde_json::to_value(
        content,
    )?))?)
}

fn apps(plane: &dyn ControlPlane, warnings: &mut Vec<String>) -> Vec<App> {
    let listed = Vec::from_iter(plane.apps().into_iter().flat_map(|it| it.iter()));
    let apps = parallel::map(&listed, parallel::cpus(), |(id, it)| app(plane, id, it));
    let changed = listed.iter().zip(&apps);
    let changed = changed.filter(|((_, it), app)| it.object.value()["spec"] != app.object["spec"]);
    let names = Vec::from_iter(changed.map(|((id, _), _)| &id.name));
    if !names.is_empty() {
        let names = some_of(&names);
        warnings.push(format!("secret values are masked in the specs of {names}"));
    }
    apps
}

fn app(plane: &dyn ControlPlane, id: &AppId, listed: &ListedApp) -> App {
    let stored = plane.stored_app(id);
    let mut object = stored.unwrap_or_else(|| listed.object.clone()).into_value();
    let (mut managers, mut applied) = (None, None);
    if let Value::Object(metadata) = &mut object["metadata"] {
        managers = metadata.remove("managedFields");
        metadata.remove("ownerReferences");
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            applied = annotations.remove(LAST_APPLIED);
            annotations.retain(|key, _| !PASSING_ANNOTATIONS.contains(&key.as_str()));
        }
    }
    let mut object = masked(&object);
    // These two say what a parent's sync will do to its child.
    if (listed.owner.as_ref()).is_some_and(|it| it.kind == AppKind::Application) {
        let metadata = &mut object["metadata"];
        if let Some(Value::Array(entries)) = managers {
            metadata["managedFields"] = lasting_managers(entries).into();
        }
        if let Some(manifest) = applied.and_then(|it| serde_json::from_str(it.as_str()?).ok()) {
            metadata["annotations"][LAST_APPLIED] = masked(&manifest).to_string().into();
        }
    }
    let owner = listed.owner.as_ref();
    let resources = BTreeSet::from_iter(listed.resources.iter().map(ToString::to_string));
    App {
        object,
        owner: owner.map(|it| format!("{}/{}/{}", it.kind, it.namespace, it.name)),
        resources: resources.into_iter().collect(),
    }
}

/// Without times, and without what only follows an app's status.
fn lasting_managers(entries: Vec<Value>) -> Vec<Value> {
    let lasting = entries.into_iter().filter_map(|mut entry| {
        entry.as_object_mut()?.remove("time");
        let fields = entry["fieldsV1"].as_object_mut()?;
        fields.retain(|key, _| ["f:metadata", "f:spec"].contains(&key.as_str()));
        fields.contains_key("f:spec").then_some(entry)
    });
    let mut lasting = Vec::from_iter(lasting);
    lasting.sort_by_cached_key(|it| format!("{} {}", it["manager"], it["operation"]));
    lasting
}

fn projects(plane: &dyn ControlPlane) -> Projects {
    let (mut projects, is_complete) = match plane.projects() {
        Listing::All(projects) => (projects, true),
        Listing::Some(projects) => (projects, false),
        Listing::Unreadable(_) => (Vec::new(), false),
    };
    projects.sort_by(|a, b| a.name().cmp(b.name()));
    let scoped = parallel::map(&projects, parallel::WAITING, |project| {
        let Listing::All(urls) = plane.repositories_of(project.name()) else {
            return None;
        };
        let urls = BTreeSet::from_iter(urls.iter().map(|it| repo_url::without_credentials(it)));
        Some((project.name().to_owned(), Vec::from_iter(urls)))
    });
    let rules = |project: &Resource| {
        let mut spec = project.value()["spec"].clone();
        if let Value::Object(fields) = &mut spec {
            fields.remove("roles");
        }
        let metadata = json!({
            "name": project.name(),
            "namespace": project.namespace(),
            "labels": string_map(&project.value()["metadata"]["labels"]),
        });
        masked(
            &json!({"apiVersion": project.api_version(), "kind": project.kind(), "metadata": metadata, "spec": spec}),
        )
    };
    Projects {
        is_complete,
        items: projects.iter().map(rules).collect(),
        repositories: scoped.into_iter().flatten().collect(),
    }
}

fn clusters(plane: &dyn ControlPlane, warnings: &mut Vec<String>) -> Result<Clusters> {
    let mut registered = match plane.clusters() {
        Listing::All(all) | Listing::Some(all) => {
            Some(argocd::Clusters::of(all, plane.settings()).clusters)
        }
        Listing::Unreadable(error) => {
            warnings.push(format!("{error}, so cluster generators will fail"));
            None
        }
    };
    registered
        .iter_mut()
        .for_each(|all| all.sort_by_key(|it| (it.name.clone(), it.server.clone())));
    let destinations = destinations(plane, registered.as_deref().unwrap_or_default());
    let answers = parallel::map(&destinations, parallel::WAITING, |it| plane.reach(it));
    let default = served(&plane.default_capabilities());
    let (mut reached, mut missed) = (Vec::new(), Vec::new());
    for (Destination { name, server, .. }, access) in destinations.into_iter().zip(answers) {
        let server = repo_url::without_credentials(&server);
        match access {
            Access::Reached(_, it) => {
                let serves = Some(served(&it.capabilities)).filter(|it| *it != default);
                reached.push(Reached {
                    name,
                    server,
                    serves,
                });
            }
            _ => missed.push(if name.is_empty() { server } else { name }),
        }
    }
    if !missed.is_empty() {
        let names = some_of(&missed);
        warnings.push(format!(
            "the version and the APIs of {names} could not be read"
        ));
    }
    let cluster = |it: argocd::RegisteredCluster| {
        masked_as(&Cluster {
            name: it.name,
            server: repo_url::without_credentials(&it.server),
            stored_as: it.secret_name,
            project: it.project,
            namespaces: it.namespaces,
            cluster_resources: it.cluster_resources,
            labels: it.labels,
            annotations: it.annotations,
        })
    };
    let registered = registered.map(|all| all.into_iter().map(cluster).collect::<Result<_>>());
    Ok(Clusters {
        registered: registered.transpose()?,
        default,
        reached,
    })
}

/// The registered clusters, and any other that an app names.
fn destinations(
    plane: &dyn ControlPlane,
    registered: &[argocd::RegisteredCluster],
) -> Vec<Destination> {
    let apps = plane.apps().into_iter().flat_map(|it| it.values());
    let named = apps.filter_map(|it| {
        decode::<Destination>(it.object.value()["spec"].get("destination")?, "").ok()
    });
    let others = named.filter(|it| {
        let mut known = registered.iter();
        !known.any(|known| {
            known.has_server(&it.server) || (!it.name.is_empty() && known.name == it.name)
        })
    });
    let all = others.map(|it| match it.name == argocd::IN_CLUSTER_NAME {
        true => (it.name, argocd::IN_CLUSTER_SERVER.to_owned()),
        false => (it.name, it.server),
    });
    let all = all.chain(
        registered
            .iter()
            .map(|it| (it.name.clone(), it.server.clone())),
    );
    let destination = |(name, server)| Destination {
        name,
        server,
        namespace: String::new(),
    };
    BTreeSet::from_iter(all)
        .into_iter()
        .map(destination)
        .collect()
}

fn served(capabilities: &Capabilities) -> Served {
    let cluster_scoped = capabilities.kinds.iter().flat_map(|(group, kinds)| {
        let kinds = kinds.iter().filter(|(_, served)| !served.namespaced);
        kinds.map(move |(kind, _)| format!("{group}/{kind}"))
    });
    Served {
        kube_version: capabilities.kube_version.clone(),
        api_versions: capabilities.api_versions.iter().cloned().collect(),
        cluster_scoped: cluster_scoped.collect(),
        down: capabilities.down.iter().cloned().collect(),
    }
}

fn settings(plane: &dyn ControlPlane) -> Result<format::Settings> {
    let settings = plane.settings();
    let only = |all: &BTreeMap<String, String>, starts: &[&str]| {
        let mut kept = all.clone();
        kept.retain(|key, _| {
            key == "resource.customizations" || starts.iter().any(|it| key.starts_with(it))
        });
        kept
    };
    let mut plugins = BTreeMap::new();
    for config_map in plane.config_maps() {
        let entries = string_map(&config_map.value()["data"]).into_iter();
        let definitions = entries.filter(|(_, text)| text.contains("ConfigManagementPlugin"));
        plugins
            .extend(definitions.map(|(key, text)| (format!("{}/{key}", config_map.name()), text)));
    }
    // Build options are a command line. The others only name kinds and fields, and a kind's name
    // can look like a secret's.
    let mut config = only(&settings.config, &CONFIG_KEYS);
    for (key, value) in &mut config {
        if key.starts_with("kustomize.buildOptions") {
            *value = masked_as(value)?;
        }
    }
    Ok(format::Settings {
        namespace: settings.namespace.clone(),
        version: settings.version.clone(),
        config,
        params: masked_as(&only(&settings.params, &PARAM_KEYS))?,
        plugins: masked_as(&plugins)?,
    })
}
