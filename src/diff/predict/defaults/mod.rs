//! The defaults that the API server gives to absent fields.
//!
//! Custom resources publish theirs. Those of built-in kinds are mostly code in the server, so
//! `constant` and `dependent` restate them.

mod constant;
mod dependent;

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::canonical::is_omitted;
use super::schema::Type;

type Fields = Map<String, Value>;

/// Gives `predicted` its defaults, except where `live` lacks them too: there the field is ignored,
/// or unknown to this server.
pub fn fill_like(predicted: &mut Value, live: &Value, ty: Type) {
    let mut filled_live = live.clone();
    fill(&mut filled_live, ty);
    fill(predicted, ty);
    if filled_live != *live {
        drop_unseen(predicted, live, &filled_live, ty);
    }
}

fn drop_unseen(predicted: &mut Value, live: &Value, filled_live: &Value, ty: Type) {
    match (predicted, live, filled_live) {
        (Value::Object(predicted), Value::Object(live), Value::Object(filled_live)) => {
            predicted.retain(
                |name, value| match (live.get(name), filled_live.get(name)) {
                    (Some(live), Some(filled)) => {
                        drop_unseen(value, live, filled, ty.field(name));
                        true
                    }
                    (_, filled) => filled != Some(value),
                },
            );
        }
        (Value::Array(predicted), Value::Array(live), Value::Array(filled_live)) => {
            let key = |index: usize, item: &Value| match ty.is_associative() {
                true => ty.item_key(item),
                false => index.to_string(),
            };
            let pairs = live.iter().zip(filled_live).enumerate();
            let pairs: HashMap<_, _> = pairs.map(|(i, pair)| (key(i, pair.1), pair)).collect();
            for (index, item) in predicted.iter_mut().enumerate() {
                if let Some((live, filled)) = pairs.get(&key(index, item)) {
                    drop_unseen(item, live, filled, ty.item());
                }
            }
        }
        _ => {}
    }
}

fn fill(value: &mut Value, ty: Type) {
    if !ty.is_known() {
        return;
    }
    match value {
        Value::Object(fields) => {
            for (name, default) in ty.field_defaults() {
                if !fields.contains_key(name) && !is_omitted(ty, name, default) {
                    fields.insert(name.to_owned(), default.clone());
                }
            }
            if let Some(go_name) = ty.go_name() {
                dependent::fill(go_name, ty.version(), fields);
                fill_missing(fields, constant::defaults(go_name));
            }
            for (name, value) in fields {
                fill(value, ty.field(name));
            }
        }
        Value::Array(items) => {
            for item in items {
                fill(item, ty.item());
            }
        }
        _ => {}
    }
}

/// Adds what `defaults` has and `fields` lacks, at any depth.
fn fill_missing(fields: &mut Fields, defaults: Value) {
    let Value::Object(defaults) = defaults else {
        return;
    };
    for (name, default) in defaults {
        match fields.get_mut(&name) {
            Some(Value::Object(inner)) => fill_missing(inner, default),
            Some(_) => {}
            None if default.is_null() => {}
            None => drop(fields.insert(name, default)),
        }
    }
}
