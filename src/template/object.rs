//! The Go types beyond plain data that Sprig's functions return.

use std::fmt;

use super::go::duration::format_duration;
use super::go::layout::{MONTHS, WEEKDAYS};
use super::go::time::Time;
use crate::versions::Version;

pub const TIME: &str = "time.Time";
pub const VERSION: &str = "*semver.Version";
pub const CERTIFICATE: &str = "sprig.certificate";

#[derive(Debug, PartialEq)]
pub enum Object {
    Time(Time),
    Version { version: Version, original: String },
    Certificate { cert: String, key: String },
}

impl Object {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Time(_) => TIME,
            Self::Version { .. } => VERSION,
            Self::Certificate { .. } => CERTIFICATE,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Version { .. } => "ptr",
            _ => "struct",
        }
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        let text = match self {
            Self::Time(_) => 0,
            Self::Version { original, .. } => 2 * original.len(),
            Self::Certificate { cert, key } => cert.len() + key.len(),
        };
        size_of::<Self>() + text
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => {
                f.write_str(&time.format("2006-01-02 15:04:05.999999999 -0700 MST"))
            }
            Self::Version { version, .. } => version.fmt(f),
            Self::Certificate { cert, key } => write!(f, "{{{cert} {key}}}"),
        }
    }
}

/// Go's integer types other than `int`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntType {
    Int64,
    Uint8,
    Uint64,
    Duration,
    Month,
    Weekday,
}

impl IntType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Duration => "time.Duration",
            Self::Month => "time.Month",
            Self::Weekday => "time.Weekday",
            _ => self.kind(),
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::Int64 | Self::Duration => "int64",
            Self::Uint8 => "uint8",
            Self::Uint64 => "uint64",
            Self::Month | Self::Weekday => "int",
        }
    }

    /// Whether it prints as words rather than as digits.
    pub fn prints_as_text(self) -> bool {
        matches!(self, Self::Duration | Self::Month | Self::Weekday)
    }

    pub fn format(self, number: i64) -> String {
        let name = |names: &[&str], index: i64| {
            let name = names.get(index as usize);
            name.map_or_else(|| number.to_string(), |name| (*name).to_owned())
        };
        match self {
            Self::Duration => format_duration(number),
            Self::Month => name(&MONTHS, number - 1),
            Self::Weekday => name(&WEEKDAYS, number),
            Self::Uint64 => number.cast_unsigned().to_string(),
            Self::Int64 | Self::Uint8 => number.to_string(),
        }
    }
}
