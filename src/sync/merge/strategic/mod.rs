//! The client-side apply of a built-in kind: a strategic merge, in which some lists merge by a key.
//!
//! kubectl plans a patch, and the server carries it out. The two agree as long as a key names one
//! item. Where it names several, as with two protocols on one port, kubectl pairs the items from
//! the last, while the server edits the first and deletes all. That is why the patch is a value
//! here too.

mod patch;
mod plan;

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::sync::schema::Type;

type Fields = Map<String, Value>;

#[derive(Default)]
pub struct Faults {
    /// Whether a key names several items of some list.
    pub has_repeated_keys: bool,
    /// Why no patch can be made or applied.
    pub failure: Option<String>,
}

/// `applied` is the manifest of the last apply, or null.
pub fn apply(applied: &Value, manifest: &Value, live: &Value, ty: Type) -> (Value, Faults) {
    let mut faults = Faults::default();
    let mut object = live.as_object().cloned().unwrap_or_default();
    if let Value::Object(manifest) = manifest {
        let patch = plan::three_way(applied.as_object(), manifest, &object, ty, &mut faults);
        patch.apply(&mut object, &mut faults);
    }
    (object.into(), faults)
}

fn key_of(item: &Value, key: Option<&str>) -> String {
    key.map_or(item, |key| &item[key]).to_string()
}

fn keys(items: &[Value], key: Option<&str>) -> impl Iterator<Item = String> {
    items.iter().map(move |item| key_of(item, key))
}

/// The index at which each key first occurs.
fn first_places(keys: impl Iterator<Item = String>) -> HashMap<String, usize> {
    let mut places = HashMap::new();
    for (index, key) in keys.enumerate() {
        places.entry(key).or_insert(index);
    }
    places
}
