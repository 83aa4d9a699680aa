//! Reads the checkout and the cluster at the same time, and starts the engine on them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::SharedArgs;
use super::progress::Spinner;
use super::{config, connect, export, prompt};
use crate::cache::Cache;
use crate::control_plane::ControlPlane;
use crate::error::{Context, Result};
use crate::git::{Repository, Sides, Tip};
use crate::parallel;
use crate::preview::{Change, Engine, Options, Scope};
use crate::render::{Consent, ConsentRequest, Plugin, RenderOptions, SharedRenders};
use crate::report::{Warning, WarningCode};

/// What a command needs of the engine.
pub struct Request<'a> {
    pub args: &'a SharedArgs,
    /// The `APP` arguments.
    pub names: &'a [String],
    /// The apps that are selected without `--all`.
    pub scope: Scope,
}

/// Runs `work` under a spinner, which is gone again before anything is printed.
pub fn run<T>(request: &Request<'_>, work: impl FnOnce(&Engine) -> Result<T>) -> Result<T> {
    let cache = request.args.rendering.cache();
    let spinner = Arc::new(Spinner::start(&request.args.general, "Looking for apps"));
    let result = start(request, &cache, &spinner).and_then(|engine| {
        let result = work(&engine);
        // Nobody need wait while thousands of apps are freed.
        let _ = std::thread::Builder::new().spawn(move || drop(engine));
        result
    });
    spinner.clear();
    cache.prune();
    result
}

fn start(request: &Request<'_>, cache: &Cache, spinner: &Arc<Spinner>) -> Result<Engine> {
    let args = request.args;
    // Found first, so that being in the wrong folder fails without waiting for a cluster.
    let repository = match Repository::discover(args.sides.directory()) {
        Err(_) if !needs_checkout(request) => None,
        found => Some(found?.with_cache(cache)),
    };
    let (repo, connection) = std::thread::scope(|scope| {
        let connection = parallel::spawn(scope, || connect::running(args, spinner));
        let repo = repository.map_or_else(Change::none, |it| read_change(request, it));
        (repo, connection.join())
    });
    engine(
        request,
        repo?,
        connection?,
        cache,
        &SharedRenders::default(),
        spinner,
    )
}

pub fn engine(
    request: &Request<'_>,
    mut change: Change,
    connection: Option<Arc<dyn ControlPlane>>,
    cache: &Cache,
    renders: &SharedRenders,
    spinner: &Arc<Spinner>,
) -> Result<Engine> {
    let mut app_paths = request.args.app_paths();
    let connection = export::in_place_of(connection, &mut app_paths, &mut change)?;
    let given = request.args.rendering.plugin.iter();
    let mut plugins: Vec<Plugin> = given
        .map(|path| Plugin::from_file(path))
        .collect::<Result<_>>()?;
    // A plugin that a ConfigMap beside Argo CD defines may claim any app.
    let config_maps = connection.iter().flat_map(|it| it.config_maps());
    plugins.extend(config_maps.flat_map(Plugin::in_config_map));
    let mut options = engine_options(request, app_paths, plugins, cache, spinner);
    options.render.renders = renders.clone();
    crate::preview::start(change, connection, options)
}

fn needs_checkout(request: &Request<'_>) -> bool {
    let sides = &request.args.sides;
    let names_one = sides.base.is_some()
        || sides.target.is_some()
        || !sides.repo_url.is_empty()
        || !sides.with_repo.is_empty();
    request.scope != Scope::Definitions || names_one
}

pub fn read_change(request: &Request<'_>, repository: Repository) -> Result<Change> {
    let args = &request.args.sides;
    let (base, target) = (args.base.as_deref(), args.target.as_deref());
    if request.scope == Scope::Audit {
        let tip = Tip::base(&repository, base)?;
        let mut sides = Sides::resolve(&repository, base, tip.commit.as_deref(), true)?;
        sides.target = sides.base.clone();
        return Change::new(Some(repository), sides, &args.repo_url);
    }
    let sides = match Sides::resolve(&repository, base, target, args.no_merge) {
        // A command that prints the target alone can do without a base that nobody asked for.
        Err(_) if !request.scope.is_about_change() && base.is_none() => {
            let target = Tip::target(&repository, target)?;
            Sides {
                base: target.clone(),
                target,
                base_branch: None,
                target_branch: args.target.clone().or(repository.current_branch()?),
                warnings: Vec::new(),
            }
        }
        resolved => resolved?,
    };
    let mut change = Change::new(Some(repository), sides, &args.repo_url)?;
    for folder in &args.with_repo {
        let linked = read_linked(request, folder).and_then(|it| change.link(it));
        linked.with_context(|| format!("--with-repo {}", folder.display()))?;
    }
    if request.args.general.config.is_none() && change.touches(config::FILE_NAME) {
        let message = format!(
            "the change edits {}, but the base's settings were used",
            config::FILE_NAME
        );
        change.warnings.push(
            Warning::new(WarningCode::ConfigEdited, message)
                .with_hint("--config tries the new ones"),
        );
    }
    Ok(change)
}

/// Its default branch is the base side, and its working tree the target.
fn read_linked(request: &Request<'_>, folder: &Path) -> Result<Change> {
    let repository = Repository::discover(&request.args.sides.locate(folder))
        .map_err(|error| error.with_hint("name the folder of a git checkout"))?
        .with_cache(&request.args.rendering.cache());
    let sides = Sides::resolve(&repository, None, None, request.args.sides.no_merge)?;
    Change::new(Some(repository), sides, &[])
}

fn engine_options(
    request: &Request<'_>,
    app_paths: Vec<PathBuf>,
    plugins: Vec<Plugin>,
    cache: &Cache,
    spinner: &Arc<Spinner>,
) -> Options {
    let SharedArgs {
        sides,
        apps,
        cluster,
        rendering,
        ..
    } = request.args;
    let consent = || -> Consent {
        let spinner = Arc::clone(spinner);
        Arc::new(move |request: &ConsentRequest| spinner.suspend(|| prompt::allows(request)))
    };
    Options {
        app_paths,
        tracked: sides.track.clone(),
        argocd_namespace: cluster.argocd_namespace.clone(),
        filter: apps.filter(request.names),
        scope: if apps.all && request.scope != Scope::Audit {
            Scope::All
        } else {
            request.scope
        },
        max_depth: apps.depth(),
        concurrency: rendering.concurrency(),
        capabilities: rendering.capability_options(),
        render: RenderOptions {
            tools: rendering.tool_paths(),
            kustomize: rendering.kustomize_flags(),
            helm_engine: rendering.helm_engine(),
            helm_version: rendering.helm_version.clone(),
            // Only `render` asks for every app, and what it prints may get applied.
            has_real_chance: matches!(request.scope, Scope::ThisRepo | Scope::All),
            plugins,
            plugin_as: rendering.plugin_as.iter().cloned().collect(),
            allow_exec: rendering.allow_exec,
            consent: prompt::is_possible().then(consent),
            renders: SharedRenders::default(),
        },
        repo_creds: rendering.repo_creds(),
        allowed_hosts: rendering.allow_host.clone(),
        cache: cache.clone(),
        progress: Arc::clone(spinner) as _,
    }
}
