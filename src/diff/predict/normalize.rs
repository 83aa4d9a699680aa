//! What Argo CD does to each object before it compares any.

use serde_json::{Map, Value};

use crate::diff::normalize::{LAST_APPLIED, fold_string_data};
use crate::manifest::ResourceId;

/// The metadata that the server maintains, which no manifest can change.
const BOOKKEEPING: [&str; 6] = [
    "creationTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// Removes what is never a difference.
pub fn strip_bookkeeping(object: &mut Value) {
    let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
        return;
    };
    for name in BOOKKEEPING {
        metadata.remove(name);
    }
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
        annotations.remove(LAST_APPLIED);
    }
    // An empty map here would read as an order to delete every live annotation.
    metadata.retain(|name, value| name != "annotations" || !is_empty(value));
}

fn is_empty(map: &Value) -> bool {
    map.is_null() || map.as_object().is_some_and(Map::is_empty)
}

/// Gives `object` back whichever of `source`'s kind and names it lacks.
pub fn copy_identity(object: &mut Value, source: &Value) {
    let copy = |fields: &mut Map<String, Value>, source: &Value, names: [&str; 2]| {
        for name in names.into_iter().filter(|name| !source[name].is_null()) {
            fields.entry(name).or_insert_with(|| source[name].clone());
        }
    };
    let Value::Object(fields) = object else {
        return;
    };
    copy(fields, source, ["apiVersion", "kind"]);
    if let Value::Object(metadata) = fields
        .entry("metadata")
        .or_insert_with(|| Map::new().into())
    {
        copy(metadata, &source["metadata"], ["name", "namespace"]);
    }
}

/// Evens out the spellings that Secrets and Endpoints allow.
pub fn normalize_kind(object: &mut Value, id: &ResourceId) {
    match (id.group.as_str(), id.kind.as_str(), object) {
        ("", "Secret", Value::Object(secret)) => fold_string_data(secret),
        ("", "Endpoints", endpoints) => sort_subsets(endpoints),
        _ => {}
    }
}

fn sort_subsets(endpoints: &mut Value) {
    let Some(Value::Array(subsets)) = endpoints.get_mut("subsets") else {
        return;
    };
    for subset in subsets.iter_mut().filter_map(Value::as_object_mut) {
        for (name, list) in subset {
            let Value::Array(items) = list else { continue };
            if name == "ports" {
                for port in items.iter_mut().filter_map(Value::as_object_mut) {
                    port.entry("protocol").or_insert_with(|| "TCP".into());
                }
            }
            items.sort_by_cached_key(|item| (item["ip"].to_string(), item.to_string()));
        }
    }
    subsets.sort_by_cached_key(Value::to_string);
}

/// Whether this is a role that lists no rules. Unlike other empty lists, that clears the live one.
pub fn clears_rules(object: &Value, id: &ResourceId) -> bool {
    let is_empty = |rules: &Value| rules.is_null() || rules.as_array().is_some_and(Vec::is_empty);
    id.group == "rbac.authorization.k8s.io" && object.get("rules").is_some_and(is_empty)
}
