//! One version: reading it leniently, and ordering it.

use std::cmp::Ordering;
use std::fmt;

use crate::error::{Error, Result};

/// A semantic version. Build metadata takes no part in comparisons.
#[derive(Clone, Debug, Default)]
pub struct Version {
    pub major: u64,
    pub minor: u64,
    pub patch: u64,
    /// What follows `-`; empty for a release.
    pub prerelease: String,
    /// What follows `+`.
    pub metadata: String,
}

impl Version {
    /// Reads a version that may start with `v`, lack its minor or patch, or have leading zeros.
    pub fn parse_loose(text: &str) -> Result<Self> {
        Self::read(text).ok_or_else(|| Error::new(format!("{text:?} is not a semantic version")))
    }

    fn read(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, metadata) = split_identifiers(text, '+')?;
        let (core, prerelease) = split_identifiers(text, '-')?;
        if prerelease.split('.').any(is_zero_padded) {
            return None;
        }
        let mut numbers = core.splitn(3, '.');
        let mut next_number = || numbers.next().map_or(Some(0), number);
        Some(Self {
            major: next_number()?,
            minor: next_number()?,
            patch: next_number()?,
            prerelease: prerelease.to_owned(),
            metadata: metadata.to_owned(),
        })
    }

    pub fn is_prerelease(&self) -> bool {
        !self.prerelease.is_empty()
    }

    fn prerelease_identifiers(&self) -> impl Iterator<Item = Identifier<'_>> {
        self.prerelease
            .split('.')
            .map(|text| number(text).map_or(Identifier::Text(text), Identifier::Number))
    }
}

/// Cuts off the dot-separated identifiers that follow `mark`, or gives `None` if they are invalid.
fn split_identifiers(text: &str, mark: char) -> Option<(&str, &str)> {
    let Some((head, tail)) = text.split_once(mark) else {
        return Some((text, ""));
    };
    let is_identifier = |part: &str| {
        !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
    };
    tail.split('.').all(is_identifier).then_some((head, tail))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_zero_padded(identifier: &str) -> bool {
    identifier.len() > 1 && identifier.starts_with('0') && is_digits(identifier)
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| is_digits(text))
}

/// One part of a prerelease. Numbers sort before text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identifier<'a> {
    Number(u64),
    Text(&'a str),
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |v: &Self| (v.major, v.minor, v.patch, !v.is_prerelease());
        rank(self).cmp(&rank(other)).then_with(|| {
            self.prerelease_identifiers()
                .cmp(other.prerelease_identifiers())
        })
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        if self.is_prerelease() {
            write!(f, "-{}", self.prerelease)?;
        }
        if !self.metadata.is_empty() {
            write!(f, "+{}", self.metadata)?;
        }
        Ok(())
    }
}
