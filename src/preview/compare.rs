//! One selected app's entry in the report.

use super::application::render_again;
use super::desired::{self, Desired};
use super::evaluate::Pass;
use super::outcome::{Outcome, RenderedApp};
use super::{lint, notes, versus_live};
use crate::diff::{self, Comparison, Renders};
use crate::error::{Error, Result};
use crate::live::Differ;
use crate::manifest::Resource;
use crate::report::{
    AppError, AppReport, AppStatus, Change, ErrorSide, Finding, FindingCode, Mode,
};
use crate::side::{Pair, Side};

pub struct CompareOptions {
    pub mode: Mode,
    pub diff: diff::Options,
    /// Shell commands that each side's manifests are piped to.
    pub lint: Vec<String>,
}

pub struct Comparer<'a> {
    pub pass: Pass<'a>,
    pub options: &'a CompareOptions,
    pub differ: &'a Differ,
}

/// An entry that still lacks its resources, which findings across apps need first.
pub struct Compared<'a> {
    pub outcome: &'a Outcome,
    pub report: AppReport,
    pub desired: Pair<Desired>,
    pub comparison: Comparison,
}

impl Comparer<'_> {
    pub fn compare<'a>(&self, outcome: &'a Outcome) -> Compared<'a> {
        let mut compared = Compared {
            outcome,
            report: self.heading(outcome),
            desired: Pair::default(),
            comparison: Comparison::default(),
        };
        let Pair { base, target } = self.desired(outcome);
        let base_error = base.as_ref().err().cloned();
        compared.desired.base = base.unwrap_or_default();
        let result = match target {
            Ok(target) => {
                compared.desired.target = target;
                self.differences(&mut compared)
            }
            Err(error) => {
                let on_base = base_error
                    .clone()
                    .map(|error| AppError::new(ErrorSide::Base, error));
                compared.report.errors.extend(on_base);
                Err(AppError::new(ErrorSide::Target, error))
            }
        };
        match (result, base_error) {
            (Err(error), _) => compared.report.errors.push(error),
            (Ok(()), Some(error)) => compared.report.findings.push(base_broken(outcome, &error)),
            (Ok(()), None) => {}
        }
        self.scrub(&mut compared);
        compared
    }

    /// Enough of an app that the filters hide for the findings about others.
    pub fn compare_unseen<'a>(&self, outcome: &'a Outcome) -> Compared<'a> {
        let Pair { base, target } = self.desired(outcome);
        let (base, target) = (base.unwrap_or_default(), target.unwrap_or_default());
        let comparison = match target.was_produced {
            true => diff::compare(&base.managed, &target.managed, &self.options.diff),
            false => Comparison::default(),
        };
        Compared {
            outcome,
            report: AppReport::new(outcome.plan.id.clone(), AppStatus::Unchanged),
            desired: Pair { base, target },
            comparison,
        }
    }

    fn heading(&self, outcome: &Outcome) -> AppReport {
        let status = match outcome.plan.definition.manifests {
            Pair { base: None, .. } => AppStatus::Added,
            Pair { target: None, .. } => AppStatus::Removed,
            _ => AppStatus::Unchanged,
        };
        let mut report = AppReport::new(outcome.plan.id.clone(), status);
        report.parent.clone_from(&outcome.plan.parent);
        report.reasons = outcome
            .reasons
            .iter()
            .map(|reason| reason.summary().to_owned())
            .collect();
        report.findings.clone_from(&outcome.findings);
        let errors = outcome.errors.iter().cloned();
        report
            .errors
            .extend(errors.map(|error| AppError::new(ErrorSide::Target, error)));
        report.auto_sync = outcome
            .latest_render()
            .is_some_and(|one| one.app.automated_sync().is_some());
        (report.spec_changes, report.hidden_changes) = self.spec_changes(outcome);
        report
    }

    /// The changes, and how many are hidden. A parent's diff shows and counts a child's.
    fn spec_changes(&self, outcome: &Outcome) -> (Vec<Change>, usize) {
        let definition = &outcome.plan.definition;
        let Pair {
            base: Some(base),
            target: Some(target),
        } = &definition.manifests
        else {
            return (Vec::new(), 0);
        };
        if !definition.is_edited() {
            return (Vec::new(), 0);
        }
        let comparison = diff::compare_objects(Some(base), Some(target), &self.options.diff);
        let between_files = definition.file().is_some() && !definition.is_adopted;
        let changes = comparison
            .resources
            .into_iter()
            .flat_map(|resource| resource.changes);
        let changes = changes.filter(|change| between_files || change.pointer.starts_with("/spec"));
        (
            changes.collect(),
            definition.file().map_or(0, |_| comparison.hidden),
        )
    }

    fn desired(&self, outcome: &Outcome) -> Pair<Result<Desired>> {
        let desired = |side: Side| match &outcome.products[side] {
            None => Ok(Desired::default()),
            Some(product) => desired::of(self.pass.engine, product.as_ref().map_err(Error::clone)?),
        };
        let is_same = match (outcome.render(Side::Base), outcome.render(Side::Target)) {
            (Some(base), Some(target)) => {
                base.rendered.digest() == target.rendered.digest()
                    && base.app.spec.destination == target.app.spec.destination
            }
            _ => false,
        };
        match is_same {
            true => Pair::both(desired(Side::Target)),
            false => Pair::from_fn(desired),
        }
    }

    fn differences(&self, compared: &mut Compared<'_>) -> Result<(), AppError> {
        let Compared {
            outcome, desired, ..
        } = &*compared;
        if !outcome.is_selected() {
            return Ok(());
        }
        let mut findings = notes::about(self.pass.engine, outcome, desired, self.options.mode);
        let mut comparison = match self.options.mode {
            Mode::Git => self.between_sides(outcome, desired),
            Mode::Live | Mode::ServerSide => versus_live::compare(self, outcome, desired)
                .map_err(|error| AppError::new(ErrorSide::Live, error))?,
        };
        let excluded = diff::compare(
            &desired.base.excluded,
            &desired.target.excluded,
            &self.options.diff,
        );
        comparison.hidden += excluded.resources.len();
        findings.extend(excluded.resources.iter().map(notes::excluded));
        compared.comparison = comparison;
        compared.report.findings.extend(findings);
        self.lint(compared)
            .map_err(|error| AppError::new(ErrorSide::Target, error))
    }

    fn lint(&self, compared: &mut Compared<'_>) -> Result<()> {
        let Pair { base, target } = &compared.desired;
        if compared.outcome.render(Side::Target).is_none() || base.managed == target.managed {
            return Ok(());
        }
        for command in &self.options.lint {
            let findings = lint::lint(command, &base.managed, &target.managed, &self.options.diff)?;
            compared.report.findings.extend(findings);
        }
        Ok(())
    }

    fn between_sides(&self, outcome: &Outcome, desired: &Pair<Desired>) -> Comparison {
        let options = &self.options.diff;
        let applied = desired::applied(outcome, desired);
        let mut comparison = diff::compare(&applied.base, &applied.target, options);
        let may_vary = |side| {
            outcome
                .render(side)
                .is_some_and(|one| one.rendered.may_vary)
        };
        if !comparison.resources.is_empty() && may_vary(Side::Base) && may_vary(Side::Target) {
            let again = Pair::in_parallel(|side| self.second_render(outcome, side));
            let renders = |side: Side| Renders {
                first: &applied[side],
                again: &again[side],
            };
            comparison = diff::compare_renders(renders(Side::Base), renders(Side::Target), options);
        }
        if let Some(RenderedApp { app, .. }) = outcome.render(Side::Target) {
            let ignored = self.differ.ignored_by_argocd(app, &comparison.resources);
            comparison.findings.extend(ignored);
        }
        comparison
    }

    /// If it fails, nothing is set aside, which can only show more.
    pub fn second_render(&self, outcome: &Outcome, side: Side) -> Vec<Resource> {
        let again = |first: &RenderedApp| {
            let rendered = render_again(self.pass, first, side)?;
            desired::resources(self.pass.engine, first, &rendered)
        };
        outcome
            .render(side)
            .and_then(|first| again(first).ok())
            .unwrap_or_default()
            .managed
    }

    /// A tool may quote a value that the other side shows to be a secret.
    fn scrub(&self, compared: &mut Compared<'_>) {
        let known = || compared.desired.iter().flat_map(|desired| &desired.managed);
        let broken = compared
            .report
            .findings
            .iter_mut()
            .filter(|finding| finding.code == FindingCode::BaseBroken);
        let errors = compared
            .report
            .errors
            .iter_mut()
            .map(|error| &mut error.message);
        for message in errors.chain(broken.map(|finding| &mut finding.message)) {
            *message = diff::scrub(message, known(), &self.options.diff);
        }
    }
}

fn base_broken(outcome: &Outcome, error: &Error) -> Finding {
    let effect = match outcome.plan.definition.manifests.target {
        Some(_) => "all its resources show as new",
        None => "the resources that go with it are not shown",
    };
    Finding::new(
        FindingCode::BaseBroken,
        format!("it fails on the base side, so {effect}: {error}"),
    )
}
