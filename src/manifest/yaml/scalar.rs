//! Gives scalars the types that Kubernetes' YAML 1.1 reader gives them.

use base64::Engine;
use serde_json::{Number, Value};

use crate::error::{Error, Result};
use crate::manifest::float;

/// A scalar as YAML types it, before JSON narrows that down.
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

/// `tag` is the name of a standard tag, such as `int`, or empty for any other tag.
pub fn resolve(text: String, plain: bool, tag: Option<&str>) -> Result<Scalar> {
    match tag {
        None if plain => Ok(infer(&text).unwrap_or(Scalar::Text(text))),
        Some("binary") => decode_binary(&text),
        Some(tag @ ("null" | "bool" | "int" | "float")) => match (tag, infer(&text)) {
            ("null", Some(scalar @ Scalar::Null))
            | ("bool", Some(scalar @ Scalar::Bool(_)))
            | ("int" | "float", Some(scalar @ Scalar::Int(_)))
            | ("float", Some(scalar @ Scalar::Float(_))) => Ok(scalar),
            _ => Err(Error::new(format!("the value is not a valid !!{tag}"))),
        },
        _ => Ok(Scalar::Text(text)),
    }
}

impl Scalar {
    pub fn into_value(self) -> Result<Value> {
        match self {
            Self::Null => Ok(Value::Null),
            Self::Bool(value) => Ok(value.into()),
            Self::Int(value) => Ok(value.into()),
            Self::Text(value) => Ok(value.into()),
            Self::Float(value) => json_number(value).map(Value::Number).ok_or_else(|| {
                Error::new("JSON has no infinity or NaN").with_hint("put the value in quotes")
            }),
        }
    }

    /// Keys are typed first and then turned into strings, so `on` becomes `true`.
    pub fn into_key(self) -> Result<String> {
        match self {
            Self::Null => Err(Error::new("a key is null").with_hint("put the key in quotes")),
            Self::Bool(value) => Ok(value.to_string()),
            Self::Int(value) => Ok(value.to_string()),
            Self::Float(value) => Ok(float_key(value as f32)),
            Self::Text(value) => Ok(value),
        }
    }
}

/// Gives numbers that were read as JSON the one spelling that YAML's get: `1.0` is `1`.
pub fn normalize_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if !number.is_i64() => {
            if let Some(normal) = number.as_f64().and_then(json_number) {
                *number = normal;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(normalize_numbers),
        Value::Object(map) => map.values_mut().for_each(normalize_numbers),
        _ => {}
    }
}

/// Go writes a whole float without a fraction, so it is an integer when read again.
fn json_number(value: f64) -> Option<Number> {
    match value.to_string().parse::<i64>() {
        Ok(whole) => Some(whole.into()),
        Err(_) => Number::from_f64(value),
    }
}

/// The type of a plain scalar, unless it is a string.
fn infer(text: &str) -> Option<Scalar> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Scalar::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(Scalar::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(Scalar::Bool(false))
        }
        ".nan" | ".NaN" | ".NAN" => Some(Scalar::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => {
            Some(Scalar::Float(f64::INFINITY))
        }
        "-.inf" | "-.Inf" | "-.INF" => Some(Scalar::Float(f64::NEG_INFINITY)),
        _ => match text.as_bytes().first()? {
            b'0'..=b'9' | b'+' | b'-' => {
                let digits = text.replace('_', "");
                integer(&digits).or_else(|| float(&digits))
            }
            b'.' if underscores_separate_digits(text) => float(&text.replace('_', "")),
            _ => None,
        },
    }
}

fn integer(text: &str) -> Option<Scalar> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let negative = text.starts_with('-');
    match i64::try_from(if negative { -magnitude } else { magnitude }) {
        Ok(value) => Some(Scalar::Int(value)),
        Err(_) if negative => None,
        Err(_) => Some(Scalar::Float(magnitude as f64)),
    }
}

/// Rust also parses `-inf`, `+nan` and numbers out of range, which are strings here.
fn float(text: &str) -> Option<Scalar> {
    let value: f64 = text.parse().ok()?;
    value.is_finite().then_some(Scalar::Float(value))
}

fn underscores_separate_digits(text: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    text.match_indices('_')
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
}

/// Go's shortest `%g` at single precision.
fn float_key(value: f32) -> String {
    if value.is_nan() {
        return ".nan".to_owned();
    }
    if value.is_infinite() {
        return if value < 0.0 { "-.inf" } else { ".inf" }.to_owned();
    }
    // By way of its digits, which a double would add to.
    float::general(value.to_string().parse().unwrap_or_default(), None)
}

fn decode_binary(text: &str) -> Result<Scalar> {
    let bytes = base64::engine::general_purpose::STANDARD
        .decode(text.replace(['\r', '\n'], ""))
        .map_err(|_| Error::new("the !!binary value is not valid base64"))?;
    Ok(Scalar::Text(String::from_utf8_lossy(&bytes).into_owned()))
}
