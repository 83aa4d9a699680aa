//! Reads all that a preview starts from, in overlapping requests, and answers from it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::client::Client;
use super::clusters::ListedClusters;
use super::login::Login;
use super::managed::Managed;
use super::observed::Observed;
use super::rights::Rights;
use super::{projects, settings};
use crate::argocd::glob::Glob;
use crate::argocd::{
    Application, Capabilities, Destination, IN_CLUSTER_SERVER, RegisteredCluster, Settings, bundled,
};
use crate::cluster::{Cluster, Detail, InstallationOptions, ListedApplication};
use crate::control_plane::apps::Apps;
use crate::control_plane::plane::{Access, ControlPlane, ListedApps, Listing};
use crate::control_plane::served;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::CredentialStore;
use crate::manifest::Resource;
use crate::once::OnceMap;
use crate::parallel::{self, spawn};
use crate::report::{AppId, Warning, WarningCode};
use crate::side::Pair;

pub struct Api {
    client: Arc<Client>,
    rights: Rights,
    settings: Arc<Settings>,
    apps: Apps,
    projects: Vec<Resource>,
    clusters: ListedClusters,
    /// By the address of the cluster.
    capabilities: HashMap<String, Arc<Capabilities>>,
    default_capabilities: Arc<Capabilities>,
    managed: Managed,
    config_maps: Vec<Resource>,
    repositories: OnceMap<String, Result<Vec<String>>>,
    warnings: Vec<Warning>,
}

/// The lists as the server gives them.
struct Replies {
    rights: Rights,
    settings: Settings,
    applications: Vec<ListedApplication>,
    sets: Vec<Resource>,
    projects: Vec<Resource>,
    clusters: ListedClusters,
}

impl Replies {
    fn gather(client: &Client, namespace: Option<&str>) -> Result<Self> {
        thread::scope(|scope| {
            let rights = spawn(scope, || Rights::ask(client));
            let applications = spawn(scope, || {
                client.list("Application", &["v1", "applications"])
            });
            let sets = spawn(scope, || {
                client.objects("ApplicationSet", &["v1", "applicationsets"])
            });
            let projects = spawn(scope, || client.objects("AppProject", &["v1", "projects"]));
            let clusters = spawn(scope, || ListedClusters::read(client));
            let settings = settings::read(client, namespace);
            // A list's refusal says best what is wrong with a login.
            Ok(Self {
                applications: applications.join()?,
                settings: settings?,
                rights: rights.join()?,
                sets: sets.join()?,
                projects: projects.join()?,
                clusters: clusters.join()?,
            })
        })
    }

    fn unseen(&self, client: &Client, asked_for: &[String]) -> Result<Vec<Warning>> {
        let specs = self
            .applications
            .iter()
            .map(|it| &it.object.value()["spec"]);
        let used = BTreeSet::from_iter(specs.filter_map(|it| it["project"].as_str()));
        let warnings = self
            .rights
            .warnings(client, &self.projects, &used, asked_for)?;
        match warnings.first() {
            Some(first) if self.applications.is_empty() && self.sets.is_empty() => Err(Error::new(
                format!("Argo CD lists no app: {}", first.message),
            )
            .with_kind(ErrorKind::Refused)
            .with_hint("ask for role:readonly, or for `applications, get` in your project")),
            _ => Ok(warnings),
        }
    }

    fn keep_chosen(&mut self, options: &InstallationOptions) {
        let chosen = options.application_namespaces.as_ref();
        let chosen = chosen.map(|all| Vec::from_iter(all.iter().map(|it| Glob::namespace(it))));
        let is_chosen = |app: &Resource| {
            let matches = |all: &Vec<Glob>| all.iter().any(|it| it.matches(app.namespace()));
            options.apps != Detail::Nothing && chosen.as_ref().is_none_or(matches)
        };
        self.applications.retain(|it| is_chosen(&it.object));
        self.sets.retain(is_chosen);
        for set in &mut self.sets {
            drop_empty_templates(&mut set.value_mut()["spec"]["generators"]);
        }
    }
}

impl Api {
    /// `projects` are those to which the report is limited, if it is.
    pub fn read(
        login: Login,
        options: &InstallationOptions,
        projects: &[String],
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let client = Arc::new(Client::new(login, timeout));
        let mut replies = Replies::gather(&client, options.namespace.as_deref())?;
        let mut warnings = replies.unseen(&client, projects)?;
        let managed = Managed::new(
            Arc::clone(&client),
            &replies.applications,
            &replies.clusters,
        );
        replies.keep_chosen(options);

        let mut settings = replies.settings;
        let globals = projects::add_globals(&client, &mut replies.projects)?;
        settings.config.insert("globalProjects".to_owned(), globals);
        if replies.rights.clusters
            && replies
                .clusters
                .iter()
                .all(|it| it.address() != IN_CLUSTER_SERVER)
        {
            settings
                .config
                .insert("cluster.inClusterEnabled".to_owned(), "false".to_owned());
        }
        let config_maps = config_maps(&managed, &settings.namespace);
        warnings.extend(settings::complete(&mut settings, &config_maps));
        let unknown = settings
            .version
            .as_deref()
            .and_then(bundled::unknown_version);
        warnings.extend(unknown.map(|it| Warning::new(WarningCode::UnknownArgocdVersion, it)));

        let (capabilities, default_capabilities) = capabilities(&replies.clusters, &managed);
        Ok(Self {
            client,
            rights: replies.rights,
            apps: Apps::new(replies.applications, replies.sets, &settings),
            settings: Arc::new(settings),
            projects: replies.projects,
            clusters: replies.clusters,
            capabilities,
            default_capabilities,
            managed,
            config_maps,
            repositories: OnceMap::default(),
            warnings,
        })
    }
}

