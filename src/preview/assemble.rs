//! From the settled graph to the report.

use std::collections::{BTreeSet, HashSet};

use super::compare::{CompareOptions, Compared, Comparer};
use super::dangers;
use super::engine::{Engine, Goal};
use super::evaluate::Pass;
use super::outcome::Outcome;
use super::shown::{Shown, without_repeats};
use crate::error::Result;
use crate::impact::Assessment;
use crate::live::Differ;
use crate::parallel;
use crate::report::{AppError, AppId, AppReport, AppStatus, Finding, FindingCode, Mode, Report};
use crate::side::Side;

impl Engine {
    pub fn report(&self, mut options: CompareOptions) -> Result<Report> {
        options.diff = options.diff.with_settings(&self.settings);
        let settled = self.settle(Goal::Compare);
        let mut shown = Shown::of(self, &settled)?;
        let differ = Differ::new(self.settings.clone(), self.options.cache.clone());
        let comparer = Comparer {
            pass: Pass {
                engine: self,
                goal: Goal::Compare,
                registries: &settled.registries,
            },
            options: &options,
            differ: &differ,
        };
        let mut apps = Vec::new();
        for (outcome, mut app) in entries(&comparer, &settled.outcomes, &shown.outcomes) {
            if shown.is_presumed(self, outcome) {
                shown.warnings.extend(as_warnings(&app.id, &mut app.errors));
            }
            app.status = status(&app);
            shown.warnings.extend(
                outcome
                    .latest_render()
                    .iter()
                    .flat_map(|render| render.place.warnings.clone()),
            );
            apps.push(app);
        }
        shown.warnings.extend(differ.warnings());
        let known: BTreeSet<_> = settled
            .outcomes
            .iter()
            .map(|outcome| &outcome.plan.id)
            .collect();
        let (base, target) = (
            self.repo.revision(Side::Base),
            self.repo.revision(Side::Target),
        );
        Ok(Report::new(
            options.mode,
            base,
            target,
            apps,
            without_repeats(shown.warnings),
            known.len(),
        ))
    }
}

/// The entries of the shown outcomes. Parents that the filters hide still decide what is deleted.
fn entries<'a>(
    comparer: &Comparer<'_>,
    all: &'a [Outcome],
    shown: &[&'a Outcome],
) -> Vec<(&'a Outcome, AppReport)> {
    let is_shown: HashSet<_> = shown
        .iter()
        .map(|outcome| std::ptr::from_ref(*outcome))
        .collect();
    let hidden = all.iter().filter(|outcome| {
        outcome.is_selected() && !is_shown.contains(&std::ptr::from_ref(*outcome))
    });
    let threads = match comparer.options.mode {
        Mode::Git => comparer.pass.engine.options.concurrency,
        Mode::Live | Mode::ServerSide => parallel::WAITING,
    };
    let mut compared = parallel::map(shown, threads, |outcome| comparer.compare(outcome));
    compared.extend(hidden.map(|outcome| comparer.compare_unseen(outcome)));
    let assessments = dangers::assess(comparer.pass, &compared);
    compared.truncate(shown.len());
    let finish = |(compared, assessment): (Compared<'a>, _)| {
        (compared.outcome, entry(comparer, compared, assessment))
    };
    std::iter::zip(compared, assessments).map(finish).collect()
}

fn entry(comparer: &Comparer<'_>, compared: Compared<'_>, assessment: Assessment) -> AppReport {
    let Compared {
        outcome,
        mut report,
        comparison,
        ..
    } = compared;
    report.resources = comparison.resources;
    // Only the live object's own annotations make the verdict certain.
    if comparer.options.mode != Mode::Git {
        for resource in &mut report.resources {
            resource.prune = assessment.prunes.get(&resource.id()).copied();
        }
    }
    report.hidden_changes += comparison.hidden;
    // The live object of a resource that moves still bears its former app's mark.
    let only_moves = |finding: &Finding| {
        let mut inherited = assessment.inherited.iter();
        finding.code == FindingCode::SharedResource
            && inherited.any(|id| finding.resource.as_ref() == Some(id))
    };
    let findings = comparison.findings.into_iter();
    report
        .findings
        .extend(findings.filter(|finding| !only_moves(finding)));
    if outcome.is_selected() {
        report.findings.extend(assessment.findings);
    }
    if let Some(render) = outcome.render(Side::Target) {
        report
            .findings
            .extend(comparer.differ.refusals(&render.app));
    }
    report.findings.sort_by_key(|finding| finding.code);
    report.findings.dedup();
    report
}

fn status(app: &AppReport) -> AppStatus {
    let is_fixed = app
        .findings
        .iter()
        .any(|finding| finding.code == FindingCode::BaseBroken);
    match app.status {
        _ if !app.errors.is_empty() => AppStatus::Error,
        AppStatus::Unchanged
            if is_fixed || !app.resources.is_empty() || !app.spec_changes.is_empty() =>
        {
            AppStatus::Modified
        }
        status => status,
    }
}

/// Takes the errors of an app that is only presumed to be applied.
pub fn as_warnings(id: &AppId, errors: &mut Vec<AppError>) -> Vec<String> {
    let warning = |error: AppError| {
        format!(
            "{id} comes from a new file that no app renders, and cannot be previewed: {}",
            error.message
        )
    };
    errors.drain(..).map(warning).collect()
}
