//! Removes the differences that are none: the server's bookkeeping, and spellings of one value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};

use crate::manifest::well_known::LAST_APPLIED;
use crate::manifest::{Resource, yaml};

const SERVER_FIELDS: [&str; 5] = [
    "resourceVersion",
    "uid",
    "generation",
    "creationTimestamp",
    "managedFields",
];

pub fn normalized(resource: &Resource, keep_status: bool) -> Value {
    let mut value = resource.value().clone();
    yaml::normalize_numbers(&mut value);
    drop_null_timestamps(&mut value);
    if let Value::Object(object) = &mut value {
        if !keep_status {
            object.remove("status");
        }
        if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
            drop_bookkeeping(metadata);
        }
        if resource.is("", "Secret") {
            fold_string_data(object);
        }
    }
    value
}

fn drop_bookkeeping(metadata: &mut Map<String, Value>) {
    metadata.retain(|name, _| !SERVER_FIELDS.contains(&name.as_str()));
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
        && annotations.remove(LAST_APPLIED).is_some()
        && annotations.is_empty()
    {
        metadata.remove("annotations");
    }
}

/// Go tools write `creationTimestamp: null` into pod templates, or not, depending on their age.
fn drop_null_timestamps(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            if let Some(Value::Object(metadata)) = fields.get_mut("metadata")
                && metadata.get("creationTimestamp") == Some(&Value::Null)
            {
                metadata.remove("creationTimestamp");
            }
            fields.values_mut().for_each(drop_null_timestamps);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_null_timestamps),
        _ => {}
    }
}

/// Stores a Secret as the API server would. What the server would refuse stays as it is.
pub fn fold_string_data(secret: &mut Map<String, Value>) {
    let is_map_or_null = |name| {
        secret
            .get(name)
            .is_none_or(|map| map.is_object() || map.is_null())
    };
    if !is_map_or_null("data") || !is_map_or_null("stringData") {
        return;
    }
    let mut data = Map::new();
    for name in ["data", "stringData"] {
        let Some(Value::Object(entries)) = secret.remove(name) else {
            continue;
        };
        data.extend(entries.into_iter().map(|(key, value)| match value {
            Value::Null => (key, "".into()),
            Value::String(text) if name == "data" => (key, text.replace(['\r', '\n'], "").into()),
            Value::String(text) => (key, STANDARD.encode(text).into()),
            invalid => (key, invalid),
        }));
    }
    if !data.is_empty() {
        secret.insert("data".to_owned(), data.into());
    }
}
