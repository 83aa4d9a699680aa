//! What all evaluations of a run share.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::destination::DestinationClusters;
use super::options::{Options, Scope};
use super::parent_files::ParentFiles;
use super::platform::{KnownPlatforms, Platform, Platforms};
use crate::appset::Remote;
use crate::argocd::Settings;
use crate::control_plane::{ControlPlane, Files, Overlay, Setup, objects};
use crate::error::Result;
use crate::fetch::{FetchOptions, Fetcher};
use crate::git::paths::is_within;
use crate::jq;
use crate::manifest::Resource;
use crate::parallel::Slots;
use crate::preview::catalog::{
    AppFiles, Bootstrap, Catalog, Change, Definition, Scopes, Sources, ThisRepo, mirrors,
    repo_references, setup_edits,
};
use crate::preview::select::Goal;
use crate::render::Renderer;
use crate::report::{AppId, Warning};
use crate::side::{Pair, Side};

/// The keys of `argocd-cmd-params-cm` that switch submodules off for apps, and for generators.
pub const APP_SUBMODULES: &str = "reposerver.enable.git.submodule";
pub const GENERATOR_SUBMODULES: &str = "applicationsetcontroller.enable.git.submodule";

pub struct Engine {
    pub repo: ThisRepo,
    pub plane: Arc<dyn ControlPlane>,
    pub catalog: Catalog,
    pub setup: SetupInFiles,
    pub tools: Tools,
    pub options: Options,
}

/// The projects and clusters before any app is rendered.
pub struct SetupInFiles {
    pub sides: Pair<Setup>,
    /// The changed files that hold any of Argo CD's objects.
    pub changed: BTreeSet<String>,
    /// What those hold.
    pub files: AppFiles,
    /// The edits that are not previewed. One with a path holds only if no app reads that file.
    pub warnings: Vec<Warning>,
    /// The links whose coming or going decides whether Argo CD accepts the repository at all.
    pub decisive_links: Vec<String>,
}

/// What does the work, and remembers it for the run.
pub struct Tools {
    pub platforms: KnownPlatforms,
    pub render_slots: Slots,
    pub fetcher: Arc<Fetcher>,
    pub fetched_submodules: Mutex<BTreeSet<String>>,
    pub remote: Remote,
    pub jq: jq::Evaluator,
    pub destinations: DestinationClusters,
    pub parent_files: ParentFiles,
    pub scopes: Scopes,
}

/// One run through the graph.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub engine: &'a Engine,
    pub goal: Goal,
    pub setups: &'a Pair<Setup>,
    /// Changed manifests that no app was seen to read, for which apps are looked at more closely.
    pub unread: &'a [String],
    /// Whether that may fetch other repositories.
    pub probes_remotes: bool,
}

impl Pass<'_> {
    pub fn platforms(self) -> Arc<Platforms> {
        self.engine.tools.platforms.of(self.setups)
    }

    pub fn platform(self, side: Side) -> Arc<Platform> {
        Arc::clone(&self.platforms().sides[side])
    }
}

impl Engine {
    /// Without a `running` Argo CD, files stand in for one, along with what they are known to render.
    pub fn new(
        change: Change,
        running: Option<Arc<dyn ControlPlane>>,
        options: Options,
        rendered: &[Resource],
    ) -> Result<Self> {
        options.capabilities.check()?;
        let were_named = !options.app_paths.is_empty();
        let roots = match &running {
            _ if were_named => AppFiles::named(&change, &options.app_paths)?,
            None => AppFiles::whole_repo(&change, &options.cache)?,
            Some(_) => AppFiles::default(),
        };
        let (change, bootstraps) = match running {
            Some(_) => (change, BTreeSet::new()),
            None => {
                let mirrors = mirrors::guess(&change, roots.objects(Side::Base).chain(rendered));
                let bootstraps = bootstraps(&change, &options)?;
                (change.with_mirrors(mirrors), bootstraps)
            }
        };
        let plane = running.unwrap_or_else(|| {
            let namespace = options.argocd_namespace.as_deref();
            Arc::new(Files::new(
                roots.objects(Side::Base),
                rendered,
                namespace,
                were_named,
            ))
        });
        let changed = AppFiles::changed(&change)?;
        let files = Sources {
            roots: &roots,
            changed: &changed,
            bootstraps,
            asked_for: files_of_named_apps(&change, &*plane, &options)?,
        };
        let listed = plane.apps().cloned().unwrap_or_default();
        let catalog = Catalog::new(listed, files, &change, &plane.settings().namespace);
        Ok(Self {
            setup: SetupInFiles::new(&plane, &roots, changed, &change)?,
            tools: Tools::new(&plane, &change, &catalog, &options)?,
            repo: ThisRepo::new(
                change,
                &options.tracked,
                &Vec::from_iter(catalog.manifests().flat_map(repo_references)),
            )?,
            plane,
            catalog,
            options,
        })
    }

    pub fn change(&self) -> &Change {
        &self.repo.change
    }

    pub fn settings(&self) -> &Arc<Settings> {
        self.plane.settings()
    }

