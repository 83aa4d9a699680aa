//! Edits that do nothing.

mod files;
mod line;
mod values;

pub use line::no_effect;

use super::shown::Shown;
use crate::preview::evaluate::{Pass, Settled};
use crate::report::{AppReport, AppStatus, Mode};

/// An app that is added to `apps` is added to `shown.outcomes` too.
pub fn add<'a>(
    pass: Pass<'_>,
    settled: &'a Settled,
    shown: &mut Shown<'a>,
    apps: &mut Vec<AppReport>,
    mode: Mode,
) {
    if mode == Mode::Drift {
        return;
    }
    let mut found = values::findings(pass, settled, &shown.outcomes);
    for (outcome, finding) in files::findings(pass, settled) {
        let known = shown
            .outcomes
            .iter()
            .position(|it| std::ptr::eq(*it, outcome));
        let position = known.unwrap_or_else(|| {
            let mut app = AppReport::new(outcome.id().clone(), AppStatus::Unchanged);
            app.parent.clone_from(&outcome.plan.parent);
            apps.push(app);
            shown.outcomes.push(outcome);
            apps.len() - 1
        });
        found.push((position, finding));
    }
    for (position, finding) in found {
        let findings = &mut apps[position].findings;
        findings.insert(
            findings.partition_point(|it| it.code <= finding.code),
            finding,
        );
    }
}
