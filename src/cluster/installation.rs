//! Finds Argo CD in a cluster and reads all that a preview starts from, in overlapping requests.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;

use serde_json::Value;

use super::applications::{self, Detail, Kind, ListedApplication, Namespaces};
use super::client::{Cluster, Served};
use super::components::{self, Components};
use super::error::{ApiError, ApiResult};
use super::list::ListOptions;
use super::resource::ApiResource;
use crate::argocd::{CONFIG_MAP, Capabilities, PARAMS_CONFIG_MAP, Settings, bundled, string_map};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::manifest::Resource;
use crate::parallel::spawn;
use crate::report::{Hides, Warning, WarningCode};

pub const USUAL_NAMESPACE: &str = "argocd";

#[derive(Clone, Debug, Default)]
pub struct InstallationOptions {
    /// Argo CD's namespace. `None` looks for it.
    pub namespace: Option<String>,
    /// Names, globs or `/regex/` entries that replace every namespace in which apps are looked
    /// for, Argo CD's own included.
    pub application_namespaces: Option<Vec<String>>,
    /// How much is read of Applications and ApplicationSets.
    pub apps: Detail,
}

pub enum Found {
    One(Box<Installation>),
    /// These namespaces each hold an Argo CD. Choose one and read again.
    Several(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Installation {
    pub settings: Settings,
    pub capabilities: Arc<Capabilities>,
    pub applications: Vec<ListedApplication>,
    pub application_sets: Vec<Resource>,
    /// `None` when the user may not read them, or their CRD is absent.
    pub projects: Option<Vec<Resource>>,
    /// All in Argo CD's namespace, where plugins are defined.
    pub config_maps: Vec<Resource>,
    /// What could not be read, and what was assumed instead.
    pub warnings: Vec<Warning>,
}

impl Installation {
    pub fn read(cluster: &Cluster, options: &InstallationOptions) -> Result<Found> {
        let chosen = options.application_namespaces.as_deref();
        let chosen = chosen.map(Namespaces::chosen).transpose()?;
        let read = |namespace| Replies::gather(cluster, namespace, chosen.as_ref(), options);

        // The guess is nearly always right, and acting on it at once saves a round trip.
        let mut replies = read(options.namespace.as_deref().unwrap_or(USUAL_NAMESPACE));
        if options.namespace.is_none() && replies.lacks_config() {
            match &*namespaces_with_config(cluster)? {
                [] => {}
                [only] if only == USUAL_NAMESPACE => {}
                [only] => replies = Replies::gather(cluster, only, chosen.as_ref(), options),
                several => return Ok(Found::Several(several.to_vec())),
            }
        }
        let mut installation = replies.interpret()?;
        if chosen.is_none() {
            add_other_namespaces(cluster, &mut installation, options.apps)?;
        }
        Ok(Found::One(Box::new(installation)))
    }
}

fn namespaces_with_config(cluster: &Cluster) -> Result<Vec<String>> {
    let selector = format!("metadata.name={CONFIG_MAP}");
    let search = ListOptions {
        field_selector: Some(&selector),
        metadata_only: true,
        ..ListOptions::default()
    };
    let found: Vec<Resource> = match cluster.list(&ApiResource::config_maps(), &search) {
        Err(error) if error.is_forbidden() => {
            let in_context = cluster.config_map(cluster.default_namespace(), CONFIG_MAP);
            Vec::from_iter(in_context.ok().flatten())
        }
        outcome => {
            let found = outcome.context("cannot look for Argo CD's namespace")?;
            found.into_iter().map(Resource::new).collect()
        }
    };
    let mut namespaces: Vec<String> = found.iter().map(|it| it.namespace().to_owned()).collect();
    if namespaces.iter().any(|it| it == USUAL_NAMESPACE) {
        namespaces = vec![USUAL_NAMESPACE.to_owned()];
    }
    Ok(namespaces)
}

type Listing = ApiResult<Vec<ListedApplication>>;

/// The server's answers about one namespace, before any is judged.
struct Replies {
    namespace: String,
    served: Result<Served>,
    config: ApiResult<Option<Resource>>,
    params: ApiResult<Option<Resource>>,
    config_maps: ApiResult<Vec<Resource>>,
    deployments: ApiResult<Vec<Value>>,
    stateful_sets: ApiResult<Vec<Value>>,
    applications: Listing,
    application_sets: Listing,
    projects: Listing,
}

impl Replies {
    fn gather(
        cluster: &Cluster,
        namespace: &str,
        chosen: Option<&Namespaces>,
        options: &InstallationOptions,
    ) -> Self {
        let own = Namespaces::new(&[namespace.to_owned()]);
        let list_apps =
            |kind| applications::list(cluster, kind, chosen.unwrap_or(&own), options.apps);
        let list_projects = || applications::list(cluster, Kind::AppProject, &own, Detail::Whole);
        let workloads = |kind, plural| {
            let resource = ApiResource::namespaced("apps/v1", kind, plural);
            cluster.list(&resource, &ListOptions::in_namespace(namespace))
        };
        thread::scope(|scope| {
            let applications = spawn(scope, || list_apps(Kind::Application));
            let application_sets = spawn(scope, || list_apps(Kind::ApplicationSet));
            let projects = spawn(scope, list_projects);
            let config = spawn(scope, || cluster.config_map(namespace, CONFIG_MAP));
            let params = spawn(scope, || cluster.config_map(namespace, PARAMS_CONFIG_MAP));
            let config_maps = spawn(scope, || cluster.config_maps(namespace));
            let deployments = spawn(scope, || workloads("Deployment", "deployments"));
            let stateful_sets = spawn(scope, || workloads("StatefulSet", "statefulsets"));
            Self {
                namespace: namespace.to_owned(),
                served: cluster.capabilities(),
                config: config.join(),
                params: params.join(),
                config_maps: config_maps.join(),
                deployments: deployments.join(),
                stateful_sets: stateful_sets.join(),
                applications: applications.join(),
                application_sets: application_sets.join(),
                projects: projects.join(),
            }
        })
    }

    fn lacks_config(&self) -> bool {
        match &self.config {
            Ok(config) => config.is_none(),
            Err(error) => error.is_forbidden(),
        }
    }

    fn interpret(self) -> Result<Installation> {
        let applications = self.applications.map_err(applications_error)?;
        let served = self.served?;
        let mut reader = Reader {
            namespace: &self.namespace,
            warnings: served.warnings,
        };
        let config = reader.config(self.config)?;
        let mut params = reader.params(self.params)?;
        let config_maps = reader.config_maps(self.config_maps)?;
        let components = reader.components(self.deployments, self.stateful_sets)?;
        params.extend(components.params(&config_maps));
        let settings = Settings {
            namespace: self.namespace.clone(),
            config,
            params,
            version: components.version(),
        };
        let unknown = settings
            .version
            .as_deref()
            .and_then(bundled::unknown_version);
        let unknown = unknown.map(|it| Warning::new(WarningCode::UnknownArgocdVersion, it));
        reader.warnings.extend(unknown);
        Ok(Installation {
            settings,
            capabilities: served.capabilities,
            applications,
            application_sets: reader.application_sets(self.application_sets)?,
            projects: reader.projects(self.projects)?,
            config_maps,
            warnings: reader.warnings,
        })
    }
}

/// Adds the apps and sets of the namespaces that `argocd-cmd-params-cm` enables.
fn add_other_namespaces(
    cluster: &Cluster,
    installation: &mut Installation,
    detail: Detail,
) -> Result<()> {
    let settings = &installation.settings;
    let list = |kind, entries: Vec<String>| {
        let namespaces = Namespaces::new(&entries).except(&settings.namespace);
        applications::list(cluster, kind, &namespaces, detail)
    };
    let (applications, sets) = thread::scope(|scope| {
        let sets = spawn(scope, || {
            list(Kind::ApplicationSet, settings.application_set_namespaces())
        });
        let applications = list(Kind::Application, settings.application_namespaces());
        (applications, sets.join())
    });
    let mut reader = Reader {
        namespace: &settings.namespace,
        warnings: Vec::new(),
    };
    let applications = applications.map_err(applications_error)?;
    let sets = reader.application_sets(sets)?;
    installation.warnings.extend(reader.warnings);
    installation.applications.extend(applications);
    installation.application_sets.extend(sets);
    Ok(())
}

fn applications_error(error: ApiError) -> Error {
    if error.is_not_found() {
        return Error::new("the cluster has no Application CRD, so Argo CD is not installed there")
            .with_kind(ErrorKind::Unavailable)
            .with_hint("choose another --context");
    }
    let is_forbidden = error.is_forbidden();
    let error = Error::from(error).context("cannot list Applications");
    match is_forbidden {
        true => error.with_hint(
            "name the namespaces that you may read with --argocd-namespace and \
             --application-namespaces",
        ),
        false => error,
    }
}

/// Turns what the user may not read into warnings. Any other failure stays an error.
struct Reader<'a> {
    namespace: &'a str,
    warnings: Vec<Warning>,
}

impl Reader<'_> {
    fn or_assume<T>(
        &mut self,
        reply: ApiResult<T>,
        what: &str,
        so: &str,
        hides: Hides,
    ) -> Result<Option<T>> {
        match reply {
            Err(error) if error.is_forbidden() => {
                log::info!("{error}");
                let message = format!("you may not read {what}, so {so}");
                self.warnings
                    .push(Warning::new(WarningCode::Forbidden, message).hiding(hides));
                Ok(None)
            }
            reply => reply.map(Some).context(format!("cannot read {what}")),
        }
    }

