//! `templatePatch`: a strategic merge patch on each rendered Application.

use serde_json::{Map, Value};

use super::schema;
use crate::error::{Context, Error, Result};
use crate::manifest::yaml;

const DIRECTIVE: &str = "$patch";

/// Applies the rendered patch to an app that conforms to the schema, and leaves it so.
pub fn apply(app: &mut Value, patch: &str) -> Result<()> {
    let patch = match patch.trim_start().starts_with('{') {
        true => serde_json::from_str(patch).context("it starts with `{` but is not JSON")?,
        false => yaml::parse_first(patch)?,
    };
    if patch.is_null() {
        return Ok(());
    }
    schema::conform(&mut patch.clone())?;
    let project = app["spec"]["project"].clone();
    merge("", app, patch)?;
    schema::conform(app)?;
    app["spec"]["project"] = project;
    Ok(())
}

fn merge(key: &str, value: &mut Value, patch: Value) -> Result<()> {
    match (value, patch) {
        (Value::Object(fields), Value::Object(patch)) => merge_fields(key, fields, patch)?,
        (Value::Array(items), Value::Array(patch)) if key == "finalizers" => {
            *items = union(items, patch)
        }
        (value, patch) => *value = cleaned(patch),
    }
    Ok(())
}

fn merge_fields(
    parent: &str,
    fields: &mut Map<String, Value>,
    mut patch: Map<String, Value>,
) -> Result<()> {
    if let Some(directive) = patch.remove(DIRECTIVE) {
        *fields = match directive.as_str() {
            Some("replace") => patch,
            Some("delete") => Map::new(),
            _ => {
                return Err(Error::new(format!(
                    "unknown {DIRECTIVE} directive {directive}"
                )));
            }
        };
        return Ok(());
    }
    for (key, patch) in patch {
        if patch.is_null() || patch[DIRECTIVE] == "delete" && !fields.contains_key(&key) {
            fields.remove(&key);
            continue;
        }
        let value = fields.entry(&key).or_insert(Value::Null);
        let must_merge =
            (value.is_object() && patch.is_object()) || (value.is_array() && patch.is_array());
        if must_merge && parent == "valuesObject" {
            return Err(Error::new(format!(
                "Argo CD cannot merge valuesObject.{key}, which both the template and the patch fill"
            ))
            .with_hint("set that key in only one of them"));
        }
        merge(&key, value, patch)?;
    }
    Ok(())
}

/// What a patch adds where there is nothing to merge with, or to delete.
fn cleaned(patch: Value) -> Value {
    match patch {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(key, field)| !field.is_null() && key != DIRECTIVE)
            .map(|(key, field)| (key, cleaned(field)))
            .collect(),
        Value::Array(items) => items.into_iter().map(cleaned).collect(),
        scalar => scalar,
    }
}

/// Kubernetes' order: the patch's items first, except where the original had another before one.
fn union(original: &[Value], patch: Vec<Value>) -> Vec<Value> {
    let position = |item: &Value| original.iter().position(|known| known == item);
    let unpatched: Vec<_> = original
        .iter()
        .filter(|item| !patch.contains(item))
        .collect();
    let mut unpatched = unpatched.into_iter().peekable();
    let mut merged = Vec::new();
    for item in patch {
        while let Some(earlier) = unpatched.next_if(|other| position(other) < position(&item)) {
            merged.push(earlier.clone());
        }
        if !merged.contains(&item) {
            merged.push(item);
        }
    }
    merged.extend(unpatched.cloned());
    merged
}
