//! The report on a change.

use std::collections::BTreeSet;

use super::environments::{self, Environments};
use super::render::learn_decrypted;
use crate::error::Result;
use crate::mask::Masked;
use crate::preview::evaluate::{Engine, Outcome, Settled, settle};
use crate::preview::report::{CompareOptions, Shown, drift, entries, no_effect, staleness};
use crate::preview::select::Goal;
use crate::report::{Mode, Report};

pub fn diff(engine: &Engine, options: CompareOptions) -> Result<Masked<Report>> {
    let masking = options.diff.clone();
    let report = report(engine, &settle(engine, Goal::Compare), options)?;
    Ok(masking.masker().finish(report))
}

impl Environments {
    /// `options` gives those of the environment at a position.
    pub fn diff(
        &mut self,
        options: impl Fn(usize) -> CompareOptions + Sync,
    ) -> Result<Masked<Report>> {
        // One environment's secret may turn up in another's ConfigMap.
        let masking = options(0).diff;
        let results = self.map(Goal::Compare, |index, engine, settled| {
            let mut options = options(index);
            options.diff.ledger = masking.ledger.clone();
            if options.diff.ignore.is_empty() && masking.ignore.is_empty() {
                options.diff.memo = masking.memo.clone();
            }
            report(engine, settled, options)
        })?;
        let modes = Vec::from_iter((0..results.len()).map(|index| options(index).mode));
        let caveats = environments::caveats(&results, |it| &it.caveats);
        let report = Report::of_environments(results, &modes, self.sides.clone(), caveats);
        Ok(masking.masker().finish(report))
    }
}

/// Not masked yet, but the masker of `options` has met its secrets.
fn report(engine: &Engine, settled: &Settled, mut options: CompareOptions) -> Result<Report> {
    options.diff = options.diff.with_settings(engine.settings());
    options.diff = options.diff.with_settings(settled.setups.target.settings());
    let mut shown = Shown::of(engine, settled)?;
    let mut apps = entries(engine, settled, &mut shown, &options);
    if options.mode == Mode::Drift {
        drift::finish(engine, settled, &mut shown, &mut apps, &options);
    }
    staleness::add(engine, &mut shown, &mut apps);
    let (caveats, files) = shown.finish();
    let known = BTreeSet::from_iter(settled.outcomes.iter().map(Outcome::id)).len();
    let mut report = Report::new(
        options.mode,
        engine.change().revisions(),
        apps,
        caveats,
        known,
    );
    report.no_effect = no_effect(engine, &report, &files);
    learn_decrypted(&settled.outcomes, &options.diff);
    Ok(report)
}
