//! Compares one selected app's sides.

use super::{lint, live, remarks};
use crate::diff::{self, Comparison, Renders};
use crate::error::Result;
use crate::live::DryRunResults;
use crate::live::differ::Differ;
use crate::manifest::Resource;
use crate::preview::evaluate::desired::{self, Desired};
use crate::preview::evaluate::{Notes, Outcome, Pass, RenderedApp, State, render_again};
use crate::report::{ErrorSide, Mode};
use crate::side::{Pair, Side};

pub struct CompareOptions {
    pub mode: Mode,
    pub diff: diff::Options,
    /// Shell commands that each side's manifests are piped to.
    pub lint: Vec<String>,
    /// `--explain`.
    pub explains: bool,
}

pub struct Comparer<'a> {
    pub pass: Pass<'a>,
    pub options: &'a CompareOptions,
    pub differ: &'a Differ,
}

/// An app's differences, before the findings that span apps.
pub struct Compared<'a> {
    pub outcome: &'a Outcome,
    pub desired: Pair<State<Desired>>,
    pub comparison: Comparison,
    pub dry_runs: DryRunResults,
    pub notes: Notes,
}

impl<'a> Compared<'a> {
    fn new(pass: Pass<'_>, outcome: &'a Outcome) -> Self {
        let desired =
            |side: Side| outcome.outputs[side].and_then(|output| desired::of(pass.engine, output));
        let gist = |side| outcome.render(side).map(RenderedApp::gist);
        let is_same = gist(Side::Base).is_some() && gist(Side::Base) == gist(Side::Target);
        Self {
            outcome,
            desired: if is_same {
                Pair::both(desired(Side::Target))
            } else {
                Pair::from_fn(desired)
            },
            comparison: Comparison::default(),
            dry_runs: DryRunResults::default(),
            notes: Notes {
                warnings: Vec::new(),
                ..outcome.notes.clone()
            },
        }
    }

    fn resources(&self, part: fn(&Desired) -> &[Resource]) -> Pair<&[Resource]> {
        Pair::from_fn(|side| self.desired[side].ready().map_or(&[][..], part))
    }

    pub fn managed(&self) -> Pair<&[Resource]> {
        self.resources(|it| &it.managed)
    }
}

impl Comparer<'_> {
    pub fn compare<'a>(&self, outcome: &'a Outcome) -> Compared<'a> {
        let mut compared = Compared::new(self.pass, outcome);
        let Pair { base, target } = compared.managed();
        let own = outcome.plan.definition.objects();
        self.options
            .diff
            .masker()
            .learn(own.chain(base).chain(target));
        if !outcome.is_selected() {
            // It is shown for a finding. What it failed on, if anything, is among the gaps.
            compared.notes.errors.clear();
            return compared;
        }
        let errors = Pair::from_fn(|side| compared.desired[side].error().cloned());
        match errors.base {
            Some(error) if errors.target.is_some() || error.is_unavailable() => {
                compared.notes.fail(ErrorSide::Base, error);
                if errors.target.is_none() && !self.options.mode.is_live() {
                    return compared;
                }
            }
            Some(error) => {
                compared
                    .notes
                    .add(remarks::base_broken(outcome, &error, self.options.mode))
            }
            None => {}
        }
        match errors.target {
            Some(error) => compared.notes.fail(ErrorSide::Target, error),
            None => self.add_differences(&mut compared),
        }
        compared
    }

    /// Enough of an app that the filters hide for the findings about others.
    pub fn compare_unseen<'a>(&self, outcome: &'a Outcome) -> Compared<'a> {
        let mut compared = Compared::new(self.pass, outcome);
        if compared.desired.target.ready().is_some() {
            let Pair { base, target } = compared.managed();
            compared.comparison = diff::compare(base, target, &self.options.diff);
        }
        compared
    }

    fn add_differences(&self, compared: &mut Compared<'_>) {
        let (outcome, mode) = (compared.outcome, self.options.mode);
        let mut notes = std::mem::take(&mut compared.notes);
        if let Some(latest) = outcome.latest_render() {
            remarks::about_render(self.pass.engine, latest, mode, &mut notes);
        }
        let repeated = compared
            .desired
            .target
            .ready()
            .into_iter()
            .flat_map(|it| &it.repeated);
        notes.findings.extend(repeated.map(remarks::repeated));
        let again = |side| self.second_render(outcome, side);
        let found = match mode {
            Mode::Git | Mode::Against => Ok((
                self.between_sides(compared, &mut notes),
                DryRunResults::default(),
            )),
            Mode::Live | Mode::ServerSide | Mode::Drift => {
                let request = live::Request {
                    engine: self.pass.engine,
                    differ: self.differ,
                    options: &self.options.diff,
                    mode,
                };
                request.compare(outcome, compared.managed(), &again, &mut notes)
            }
        };
        match found {
            Ok(found) => (compared.comparison, compared.dry_runs) = found,
            Err(error) => notes.fail(ErrorSide::Live, error),
        }
        let Pair { base, target } = compared.resources(|it| &it.excluded);
        let excluded = diff::compare(base, target, &self.options.diff).resources;
        compared.comparison.hidden += excluded.len();
        notes
            .findings
            .extend(excluded.iter().map(remarks::excluded));
        if let Err(error) = self.lint(compared, &mut notes) {
            notes.fail(ErrorSide::Target, error);
        }
        compared.notes = notes;
    }

    fn lint(&self, compared: &Compared<'_>, notes: &mut Notes) -> Result<()> {
        let Pair { base, target } = compared.managed();
        if self.options.lint.is_empty()
            || compared.outcome.render(Side::Target).is_none()
            || base == target
        {
            return Ok(());
        }
        for command in &self.options.lint {
            notes
                .findings
                .extend(lint::lint(command, base, target, &self.options.diff)?);
        }
        Ok(())
    }

    fn between_sides(&self, compared: &Compared<'_>, notes: &mut Notes) -> Comparison {
        let (outcome, options) = (compared.outcome, &self.options.diff);
        let applied = desired::applied(outcome, compared.managed());
        let varying = |side| Some(&outcome.render(side)?.rendered).filter(|it| it.may_vary);
        let both = varying(Side::Base).zip(varying(Side::Target));
        let options = &diff::Options {
            has_same_stand_ins: both.is_some_and(|(base, target)| base.has_same_stand_ins(target)),
            reuses_comparisons: true,
            ..options.clone()
        };
        let again = match both {
            Some(_) => Pair::in_parallel(|side| self.second_render(outcome, side)),
            None => Pair::default(),
        };
        let renders = |side: Side| Renders {
            first: &applied[side],
            again: &again[side],
        };
        let comparison = diff::compare_renders(renders(Side::Base), renders(Side::Target), options);
        if let Some(target) = outcome.render(Side::Target) {
            notes.add(
                self.differ
                    .ignored_by_argocd(&target.app, &comparison.resources),
            );
        }
        comparison
    }

    /// Empty if nothing may vary. If it fails, nothing is set aside, which can only show more.
    fn second_render(&self, outcome: &Outcome, side: Side) -> Vec<Resource> {
        let first = outcome.render(side).filter(|it| it.rendered.may_vary);
        let again = first.map(|first| {
            desired::resources(
                self.pass.engine,
                first,
                &render_again(self.pass, first, side)?,
            )
        });
        again.and_then(Result::ok).unwrap_or_default().managed
    }
}