    fn config(&mut self, reply: ApiResult<Option<Resource>>) -> Result<BTreeMap<String, String>> {
        let what = format!("{CONFIG_MAP} in {}", self.namespace);
        let assumed = "Argo CD's default settings are assumed";
        let config = self.or_assume(reply, &what, assumed, Hides::Nothing)?;
        if let Some(None) = config {
            let message = format!("there is no {what}, so {assumed}");
            let warning = Warning::new(WarningCode::AssumedSettings, message);
            self.warnings
                .push(warning.with_hint("if Argo CD is elsewhere, pass --argocd-namespace"));
        }
        Ok(data(config.flatten()))
    }

    fn params(&mut self, reply: ApiResult<Option<Resource>>) -> Result<BTreeMap<String, String>> {
        let what = format!("{PARAMS_CONFIG_MAP} in {}", self.namespace);
        let assumed = "its defaults are assumed, under which no other namespace holds apps; \
                       name any that do with --application-namespaces";
        Ok(data(
            self.or_assume(reply, &what, assumed, Hides::Nothing)?
                .flatten(),
        ))
    }

    fn config_maps(&mut self, reply: ApiResult<Vec<Resource>>) -> Result<Vec<Resource>> {
        let what = format!("the ConfigMaps in {}", self.namespace);
        let config_maps = self.or_assume(
            reply,
            &what,
            "none is assumed to define a plugin",
            Hides::Nothing,
        )?;
        Ok(config_maps.unwrap_or_default())
    }

