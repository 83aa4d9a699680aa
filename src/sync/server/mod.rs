//! What the API server makes of an object that it is sent, and what it refuses.

pub mod assigned;
pub mod canonical;
pub mod clashes;
pub mod defaults;
pub mod immutable;
pub mod service;

use serde_json::Value;

use super::schema::Type;

/// The object whose place the one that is sent takes.
#[derive(Clone, Copy)]
pub enum Previous<'a> {
    None,
    Updated(&'a Value),
    Deleted(&'a Value),
}

/// The stored form: without unknown fields, respelled, with defaults and what the server assigns.
pub fn store(sent: &Value, previous: Previous, ty: Type) -> Value {
    let mut object = sent.clone();
    if ty.is_exhaustive() {
        prune(&mut object, ty);
    }
    canonical::normalize(&mut object, ty);
    match previous {
        Previous::None => {
            assigned::create(&mut object, &Value::Null, ty);
            defaults::fill(&mut object, ty);
        }
        Previous::Deleted(old) => {
            assigned::create(&mut object, old, ty);
            defaults::fill_like(&mut object, old, ty);
        }
        Previous::Updated(old) => {
            defaults::fill_like(&mut object, old, ty);
            assigned::update(&mut object, old, ty);
        }
    }
    object
}

fn prune(value: &mut Value, ty: Type) {
    match value {
        Value::Object(fields) if ty.is_known() => fields.retain(|name, value| {
            prune(value, ty.field(name));
            !ty.prunes(name)
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| prune(item, ty.item())),
        _ => {}
    }
}
