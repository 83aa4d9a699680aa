//! The apps that the change reaches, without their diffs.

use serde::Serialize;

use super::render::masking;
use crate::error::Result;
use crate::mask::{Maskable, Masked, Scrubber};
use crate::preview::evaluate::{Engine, settle};
use crate::preview::report::{ChangedFile, Shown};
use crate::preview::select::Goal;
use crate::report::{AppError, AppId, Caveats, Finding, Revision, SCHEMA_VERSION};
use crate::side::Pair;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Affected {
    pub schema_version: u32,
    pub base: Revision,
    pub target: Revision,
    pub complete: bool,
    pub applications: Vec<AffectedApp>,
    /// The apps that read a changed file at a revision that the change does not move.
    pub pinned: Vec<AffectedApp>,
    pub files: Vec<ChangedFile>,
    #[serde(flatten)]
    pub caveats: Caveats,
}

#[derive(Serialize)]
pub struct AffectedApp {
    #[serde(flatten)]
    pub id: AppId,
    pub parent: Option<AppId>,
    pub reasons: Vec<String>,
    /// For each reason, the files that lead to it, or else its words alone.
    pub chains: Vec<Vec<String>>,
    pub errors: Vec<AppError>,
    pub findings: Vec<Finding>,
}

impl Maskable for Affected {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.caveats.mask(scrubber);
        for app in self.applications.iter_mut().chain(&mut self.pinned) {
            app.reasons.mask(scrubber);
            app.chains.mask(scrubber);
            app.errors.mask(scrubber);
            app.findings.mask(scrubber);
        }
    }
}

/// Renders only the apps that may yield others.
pub fn affected(engine: &Engine, show_secrets: bool) -> Result<Masked<Affected>> {
    let masking = masking(engine, show_secrets);
    let settled = settle(engine, Goal::Select);
    let mut shown = Shown::of(engine, &settled)?;
    let (mut applications, mut pinned) = (Vec::new(), Vec::new());
    for outcome in std::mem::take(&mut shown.outcomes) {
        masking.masker().learn(outcome.plan.definition.objects());
        let (list, mut errors) = match outcome.is_selected() {
            true => (&mut applications, outcome.errors()),
            false => (&mut pinned, Vec::new()),
        };
        // What both sides fail on is said once, as the target's.
        errors.reverse();
        errors.dedup_by(|one, other| one.message == other.message);
        list.push(AffectedApp {
            id: outcome.id().clone(),
            parent: outcome.plan.parent.clone(),
            reasons: outcome
                .reasons
                .iter()
                .map(|it| it.summary().to_owned())
                .collect(),
            chains: outcome
                .reasons
                .iter()
                .map(|it| it.chain().to_vec())
                .collect(),
            errors: shown.fatal(outcome, errors),
            findings: outcome.notes.findings.clone(),
        });
    }
    let (caveats, files) = shown.finish();
    let Pair { base, target } = engine.change().revisions();
    Ok(masking.masker().finish(Affected {
        schema_version: SCHEMA_VERSION,
        base,
        target,
        complete: caveats.gaps.is_empty() && applications.iter().all(|app| app.errors.is_empty()),
        applications,
        pinned,
        files,
        caveats,
    }))
}