    fn components(
        &mut self,
        deployments: ApiResult<Vec<Value>>,
        stateful_sets: ApiResult<Vec<Value>>,
    ) -> Result<Components> {
        let what = format!("the Deployments in {}", self.namespace);
        let assumed = "your helm and kustomize are assumed to match Argo CD's, and its \
                       ConfigMaps to hold all its settings";
        let deployments = self.or_assume(deployments, &what, assumed, Hides::Nothing)?;
        let mut workloads = deployments.unwrap_or_default();
        // Argo CD's manifests and its chart set the controller up through the ConfigMap.
        let matters = workloads.iter().any(components::is_operators);
        if matters || !stateful_sets.as_ref().is_err_and(ApiError::is_forbidden) {
            let what = format!("the StatefulSets in {}", self.namespace);
            let assumed = "Argo CD's controller is assumed to have its default settings";
            let listed = self.or_assume(stateful_sets, &what, assumed, Hides::Nothing)?;
            workloads.extend(listed.unwrap_or_default());
        }
        Ok(Components(workloads))
    }

    fn application_sets(&mut self, reply: Listing) -> Result<Vec<Resource>> {
        let assumed = "the apps that they generate are assumed to keep their present specs";
        let sets = self.objects(reply, "ApplicationSets", assumed, Hides::Apps)?;
        Ok(sets.unwrap_or_default())
    }

    fn projects(&mut self, reply: Listing) -> Result<Option<Vec<Resource>>> {
        let what = format!("the AppProjects in {}", self.namespace);
        self.objects(
            reply,
            &what,
            "every project is assumed to allow everything",
            Hides::Nothing,
        )
    }

    fn objects(
        &mut self,
        reply: Listing,
        what: &str,
        so: &str,
        hides: Hides,
    ) -> Result<Option<Vec<Resource>>> {
        // Argo CD can be installed without some of its CRDs.
        if reply.as_ref().is_err_and(ApiError::is_not_found) {
            return Ok(None);
        }
        let listed = self.or_assume(reply, what, so, hides)?;
        Ok(listed.map(|items| {
            items
                .iter()
                .map(ListedApplication::with_field_owners)
                .collect()
        }))
    }
}

fn data(config_map: Option<Resource>) -> BTreeMap<String, String> {
    let data = config_map.map(|it| string_map(&it.value()["data"]));
    data.unwrap_or_default()
}
