//! Exit codes, as `kubectl diff` has them.

use std::process::ExitCode;

use super::args::{GateArgs, ReportArgs};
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

impl Exit {
    pub fn of(report: &Report, args: &ReportArgs, gates: &GateArgs) -> Self {
        let counts = |finding: &&Finding| !(finding.existing && gates.only_new_findings);
        let meets = |rule: &FailOn| report.findings().filter(counts).any(|it| rule.covers(it));
        let has_failed = report.summary.applications.failed > 0;
        match Self::of_answer(has_failed, report.has_differences(), &report.caveats, gates) {
            _ if !has_failed && gates.fail_on.iter().any(meets) => Self::Finding,
            Self::Success if report.has_differences() && args.exit_code => Self::Differences,
            exit => exit,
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
