//! The Go types beyond plain data: those that Sprig's functions return, and those of a caller.

use std::fmt;
use std::sync::Arc;

use super::go::duration::format_duration;
use super::go::layout::{MONTHS, WEEKDAYS};
use super::go::time::Time;
use super::{Function, Value};
use crate::versions::Version;

pub const TIME: &str = "time.Time";
pub const VERSION: &str = "*semver.Version";
pub const CERTIFICATE: &str = "sprig.certificate";

#[derive(Debug, PartialEq)]
pub enum Object {
    Time(Time),
    Version {
        version: Version,
        original: String,
    },
    Certificate {
        cert: String,
        key: String,
    },
    /// A `[]byte`.
    Bytes(Arc<[u8]>),
    Struct(Box<Struct>),
}

/// A Go type's name and methods.
#[derive(Debug)]
pub struct NamedType {
    pub name: &'static str,
    /// Each takes the receiver as its first argument.
    pub methods: &'static [Function],
}

impl PartialEq for NamedType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A struct of the caller's. It is a pointer to one if the name of its type starts with `*`.
#[derive(Debug, PartialEq)]
pub struct Struct {
    pub named: &'static NamedType,
    pub fields: Vec<(&'static str, Value)>,
    /// The fields as JSON names and orders them.
    pub json: Vec<(&'static str, Value)>,
    /// Its `%v`. Without one, printing it is not supported.
    pub text: Option<String>,
    /// What an action prints, where that differs.
    pub printed: Option<String>,
    /// Whether the trace notes that it was read.
    pub is_traced: bool,
}

impl Struct {
    pub fn field(&self, name: &str) -> Option<&Value> {
        let field = self.fields.iter().find(|field| field.0 == name);
        field.map(|field| &field.1)
    }
}

impl From<Struct> for Value {
    fn from(fields: Struct) -> Self {
        Object::Struct(Box::new(fields)).into()
    }
}

impl Object {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Time(_) => TIME,
            Self::Version { .. } => VERSION,
            Self::Certificate { .. } => CERTIFICATE,
            Self::Bytes(_) => "[]uint8",
            Self::Struct(fields) => fields.named.name,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Bytes(_) => "slice",
            _ if self.type_name().starts_with('*') => "ptr",
            _ => "struct",
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn as_struct(&self) -> Option<&Struct> {
        match self {
            Self::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        let text = match self {
            Self::Time(_) => 0,
            Self::Version { original, .. } => 2 * original.len(),
            Self::Certificate { cert, key } => cert.len() + key.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Struct(fields) => 1024 + fields.text.as_ref().map_or(0, String::len),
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
            Self::Bytes(bytes) => f.write_str(&String::from_utf8_lossy(bytes)),
            Self::Struct(fields) => f.write_str(fields.text.as_deref().unwrap_or_default()),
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
