//! Says when the comparison itself is off: the base is older than the cluster, or an app that
//! changes is in trouble already.

use std::collections::HashMap;

use super::shown::Shown;
use crate::control_plane::ListedApp;
use crate::git::{Ancestry, Tip};
use crate::preview::catalog::{Manager, sources};
use crate::preview::evaluate::{Engine, Outcome};
use crate::report::{AppError, AppId, AppReport, AppStatus, ErrorSide, Warning, WarningCode};

/// Looks each commit up once.
pub struct Lags<'a> {
    engine: &'a Engine,
    known: HashMap<&'a str, Option<Ancestry>>,
}

/// A commit that Argo CD has, and the base lacks.
#[derive(Clone, Copy)]
struct Lag<'a> {
    commit: &'a str,
    ancestry: Ancestry,
}

/// `apps` are in the order of `shown.outcomes`.
pub fn add(engine: &Engine, shown: &mut Shown<'_>, apps: &mut [AppReport]) {
    let mut lags = Lags::new(engine);
    for (outcome, app) in std::iter::zip(&shown.outcomes, apps) {
        let mut warnings = Vec::from_iter(lags.check(outcome, &mut app.errors));
        if !matches!(app.status, AppStatus::Unchanged | AppStatus::Error) {
            warnings.extend(listed(engine, outcome).and_then(trouble));
        }
        shown.warnings.add_about(outcome.id(), warnings);
    }
}

/// A parent in another cluster may have a child of the same name as one of this Argo CD's.
fn listed<'a>(engine: &'a Engine, outcome: &Outcome) -> Option<&'a ListedApp> {
    let is_namesake = match &outcome.plan.definition.manager {
        Manager::RemoteParent(parent) => engine.catalog.listed_parent(outcome.id()) != Some(parent),
        _ => false,
    };
    engine
        .catalog
        .listed
        .get(outcome.id())
        .filter(|_| !is_namesake)
}

/// Argo CD's own message is left out, since it can quote a Secret.
fn trouble(app: &ListedApp) -> Option<Warning> {
    let message = match (app.state.is_degraded, app.state.last_sync_failed) {
        (true, true) => "already Degraded in the cluster, and the last sync failed",
        (true, false) => "already Degraded in the cluster",
        (false, true) => "the last sync failed, so the cluster may not have all of the base",
        (false, false) => return None,
    };
    Some(Warning::new(WarningCode::Unhealthy, message).with_hint("`argocd app get` says why"))
}

impl<'a> Lags<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            known: HashMap::new(),
        }
    }

    /// The warning for an app that is ahead of the base. Errors that this explains are reworded.
    pub fn check(&mut self, outcome: &Outcome, errors: &mut [AppError]) -> Option<Warning> {
        let own = listed(self.engine, outcome).and_then(|it| self.of(it));
        let is_clusters = matches!(
            outcome.plan.definition.manager,
            Manager::Cluster | Manager::ClusterAsFallback
        );
        let fails_on_base = (outcome.outputs.base.error()).is_some_and(|it| !it.is_unavailable());
        if is_clusters
            && fails_on_base
            && self.follows_base(outcome.id())
            && let Some(lag) = own
                .or_else(|| self.of_any_app())
                .or_else(|| self.of_default_branch())
        {
            let base = &self.engine.change().sides.base.label;
            for error in errors.iter_mut().filter(|it| it.side != ErrorSide::Live) {
                error.message = format!(
                    "its spec comes from the cluster, and {base} is probably too old for it: {}",
                    error.message
                );
                error.hint = Some(self.remedy(lag).to_owned());
            }
        }
        own.map(|lag| self.warning(lag))
    }

    fn follows_base(&self, id: &AppId) -> bool {
        let listed = self.engine.catalog.listed.get(id);
        listed.is_some_and(|it| self.following(it).next().is_some())
    }

    /// The positions of the sources that follow the base's branch.
    fn following(&self, app: &'a ListedApp) -> impl Iterator<Item = usize> + use<'a> {
        let (engine, branches) = (self.engine, &self.engine.change().branches);
        let follows = move |(index, source): (usize, &serde_json::Value)| {
            let revision = source["targetRevision"].as_str().unwrap_or_default();
            let is_other = |branch: &String| {
                revision.trim_start_matches("refs/heads/") == branch
                    && branches.base.as_ref() != Some(branch)
            };
            let is_other_branch = branches.base.is_some()
                && (branches.target.iter().chain(&engine.options.tracked)).any(is_other);
            let is_here = engine.change().is_named_by(source["repoURL"].as_str()?);
            (is_here && engine.repo.tracks(revision) && !is_other_branch).then_some(index)
        };
        // A hydrated app is synced to a commit of another branch.
        let is_hydrated = app.object.value()["spec"].get("sourceHydrator").is_some();
        let sources = sources(&app.object).iter().filter(move |_| !is_hydrated);
        sources.enumerate().filter_map(follows)
    }

    fn of(&mut self, app: &'a ListedApp) -> Option<Lag<'a>> {
        let mut commits = self
            .following(app)
            .filter_map(|it| app.state.revisions.get(it));
        commits.find_map(|commit| self.at(commit))
    }

    fn of_any_app(&mut self) -> Option<Lag<'a>> {
        let engine = self.engine;
        engine.catalog.listed.values().find_map(|it| self.of(it))
    }

    /// Where no status tells, the branch itself may have moved on from a base that is a commit.
    fn of_default_branch(&self) -> Option<Lag<'a>> {
        let repository = self.engine.change().repository.as_ref()?;
        let tip = Tip::base(repository, None).ok()?.commit?;
        let base = &self.engine.repo.commits.base;
        let is_behind =
            tip != *base && repository.ancestry(base, &tip).ok()? == Some(Ancestry::Held);
        is_behind.then_some(Lag {
            commit: "",
            ancestry: Ancestry::Beyond,
        })
    }

    fn at(&mut self, commit: &'a str) -> Option<Lag<'a>> {
        let engine = self.engine;
        let look_up = || {
            let repository = engine.change().repository.as_ref()?;
            let found = repository.ancestry(commit, &engine.repo.commits.base);
            found
                .inspect_err(|error| log::debug!("{commit}: {error}"))
                .ok()?
        };
        let ancestry = (*self.known.entry(commit).or_insert_with(look_up))?;
        (ancestry != Ancestry::Held).then_some(Lag { commit, ancestry })
    }

    fn warning(&self, lag: Lag) -> Warning {
        let engine = self.engine;
        let (label, commit) = (&engine.change().sides.base.label, &engine.repo.commits.base);
        let base = format!("the base, {label} at {commit:.7},");
        let cause = match lag.ancestry {
            Ancestry::MissingOrCutOff => {
                format!("which this shallow clone lacks, so {base} may be")
            }
            Ancestry::Missing => format!("which this clone lacks, so {base} is"),
            Ancestry::Beyond | Ancestry::Held => format!("and {base} is"),
        };
        let message = format!(
            "Argo CD is at commit {:.7}, {cause} behind it; what was merged since can show as a difference",
            lag.commit
        );
        Warning::new(WarningCode::BehindCluster, message).with_hint(self.remedy(lag))
    }

    fn remedy(&self, lag: Lag) -> &'static str {
        let change = self.engine.change();
        let is_remote =
            (change.branches.base.as_ref()).is_some_and(|it| *it != change.sides.base.label);
        match is_remote && lag.ancestry != Ancestry::Beyond {
            true => "run `git fetch`",
            false => "run `git fetch`, then bring your branches up to date, or name a newer --base",
        }
    }
}
