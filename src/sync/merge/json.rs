//! The client-side apply of a custom resource: a JSON merge, in which a list is a single value.

use serde_json::{Map, Value};

/// Deletes what was last `applied` and is no longer in the manifest, sets what the manifest has,
/// and keeps whatever else is live.
pub fn apply(applied: &Value, manifest: &Value, live: &Value) -> Value {
    let Value::Object(wanted) = manifest else {
        // What is as it should be is not sent, and so keeps the nulls in it.
        return if manifest == live {
            live.clone()
        } else {
            without_nulls(manifest)
        };
    };
    let mut merged = live.as_object().cloned().unwrap_or_default();
    merged.retain(|name, _| applied.get(name).is_none() || wanted.contains_key(name));
    for (name, wanted) in wanted {
        let applied = applied.get(name);
        if wanted.is_null() {
            // A null deletes only when it is new.
            if applied != Some(wanted) {
                merged.remove(name);
            }
        } else if !(applied == Some(wanted) && holds_only_nulls(wanted)) {
            let value = apply(applied.unwrap_or(&Value::Null), wanted, &live[name]);
            merged.insert(name.clone(), value);
        }
    }
    merged.into()
}

fn holds_only_nulls(value: &Value) -> bool {
    let fields = value.as_object().filter(|fields| !fields.is_empty());
    fields.is_some_and(|fields| {
        fields
            .values()
            .all(|it| it.is_null() || holds_only_nulls(it))
    })
}

/// A copy in which no field is null, at any depth.
pub fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(fields) => (fields.iter())
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.clone(), without_nulls(value)))
            .collect(),
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        _ => value.clone(),
    }
}

/// The JSON merge patch that turns `old` into `new`.
pub fn patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(old_fields), Value::Object(new_fields)) = (old, new) else {
        return new.clone();
    };
    let names = old_fields.keys().chain(new_fields.keys());
    let changed = names.filter(|name| old[name] != new[name]);
    let edits = changed.map(|name| (name.clone(), patch(&old[name], &new[name])));
    Map::from_iter(edits).into()
}
