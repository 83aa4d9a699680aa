//! What every node's evaluation shares, and the passes through the graph.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::app_files::AppFiles;
use super::catalog::{Catalog, repo_references};
use super::control_plane::{Connection, ControlPlane, edited_settings_warning};
use super::evaluate::{self, Pass};
use super::filter::Filter;
use super::graph::Graph;
use super::marks::MarkedFiles;
use super::outcome::{Outcome, Plan};
use super::place::{CapabilityOptions, Places};
use super::progress::Progress;
use super::queue;
use super::registry::{self, Overlay, Registry};
use super::submodules::FetchedSubmodules;
use super::this_repo::ThisRepo;
use crate::appset::Remote;
use crate::argocd::{Project, ResourceFilter, Settings, Source};
use crate::cache::Cache;
use crate::cluster::Cluster;
use crate::error::Result;
use crate::fetch::{self, FetchOptions, Fetcher, InCluster, RepoCreds};
use crate::jq;
use crate::manifest::{Resource, yaml};
use crate::parallel::Slots;
use crate::render::{Checkout, RenderOptions, Renderer};
use crate::report::AppId;
use crate::side::{Pair, Side};

/// A rendered cluster Secret can select a set, which can yield the app that renders the next one.
const MOST_PASSES: usize = 4;

/// Workers beyond those that render, so that downloads and generators overlap with renders.
const WAITING_WORKERS: usize = 4;

pub struct Options {
    /// `--apps`.
    pub app_paths: Vec<PathBuf>,
    /// Argo CD's namespace when there is no cluster to ask.
    pub argocd_namespace: Option<String>,
    pub filter: Filter,
    pub scope: Scope,
    pub max_depth: usize,
    pub concurrency: usize,
    pub capabilities: CapabilityOptions,
    pub render: RenderOptions,
    pub repo_creds: Vec<RepoCreds>,
    pub allowed_hosts: Vec<String>,
    pub cache: Cache,
    pub progress: Arc<dyn Progress>,
}

/// Which apps are selected even though the change does not reach them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Reached,
    /// None either, for a command that only looks up what the target defines, and so can do
    /// without a base or a checkout.
    Definitions,
    /// Those that name this repository, and their descendants.
    ThisRepo,
    All,
}

/// What is wanted of the selected apps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Only which they are.
    Select,
    /// The target side's manifests.
    Target,
    Compare,
}

pub struct Engine {
    pub(super) repo: ThisRepo,
    pub(super) catalog: Catalog,
    pub(super) apps_by_file: BTreeMap<String, Vec<AppId>>,
    /// The keys of `apps_by_file`.
    pub(super) app_file_paths: Vec<String>,
    pub(super) settings: Arc<Settings>,
    pub(super) resource_filter: ResourceFilter,
    pub(super) cluster: Option<Cluster>,
    pub(super) places: Places,
    pub(super) renderer: Renderer,
    pub(super) fetcher: Arc<Fetcher>,
    pub(super) fetched_submodules: FetchedSubmodules,
    pub(super) remote: Remote,
    pub(super) jq: jq::Evaluator,
    pub(super) render_slots: Slots,
    pub(super) marked_files: MarkedFiles,
    /// The links whose coming or going decides whether Argo CD accepts the repository at all.
    pub(super) refused_links: Vec<String>,
    pub(super) progress: Arc<dyn Progress>,
    pub(super) options: Options,
    registries: Pair<Registry>,
    warnings: Vec<String>,
}

/// The graph once nothing in it changes any more.
pub struct Settled {
    pub outcomes: Vec<Outcome>,
    pub registries: Pair<Registry>,
    pub warnings: Vec<String>,
}

impl Engine {
    pub fn new(
        mut repo: ThisRepo,
        mut connection: Option<Connection>,
        options: Options,
    ) -> Result<Self> {
        let mut catalog = Catalog::default();
        if let Some(connection) = &mut connection {
            catalog.add_listed(&mut connection.installation);
        }
        let named = !options.app_paths.is_empty();
        let roots = match &connection {
            _ if named => AppFiles::named(&repo, &options.app_paths)?,
            None => AppFiles::whole_repo(&repo, &options.cache)?,
            Some(_) => AppFiles::default(),
        };
        let mut plane = match connection {
            Some(connection) => ControlPlane::in_cluster(connection),
            None => ControlPlane::in_files(&roots, options.argocd_namespace.as_deref(), named),
        };
        let namespace = &plane.settings.namespace;
        catalog.add_roots(&roots, namespace);
        let changed = AppFiles::changed(&repo)?;
        catalog.add_hand_applied(&changed, &roots, namespace);
        let edited = changed.edited_settings().map(edited_settings_warning);
        plane.warnings.extend(edited);
        if plane.cluster.is_some() {
            catalog.unused_settings = plane.add_hand_applied_projects(&changed);
        }
        repo.settle_base(catalog.manifests().flat_map(repo_references));
        Self::assemble(repo, catalog, plane, options)
    }

