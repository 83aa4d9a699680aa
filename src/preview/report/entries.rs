//! The report's entry for each app that is shown.

use std::collections::HashSet;

use super::compare::{CompareOptions, Compared, Comparer};
use super::shown::Shown;
use super::{
    causes, existing, futile, impact, live, moves, neighbours, placement, remarks, validity,
};
use crate::control_plane::Access;
use crate::diff::{self, Comparison};
use crate::impact::Assessment;
use crate::live::Provided;
use crate::parallel;
use crate::preview::catalog::{Manager, Manifest};
use crate::preview::evaluate::{Engine, Notes, Outcome, Pass, Settled};
use crate::report::{AppReport, AppStatus, Finding, FindingCode, Mode, Severity};
use crate::side::{Pair, Side};

pub fn entries<'a>(
    engine: &Engine,
    settled: &'a Settled,
    shown: &mut Shown<'a>,
    options: &CompareOptions,
) -> Vec<AppReport> {
    let pass = settled.pass(engine);
    let differ = live::differ(engine, &settled.outcomes, options.mode);
    let comparer = Comparer {
        pass,
        options,
        differ: &differ,
    };
    let threads = match options.mode {
        Mode::Git | Mode::Against => engine.options.concurrency,
        Mode::Live | Mode::ServerSide | Mode::Drift => parallel::WAITING,
    };
    let mut compared = parallel::map(&shown.outcomes, threads, |outcome| {
        comparer.compare(outcome)
    });
    // Parents that the filters hide still decide what is deleted.
    let is_shown = HashSet::<_>::from_iter(shown.outcomes.iter().map(|it| std::ptr::from_ref(*it)));
    let hidden = settled.outcomes.iter().filter(|it| {
        it.is_selected() && !it.plan.is_wanted && !is_shown.contains(&std::ptr::from_ref(*it))
    });
    compared.extend(hidden.map(|outcome| comparer.compare_unseen(outcome)));
    validity::check(pass, &differ, &mut compared, options);
    let assessments = assess(pass, settled, shown, &compared);
    let provided = Provided::by(compared.iter().map(|it| &it.dry_runs));
    compared.truncate(shown.outcomes.len());
    moves::mark(&mut compared, options);

    let finish =
        |(mut compared, (assessment, on_base)): (Compared<'a>, (Assessment, Vec<Finding>))| {
            let outcome = compared.outcome;
            compared.notes.add(compared.dry_runs.settle(&provided));
            let (mut entry, mut notes) = entry(engine, options, compared, assessment);
            existing::mark(&mut notes.findings, &on_base, outcome);
            if let Some(Access::Reached(_, served)) =
                outcome.latest_render().map(|it| &it.destination.access)
            {
                shown.warnings.extend(served.warnings.iter().cloned());
            }
            if !entry.resources.is_empty() {
                let unverified = remarks::unverified_signatures(pass, outcome);
                notes.warnings.extend(unverified);
            }
            shown.warnings.add_about(outcome.id(), notes.warnings);
            entry.errors = shown.fatal(outcome, notes.errors);
            entry.findings = notes.findings;
            entry.status = status(outcome, &entry);
            entry
        };
    let mut apps = Vec::from_iter(std::iter::zip(compared, assessments).map(finish));
    causes::add(pass, settled, shown, &mut apps, options);
    futile::add(pass, settled, shown, &mut apps, options.mode);
    placement::add(settled, shown, &mut apps);
    apps
}

