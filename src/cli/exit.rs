//! Exit codes, as `kubectl diff` has them.

use std::process::ExitCode;

use super::args::{GateArgs, ReportArgs};
use super::environments::Chosen;
use super::fail_on::FailOn;
use crate::report::{Caveats, Finding, Report};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Success = 0,
    Differences = 1,
    Failed = 2,
    /// Something that `--fail-on` names.
    Finding = 3,
}

/// How a preview, or one environment of it, came out.
#[derive(Default)]
pub struct Standing<'a> {
    pub environment: Option<&'a String>,
    pub is_out_of_reach: bool,
    pub has_failed: bool,
    pub has_differences: bool,
    pub has_gaps: bool,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Judged {
    Same,
    Gap,
    /// Under `--exit-code=false`.
    AllowedDifferences,
    Differences,
    OutOfReach,
    Gate,
    FailedApp,
}

impl Standing<'_> {
    pub fn judged<'f>(
        &self,
        gates: &GateArgs,
        exit_code: bool,
        findings: impl Iterator<Item = &'f Finding>,
    ) -> Judged {
        let mut counted = findings.filter(|it| !(it.existing && gates.only_new_findings));
        let is_met = |rule: &FailOn| match rule {
            FailOn::Incomplete => self.has_gaps,
            FailOn::Environment(name) => {
                self.environment == Some(name) && (self.has_differences || self.has_gaps)
            }
            FailOn::Code(_) | FailOn::Severity(_) => false,
        };
        let meets = gates.fail_on.iter().any(is_met)
            || counted.any(|it| gates.fail_on.iter().any(|rule| rule.covers(it)));
        match self {
            Self {
                has_failed: true, ..
            } => Judged::FailedApp,
            _ if meets => Judged::Gate,
            Self {
                is_out_of_reach: true,
                ..
            } => Judged::OutOfReach,
            Self {
                has_differences: true,
                ..
            } if exit_code => Judged::Differences,
            Self {
                has_differences: true,
                ..
            } => Judged::AllowedDifferences,
            Self { has_gaps: true, .. } if !gates.allow_incomplete => Judged::Gap,
            _ => Judged::Same,
        }
    }
}

impl Exit {
    pub fn of(report: &Report, args: &ReportArgs, gates: &GateArgs) -> Self {
        let standing = Standing {
            has_failed: report.summary.applications.failed > 0,
            has_differences: report.has_differences(),
            has_gaps: !report.caveats.gaps.is_empty(),
            ..Standing::default()
        };
        Self::of_parts(&[standing.judged(gates, args.exit_code, report.findings())])
    }

    /// Each environment is judged by its own settings.
    pub fn of_environments(report: &Report, chosen: &Chosen) -> Self {
        let parts = std::iter::zip(&report.environments, &chosen.environments).map(|(it, own)| {
            let counts = &it.summary.applications;
            let apps = report.applications.iter();
            let apps = apps.filter(|app| app.placement.environment.as_ref() == Some(&it.name));
            let standing = Standing {
                environment: Some(&it.name),
                is_out_of_reach: it.error.is_some(),
                has_failed: counts.failed > 0,
                has_differences: counts.changed > 0,
                has_gaps: !it.complete,
            };
            let findings = apps.flat_map(|app| &app.findings);
            standing.judged(&own.cli.shared.gates, own.cli.report.exit_code, findings)
        });
        Self::of_parts(&Vec::from_iter(parts))
    }

    /// The gravest decides.
    pub fn of_parts(parts: &[Judged]) -> Self {
        match parts.iter().max() {
            Some(Judged::FailedApp | Judged::OutOfReach | Judged::Gap) => Self::Failed,
            Some(Judged::Gate) => Self::Finding,
            Some(Judged::Differences) => Self::Differences,
            Some(Judged::Same | Judged::AllowedDifferences) | None => Self::Success,
        }
    }

    /// An empty answer that a gap may be the cause of must not pass for "nothing".
    pub fn of_answer(
        has_failed: bool,
        has_content: bool,
        caveats: &Caveats,
        gates: &GateArgs,
    ) -> Self {
        let has_gaps = !caveats.gaps.is_empty();
        if !has_failed && has_gaps && gates.fail_on.contains(&FailOn::Incomplete) {
            return Self::Finding;
        }
        Self::failed_if(has_failed || (has_gaps && !has_content && !gates.allow_incomplete))
    }

    pub fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Success }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
