//! Which outcomes the user sees, and all that weakens the answer about them.

use std::collections::{BTreeMap, BTreeSet};

use super::accounts::{self, ChangedFile};
use super::coverage;
use crate::error::Result;
use crate::once::lock;
use crate::preview::catalog::{Manager, repo_references, setup_edits};
use crate::preview::evaluate::{BlindSpot, Engine, Outcome, Settled, parent_failed};
use crate::preview::select::{Reason, files};
use crate::report::{AppError, AppId, Caveats, Hides, Warning, WarningCode, Warnings};
use crate::side::{Pair, Side};
use crate::wording::some_of;

pub struct Shown<'a> {
    pub outcomes: Vec<&'a Outcome>,
    /// Later stages add theirs.
    pub warnings: Warnings,
    engine: &'a Engine,
    settled: &'a Settled,
    by_id: BTreeMap<&'a AppId, Vec<&'a Outcome>>,
}

impl<'a> Shown<'a> {
    /// Fails where the answer would mislead.
    pub fn of(engine: &'a Engine, settled: &'a Settled) -> Result<Self> {
        // Environments are checked together.
        if settled.read_elsewhere.is_none() {
            engine
                .options
                .filter
                .check(settled.outcomes.iter().map(|it| &it.plan))?;
        }
        let mut shown = Self {
            outcomes: Vec::new(),
            warnings: starting_warnings(engine),
            engine,
            settled,
            by_id: BTreeMap::new(),
        };
        if !has_unfollowed_head(engine, &settled.outcomes) {
            // With a base that the user named, only apps at HEAD depend on the guess.
            shown.warnings.retain(|it| {
                it.code != WarningCode::DefaultBranch || it.hides == Hides::Differences
            });
        }
        shown.warnings.extend(coverage::check(engine, settled)?);
        shown.warnings.extend(settled.warnings.iter().cloned());
        shown
            .warnings
            .extend(unless_read(engine, &settled.outcomes));
        for outcome in &settled.outcomes {
            shown.by_id.entry(outcome.id()).or_default().push(outcome);
        }
        let wanted = settled.outcomes.iter().filter(|it| it.plan.is_wanted);
        let ancestors = BTreeSet::from_iter(
            wanted
                .flat_map(|it| shown.lineage(it).skip(1))
                .map(Outcome::id),
        );
        let (unread, unread_manifests) = (
            settled.unread_files(engine),
            settled.unread_manifests(engine),
        );
        for outcome in &settled.outcomes {
            let settings = Pair::from_fn(|side| &outcome.yields.settings[side][..]);
            shown.warnings.extend(setup_edits::unpreviewed(settings));
            let is_ancestor = ancestors.contains(outcome.id());
            if shown.shows(outcome, is_ancestor) {
                shown.outcomes.push(outcome);
            } else if outcome.plan.is_named || is_ancestor || engine.options.filter.is_open_ended()
            {
                let failure = outcome.errors().pop().filter(|_| outcome.is_selected());
                shown
                    .warnings
                    .add_about(outcome.id(), failure.as_ref().map(parent_failed));
            } else {
                continue;
            }
            shown
                .warnings
                .add_about(outcome.id(), outcome.notes.warnings.iter().cloned());
            shown
                .warnings
                .add_about(outcome.id(), coverage::unwatched(engine, &outcome.plan));
            shown.warnings.add_about(
                outcome.id(),
                blind_spot(outcome, &unread, &unread_manifests),
            );
        }
        Ok(shown)
    }

    fn shows(&self, outcome: &Outcome, is_ancestor: bool) -> bool {
        // The spec that its parent is about to give it already shows what these files do.
        let is_covered = |reason: &Reason| {
            let mut namesakes = self.by_id[outcome.id()]
                .iter()
                .filter(|it| it.plan.definition.manager.parent().is_some());
            namesakes.any(|it| {
                it.reasons
                    .iter()
                    .any(|other| other.summary() == reason.summary())
            })
        };
        match (outcome.plan.is_wanted, outcome.is_selected()) {
            _ if outcome.plan.definition.manager == Manager::ClusterAsFallback
                && outcome.reasons.iter().all(is_covered) =>
            {
                false
            }
            (true, is_selected) => is_selected || !outcome.notes.findings.is_empty(),
            // It could have rewritten the spec of an app that was asked for.
            (false, is_selected) => is_selected && is_ancestor && !outcome.errors().is_empty(),
        }
    }

