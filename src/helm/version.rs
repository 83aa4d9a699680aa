//! The releases of Helm that the built-in one vouches for, and how they differ.

use std::fmt;
use std::ops::RangeInclusive;

use crate::template::Dialect;
use crate::versions::{self, Constraint};

type Numbers = (u64, u64, u64);

/// Within each range, the source of everything that shapes the output is the same, and one release
/// is compared with. 3.18.0 read numbers differently, 3.19.5 and 3.20.1 changed what a null does,
/// and 4.2.4 changed how documents are split.
const VOUCHED: [RangeInclusive<Numbers>; 6] = [
    (3, 16, 0)..=(3, 16, 4),
    (3, 17, 1)..=(3, 17, 4),
    (3, 18, 1)..=(3, 18, 4),
    (3, 18, 5)..=(3, 18, 6),
    (3, 19, 0)..=(3, 19, 4),
    (4, 2, 0)..=(4, 2, 3),
];

/// A release of Helm that the built-in one can behave as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version(Numbers);

impl Version {
    /// Reads `v3.19.0+g3d8990f` and the like. Gives nothing for a release that is not vouched for.
    pub fn vouched(text: &str) -> Option<Self> {
        let version = read(text)?;
        let own = Self((version.major, version.minor, version.patch));
        own.range()
            .filter(|_| !version.is_prerelease())
            .map(|_| own)
    }

    /// The newest release that is vouched for and not newer than `text`, or else the oldest.
    pub fn nearest(text: &str) -> Self {
        let version = read(text);
        let numbers = version.map_or((u64::MAX, 0, 0), |it| (it.major, it.minor, it.patch));
        let range = VOUCHED.iter().rfind(|range| *range.start() <= numbers);
        Self(range.map_or(*VOUCHED[0].start(), |range| numbers.min(*range.end())))
    }

    /// The releases that are vouched for, in words.
    pub fn all() -> String {
        let range =
            |it: &RangeInclusive<_>| format!("{} to {}", Self(*it.start()), Self(*it.end()));
        VOUCHED.iter().map(range).collect::<Vec<_>>().join(", ")
    }

    fn range(self) -> Option<usize> {
        VOUCHED.iter().position(|range| range.contains(&self.0))
    }

    pub fn renders_like(self, other: Self) -> bool {
        self.range() == other.range()
    }

    pub(super) fn is_4(self) -> bool {
        self.0.0 == 4
    }

    pub(super) fn is_at_least(self, major: u64, minor: u64, patch: u64) -> bool {
        self.0 >= (major, minor, patch)
    }

    /// The minor version of the Kubernetes libraries that it was built with.
    pub(super) fn kubernetes(self) -> u64 {
        match self.0 {
            (3, minor, _) => minor + 15,
            (_, minor, _) => minor + 34,
        }
    }

    pub(super) fn dialect(self) -> Dialect {
        Dialect {
            has_else_with: self.is_at_least(3, 17, 0),
            ranges_over_integers: self.is_at_least(3, 18, 0),
            has_old_semver: !self.is_at_least(3, 19, 0),
        }
    }

    /// Whatever cannot be read is out of range.
    pub fn is_in_range(self, version: &str, range: &str) -> bool {
        match (
            versions::Version::parse_loose(version),
            Constraint::parse(range),
        ) {
            (Ok(version), Ok(range)) if self.dialect().has_old_semver => {
                range.matches_as_before_3_4(&version)
            }
            (Ok(version), Ok(range)) => range.matches(&version),
            _ => false,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor, patch) = self.0;
        write!(f, "v{major}.{minor}.{patch}")
    }
}

/// Packagers add their own `+name` in front of helm's `+commit`.
fn read(text: &str) -> Option<versions::Version> {
    versions::Version::parse_loose(text.split('+').next()?).ok()
}