    /// Whether the apps come from a running Argo CD's list.
    pub fn lists_apps(&self) -> bool {
        self.plane.apps().is_some() && self.options.app_paths.is_empty()
    }

    /// Whether the apps come from a search of the whole repository.
    pub fn searched_repo(&self) -> bool {
        self.plane.apps().is_none() && self.options.app_paths.is_empty()
    }
}

/// Those of the whole repository, or in the folders that `--apps` names.
fn bootstraps(change: &Change, options: &Options) -> Result<BTreeSet<Bootstrap>> {
    let named = Vec::from_iter(
        options
            .app_paths
            .iter()
            .filter_map(|it| change.path_in_repo(it)),
    );
    if named.is_empty() && !options.app_paths.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut all = Bootstrap::all(change, &options.cache)?;
    all.retain(|it| named.is_empty() || named.iter().any(|path| is_within(&it.0, path)));
    Ok(all)
}

/// The files that define the named apps which no parent does, to compare with the cluster's.
fn files_of_named_apps(
    change: &Change,
    plane: &dyn ControlPlane,
    options: &Options,
) -> Result<Vec<(AppId, Definition)>> {
    let listed = plane
        .apps()
        .filter(|_| matches!(options.scope, Scope::Named | Scope::Audit))
        .into_iter()
        .flat_map(|it| it.iter());
    let named = Vec::from_iter(listed.filter(|(id, app)| {
        app.owner.is_none() && (options.scope == Scope::Audit || options.filter.spells_out(id))
    }));
    if named.is_empty() {
        return Ok(Vec::new());
    }
    let mut found =
        AppFiles::whole_repo(change, &options.cache)?.definitions(&plane.settings().namespace);
    found.retain(|(id, _)| named.iter().any(|(named, _)| *named == id));
    let count = |id: &AppId| found.iter().filter(|(other, _)| other == id).count();
    // Among several of one name, the others are other clusters'.
    let is_its_own = |(id, file): &&(AppId, Definition)| {
        count(id) == 1 || named.iter().any(|(_, app)| file.reads_like(&app.object))
    };
    Ok(found.iter().filter(is_its_own).cloned().collect())
}

impl SetupInFiles {
    fn new(
        plane: &Arc<dyn ControlPlane>,
        roots: &AppFiles,
        changed: AppFiles,
        change: &Change,
    ) -> Result<Self> {
        let base = Setup::new(Arc::clone(plane));
        let (overlays, mut warnings) = match plane.apps() {
            Some(_) => {
                let (target, warnings) = setup_edits::projects(&changed, &base);
                (
                    Pair {
                        base: Overlay::default(),
                        target,
                    },
                    warnings,
                )
            }
            None => {
                let settings =
                    |side| Vec::from_iter(roots.objects(side).filter(|it| objects::is_setting(it)));
                (Overlay::of_sides(&Pair::from_fn(settings)), Vec::new())
            }
        };
        warnings.extend(
            changed
                .by_file()
                .flat_map(|(_, objects)| setup_edits::unpreviewed(objects)),
        );
        let with_objects = changed
            .by_file()
            .filter(|(_, objects)| objects.iter().any(|it| !it.is_empty()));
        let mut decisive_links = Vec::new();
        for change in change.all() {
            decisive_links.extend(change.decisive_links()?.iter().map(|it| change.label(it)));
        }
        Ok(Self {
            sides: overlays.map(|overlay| base.with(&overlay)),
            changed: with_objects.map(|(path, _)| path.to_owned()).collect(),
            warnings,
            files: changed,
            decisive_links,
        })
    }
}

impl Tools {
    fn new(
        plane: &Arc<dyn ControlPlane>,
        change: &Change,
        catalog: &Catalog,
        options: &Options,
    ) -> Result<Self> {
        let settings = plane.settings();
        let fetcher = Fetcher::new(FetchOptions {
            modes: options.repo_creds.clone(),
            cache: options.cache.clone(),
            allowed_hosts: options.allowed_hosts.clone(),
            oci_layer_types: settings.param_list("reposerver.oci.layer.media.types"),
            control_plane: plane.credentials(),
        });
        let has_submodules = settings.param_flag(APP_SUBMODULES) != Some(false);
        let fetcher = Arc::new(fetcher.with_submodules(has_submodules));
        for change in change.all() {
            for url in &change.urls {
                fetcher.trust_submodules(change.snapshot(Side::Base), url);
            }
        }
        let renderer = Renderer::new(
            options.render.clone(),
            Arc::clone(settings),
            options.cache.clone(),
            Arc::clone(&fetcher),
        );
        let listed = catalog.listed.values().map(|app| &app.object);
        Ok(Self {
            platforms: KnownPlatforms::new(settings, renderer)?,
            render_slots: Slots::new(options.concurrency),
            remote: Remote::new(plane.kubernetes(), Arc::clone(&fetcher), listed),
            fetcher,
            fetched_submodules: Mutex::default(),
            jq: jq::Evaluator::new(settings),
            destinations: DestinationClusters::new(Arc::clone(plane), options.capabilities.clone()),
            scopes: Scopes::new(change, &options.cache),
            parent_files: ParentFiles::new(&options.cache, change),
        })
    }
}
