//! The defaults that the API server gives to absent fields.
//!
//! Custom resources publish theirs. Those of built-in kinds are mostly code in the server, so
//! `constant` and `dependent` restate them.

mod constant;
mod dependent;

use std::collections::HashMap;

use serde_json::Value;

use super::canonical::is_omitted;
use crate::sync::schema::Type;
pub use dependent::fill_missing;

/// Gives `predicted` its defaults, except those that `live` lacks too, which this server does not
/// know.
pub fn fill_like(predicted: &mut Value, live: &Value, ty: Type) {
    if predicted == live {
        return;
    }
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

pub fn fill(value: &mut Value, ty: Type) {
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
