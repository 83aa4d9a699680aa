//! The apps that the change reaches, without their diffs.

use serde::Serialize;

use super::engine::{Engine, Goal};
use super::outcome::{Outcome, Reason};
use super::shown::{Shown, without_repeats};
use crate::error::Result;
use crate::report::{AppError, AppId, ErrorSide, Finding, Revision, SCHEMA_VERSION};
use crate::side::Side;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Affected {
    pub schema_version: u32,
    pub base: Revision,
    pub target: Revision,
    pub applications: Vec<AffectedApp>,
    /// The apps that read a changed file at a revision that the change does not move.
    pub pinned: Vec<AffectedApp>,
    pub warnings: Vec<String>,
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

impl Engine {
    /// Renders only the apps that may yield others.
    pub fn affected(&self) -> Result<Affected> {
        let settled = self.settle(Goal::Select);
        let mut shown = Shown::of(self, &settled)?;
        let (mut applications, mut pinned) = (Vec::new(), Vec::new());
        for outcome in std::mem::take(&mut shown.outcomes) {
            let mut app = describe(outcome);
            if shown.is_presumed(self, outcome) {
                shown
                    .warnings
                    .extend(super::assemble::as_warnings(&app.id, &mut app.errors));
            }
            match outcome.is_selected() {
                true => applications.push(app),
                false => pinned.push(app),
            }
        }
        Ok(Affected {
            schema_version: SCHEMA_VERSION,
            base: self.repo.revision(Side::Base),
            target: self.repo.revision(Side::Target),
            applications,
            pinned,
            warnings: without_repeats(shown.warnings),
        })
    }
}

fn describe(outcome: &Outcome) -> AffectedApp {
    let chain = |reason: &Reason| match reason {
        Reason::Files(chain) => chain.clone(),
        Reason::Other(words) => vec![words.clone()],
    };
    let errors = outcome
        .error()
        .into_iter()
        .chain(&outcome.errors)
        .map(|error| AppError::new(ErrorSide::Target, error.clone()));
    AffectedApp {
        id: outcome.plan.id.clone(),
        parent: outcome.plan.parent.clone(),
        reasons: outcome
            .reasons
            .iter()
            .map(|reason| reason.summary().to_owned())
            .collect(),
        chains: outcome.reasons.iter().map(chain).collect(),
        errors: errors.collect(),
        findings: outcome.findings.clone(),
    }
}
