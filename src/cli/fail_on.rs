//! `--fail-on`: what fails a run.

use std::str::FromStr;

use crate::report::{Finding, FindingCode, Severity};
use crate::spelling::nearest;

#[derive(Clone, Debug, PartialEq)]
pub enum FailOn {
    Code(FindingCode),
    /// This severity or a worse one.
    Severity(Severity),
    Incomplete,
    /// This environment has differences, or could not be previewed whole.
    Environment(String),
}

impl FailOn {
    pub fn covers(&self, finding: &Finding) -> bool {
        match self {
            Self::Code(code) => finding.code == *code,
            Self::Severity(severity) => finding.severity >= *severity,
            Self::Incomplete | Self::Environment(_) => false,
        }
    }

    pub fn environment(&self) -> Option<&String> {
        match self {
            Self::Environment(name) => Some(name),
            Self::Code(_) | Self::Severity(_) | Self::Incomplete => None,
        }
    }

    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let severities = Severity::ALL
            .into_iter()
            .map(|severity| (severity.as_str(), Self::Severity(severity)));
        severities.chain([("incomplete", Self::Incomplete)]).chain(
            FindingCode::ALL
                .iter()
                .map(|code| (code.as_str(), Self::Code(*code))),
        )
    }
}

impl FromStr for FailOn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(name) = text.strip_prefix("env:") {
            return Ok(Self::Environment(name.to_owned()));
        }
        let found = Self::all().find(|(name, _)| *name == text);
        found.map(|(_, rule)| rule).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|(name, _)| name).collect();
            match nearest(text, names.iter().copied()) {
                Some(name) => format!("no such finding; did you mean `{name}`?"),
                None => format!("use one of {}, or env:NAME", names.join(", ")),
            }
        })
    }
}
