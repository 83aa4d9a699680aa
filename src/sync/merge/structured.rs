//! What a forced server-side apply makes of an object.
//!
//! It sets what is desired, and deletes what only the same manager's last apply had set.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use crate::sync::field_set::FieldSet;
use crate::sync::schema::Type;

/// `argocd` is what the last apply set, and `others` what all other managers own.
pub fn apply(
    manifest: &Value,
    live: &Value,
    argocd: &FieldSet,
    others: &FieldSet,
    ty: Type,
) -> Value {
    Place { argocd, others, ty }.merge(manifest, live)
}

/// One place in the object.
#[derive(Clone, Copy)]
struct Place<'a> {
    argocd: &'a FieldSet,
    others: &'a FieldSet,
    ty: Type<'a>,
}

impl Place<'_> {
    fn field(self, name: &str) -> Self {
        Self {
            argocd: self.argocd.field(name),
            others: self.others.field(name),
            ty: self.ty.field(name),
        }
    }

    fn item(self, key: &str) -> Self {
        Self {
            argocd: self.argocd.item(key),
            others: self.others.item(key),
            ty: self.ty.item(),
        }
    }

    fn merge(self, desired: &Value, live: &Value) -> Value {
        let is_granular = !self.ty.is_atomic_map();
        match (desired, live) {
            (Value::Object(desired), Value::Object(held)) if is_granular => {
                or_null(self.merge_fields(desired, held).into(), live)
            }
            (Value::Array(desired), Value::Array(held)) if self.ty.is_associative() => {
                or_null(self.merge_items(desired, held).into(), live)
            }
            // A null gives up what is below it, and takes nothing from others.
            (Value::Null, Value::Object(held)) if is_granular && !held.is_empty() => {
                self.merge(&Map::new().into(), live)
            }
            (Value::Null, Value::Array(held)) if self.ty.is_associative() && !held.is_empty() => {
                self.merge(&Value::Array(Vec::new()), live)
            }
            _ => desired.clone(),
        }
    }

    /// What is left of a live value that is not desired. Owning part of a struct's field counts as
    /// owning it; a list's item or a map's entry must be owned as such.
    fn leftover(self, live: &Value, is_struct_field: bool) -> Option<Value> {
        let owns = |set: &FieldSet| set.is_member() || (is_struct_field && !set.is_empty());
        if owns(self.argocd) && !owns(self.others) {
            return None;
        }
        Some(match live {
            _ if self.argocd.is_empty() => live.clone(),
            Value::Object(held) => or_null(self.merge_fields(&Map::new(), held).into(), live),
            Value::Array(held) if self.ty.is_associative() => {
                or_null(self.merge_items(&[], held).into(), live)
            }
            _ => live.clone(),
        })
    }

    fn merge_fields(
        self,
        desired: &Map<String, Value>,
        live: &Map<String, Value>,
    ) -> Map<String, Value> {
        let mut merged = Map::new();
        for (name, value) in live.iter().filter(|(name, _)| !desired.contains_key(*name)) {
            let leftover = self.field(name).leftover(value, self.ty.declares(name));
            merged.extend(leftover.map(|value| (name.clone(), value)));
        }
        for (name, wanted) in desired {
            let (field, live) = (self.field(name), live.get(name).unwrap_or(&Value::Null));
            let is_given_up = !field.argocd.is_empty()
                && field.others.is_empty()
                && self.ty.declares(name)
                && claims_nothing(wanted, field.ty);
            if !is_given_up {
                merged.insert(name.clone(), field.merge(wanted, live));
            }
        }
        merged
    }

    /// Desired items come in their own order. The live list is walked beside them, so that an item
    /// which is only live keeps its place among those that both have.
    fn merge_items(self, desired: &[Value], live: &[Value]) -> Vec<Value> {
        let keys =
            |items: &[Value]| -> Vec<_> { items.iter().map(|i| self.ty.item_key(i)).collect() };
        let (desired_keys, live_keys) = (keys(desired), keys(live));
        let is_desired: HashSet<_> = desired_keys.iter().collect();
        let mut live_by_key = HashMap::new();
        for (key, item) in live_keys.iter().zip(live) {
            // Items that share a key are replaced together.
            live_by_key
                .entry(key)
                .and_modify(|earlier| *earlier = &Value::Null)
                .or_insert(item);
        }
        let mut shared = (desired_keys.iter().enumerate())
            .filter(|(_, key)| live_by_key.contains_key(key))
            .peekable();
        let mut pending = desired_keys.iter().zip(desired).map(|(key, wanted)| {
            let live = live_by_key.get(key).copied().unwrap_or(&Value::Null);
            self.item(key).merge(wanted, live)
        });

        let mut merged = Vec::new();
        let mut taken = 0;
        for (key, item) in live_keys.iter().zip(live) {
            if !is_desired.contains(key) {
                merged.extend(self.item(key).leftover(item, false));
            } else if let Some((index, _)) = shared.next_if(|(_, next)| *next == key) {
                merged.extend(pending.by_ref().take(index + 1 - taken));
                taken = index + 1;
            }
        }
        merged.extend(pending);
        merged
    }
}

/// A map or a list that loses its last entry becomes null, even where an empty one is desired.
fn or_null(merged: Value, live: &Value) -> Value {
    let is_empty = |it: &Value| match it {
        Value::Object(fields) => fields.is_empty(),
        _ => it.as_array().is_some_and(Vec::is_empty),
    };
    match is_empty(&merged) && !is_empty(live) {
        true => Value::Null,
        false => merged,
    }
}

/// An empty list of keyed items is owned by nobody, and neither is a struct of only such lists.
fn claims_nothing(desired: &Value, ty: Type) -> bool {
    match desired {
        Value::Array(items) => items.is_empty() && ty.is_associative(),
        Value::Object(fields) if !fields.is_empty() && !ty.is_atomic_map() => (fields.iter())
            .all(|(name, it)| ty.declares(name) && claims_nothing(it, ty.field(name))),
        _ => false,
    }
}
