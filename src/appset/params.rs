//! Parameter sets: what a generator yields for each Application.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::template::{Element, Map, Value};

/// Holds Go's types, which templates and merges can tell apart. Its clones share their entries.
pub type Params = Map;

pub fn of_strings<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Params {
    let entries = entries.into_iter().map(|(key, text)| (key, text.into()));
    Map::new(Element::Any, entries)
}

/// Null is an object without fields, as it is for Go.
pub fn from_object(object: &Json) -> Result<Params> {
    match Value::from_json(object) {
        Value::Map(params) => Ok(params),
        Value::Nil => Ok(Params::default()),
        _ => Err(Error::new("a set of parameters must be an object")
            .with_hint("write keys and values, as in `env: prod`")),
    }
}

/// Every leaf as text, under a key such as `a.b` or `list.0.x`.
///
/// Lists that a generator made itself, such as `path.segments`, are leaves.
pub fn flatten(params: &Params) -> BTreeMap<String, String> {
    fn add(key: String, value: &Value, flat: &mut BTreeMap<String, String>) {
        match value {
            Value::Map(map) => {
                for (name, item) in map.entries() {
                    add(format!("{key}.{name}"), &item, flat);
                }
            }
            Value::List(list) if list.element() == Element::Any => {
                for (index, item) in list.items().iter().enumerate() {
                    add(format!("{key}.{index}"), item, flat);
                }
            }
            leaf => _ = flat.insert(key, leaf.to_string()),
        }
    }
    let mut flat = BTreeMap::new();
    for (key, value) in params.entries() {
        add(key.to_string(), &value, &mut flat);
    }
    flat
}

/// Lays a copy of `winner` over `params`. Maps merge; anything else replaces, even if empty.
pub fn merge_deeply(params: &Params, winner: &Params) -> Result<()> {
    for (key, value) in winner.entries() {
        let (Some(Value::Map(mine)), Value::Map(theirs)) = (params.get(&key), &value) else {
            params.insert(key, value.deep_copy());
            continue;
        };
        if mine.element() == Element::String && theirs.element() == Element::Any && value.is_true()
        {
            return Err(Error::new(format!(
                "Argo CD cannot merge a parsed `{key}` map over the one that a generator made"
            ))
            .with_hint("swap the generators, or give the parsed map another name"));
        }
        merge_deeply(&mine, theirs)?;
    }
    Ok(())
}

/// How many values the parameters hold, at any depth.
pub fn count_values(params: &Params) -> usize {
    fn count(value: &Value) -> usize {
        1 + match value {
            Value::Map(map) => count_values(map),
            Value::List(list) => list.items().iter().map(count).sum(),
            _ => 0,
        }
    }
    params.entries().iter().map(|(_, value)| count(value)).sum()
}
