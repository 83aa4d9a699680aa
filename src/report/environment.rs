//! One of the Argo CDs that a run previews.

use serde::Serialize;

use super::{Caveats, Mode, Report, Revision, Summary};
use crate::error::{Error, Result};
use crate::side::Pair;

#[derive(Clone, Debug, Serialize)]
pub struct Environment {
    pub name: String,
    pub status: EnvironmentStatus,
    pub complete: bool,
    pub mode: Mode,
    /// Its own, which need not be the report's. `None` if it was not previewed.
    pub base: Option<Revision>,
    /// Why it was not previewed at all.
    pub error: Option<EnvironmentError>,
    pub summary: Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EnvironmentStatus {
    Changed,
    Unchanged,
    /// Nothing is seen to differ, but there is a gap.
    Incomplete,
    /// It could not be previewed, or one of its apps could not.
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct EnvironmentError {
    pub message: String,
    pub hint: Option<String>,
}

impl Environment {
    fn new(name: &str, mode: Mode, result: &Result<Report>) -> Self {
        let report = result.as_ref().ok();
        let error = |it: &Error| EnvironmentError {
            message: it.message.clone(),
            hint: it.hint.clone(),
        };
        Self {
            name: name.to_owned(),
            status: match report {
                None => EnvironmentStatus::Failed,
                Some(it) if it.summary.applications.failed > 0 => EnvironmentStatus::Failed,
                Some(it) if it.has_differences() => EnvironmentStatus::Changed,
                Some(it) if it.complete => EnvironmentStatus::Unchanged,
                Some(_) => EnvironmentStatus::Incomplete,
            },
            complete: report.is_some_and(|it| it.complete),
            mode,
            base: report.map(|it| it.base.clone()),
            error: result.as_ref().err().map(error),
            summary: report.map(|it| it.summary.clone()).unwrap_or_default(),
        }
    }
}

impl Report {
    /// The reports of all environments as one. `modes` are in the same order.
    pub fn of_environments(
        results: Vec<(String, Result<Self>)>,
        modes: &[Mode],
        sides: Pair<Revision>,
        caveats: Caveats,
    ) -> Self {
        let (mut environments, mut applications, mut no_effect) =
            (Vec::new(), Vec::new(), Vec::new());
        for ((name, result), mode) in results.into_iter().zip(modes) {
            environments.push(Environment::new(&name, *mode, &result));
            let Ok(report) = result else { continue };
            no_effect.push(report.no_effect);
            for mut app in report.applications {
                app.placement.environment = Some(name.clone());
                applications.push(app);
            }
        }
        let mode = modes.iter().find(|it| it.is_live()).or(modes.first());
        let known = environments
            .iter()
            .map(|it| it.summary.applications.known)
            .sum();
        let whole = Self::new(
            mode.copied().unwrap_or_default(),
            sides,
            applications,
            caveats,
            known,
        );
        // What one environment says of a file need not hold in the next.
        no_effect.dedup();
        let is_shared = no_effect.len() == 1 && whole.complete;
        Self {
            environments,
            no_effect: no_effect.pop().flatten().filter(|_| is_shared),
            ..whole
        }
    }
}
