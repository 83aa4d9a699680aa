//! An Argo CD as it was when it was exported.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::format::{self, App, Clusters, Index, Projects};
use crate::argocd::{self, Capabilities, Destination, RegisteredCluster, Settings};
use crate::cluster::Cluster;
use crate::control_plane::plane::{Access, ControlPlane, ListedApp, ListedApps, Listing};
use crate::control_plane::served;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::fetch::CredentialStore;
use crate::manifest::{Resource, ResourceId, decode_text};
use crate::report::{AppId, AppKind, Hides, Warning, WarningCode};
use crate::wording::count;

const RENEW: &str = "write it again with `doctor --export`";

/// Gives the bytes of one of an export's files.
type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

pub struct Export {
    name: String,
    settings: Arc<Settings>,
    apps: Arc<ListedApps>,
    projects: Projects,
    registered: Option<Vec<RegisteredCluster>>,
    /// By the name and by the server of each cluster that was reached.
    capabilities: HashMap<String, Arc<Capabilities>>,
    default_capabilities: Arc<Capabilities>,
    config_maps: Vec<Resource>,
    warnings: Vec<Warning>,
}

impl Export {
    pub fn read(read: ReadFile) -> Result<Self> {
        check_format(read)?;
        let index: Index = parse(read, format::INDEX)?;
        let settings: format::Settings = parse(read, format::SETTINGS)?;
        let clusters: Clusters = parse(read, format::CLUSTERS)?;
        let apps = parse::<Vec<App>>(read, format::APPS)?
            .into_iter()
            .map(listed);
        let apps = apps.collect::<Option<ListedApps>>().ok_or_else(|| {
            Error::new(format!("{} holds a malformed app", format::APPS)).with_hint(RENEW)
        })?;
        let default_capabilities = capabilities(&clusters.default);
        let mut by_cluster = HashMap::new();
        for cluster in clusters.reached {
            let served = cluster.serves.as_ref();
            let served = served.map_or_else(|| Arc::clone(&default_capabilities), capabilities);
            by_cluster.insert(
                cluster.server.trim_end_matches('/').to_owned(),
                Arc::clone(&served),
            );
            by_cluster.insert(cluster.name, served);
        }
        by_cluster.remove("");
        Ok(Self {
            name: format!("the export of {}", index.source),
            warnings: warnings(index, Timestamp::now())?,
            config_maps: vec![Resource::new(json!({"data": settings.plugins}))],
            settings: Arc::new(Settings {
                namespace: settings.namespace,
                config: settings.config,
                params: settings.params,
                version: settings.version,
            }),
            apps: Arc::new(apps),
            projects: parse(read, format::PROJECTS)?,
            registered: (clusters.registered).map(|all| all.into_iter().map(registered).collect()),
            capabilities: by_cluster,
            default_capabilities,
        })
    }
}

fn parse<T: DeserializeOwned>(read: ReadFile, name: &str) -> Result<T> {
    let parse = || -> Result<T> { Ok(serde_json::from_str(&decode_text(&read(name)?)?)?) };
    parse().map_err(|error| error.context(name).with_hint(RENEW))
}

fn check_format(read: ReadFile) -> Result<()> {
    #[derive(Deserialize)]
    struct Start {
        format: u32,
    }
    match parse::<Start>(read, format::INDEX)?.format {
        format::VERSION => Ok(()),
        other => Err(Error::new(format!(
            "this program does not know the export's format, {other}"
        ))
        .with_hint(format!("update the plugin, or {RENEW}"))),
    }
}

fn warnings(index: Index, now: Timestamp) -> Result<Vec<Warning>> {
    let made: Timestamp = index.exported_at.parse().context(format::INDEX)?;
    let age = match usize::try_from(now.duration_since(made).as_hours()).unwrap_or(0) {
        0 => "less than an hour".to_owned(),
        hours @ 1..48 => count(hours, "hour"),
        hours => count(hours / 24, "day"),
    };
    let message = format!("the export of {} is {age} old, from {made}", index.source);
    let inherited = index.warnings.into_iter().map(|it| {
        let message = format!("when the export was made: {}", it.message);
        match it.hides_apps {
            true => Warning::new(WarningCode::Forbidden, message).hiding(Hides::Apps),
            false => Warning::new(WarningCode::AssumedSettings, message),
        }
    });
    let age = Warning::new(WarningCode::CachedCopy, message);
    Ok(inherited.chain([age]).collect())
}

