//! Evaluates an ApplicationSet: what its generators read, and its Applications on each side.

use std::collections::BTreeSet;

use super::engine::{Engine, Pass};
use super::inputs::pinned_finding;
use super::outcome::{Notes, Outcome, Output, State, parent_failed};
use super::set_world::SetWorld;
use super::{children, parents, standing};
use crate::appset::{
    self, ApplicationSet, Controller, Existing, Expansion, GitRead, Reads, Reconciled,
};
use crate::error::Error;
use crate::manifest::Resource;
use crate::preview::catalog::Change;
use crate::preview::graph::Plan;
use crate::preview::select::{self, Action, Decision, Facts, Reason};
use crate::report::{AppId, AppKind, ErrorSide, Finding, FindingCode, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// One mistake in a template can spoil thousands of apps alike.
const INVALID_APPS_NAMED: usize = 10;
const OTHER_SETUP: &str = "a project or cluster that its apps name was added or removed";

pub(super) fn evaluate(pass: Pass<'_>, plan: &Plan) -> Outcome {
    let engine = pass.engine;
    let sets =
        Pair::from_fn(|side| State::parse(&plan.definition.manifests[side], ApplicationSet::parse));
    let (mut notes, mut pinned_files) = (standing::notes(plan), Vec::new());
    let Decision {
        action,
        mut reasons,
    } = decide(pass, plan, &sets, &mut notes, &mut pinned_files);

    let expand = |side| {
        sets[side].and_then(|set| appset::expand(set, &SetWorld::new(engine, pass.setups, side)))
    };
    let _task = (action != Action::Skip).then(|| engine.options.progress.task(&plan.id));
    let expansions = match action {
        Action::Skip | Action::Blocked => Pair::default(),
        Action::DiscoverChildren | Action::RenderTarget => Pair::both(expand(Side::Target)),
        Action::RenderBoth | Action::Probe => Pair::in_parallel(expand),
    };
    let invalid = |side: Side| expansions[side].ready().map(|it| &it.invalid);
    if action == Action::Probe && invalid(Side::Base) != invalid(Side::Target) {
        reasons.push(Reason::other(OTHER_SETUP));
    }
    let reconciled = reconcile(pass, &plan.id, &sets, &expansions);
    let latest = expansions.target.ready().or(expansions.base.ready());
    notes
        .warnings
        .extend(latest.into_iter().flat_map(|it| it.warnings.clone()));
    if reasons.is_empty() {
        notes.warnings.retain(|it| it.hides > Hides::Nothing);
    } else if let (Some(expansion), Some(reconciled)) =
        (expansions.target.ready(), reconciled.target.ready())
    {
        invalid_apps(expansion)
            .into_iter()
            .for_each(|error| notes.fail(ErrorSide::Target, error));
        notes.findings.extend(generation_findings(expansion));
        let skipped = reconciled
            .warnings
            .iter()
            .map(|it| Warning::new(WarningCode::IgnoreRule, it));
        notes.add((withheld_changes(reconciled), skipped.collect()));
    }
    let outputs = reconciled.map(|side| side.and_then(|it| Ok(Output::Generated(it.apps.clone()))));
    let (outputs, yields) = children::of(engine, &plan.id, outputs);
    let mut outcome = Outcome {
        plan: plan.clone(),
        reasons,
        outputs,
        notes,
        yields,
        pinned_files,
        blind_spot: None,
    };
    if let Some(error) = outcome.errors().last().filter(|_| !outcome.is_selected()) {
        outcome.notes.warnings.push(parent_failed(error));
    }
    outcome
}

fn decide(
    pass: Pass<'_>,
    plan: &Plan,
    sets: &Pair<State<ApplicationSet>>,
    notes: &mut Notes,
    pinned: &mut Vec<String>,
) -> Decision {
    let (engine, Pair { base, target }) = (pass.engine, pass.setups);
    let sides = sets
        .iter()
        .rev()
        .take(if plan.definition.is_edited() { 2 } else { 1 });
    let reads = Vec::from_iter(sides.filter_map(State::ready).map(Reads::of));
    let mut followed = BTreeSet::new();
    let generators = reads.iter().flat_map(|reads| &reads.git);
    for (git, repo) in generators.flat_map(|git| engine.repo.all().map(move |repo| (git, repo))) {
        let files = changed_files(engine, &repo.change, git);
        match git.revision().filter(|revision| !repo.tracks(revision)) {
            None => followed.extend(files),
            Some(revision) if git.repo_url().is_some() => {
                notes
                    .findings
                    .extend(pinned_finding("its git generator", &files, revision));
                pinned.extend(files);
            }
            Some(_) => {}
        }
    }
    let mut edits = Vec::from_iter(
        standing::edit(plan)
            .into_iter()
            .chain(followed.iter().map(|it| Reason::file(it))),
    );
    let has_other_clusters = base.has_other_clusters_than(target);
    if has_other_clusters && reads.iter().any(|reads| reads.clusters) {
        edits.push(Reason::other("a cluster Secret changed"));
    }
    let has_git = reads.iter().any(|reads| !reads.git.is_empty());
    edits.extend(edited_params(pass, has_git));
    // Asking a git host's API on the mere chance would slow every such change down.
    let may_turn_invalid = (has_other_clusters || base.has_other_projects_than(target))
        && reads.iter().all(|it| !it.apis);
    select::decide(&Facts {
        goal: pass.goal,
        is_wanted: plan.is_wanted,
        files: &[],
        edits,
        request: standing::request(engine, plan).or_else(|| standing::upgrade(engine)),
        suspicions: Vec::from_iter(may_turn_invalid.then(|| Reason::other(OTHER_SETUP))),
        needs_plugin: false,
        reads_elsewhere: false,
        has_unlisted_children: parents::has_unlisted_children(engine, plan),
        may_be_parent: &|| true,
    })
}

/// The edited keys of `argocd-cmd-params-cm` that reach a set. Only those that sets read are edited
/// on a side at all.
fn edited_params(pass: Pass<'_>, has_git: bool) -> Vec<Reason> {
    let Pair { base, target } = Pair::from_fn(|side| &pass.setups[side].settings().params);
    let keys = BTreeSet::from_iter(base.keys().chain(target.keys())).into_iter();
    let is_for_git = |key: &str| key.starts_with("reposerver.") || key.contains(".git.");
    keys.filter(|key| base.get(*key) != target.get(*key) && (has_git || !is_for_git(key)))
        .map(|key| Reason::other(format!("{key} in argocd-cmd-params-cm")))
        .collect()
}

/// The changed files that a git generator would see change if it followed the change.
fn changed_files(engine: &Engine, change: &Change, git: &GitRead) -> Vec<String> {
    if change.files.is_empty() || git.repo_url().is_some_and(|url| !change.is_named_by(url)) {
        return Vec::new();
    }
    let trees = [change.snapshot(Side::Base), change.snapshot(Side::Target)];
    // When in doubt, select: expanding the set then reports what is wrong.
    let files = git.reached_by(&change.files, trees, engine.settings());
    let files = files.map_or_else(|_| change.files.clone(), Vec::from_iter);
    files.iter().map(|path| change.label(path)).collect()
}

/// The base acts on what the cluster has, and the target on what the base leaves.
fn reconcile(
    pass: Pass<'_>,
    id: &AppId,
    sets: &Pair<State<ApplicationSet>>,
    expansions: &Pair<State<Expansion>>,
) -> Pair<State<Reconciled>> {
    if let State::NotAskedFor = expansions.target {
        return Pair::default();
    }
    let engine = pass.engine;
    let controller = |side: Side| Controller {
        settings: pass.setups[side].settings(),
        jq: &engine.tools.jq,
    };
    let live = |name: &str| {
        let app =
            engine
                .catalog
                .listed
                .get(&AppId::new(AppKind::Application, &id.namespace, name)?)?;
        let is_anothers = |owner: &AppId| {
            owner.kind == AppKind::ApplicationSet
                && owner != id
                && engine.catalog.listed.contains_key(owner)
        };
        (!app.owner.as_ref().is_some_and(is_anothers)).then(|| app.object.clone())
    };
    let act = |side: Side, owned: &[Resource]| match expansions[side].ready() {
        Some(expansion) => sets[side].and_then(|set| {
            controller(side).reconcile(set, expansion, &Existing { owned, live: &live })
        }),
        None => expansions[side].and_then(|_| Ok(Reconciled::default())),
    };
    let in_cluster = Vec::from_iter(
        engine
            .catalog
            .listed_children(id)
            .map(|app| app.object.clone()),
    );
    let base = act(Side::Base, &in_cluster);
    let left = base.ready().map_or(&in_cluster, |base| &base.apps);
    let target = match (&sets.target, sets.base.ready()) {
        (State::Absent, Some(deleted))
            if controller(Side::Target).keeps_apps_of_deleted(deleted) =>
        {
            State::Ready(Reconciled {
                apps: left.clone(),
                held_by_policy: left.iter().map(|app| app.name().to_owned()).collect(),
                ..Reconciled::default()
            })
        }
        _ => act(Side::Target, left),
    };
    Pair { base, target }
}

pub fn invalid_apps(expansion: &Expansion) -> Vec<Error> {
    let mut invalid = expansion.invalid.iter();
    let named = invalid.by_ref().take(INVALID_APPS_NAMED);
    let mut errors: Vec<_> = named.map(|app| app.error.clone()).collect();
    if invalid.len() > 0 {
        errors.push(Error::new(format!(
            "{} more generated Applications are invalid",
            invalid.len()
        )));
    }
    errors
}

pub fn generation_findings(expansion: &Expansion) -> Vec<Finding> {
    let mut findings = Vec::new();
    if expansion.apps.is_empty() && expansion.invalid.is_empty() {
        findings.push(Finding::new(
            FindingCode::NoApplications,
            "its generators yield no Application",
        ));
    }
    if let Some(function) = expansion.varying_function {
        let message = format!(
            "its templates call {function}, so its Applications differ each time they are generated"
        );
        findings.push(Finding::new(FindingCode::Volatile, message));
    }
    findings
}

fn withheld_changes(reconciled: &Reconciled) -> Vec<Finding> {
    let (held, partly) = (&reconciled.held_by_policy, &reconciled.partly_updated);
    let messages = [
        (
            held,
            format!(
                "its sync policy keeps {} from being updated or deleted",
                some_of(held)
            ),
        ),
        (
            partly,
            format!(
                "preserved or ignored fields of {} keep their present values",
                some_of(partly)
            ),
        ),
    ];
    let messages = messages.into_iter().filter(|(apps, _)| !apps.is_empty());
    messages
        .map(|(_, message)| Finding::new(FindingCode::IgnoredByArgocd, message))
        .collect()
}
