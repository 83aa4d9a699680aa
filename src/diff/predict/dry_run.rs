//! Reads the API server's answer to a dry-run apply.

use std::collections::HashMap;

use serde_json::Value;

use super::field_set::FieldSet;
use super::schema::Type;

/// One place in an object: as the server answered, as it is now, and as we predicted it.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub answered: &'a Value,
    pub live: Option<&'a Value>,
    pub predicted: Option<&'a Value>,
    /// What the apply itself set.
    pub owned: &'a FieldSet,
    pub ty: Type<'a>,
    pub include_webhooks: bool,
}

impl Answer<'_> {
    /// The server has the last word on what the apply set and on what it dropped. Elsewhere the
    /// prediction stands. That leaves out what webhooks add, and keeps the deletions of a
    /// client-side sync, which a server-side dry run does not make.
    pub fn resolve(self) -> Option<Value> {
        let is_mutation = self.include_webhooks && self.live != Some(self.answered);
        let is_servers = !self.owned.is_empty() || is_mutation;
        if !is_servers && self.predicted.is_none() {
            return None;
        }
        match self.answered {
            Value::Object(fields) if !self.ty.is_atomic_map() => {
                let resolved = fields.iter().filter_map(|(name, answered)| {
                    let field = Answer {
                        answered,
                        live: self.live.and_then(|live| live.get(name)),
                        predicted: self.predicted.and_then(|predicted| predicted.get(name)),
                        owned: self.owned.field(name),
                        ty: self.ty.field(name),
                        ..self
                    };
                    Some((name.clone(), field.resolve()?))
                });
                Some(resolved.collect())
            }
            Value::Array(items) if self.ty.is_associative() => Some(self.resolve_items(items)),
            _ if is_servers => Some(self.answered.clone()),
            _ => self.predicted.cloned(),
        }
    }

    fn resolve_items(self, items: &[Value]) -> Value {
        let (live, predicted) = (by_key(self.live, self.ty), by_key(self.predicted, self.ty));
        let resolved = items.iter().filter_map(|answered| {
            let key = self.ty.item_key(answered);
            let item = Answer {
                answered,
                live: live.get(&key).copied(),
                predicted: predicted.get(&key).copied(),
                owned: self.owned.item(&key),
                ty: self.ty.item(),
                ..self
            };
            item.resolve()
        });
        resolved.collect()
    }
}

fn by_key<'a>(list: Option<&'a Value>, ty: Type) -> HashMap<String, &'a Value> {
    let items = list.and_then(Value::as_array).into_iter().flatten();
    items.map(|item| (ty.item_key(item), item)).collect()
}