/// What needs all apps at once: each one's assessment, and the findings that its base has.
fn assess(
    pass: Pass<'_>,
    settled: &Settled,
    shown: &mut Shown<'_>,
    compared: &[Compared<'_>],
) -> Vec<(Assessment, Vec<Finding>)> {
    let mut assessments = impact::assess(pass, compared, Side::Target);
    let on_base = existing::on_base(pass, compared, &assessments);
    let (reached, warnings) = neighbours::findings(
        pass,
        &settled.outcomes,
        compared,
        &assessments,
        shown.outcomes.len(),
    );
    shown.warnings.extend(warnings);
    for (assessment, findings) in std::iter::zip(&mut assessments, reached) {
        assessment.findings.extend(findings);
    }
    std::iter::zip(assessments, on_base).collect()
}

fn entry(
    engine: &Engine,
    options: &CompareOptions,
    compared: Compared<'_>,
    assessment: Assessment,
) -> (AppReport, Notes) {
    let Compared {
        outcome,
        comparison,
        mut notes,
        ..
    } = compared;
    let mut entry = AppReport::new(outcome.id().clone(), AppStatus::Unchanged);
    entry.parent.clone_from(&outcome.plan.parent);
    entry.reasons = outcome
        .reasons
        .iter()
        .map(|it| it.summary().to_owned())
        .collect();
    entry.auto_sync = !assessment.is_paused
        && outcome
            .latest_render()
            .is_some_and(|it| it.app.automated_sync().is_some());
    let spec = spec_changes(engine, options, outcome);
    entry.spec_changes = spec
        .resources
        .into_iter()
        .flat_map(|it| it.changes)
        .collect();
    entry.hidden_changes = spec.hidden + comparison.hidden;
    entry.resources = comparison.resources;
    // Only the live object's own annotations make the verdict certain.
    if options.mode.is_live() {
        for resource in &mut entry.resources {
            resource.prune = assessment.prunes.get(&resource.id()).copied();
        }
    }
    // The live object of a resource that moves still bears its former app's mark.
    let only_moves = |it: &Finding| {
        it.code == FindingCode::SharedResource
            && it
                .resource
                .as_ref()
                .is_some_and(|id| assessment.inherited.contains(id))
    };
    notes
        .findings
        .extend(comparison.findings.into_iter().filter(|it| !only_moves(it)));
    if outcome.is_selected() {
        notes.findings.extend(assessment.findings);
        notes.add(remarks::encrypted(engine, outcome));
    }
    drop_superseded(&mut notes.findings);
    notes.findings.sort_by_key(|finding| finding.code);
    notes.findings.dedup();
    (entry, notes)
}

/// A refused object restarts no pods, and the server's own words make ours needless.
fn drop_superseded(findings: &mut Vec<Finding>) {
    let refused = |code| {
        let errors =
            (findings.iter()).filter(|it| it.code == code && it.severity == Severity::Error);
        HashSet::<_>::from_iter(errors.filter_map(|it| it.resource.clone()))
    };
    let [invalid, immutable, rejected] = [
        FindingCode::InvalidManifest,
        FindingCode::ImmutableField,
        FindingCode::DryRunRejected,
    ]
    .map(refused);
    findings.retain(|it| match (it.code, &it.resource) {
        (FindingCode::PodRestart, Some(id)) => !invalid.contains(id) && !immutable.contains(id),
        (FindingCode::InvalidManifest, Some(id)) => {
            it.severity != Severity::Error || !rejected.contains(id)
        }
        _ => true,
    });
}

/// The changes to the app itself. A parent's diff shows the rest of a child's, and counts what is hidden.
fn spec_changes(engine: &Engine, options: &CompareOptions, outcome: &Outcome) -> Comparison {
    let definition = &outcome.plan.definition;
    let Pair {
        base: Some(base),
        target: Some(target),
    } = Pair::from_fn(|side| definition.manifests[side].object())
    else {
        return Comparison::default();
    };
    let is_asked_for = options.mode.is_live() && engine.options.filter.spells_out(outcome.id());
    let live = engine
        .catalog
        .listed
        .get(outcome.id())
        .filter(|_| is_asked_for && definition.manager != Manager::ClusterAsFallback);
    let mut comparison = match live {
        Some(live) => live::own_spec(&live.object, base, target, &options.diff),
        None if definition.is_edited() => {
            diff::compare_objects(Some(base), Some(target), &options.diff)
        }
        None => Comparison::default(),
    };
    if definition.manager.file().is_none() {
        comparison.hidden = 0;
    }
    if definition.manager.file().is_none()
        || matches!(definition.manifests.base, Manifest::Adopted(_))
    {
        comparison.resources.iter_mut().for_each(|it| {
            it.changes
                .retain(|change| change.pointer.starts_with("/spec"))
        });
    }
    comparison
}

fn status(outcome: &Outcome, entry: &AppReport) -> AppStatus {
    let definition = &outcome.plan.definition;
    let is_fixed = entry
        .findings
        .iter()
        .any(|it| it.code == FindingCode::BaseBroken);
    match entry.errors.is_empty() {
        false => AppStatus::Error,
        true if definition.is_added() => AppStatus::Added,
        true if definition.is_removed() => AppStatus::Removed,
        true if is_fixed || !entry.resources.is_empty() || !entry.spec_changes.is_empty() => {
            AppStatus::Modified
        }
        true => AppStatus::Unchanged,
    }
}