/// Go gives every generator a template, whether or not one was written.
fn drop_empty_templates(generators: &mut Value) {
    let empty = json!({"metadata": {}, "spec": {"destination": {}, "project": ""}});
    let entries = generators.as_array_mut().into_iter().flatten();
    let kinds = entries
        .filter_map(Value::as_object_mut)
        .flat_map(|it| it.values_mut());
    for generator in kinds.filter_map(Value::as_object_mut) {
        generator.retain(|key, value| key != "template" || *value != empty);
        generator
            .get_mut("generators")
            .into_iter()
            .for_each(drop_empty_templates);
    }
}

/// Those in Argo CD's namespace that apps manage. One that cannot be read counts as unseen.
fn config_maps(managed: &Managed, namespace: &str) -> Vec<Resource> {
    let all = managed.in_cluster(IN_CLUSTER_SERVER);
    let here = all.filter(|(id, _)| id.kind == "ConfigMap" && id.namespace == namespace);
    let apps = Vec::from_iter(BTreeSet::from_iter(here.map(|(_, app)| app)));
    let filter = [("kind", "ConfigMap"), ("namespace", namespace)];
    let replies = parallel::map(&apps, parallel::WAITING, |app| {
        let states = managed.matching(app, &filter);
        states
            .inspect_err(|error| log::info!("{error}"))
            .unwrap_or_default()
    });
    let states = replies.into_iter().flat_map(|it| it.into_values());
    states.filter_map(|it| it.live).collect()
}

/// What each cluster serves, and what stands in for the others. Only managed objects tell scopes.
fn capabilities(
    clusters: &ListedClusters,
    managed: &Managed,
) -> (HashMap<String, Arc<Capabilities>>, Arc<Capabilities>) {
    let mut seen = Capabilities::default();
    for id in managed.everywhere() {
        let kinds = seen.kinds.entry(id.group.clone()).or_default();
        kinds.entry(id.kind.clone()).or_default().namespaced |= !id.namespace.is_empty();
    }
    let known = clusters
        .iter()
        .filter(|it| !it.info.api_versions.is_empty());
    let by_address = HashMap::from_iter(known.map(|cluster| {
        let version = Some(cluster.info.server_version.clone()).filter(|it| !it.is_empty());
        let served = served::capabilities(version, &cluster.info.api_versions, |group, kind| {
            seen.is_namespaced(group, kind)
        });
        (cluster.address().to_owned(), Arc::new(served))
    }));
    let default = by_address.get(IN_CLUSTER_SERVER).cloned();
    (by_address, default.unwrap_or_else(|| Arc::new(seen)))
}

impl ControlPlane for Api {
    fn name(&self) -> &str {
        &self.client.login.name
    }

    fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    fn apps(&self) -> Option<&Arc<ListedApps>> {
        Some(&self.apps.listed)
    }

    fn stored_app(&self, id: &AppId) -> Option<Resource> {
        self.apps.stored(id)
    }

    fn projects(&self) -> Listing<Resource> {
        match self.rights.projects {
            true => Listing::All(self.projects.clone()),
            false => Listing::Some(self.projects.clone()),
        }
    }

    /// A part of the list would make a set's other apps look deleted.
    fn clusters(&self) -> Listing<RegisteredCluster> {
        match self.rights.clusters {
            true => Listing::All(self.clusters.iter().map(|it| it.registered()).collect()),
            false => Listing::Unreadable(
                Error::new("your Argo CD login may not read every cluster")
                    .with_kind(ErrorKind::Refused)
                    .with_hint("ask for `clusters, get, *`, which role:readonly has"),
            ),
        }
    }

    fn repositories_of(&self, project: &str) -> Listing<String> {
        if self.rights.projects && self.projects.iter().all(|it| it.name() != project) {
            return Listing::Some(Vec::new());
        }
        let read = || projects::repositories(&self.client, project);
        let urls = self.repositories.get_or_compute(project.to_owned(), read);
        urls.map_or_else(Listing::Unreadable, Listing::All)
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
        let address = self.clusters.address(destination);
        served::access(
            self.capabilities.get(&address),
            &self.default_capabilities,
            || {
                Error::new(format!("Argo CD does not show what {address} serves"))
                    .with_kind(ErrorKind::Unavailable)
                    .with_hint("set --kube-version and --api-versions")
            },
        )
    }

    fn observe<'a>(
        &'a self,
        app: &Application,
        manifests: Pair<&'a [Resource]>,
    ) -> Option<Result<Observed<'a>>> {
        let address = self.clusters.address(&app.spec.destination);
        Some(match self.clusters.is_down(&address) {
            // Its objects would all look absent.
            true => Err(
                Error::new(format!("Argo CD cannot reach the cluster {address}"))
                    .with_kind(ErrorKind::Unreachable)
                    .with_hint("`argocd cluster list` says why"),
            ),
            false => Observed::new(&self.managed, address, AppId::of(&app.object), manifests),
        })
    }

    fn default_capabilities(&self) -> Arc<Capabilities> {
        Arc::clone(&self.default_capabilities)
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
