//! What a client-side apply makes of an object.
//!
//! Both merges delete what was last applied and is no longer desired, set what is desired, and
//! keep whatever else is live.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::schema::Type;

/// The strategic merge of built-in kinds. `applied` is null where nothing was applied.
pub fn strategic(applied: &Value, desired: &Value, live: &Value, ty: Type) -> Value {
    merge_strategic(applied, desired, live, ty, false)
}

fn merge_strategic(
    applied: &Value,
    desired: &Value,
    live: &Value,
    ty: Type,
    exclusive: bool,
) -> Value {
    match (desired, live) {
        _ if ty.has_patch_strategy("replace") => desired.clone(),
        (Value::Object(desired), Value::Object(live)) => {
            let mut merged = match exclusive && !desired.is_empty() {
                true => Map::new(),
                false => unclaimed(applied, desired, live),
            };
            for (name, wanted) in desired.iter().filter(|(_, value)| !value.is_null()) {
                let (applied, field) = (&applied[name], ty.field(name));
                let live = live.get(name).unwrap_or(&Value::Null);
                let exclusive = field.has_patch_strategy("retainKeys");
                let value = merge_strategic(applied, wanted, live, field, exclusive);
                merged.insert(name.clone(), value);
            }
            merged.into()
        }
        (Value::Array(desired), Value::Array(live)) if ty.has_patch_strategy("merge") => {
            let applied = applied.as_array().map_or(&[][..], Vec::as_slice);
            merge_items(applied, desired, live, ty).into()
        }
        // A StatefulSet's claim templates are replaced whole, but only if they really differ.
        (Value::Array(_), _) if ty.item().go_name() == Some("PersistentVolumeClaim") => {
            replace_if_changed(applied, desired, live)
        }
        _ => desired.clone(),
    }
}

/// The live fields that neither the last apply nor this one mentions.
fn unclaimed(
    applied: &Value,
    desired: &Map<String, Value>,
    live: &Map<String, Value>,
) -> Map<String, Value> {
    live.iter()
        .filter(|(name, _)| applied.get(name).is_none() && !desired.contains_key(*name))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// The merge key's value, and how many earlier items share it, as two protocols on one port do.
type ItemKey = (String, usize);

fn keyed<'a>(items: &'a [Value], ty: Type) -> Vec<(ItemKey, &'a Value)> {
    let mut seen = HashMap::<String, usize>::new();
    let key = |item: &'a Value| {
        let value = ty.merge_key().map_or(item, |key| &item[key]).to_string();
        let count = seen.entry(value.clone()).or_default();
        *count += 1;
        ((value, *count), item)
    };
    items.iter().map(key).collect()
}

/// Desired items come in their own order. One that is only live stays ahead of the first desired
/// item that it preceded.
fn merge_items(applied: &[Value], desired: &[Value], live: &[Value], ty: Type) -> Vec<Value> {
    let applied: HashMap<_, _> = keyed(applied, ty).into_iter().collect();
    let (desired, live) = (keyed(desired, ty), keyed(live, ty));
    let desired_keys: HashSet<_> = desired.iter().map(|(key, _)| key).collect();
    let positions: HashMap<_, _> = live
        .iter()
        .enumerate()
        .map(|(i, (key, _))| (key, i))
        .collect();
    let mut live_only = (live.iter().enumerate())
        .filter(|(_, (key, _))| !applied.contains_key(key) && !desired_keys.contains(key))
        .map(|(position, (_, item))| (position, (*item).clone()))
        .peekable();

    let exclusive = ty.has_patch_strategy("retainKeys");
    let mut merged = Vec::new();
    for (key, wanted) in &desired {
        let Some(&position) = positions.get(key) else {
            merged.push((*wanted).clone());
            continue;
        };
        while let Some((_, item)) = live_only.next_if(|(earlier, _)| *earlier < position) {
            merged.push(item);
        }
        let applied = applied.get(key).copied().unwrap_or(&Value::Null);
        merged.push(merge_strategic(
            applied,
            wanted,
            live[position].1,
            ty.item(),
            exclusive,
        ));
    }
    merged.extend(live_only.map(|(_, item)| item));
    merged
}

/// The JSON merge of every other kind, in which a list is a single value.
pub fn json_merge(applied: &Value, desired: &Value, live: &Value) -> Value {
    let Value::Object(desired_fields) = desired else {
        return replace_if_changed(applied, desired, live);
    };
    let mut merged = match live {
        Value::Object(live) => unclaimed(applied, desired_fields, live),
        _ => Map::new(),
    };
    for (name, wanted) in desired_fields {
        let value = match wanted {
            // A null deletes only when it is new.
            Value::Null if applied.get(name) == Some(wanted) => live.get(name).cloned(),
            Value::Null => None,
            _ => Some(json_merge(&applied[name], wanted, &live[name])),
        };
        merged.extend(value.map(|value| (name.clone(), value)));
    }
    merged.into()
}

/// Keeps `live` if it differs from `desired` only in what others have added since the last apply.
fn replace_if_changed(applied: &Value, desired: &Value, live: &Value) -> Value {
    match trim(live, applied) == *desired {
        true => live.clone(),
        false => desired.clone(),
    }
}

/// `live` without the keys that `applied` lacks. Lists are paired by index.
fn trim(live: &Value, applied: &Value) -> Value {
    match (live, applied) {
        (Value::Object(live), Value::Object(applied)) => live
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), trim(value, applied.get(name)?))))
            .collect(),
        (Value::Array(live), _) => (live.iter().enumerate())
            .map(|(index, item)| trim(item, &applied[index]))
            .collect(),
        _ => live.clone(),
    }
}
