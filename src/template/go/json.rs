//! Values to and from JSON, as `encoding/json` has it.

use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;

use super::text;
use crate::error::Result;
use crate::manifest::float;
use crate::template::Value;
use crate::template::object::Object;

impl Value {
    /// What Go gets by decoding JSON into `any`: every number is a float.
    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Nil,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => Self::Float(number.as_f64().unwrap_or_default()),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(entries) => Self::map(
                entries
                    .iter()
                    .map(|(k, v)| (k.as_str(), Self::from_json(v))),
            ),
        }
    }

    /// What Go's encoding reads back as: whole floats become integers. NaN and infinity fail.
    pub fn to_json(&self) -> Result<serde_json::Value> {
        Ok(serde_json::to_value(self)?)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Missing | Self::Nil => serializer.serialize_none(),
            Self::Bool(value) => value.serialize(serializer),
            Self::Int(number) | Self::OtherInt(_, number) => number.serialize(serializer),
            Self::Float(number) => RawValue::from_string(float::json(*number))
                .map_err(|_| S::Error::custom(format_args!("json: unsupported value: {self}")))?
                .serialize(serializer),
            Self::String(text) => text.serialize(serializer),
            Self::Raw(bytes) => text::from_bytes(bytes).serialize(serializer),
            Self::List(_) | Self::Map(_) if self.is_null() => serializer.serialize_none(),
            Self::List(list) => list.items().serialize(serializer),
            Self::Map(map) => serializer.collect_map(map.read().iter()),
            Self::Object(object) => match &**object {
                Object::Time(time) => {
                    serializer.serialize_str(&time.format("2006-01-02T15:04:05.999999999Z07:00"))
                }
                Object::Version { version, .. } => serializer.collect_str(version),
                Object::Certificate { cert, key } => {
                    serializer.collect_map([("Cert", cert), ("Key", key)])
                }
                Object::Bytes(bytes) => data_encoding::BASE64.encode(bytes).serialize(serializer),
                Object::Struct(fields) => serializer.collect_map(fields.json.iter().cloned()),
            },
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Compact,
    Indented,
    /// Compact, and leaves `<`, `>` and `&` as they are.
    Raw,
}

pub fn encode(value: &Value, style: Style) -> Result<String> {
    let json = match style {
        Style::Indented => serde_json::to_string_pretty(value)?,
        Style::Compact | Style::Raw => serde_json::to_string(value)?,
    };
    // These characters occur only inside strings, so they can be escaped afterwards.
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        let is_markup = matches!(c, '<' | '>' | '&') && style != Style::Raw;
        if is_markup || matches!(c, '\u{2028}' | '\u{2029}') {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    Ok(escaped)
}

pub fn decode(text: &str) -> Result<Value> {
    Ok(Value::from_json(&serde_json::from_str(text)?))
}
