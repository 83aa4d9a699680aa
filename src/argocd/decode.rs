//! Reads typed values out of Kubernetes objects.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::manifest::Resource;

/// Fields that hold the user's own data, where a null means something.
const FREE_FORM_FIELDS: [&str; 4] = ["valuesObject", "elements", "input", "template"];

/// Decodes as the API server would store the value: nulls and unknown fields are dropped.
///
/// `path` says where the value stands in its object, for the error.
pub fn decode<T: DeserializeOwned>(value: &Value, path: &str) -> Result<T> {
    let value = match without_nulls(value) {
        Value::Null => Value::Object(Default::default()),
        value => value,
    };
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = format!("{path}.{}", error.path());
        Error::new(format!("{}: {}", field.trim_matches('.'), error.inner())).with_hint(
            "correct the field's type; quote numbers and booleans that are meant as text",
        )
    })
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, field)| !field.is_null())
            .map(
                |(key, field)| match FREE_FORM_FIELDS.contains(&key.as_str()) {
                    true => (key.clone(), field.clone()),
                    false => (key.clone(), without_nulls(field)),
                },
            )
            .collect(),
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}

/// The entries of a map such as a ConfigMap's `data`. Scalars that are not strings are printed.
pub fn string_map(value: &Value) -> BTreeMap<String, String> {
    let entries = value.as_object().into_iter().flatten();
    entries
        .map(|(key, value)| match value {
            Value::String(text) => (key.clone(), text.clone()),
            Value::Null => (key.clone(), String::new()),
            other => (key.clone(), other.to_string()),
        })
        .collect()
}

/// One value of a Secret, whether it comes from the API server or from a manifest.
pub fn secret_field(secret: &Resource, key: &str) -> Option<String> {
    if let Some(text) = secret.value()["stringData"][key].as_str() {
        return Some(text.to_owned());
    }
    let encoded = secret.value()["data"][key]
        .as_str()?
        .replace(['\r', '\n'], "");
    let bytes = STANDARD.decode(encoded).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
