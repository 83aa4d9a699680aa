//! `templatePatch`: a strategic merge patch on each rendered Application.

use serde_json::{Map, Value};

use crate::argocd::schema;
use crate::error::{Context, Error, Result};
use crate::manifest::yaml;

const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
// The finalizers are the only list of an Application that is merged rather than replaced.
const DELETE_FINALIZERS: &str = "$deleteFromPrimitiveList/finalizers";
const ORDER_FINALIZERS: &str = "$setElementOrder/finalizers";

/// Applies the rendered patch to an app that conforms to the schema, and leaves it so.
pub fn apply(app: &mut Value, patch: &str) -> Result<()> {
    let patch = match patch.trim_start().starts_with('{') {
        true => serde_json::from_str(patch).context("it starts with `{` but is not JSON")?,
        false => yaml::parse_first(patch)?,
    };
    if patch.is_null() {
        return Ok(());
    }
    decode(&mut patch.clone())?;
    let project = app["spec"]["project"].clone();
    merge("", app, patch)?;
    decode(app)?;
    app["spec"]["project"] = project;
    Ok(())
}

fn decode(app: &mut Value) -> Result<()> {
    schema::respell_fields(app);
    schema::conform(app)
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
    if let Some(retained) = patch.remove(RETAIN_KEYS) {
        retain_keys(fields, &patch, &retained)?;
    }
    let deleted = patch.remove(DELETE_FINALIZERS);
    let order = patch.remove(ORDER_FINALIZERS);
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
    if let Some(Value::Array(finalizers)) = fields.get_mut("finalizers") {
        if let Some(Value::Array(deleted)) = deleted {
            finalizers.retain(|item| !deleted.contains(item));
        }
        if let Some(Value::Array(mut order)) = order {
            order.retain(|item| finalizers.contains(item));
            *finalizers = union(finalizers, order);
        }
    }
    Ok(())
}

fn retain_keys(
    fields: &mut Map<String, Value>,
    patch: &Map<String, Value>,
    retained: &Value,
) -> Result<()> {
    let is_retained = |key: &str| {
        retained
            .as_array()
            .is_some_and(|it| it.contains(&key.into()))
    };
    let mut written = patch
        .iter()
        .filter(|(key, field)| !field.is_null() && !key.starts_with('$'));
    if !retained.is_array() || !written.all(|(key, _)| is_retained(key)) {
        return Err(Error::new(format!(
            "{RETAIN_KEYS} must list every key that the patch sets beside it"
        )));
    }
    fields.retain(|key, _| is_retained(key));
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
