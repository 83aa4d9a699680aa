//! The patterns in the filters of the pull request and SCM provider generators.

use regex::Regex;

use crate::error::{Error, Result};
use crate::template::compile_regexp;

/// One optional, unanchored pattern of a provider's filter.
pub struct Condition(Option<Regex>);

impl Condition {
    pub fn new(pattern: Option<&str>) -> Result<Self> {
        let Some(pattern) = pattern else {
            return Ok(Self(None));
        };
        let regex = compile_regexp(pattern)?.ok_or_else(|| {
            Error::new(format!(
                "the filter {pattern:?} is not a regular expression"
            ))
            .with_hint("Go's syntax has no lookaround and no backreferences")
        })?;
        Ok(Self(Some(Regex::clone(&regex))))
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    pub fn accepts(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}
