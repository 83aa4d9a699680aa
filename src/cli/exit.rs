//! Exit codes, as `kubectl diff` has them.

use std::process::ExitCode;

use super::args::ReportArgs;
use crate::report::Report;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Success = 0,
    Differences = 1,
    Failed = 2,
    /// A finding that `--fail-on` names.
    Finding = 3,
}

impl Exit {
    pub fn of(report: &Report, args: &ReportArgs) -> Self {
        if report.summary.applications.failed > 0 {
            Self::Failed
        } else if report
            .findings()
            .any(|finding| args.fail_on.iter().any(|rule| rule.covers(finding)))
        {
            Self::Finding
        } else if report.has_differences() && args.exit_code {
            Self::Differences
        } else {
            Self::Success
        }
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
