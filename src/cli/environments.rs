//! The config file's `environments`: which of them a run previews, and an engine for each.

use std::path::PathBuf;
use std::sync::Arc;

use super::args::{Cli, SharedArgs};
use super::config::{Config, FILE_NAME, check_known};
use super::fail_on::FailOn;
use super::progress::Spinner;
use super::session::{self, Request};
use super::{connect, console, parse};
use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::once::OnceMap;
use crate::parallel;
use crate::preview::{Change, Environments, Scope};
use crate::process::TempDir;
use crate::render::SharedRenders;

/// Empty where the file has no environments, or the command line names an Argo CD itself.
#[derive(Default)]
pub struct Chosen {
    pub environments: Vec<Environment>,
    /// The `apps` of all that the file has.
    app_paths: Vec<PathBuf>,
}

pub struct Environment {
    pub name: String,
    /// The command line, read with the environment's settings behind it.
    pub cli: Cli,
    /// The file says that it has none. A flag that needs one must not take the current context's.
    lacks_cluster: bool,
}

impl Chosen {
    /// `typed` was read without the file, so it has only the flags and the variables.
    pub fn new(typed: &SharedArgs, config: &Config) -> Result<Self> {
        let (known, picked) = (config.environment_names(), &typed.cluster.env);
        check_known(picked.iter(), &known).map_err(|error| error.context("--env"))?;
        let gated = || typed.gates.fail_on.iter().filter_map(FailOn::environment);
        check_known(gated(), &known).map_err(|error| error.context("--fail-on"))?;

        let has_login = (typed.cluster.argocd_api.as_ref()).is_some_and(|it| it.on().is_some());
        let names_cluster = typed.cluster.context.is_some() || has_login;
        let names_argocd = names_cluster || typed.cluster.no_cluster || !typed.apps.apps.is_empty();
        let mut chosen = Self::default();
        for name in known {
            let own = config.of_environment(&name);
            let lacks_cluster = own.is_on("no_cluster") && !names_cluster;
            chosen
                .app_paths
                .extend(own.values("apps").iter().map(PathBuf::from));
            if picked.contains(&name) || (picked.is_empty() && !names_argocd) {
                let cli = parse::arguments(own);
                chosen.environments.push(Environment {
                    name,
                    cli,
                    lacks_cluster,
                });
            }
        }
        match gated().find(|name| chosen.names().all(|it| it != *name)) {
            Some(name) => Err(Error::new(format!(
                "--fail-on env:{name} names an environment that this run does not preview"
            ))
            .with_hint(format!("add --env {name}"))),
            None => Ok(chosen),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.environments.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.environments.iter().map(|it| &it.name)
    }

    /// Refuses several, for a `task` that has one result.
    pub fn require_one(&self, task: &str) -> Result<()> {
        if self.environments.len() < 2 {
            return Ok(());
        }
        let names = Vec::from_iter(self.names().map(String::as_str)).join(", ");
        Err(Error::new(format!("{task} works on one environment"))
            .with_hint(format!("pass --env with one of {names}")))
    }

    /// As [`session::run`]. The engines share the checkout, their renders and their downloads.
    pub fn run<T>(
        &self,
        shared: &SharedArgs,
        names: &[String],
        scope: impl Fn(&Cli) -> Scope + Sync,
        work: impl FnOnce(&mut Environments) -> Result<T>,
    ) -> Result<T> {
        let cache = shared.rendering.cache();
        let repository = Repository::discover(shared.sides.directory())?.with_cache(&cache);
        let uncached = |it: &Environment| it.cli.shared.rendering.no_cache;
        let is_needed = self.environments.len() > 1 && self.environments.iter().any(uncached);
        let scratch = is_needed.then(TempDir::new).transpose()?;
        let for_this_run = scratch
            .as_ref()
            .map_or_else(Cache::disabled, |it| Cache::open(it.path()));
        let spinner = Arc::new(Spinner::start(&shared.general, "Looking for apps"));
        let (changes, renders) = (Changes::default(), SharedRenders::default());
        let requests = Vec::from_iter(self.environments.iter().map(|it| {
            let (args, scope) = (&it.cli.shared, scope(&it.cli));
            (it, Request { args, names, scope })
        }));
        let opened = parallel::map(&requests, parallel::WAITING, |(environment, request)| {
            environment.check_cluster()?;
            let (change, connection) = std::thread::scope(|scope| {
                let connection =
                    parallel::spawn(scope, || connect::running(request.args, &spinner));
                (
                    read_change(&changes, request, &repository),
                    connection.join(),
                )
            });
            Ok::<_, Error>((change?, connection?))
        });
        let opened = Vec::from_iter(requests.iter().zip(opened));
        let engines =
            Environments::first_then_others(&opened, |((environment, request), opened)| {
                let cache = match (uncached(environment), shared.rendering.no_cache) {
                    (true, _) => for_this_run.clone(),
                    (false, true) => request.args.rendering.cache(),
                    (false, false) => cache.clone(),
                };
                let engine = opened.clone().and_then(|(change, connection)| {
                    session::engine(request, change, connection, &cache, &renders, &spinner)
                });
                (environment.name.clone(), engine)
            });
        // Sides that no environment can read are the run's failure.
        let each = requests
            .iter()
            .map(|(_, it)| read_change(&changes, it, &repository));
        let change = each.reduce(Result::or).unwrap_or_else(Change::none);
        let result = change.and_then(|change| {
            let mut environments = Environments {
                engines,
                app_paths: self.app_paths.clone(),
                sides: change.revisions(),
            };
            let result = work(&mut environments);
            // Nobody need wait while thousands of apps are freed.
            let _ = std::thread::Builder::new().spawn(move || drop(environments));
            result
        });
        spinner.clear();
        cache.prune();
        result
    }

    /// A gate in the file is for the runs that preview its environment.
    pub fn warn_of_idle_gates(&self, shared: &SharedArgs) {
        for name in shared.gates.fail_on.iter().filter_map(FailOn::environment) {
            if self.names().all(|it| it != name) && !shared.general.quiet {
                console::note(&format!(
                    "{name} is not previewed, so `fail-on: env:{name}` does not apply"
                ));
            }
        }
    }
}

impl Environment {
    fn check_cluster(&self) -> Result<()> {
        match self.lacks_cluster && self.cli.report.mode().is_live() {
            true => Err(
                Error::new("it has no cluster to compare with").with_hint(format!(
                    "give it a `context` in {FILE_NAME}, or pick the others with --env"
                )),
            ),
            false => Ok(()),
        }
    }
}

/// By all that the file can set and that decides the sides.
type Changes = OnceMap<(Option<String>, bool, Vec<String>), Result<Change>>;

fn read_change(
    changes: &Changes,
    request: &Request<'_>,
    repository: &Repository,
) -> Result<Change> {
    let sides = &request.args.sides;
    let key = (sides.base.clone(), sides.no_merge, sides.repo_url.clone());
    changes.get_or_compute(key, || session::read_change(request, repository.clone()))
}
