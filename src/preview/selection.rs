//! Whether the change reaches an Application, by what the app really reads.

use super::cluster_edits;
use super::engine::Engine;
use super::evaluate::Pass;
use super::outcome::{Outcome, Reason};
use super::project_edits;
use super::submodules::AppSources;
use crate::argocd::{Application, Source};
use crate::error::{Error, Result};
use crate::render::{self, Inputs};
use crate::report::{AppId, Finding, FindingCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

#[derive(Default)]
pub struct Selection {
    /// Of the sides that were asked. The target is asked only when it can differ from the base.
    pub inputs: Pair<Option<Inputs>>,
    /// What the app would read here if none of its sources were pinned, where one is.
    pub pinned_inputs: Option<Inputs>,
    pub may_differ: bool,
    /// It needs a plugin that may not run, and nothing of its own changed.
    pub is_blocked: bool,
}

/// Adds to the outcome's reasons, findings and warnings.
pub fn select(
    pass: Pass<'_>,
    apps: &Pair<Option<Result<Application>>>,
    outcome: &mut Outcome,
) -> Selection {
    let engine = pass.engine;
    let app = |side: Side| apps[side].as_ref().and_then(|app| app.as_ref().ok());
    let mut gap = None;
    let mut inputs = |side| app(side).map(|app| followed_inputs(pass, app, side, &mut gap));
    let reached = |inputs: &Option<Inputs>| {
        inputs
            .iter()
            .flat_map(|one| one.reached_by(&engine.repo.changed))
            .collect::<Vec<_>>()
    };

    let mut selection = Selection::default();
    let is_edited = outcome.plan.definition.is_edited();
    selection.inputs.base = inputs(Side::Base);
    let mut reasons = reached(&selection.inputs.base);
    if is_edited || !reasons.is_empty() {
        selection.inputs.target = inputs(Side::Target);
        reasons = merged(reached(&selection.inputs.target), reasons);
    }
    let Some(app) = app(Side::Target).or(app(Side::Base)) else {
        selection.may_differ = is_edited;
        return selection;
    };
    selection.pinned_inputs = note_pinned(engine, app, &reasons, outcome);
    note_undeclared(&reasons, outcome);

    let blocked = selection.inputs.latest().and_then(Inputs::blocked);
    if let Some(plugin) =
        blocked.filter(|_| !is_edited && reasons.iter().all(|reason| reason.assumed))
    {
        selection.is_blocked = !outcome.is_selected();
        if selection.is_blocked && !reasons.is_empty() && outcome.plan.wanted {
            outcome.skipped_for = Some(plugin.to_owned());
        }
        return selection;
    }
    let mut found: Vec<_> = reasons
        .into_iter()
        .map(|reason| Reason::Files(reason.chain))
        .collect();
    found.extend(reasons_beyond_inputs(engine, app, &selection));
    selection.may_differ = is_edited || !found.is_empty();
    found.append(&mut outcome.reasons);
    found.dedup_by(|one, other| one.summary() == other.summary());
    outcome.reasons = found;
    if !outcome.is_selected() {
        let reason = tightened_rule(pass, app, &outcome.plan.id);
        outcome.reasons.extend(reason.map(Reason::Other));
    }
    if let Some(gap) = gap.filter(|_| !outcome.is_selected() && outcome.plan.wanted) {
        let id = &outcome.plan.id;
        let warning = format!("{id} may read more of the change than is known: {gap}");
        outcome.warnings.push(warning);
    }
    selection
}

/// What can change a render though none of its files did: a new tool, or a link that Argo CD refuses.
fn reasons_beyond_inputs(engine: &Engine, app: &Application, selection: &Selection) -> Vec<Reason> {
    let upgraded = selection.inputs.latest().and_then(Inputs::upgraded_tool);
    let mut reasons = Vec::from_iter(upgraded.map(|flag| Reason::Other(flag.to_owned())));
    let mut sources = app.sources().iter();
    if sources.any(|source| engine.repo.is_followed_by(source)) {
        let links = engine.refused_links.iter();
        reasons.extend(links.map(|link| Reason::Files(vec![link.clone()])));
    }
    reasons
}

/// The edit that may shut the app out, which leaves its render as it is.
fn tightened_rule(pass: Pass<'_>, app: &Application, id: &AppId) -> Option<String> {
    if project_edits::may_deny(pass, app, id) {
        return Some(format!("its project {} changed", app.project()));
    }
    cluster_edits::may_deny(pass, app, id).then(|| "its cluster's Secret changed".to_owned())
}

/// `gap` receives the reason why some of them may be missing.
fn followed_inputs(
    pass: Pass<'_>,
    app: &Application,
    side: Side,
    gap: &mut Option<Error>,
) -> Inputs {
    let sources = AppSources {
        engine: pass.engine,
        app,
        registry: &pass.registries[side],
        side,
    };
    *gap = sources.gap();
    let local = |source: &Source| sources.followed(source);
    pass.engine.renderer.inputs(app, &local)
}

/// One reason per changed file; an exact one beats one that is only assumed.
fn merged(mut reasons: Vec<render::Reason>, more: Vec<render::Reason>) -> Vec<render::Reason> {
    reasons.extend(more);
    reasons.sort_by(|a, b| (a.chain.last(), a.assumed).cmp(&(b.chain.last(), b.assumed)));
    reasons.dedup_by(|later, first| later.chain.last() == first.chain.last());
    reasons
}

fn changed_files<'a>(reasons: impl Iterator<Item = &'a render::Reason>) -> Vec<&'a str> {
    reasons
        .filter_map(|reason| reason.chain.last())
        .map(String::as_str)
        .collect()
}

fn note_undeclared(reasons: &[render::Reason], outcome: &mut Outcome) {
    let files = changed_files(reasons.iter().filter(|reason| reason.undeclared));
    if !files.is_empty() {
        let message = format!(
            "manifest-generate-paths leaves out {}, so Argo CD may not notice this change",
            some_of(&files)
        );
        outcome
            .findings
            .push(Finding::new(FindingCode::UndeclaredPath, message));
    }
}

fn note_pinned(
    engine: &Engine,
    app: &Application,
    followed: &[render::Reason],
    outcome: &mut Outcome,
) -> Option<Inputs> {
    let repo = &engine.repo;
    let pinned = app
        .sources()
        .iter()
        .find(|source| !repo.tracks(&source.target_revision) && repo.holds(source))?;
    let as_if_followed = |source: &Source| {
        repo.holds(source)
            .then(|| repo.snapshot(Side::Base).clone())
    };
    let inputs = engine.renderer.inputs(app, &as_if_followed);
    let followed = changed_files(followed.iter());
    let reached = inputs.reached_by(&repo.changed);
    let mut files = changed_files(reached.iter().filter(|reason| !reason.assumed));
    files.retain(|file| followed.binary_search(file).is_err());
    if !files.is_empty() {
        let revision = match pinned.target_revision.as_str() {
            "" => "HEAD",
            revision => revision,
        };
        let message = format!(
            "it reads {} at {revision}, which this change does not move",
            some_of(&files)
        );
        outcome
            .findings
            .push(Finding::new(FindingCode::Pinned, message));
    }
    Some(inputs)
}
