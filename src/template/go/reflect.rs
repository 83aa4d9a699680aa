//! How Go names the type of a value, and how it prints one.

use std::fmt;

use super::text;
use crate::manifest::float::format_float;
use crate::template::{Element, Value};

impl Element {
    fn type_name(self) -> &'static str {
        match self {
            Self::Any => "interface {}",
            Self::String => "string",
            Self::Int => "int",
            Self::List => "[]interface {}",
            Self::Map => "map[string]interface {}",
            Self::Bytes => "[]uint8",
            Self::Other(name) => name,
        }
    }
}

impl Value {
    /// Go's `%T`.
    pub fn type_name(&self) -> String {
        if let Some(named) = self.named_type() {
            return named.name.to_owned();
        }
        match self {
            Self::Missing | Self::Nil => "<nil>".to_owned(),
            Self::OtherInt(int_type, _) => int_type.name().to_owned(),
            Self::List(list) => format!("[]{}", list.element().type_name()),
            Self::Map(map) => format!("map[string]{}", map.element().type_name()),
            Self::Object(object) => object.type_name().to_owned(),
            _ => self.kind().to_owned(),
        }
    }

    pub(in crate::template) fn named_type(&self) -> Option<&'static crate::template::NamedType> {
        match self {
            Self::List(list) => list.named_type(),
            Self::Map(map) => map.named_type(),
            _ => None,
        }
    }

    /// Go's `reflect.Kind`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::OtherInt(int_type, _) => int_type.kind(),
            Self::Float(_) => "float64",
            Self::String(_) | Self::Raw(_) => "string",
            Self::List(_) => "slice",
            Self::Map(_) => "map",
            Self::Object(object) => object.kind(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = |index| if index == 0 { "" } else { " " };
        match self {
            Self::Missing | Self::Nil => f.write_str("<nil>"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::OtherInt(int_type, number) => f.write_str(&int_type.format(*number)),
            Self::Float(number) => f.write_str(&format_float(*number)),
            Self::String(text) => f.write_str(text),
            Self::Raw(bytes) => f.write_str(&text::from_bytes(bytes)),
            Self::Object(object) => object.fmt(f),
            Self::List(list) => {
                f.write_str("[")?;
                for (index, item) in list.items().iter().enumerate() {
                    write!(f, "{}{item}", gap(index))?;
                }
                f.write_str("]")
            }
            Self::Map(map) => {
                f.write_str("map[")?;
                for (index, (key, item)) in map.read().iter().enumerate() {
                    write!(f, "{}{key}:{item}", gap(index))?;
                }
                f.write_str("]")
            }
        }
    }
}
