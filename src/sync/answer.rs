//! Reads the API server's answer to a dry run.

use std::collections::HashMap;

use serde_json::Value;

use super::field_set::FieldSet;
use super::merge::json::without_nulls;
use super::schema::Type;
use super::server::{assigned, canonical, service};
use super::stored::without_bookkeeping;

/// The answer about a `live` object, in the form that the model gives.
pub fn stored(answered: &Value, live: &Value, ty: Type) -> Value {
    let mut object = without_bookkeeping(answered);
    canonical::normalize(&mut object, ty);
    assigned::restore(&mut object, live, ty);
    object
}

/// The answer about an existing object, without the fields that mutating webhooks add to it.
pub fn without_additions(answered: &Value, manifest: &Value, predicted: &Value, ty: Type) -> Value {
    let mut said = manifest.clone();
    canonical::normalize(&mut said, ty);
    let answer = Answer {
        answered,
        predicted: Some(predicted),
        owned: &FieldSet::of(&said, ty),
        ty,
    };
    answer.resolve().unwrap_or_else(|| predicted.clone())
}

/// The answer about a new object, without the values that differ on every request.
pub fn without_assigned(answered: &Value, manifest: &Value, ty: Type) -> Value {
    let uid = &answered["metadata"]["uid"];
    let mut object = without_bookkeeping(answered);
    match ty.go_name() {
        Some("Service") => service::forget_assigned(&mut object, manifest),
        Some("Job") => {
            for labels in [
                "/metadata/labels",
                "/spec/selector/matchLabels",
                "/spec/template/metadata/labels",
            ] {
                if let Some(Value::Object(labels)) = object.pointer_mut(labels) {
                    labels.retain(|_, value| value != uid);
                }
            }
        }
        _ => {}
    }
    object
}

/// One place in an object: as the server answered, and as the model predicted it.
#[derive(Clone, Copy)]
struct Answer<'a> {
    answered: &'a Value,
    predicted: Option<&'a Value>,
    /// What the manifest sets.
    owned: &'a FieldSet,
    ty: Type<'a>,
}

impl Answer<'_> {
    /// The server has the last word on what the manifest sets and on what is dropped. Elsewhere the
    /// prediction stands.
    fn resolve(self) -> Option<Value> {
        if self.predicted == Some(self.answered) || self.owned.is_empty() {
            return self.predicted.cloned();
        }
        Some(match self.answered {
            Value::Object(fields) if !self.ty.is_atomic_map() => {
                let resolved = fields.iter().filter_map(|(name, answered)| {
                    let field = Answer {
                        answered,
                        predicted: self.predicted.and_then(|predicted| predicted.get(name)),
                        owned: self.owned.field(name),
                        ty: self.ty.field(name),
                    };
                    Some((name.clone(), field.resolve()?))
                });
                // A merge patch cannot send the nulls that a replacement stores.
                let predicted = self
                    .predicted
                    .and_then(Value::as_object)
                    .into_iter()
                    .flatten();
                let nulls = predicted.filter(|(_, value)| value.is_null());
                let nulls = nulls.map(|(name, _)| (name.clone(), Value::Null));
                nulls.chain(resolved).collect()
            }
            Value::Array(items) if self.ty.is_associative() => self.resolve_items(items),
            // Nor can it send one in a list, or tell one from a field that is not there.
            _ if without_nulls(self.predicted.unwrap_or(&Value::Null)) == *self.answered => {
                return self.predicted.cloned();
            }
            _ => self.answered.clone(),
        })
    }

    fn resolve_items(self, items: &[Value]) -> Value {
        let predicted = self
            .predicted
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let predicted: HashMap<_, _> = predicted.map(|it| (self.ty.item_key(it), it)).collect();
        let resolved = items.iter().filter_map(|answered| {
            let key = self.ty.item_key(answered);
            let item = Answer {
                answered,
                predicted: predicted.get(&key).copied(),
                owned: self.owned.item(&key),
                ty: self.ty.item(),
            };
            item.resolve()
        });
        resolved.collect()
    }
}