    /// The app, then its ancestors. Apps can be each other's parents, so each comes once.
    fn lineage(&self, outcome: &'a Outcome) -> impl Iterator<Item = &'a Outcome> {
        let mut seen = BTreeSet::new();
        let parent =
            |child: &&'a Outcome| self.by_id.get(child.plan.parent.as_ref()?)?.last().copied();
        std::iter::successors(Some(outcome), parent).take_while(move |it| seen.insert(it.id()))
    }

    /// The errors that fail the run. Those of an app from a new file, which may be only an example
    /// or meant for another cluster, are gaps instead. So are those that a guess may have caused.
    pub fn fatal(&mut self, outcome: &'a Outcome, errors: Vec<AppError>) -> Vec<AppError> {
        let catalog = &self.engine.catalog;
        let is_presumed = |it: &Outcome| match &it.plan.definition.manager {
            Manager::File(path) => {
                catalog.presumed.contains(path) && !catalog.listed.contains_key(it.id())
            }
            _ => false,
        };
        let fails_anyway =
            outcome.outputs.base.error().is_some_and(|it| {
                !it.is_unavailable() && outcome.outputs.target.error() == Some(it)
            });
        let origin = if self.lineage(outcome).any(is_presumed) {
            "a new file that no app renders"
        } else if fails_anyway
            && self
                .lineage(outcome)
                .any(|it| it.plan.definition.is_bootstrap())
        {
            "a chart or kustomization whose installer is unknown"
        } else {
            return errors;
        };
        let gap = |error: AppError| {
            let message = format!(
                "it comes from {origin}, and cannot be previewed: {}",
                error.message
            );
            Warning::new(WarningCode::NewAppFailed, message).hiding(Hides::Differences)
        };
        self.warnings
            .add_about(outcome.id(), errors.into_iter().map(gap));
        Vec::new()
    }

    /// Decides which warnings are gaps, by how much of the change could be behind them.
    pub fn finish(mut self) -> (Caveats, Vec<ChangedFile>) {
        let (engine, settled) = (self.engine, self.settled);
        for change in engine.change().all() {
            self.warnings
                .extend(change.snapshot(Side::Target).warnings());
        }
        self.warnings.extend(engine.tools.fetcher.warnings());
        // A search of the whole repository for apps did go without the submodules.
        if !engine.searched_repo() {
            let fetched = lock(&engine.tools.fetched_submodules);
            let is_absence = |it: &Warning| it.code == WarningCode::Submodule && it.path.is_some();
            self.warnings.retain(|it| {
                !is_absence(it) || it.path.as_ref().is_some_and(|path| !fetched.contains(path))
            });
            // Any app that reads one was selected by it.
            self.warnings.downgrade(is_absence);
        }
        let reaches_apps = settled.outcomes.iter().any(Outcome::is_selected);
        let has_inputs = reaches_apps
            || (engine.change().all())
                .flat_map(|it| &it.files)
                .any(|path| files::could_be_input(path));
        let least_gap = match has_inputs || !engine.options.scope.is_about_change() {
            _ if !settled.unread_files(engine).is_empty() => Hides::UnreadFiles,
            true => Hides::Apps,
            false => {
                self.warnings
                    .retain(|it| it.hides == Hides::Differences || it.code.is_about_the_change());
                Hides::Differences
            }
        };
        let caveats = self.warnings.into_caveats(least_gap);
        let files = accounts::of(engine, settled, &caveats);
        files.iter().for_each(|file| log::info!("{file}"));
        (caveats, files)
    }
}

/// What weakens any answer, before an app is looked at.
pub fn starting_warnings(engine: &Engine) -> Warnings {
    let mut warnings = Warnings::default();
    warnings.extend(
        engine
            .change()
            .warnings
            .iter()
            .chain(engine.plane.warnings())
            .cloned(),
    );
    warnings
}

/// Whether an app of this repository is at `HEAD`, and that is taken not to follow the change.
fn has_unfollowed_head(engine: &Engine, outcomes: &[Outcome]) -> bool {
    let manifests = outcomes.iter().flat_map(|it| it.plan.definition.objects());
    let mut references = manifests.flat_map(repo_references);
    !engine.repo.tracks("HEAD")
        && references.any(|(url, revision)| revision == "HEAD" && engine.change().is_named_by(url))
}

/// The warnings about files of Argo CD's objects, less those that an app turned out to render.
fn unless_read(engine: &Engine, outcomes: &[Outcome]) -> Vec<Warning> {
    let is_rendered = |path: &String| outcomes.iter().any(|it| it.yields.files.contains(path));
    let is_read = |path: &String| {
        let mut read = outcomes.iter().flat_map(Outcome::read_files);
        read.any(|it| it == path)
    };
    let of_apps = engine
        .catalog
        .warnings
        .iter()
        .filter(|it| !it.path.as_ref().is_some_and(is_rendered));
    let of_setup = engine
        .setup
        .warnings
        .iter()
        .filter(|it| !it.path.as_ref().is_some_and(is_read));
    of_apps.chain(of_setup).cloned().collect()
}

fn blind_spot(
    outcome: &Outcome,
    unread: &[String],
    unread_manifests: &[String],
) -> Option<Warning> {
    let warning = match outcome
        .blind_spot
        .as_ref()
        .filter(|_| outcome.plan.is_wanted)?
    {
        BlindSpot::Plugin(plugin) if !unread.is_empty() => {
            let message = format!(
                "{plugin} may not run, so there is no preview of whether it reads {}",
                some_of(unread)
            );
            Warning::new(WarningCode::PluginNotRun, message)
                .with_hint("allow it with --plugin FILE or --allow-exec")
        }
        BlindSpot::Remote if !unread_manifests.is_empty() && !outcome.is_selected() => {
            let message = format!(
                "its source in another repository was not fetched to see whether it reads {}",
                some_of(unread_manifests)
            );
            Warning::new(WarningCode::NotChecked, message).with_hint("--all fetches every source")
        }
        BlindSpot::Plugin(_) | BlindSpot::Remote => return None,
    };
    Some(warning.hiding(Hides::Differences))
}