/// It is in sync with no known revision, so that parents are rendered for children that came later.
fn listed(app: App) -> Option<(AppId, ListedApp)> {
    let object = Resource::new(app.object);
    let owner = |text: &str| {
        let [kind, namespace, name] = parts(text)?;
        AppId::new(AppKind::of(argocd::GROUP, &kind)?, &namespace, &name)
    };
    let resource = |text: &String| {
        let [group, kind, namespace, name] = parts(text)?;
        Some(ResourceId {
            group,
            kind,
            namespace,
            name,
        })
    };
    let id = AppId::of(&object)?;
    let listed = ListedApp {
        object,
        owner: match &app.owner {
            Some(text) => Some(owner(text)?),
            None => None,
        },
        resources: app.resources.iter().map(resource).collect::<Option<_>>()?,
        synced_to: None,
        state: Default::default(),
    };
    Some((id, listed))
}

fn parts<const N: usize>(text: &str) -> Option<[String; N]> {
    Vec::from_iter(text.splitn(N, '/').map(str::to_owned))
        .try_into()
        .ok()
}

fn registered(cluster: format::Cluster) -> RegisteredCluster {
    RegisteredCluster {
        secret_name: cluster.stored_as,
        name: cluster.name,
        server: cluster.server,
        project: cluster.project,
        namespaces: cluster.namespaces,
        cluster_resources: cluster.cluster_resources,
        labels: cluster.labels,
        annotations: cluster.annotations,
        ..RegisteredCluster::default()
    }
}

fn capabilities(served: &format::Served) -> Arc<Capabilities> {
    let is_namespaced =
        |group: &str, kind: &str| !served.cluster_scoped.contains(&format!("{group}/{kind}"));
    Arc::new(Capabilities {
        down: served.down.iter().cloned().collect(),
        ..served::capabilities(
            served.kube_version.clone(),
            &served.api_versions,
            is_namespaced,
        )
    })
}

fn lacks(what: &str) -> Error {
    Error::new(format!("the export lacks {what}"))
        .with_kind(ErrorKind::Unavailable)
        .with_hint(format!("{RENEW}, as someone who can read that"))
}

impl ControlPlane for Export {
    fn name(&self) -> &str {
        &self.name
    }

    fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    fn apps(&self) -> Option<&Arc<ListedApps>> {
        Some(&self.apps)
    }

    fn projects(&self) -> Listing<Resource> {
        let projects = self.projects.items.iter().cloned().map(Resource::new);
        match self.projects.is_complete {
            true => Listing::All(projects.collect()),
            false => Listing::Some(projects.collect()),
        }
    }

    fn clusters(&self) -> Listing<RegisteredCluster> {
        let unreadable = || Listing::Unreadable(lacks("Argo CD's clusters"));
        self.registered
            .clone()
            .map_or_else(unreadable, Listing::All)
    }

    fn repositories_of(&self, project: &str) -> Listing<String> {
        let known = &self.projects.repositories;
        match known.get(project) {
            Some(urls) => Listing::All(urls.clone()),
            None if self.projects.is_complete && known.len() == self.projects.items.len() => {
                Listing::Some(Vec::new())
            }
            None => Listing::Unreadable(lacks("the project's repositories")),
        }
    }

    fn config_maps(&self) -> &[Resource] {
        &self.config_maps
    }

    fn credentials(&self) -> Option<Arc<dyn CredentialStore>> {
        None
    }

    fn kubernetes(&self) -> Option<Cluster> {
        None
    }

    fn reach(&self, destination: &Destination) -> Access {
        let keys = [destination.server.trim_end_matches('/'), &destination.name];
        let told = keys.iter().find_map(|key| self.capabilities.get(*key));
        served::access(told, &self.default_capabilities, || {
            lacks("the version and the APIs of this destination")
        })
    }

    fn default_capabilities(&self) -> Arc<Capabilities> {
        Arc::clone(&self.default_capabilities)
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_age_is_given_in_hours_and_then_in_days() {
        let said = |now: &str| {
            let index = Index {
                format: format::VERSION,
                exported_at: "2026-03-01T12:00:00Z".to_owned(),
                source: "prod".to_owned(),
                warnings: Vec::new(),
            };
            warnings(index, now.parse().unwrap())
                .unwrap()
                .remove(0)
                .message
        };
        for (now, age) in [
            ("2026-03-01T11:00:00Z", "less than an hour"),
            ("2026-03-01T13:30:00Z", "1 hour"),
            ("2026-03-11T12:00:00Z", "10 days"),
        ] {
            assert_eq!(
                said(now),
                format!("the export of prod is {age} old, from 2026-03-01T12:00:00Z")
            );
        }
    }
}