    fn assemble(
        repo: ThisRepo,
        catalog: Catalog,
        plane: ControlPlane,
        options: Options,
    ) -> Result<Self> {
        let in_cluster = |cluster: Cluster| -> Arc<dyn fetch::ControlPlane> {
            let namespace = plane.settings.namespace.clone();
            Arc::new(InCluster { cluster, namespace })
        };
        let fetcher = Arc::new(Fetcher::new(FetchOptions {
            modes: options.repo_creds.clone(),
            cache: options.cache.clone(),
            allowed_hosts: options.allowed_hosts.clone(),
            oci_layer_types: plane
                .settings
                .param_list("reposerver.oci.layer.media.types"),
            control_plane: plane.cluster.clone().map(in_cluster),
        }));
        let settings = plane.settings;
        let rules = |key| {
            yaml::parse_first(settings.config(key))
                .map_err(|error| error.context(format!("{key} in argocd-cm")))
        };
        let apps_by_file = catalog.apps_by_file();
        Ok(Self {
            resource_filter: ResourceFilter::new(
                &rules("resource.exclusions")?,
                &rules("resource.inclusions")?,
            )?,
            renderer: Renderer::new(
                options.render.clone(),
                Arc::clone(&settings),
                options.cache.clone(),
                Arc::clone(&fetcher),
            ),
            places: Places::new(
                plane.destinations,
                plane.capabilities,
                options.capabilities.clone(),
            ),
            remote: Remote::new(
                plane.cluster.clone(),
                Arc::clone(&fetcher),
                catalog.listed.values().map(|listed| &listed.object),
            ),
            jq: jq::Evaluator::new(&settings),
            render_slots: Slots::new(options.concurrency),
            refused_links: repo.decisive_links()?,
            progress: Arc::clone(&options.progress),
            app_file_paths: apps_by_file.keys().cloned().collect(),
            marked_files: MarkedFiles::new(&options.cache, repo.snapshot(Side::Base)),
            cluster: plane.cluster,
            fetched_submodules: FetchedSubmodules::default(),
            registries: plane.registries,
            warnings: plane.warnings,
            apps_by_file,
            settings,
            fetcher,
            repo,
            catalog,
            options,
        })
    }

    /// Evaluates every node, again if what they render changes the projects or clusters.
    pub(super) fn settle(&self, goal: Goal) -> Settled {
        let mut overlays = Pair::<Overlay>::default();
        let mut passes = 0;
        loop {
            let registries = Pair::from_fn(|side| self.registries[side].with(&overlays[side]));
            let (outcomes, mut warnings) = self.pass(goal, &registries);
            let rendered = Pair::from_fn(|side| overlay(&outcomes, side));
            passes += 1;
            if rendered != overlays && passes < MOST_PASSES {
                overlays = rendered;
                continue;
            }
            if rendered != overlays {
                warnings.push("the rendered projects and cluster Secrets keep changing each other; the last were not used".to_owned());
            }
            warnings.splice(
                0..0,
                self.repo.warnings.iter().chain(&self.warnings).cloned(),
            );
            self.marked_files.save();
            return Settled {
                outcomes,
                registries,
                warnings,
            };
        }
    }

    fn pass(&self, goal: Goal, registries: &Pair<Registry>) -> (Vec<Outcome>, Vec<String>) {
        let pass = Pass {
            engine: self,
            goal,
            registries,
        };
        let graph = Graph::new(&self.catalog, &self.options.filter, self.options.max_depth);
        let workers = self.options.concurrency + WAITING_WORKERS;
        queue::drain(graph, workers, |plan| evaluate::node(pass, plan)).into_outcomes()
    }

    pub(super) fn unrendered_registry(&self, side: Side) -> &Registry {
        &self.registries[side]
    }

    /// Why the scope selects a node that the change does not reach.
    pub(super) fn selects_all(&self, plan: &Plan) -> Option<&'static str> {
        let names_repo = |manifest| {
            repo_references(manifest)
                .iter()
                .any(|(url, _)| self.repo.is_named_by(url))
        };
        match self.options.scope {
            Scope::Reached | Scope::Definitions => None,
            Scope::All => Some("--all"),
            Scope::ThisRepo => {
                let from_here = plan.definition.definer != super::definition::Definer::Cluster;
                (from_here || plan.definition.manifests.iter().flatten().any(names_repo))
                    .then_some("this repository")
            }
        }
    }

    pub(super) fn is_in_control_plane(&self, object: &Resource) -> bool {
        object.namespace() == self.settings.namespace
    }

    /// A source's files: from this clone where it has them, and otherwise fetched.
    pub(super) fn checkout(
        &self,
        source: &Source,
        project: &Project,
        side: Side,
    ) -> Result<Checkout> {
        if let Some(checkout) = self.repo.checkout(source, side)? {
            return Ok(checkout);
        }
        let fetched = self.fetcher.fetch(source, project)?;
        Ok(Checkout {
            snapshot: fetched.snapshot,
            revision: fetched.revision,
            repo_url: fetched.repo_url,
        })
    }
}

/// What the rendered apps put in Argo CD's namespace on one side, and what they take out of it.
fn overlay(outcomes: &[Outcome], side: Side) -> Overlay {
    let objects = |side| {
        let all = outcomes
            .iter()
            .flat_map(move |outcome| &outcome.settings[side]);
        all.filter(|object| !registry::is_config_map(object))
    };
    let either_side = objects(Side::Base).chain(objects(Side::Target));
    let mut overlay: Overlay = either_side.map(|object| (object.id(), None)).collect();
    overlay.extend(objects(side).map(|object| (object.id(), Some(object.clone()))));
    overlay
}
