//! The report on a change.

use std::collections::BTreeSet;

use super::render::learn_decrypted;
use crate::error::Result;
use crate::mask::Masked;
use crate::preview::evaluate::{Engine, Outcome, settle};
use crate::preview::report::{CompareOptions, Shown, entries, no_effect};
use crate::preview::select::Goal;
use crate::report::Report;

pub fn diff(engine: &Engine, mut options: CompareOptions) -> Result<Masked<Report>> {
    options.diff = options.diff.with_settings(engine.settings());
    let settled = settle(engine, Goal::Compare);
    let mut shown = Shown::of(engine, &settled)?;
    let apps = entries(engine, &settled, &mut shown, &options);
    let (caveats, files) = shown.finish();
    let known = BTreeSet::from_iter(settled.outcomes.iter().map(Outcome::id)).len();
    let mut report = Report::new(
        options.mode,
        engine.change().revisions(),
        apps,
        caveats,
        known,
    );
    report.no_effect = no_effect(&report, &files);
    learn_decrypted(&settled.outcomes, &options.diff);
    Ok(options.diff.masker().finish(report))
}
