//! Allows for mutating webhooks, which the model cannot run.
//!
//! A client-side apply replaces a list without a merge key whole. If git has not changed that list,
//! and nobody else has written to it, then whatever its items have gained came from admission, and
//! will come again.

use serde_json::Value;

use super::field_set::FieldSet;
use super::schema::Type;
use super::stored::Stored;

/// Puts such lists back as they are `live`.
pub fn keep(merged: &mut Value, applied: &Value, live: &Stored, ty: Type) {
    if *merged != live.object {
        keep_within(merged, applied, &live.object, &live.owned_by_others(), ty);
    }
}

fn keep_within(merged: &mut Value, applied: &Value, live: &Value, others: &FieldSet, ty: Type) {
    if let Value::Object(fields) = merged {
        for (name, value) in fields {
            keep_within(
                value,
                &applied[name],
                &live[name],
                others.field(name),
                ty.field(name),
            );
        }
    } else if merged.is_array()
        && !ty.has_patch_strategy("merge")
        && others.is_empty()
        && merged == applied
        && extends(live, applied)
    {
        *merged = live.clone();
    }
}

/// Whether `live` is `applied` with more fields.
pub fn extends(live: &Value, applied: &Value) -> bool {
    match (live, applied) {
        (Value::Object(_), Value::Object(applied)) => {
            (applied.iter()).all(|(name, value)| extends(&live[name], value))
        }
        (Value::Array(live), Value::Array(applied)) => {
            live.len() == applied.len() && live.iter().zip(applied).all(|(l, a)| extends(l, a))
        }
        _ => live == applied,
    }
}
