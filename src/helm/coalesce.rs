//! Completes an app's values with the defaults of its charts, and hands globals down.

use super::tree::Tree;
use super::values::table;
use super::version::Version;
use crate::error::{Error, Result};
use crate::template::{Element, Map, Value};

const GLOBAL: &str = "global";

/// What a null among the values does to the default that it meets.
#[derive(Clone, Copy, PartialEq)]
pub enum Nulls {
    Delete,
    /// It stays, to delete a subchart's default later.
    Keep,
}

/// Changes `values` in place.
pub fn fill(tree: &Tree, values: &Map, nulls: Nulls) -> Result<()> {
    fill_own(tree, values, nulls);
    for child in &tree.children {
        if values.get(&child.name).is_none() {
            values.insert(child.name.as_str(), Map::default().into());
        }
        let own = table(values, &child.name).ok_or_else(|| {
            Error::new(format!("type mismatch on {}", child.name))
                .with_hint("the values of a subchart must be a map")
        })?;
        hand_globals_down(values, &own, tree.chart.version);
        fill(child, &own, nulls)?;
    }
    Ok(())
}

fn fill_own(tree: &Tree, values: &Map, nulls: Nulls) {
    let version = tree.chart.version;
    let filler = |nulls| Filler {
        nulls,
        drops_null_defaults: version.is_4() && nulls == Nulls::Delete,
        copies: true,
        spreads_nulls: false,
    };
    for (key, default) in tree.defaults.entries() {
        let is_subchart = || tree.children.iter().any(|child| *child.name == *key);
        match (values.get(&key), &default) {
            (None, _) => filler(nulls).add(values, key, &default),
            (Some(Value::Nil), _) if nulls == Nulls::Delete => _ = values.remove(&key),
            (Some(Value::Map(own)), Value::Map(defaults)) => {
                let waits = version.is_at_least(3, 17, 1) && is_subchart();
                filler(if waits { Nulls::Keep } else { nulls }).fill(&own, defaults);
            }
            _ => {}
        }
    }
}

/// Adds what `values` lacks, sharing the maps of `defaults`. Nulls stay.
pub fn complete(values: &Map, defaults: &Map, version: Version) {
    let filler = Filler {
        nulls: Nulls::Keep,
        drops_null_defaults: false,
        copies: false,
        spreads_nulls: version.is_4(),
    };
    filler.fill(values, defaults);
}

struct Filler {
    nulls: Nulls,
    drops_null_defaults: bool,
    copies: bool,
    /// Helm 4 writes each null into the defaults too, which shows where those are not a copy.
    spreads_nulls: bool,
}

impl Filler {
    fn fill(&self, values: &Map, defaults: &Map) {
        if self.spreads_nulls {
            let nulls = values
                .entries()
                .into_iter()
                .filter(|entry| entry.1.is_nil());
            nulls.for_each(|(key, null)| defaults.insert(key, null));
        }
        for (key, default) in defaults.entries() {
            match (values.get(&key), &default) {
                (_, Value::Nil) if self.drops_null_defaults => {}
                (None, _) => self.add(values, key, &default),
                (Some(Value::Nil), _) if self.nulls == Nulls::Delete => _ = values.remove(&key),
                (Some(Value::Map(own)), Value::Map(defaults)) => self.fill(&own, defaults),
                _ => {}
            }
        }
    }

    fn add(&self, values: &Map, key: std::sync::Arc<str>, default: &Value) {
        match default {
            Value::Nil if self.drops_null_defaults => {}
            Value::Map(defaults) if self.drops_null_defaults => {
                let copy = Map::default();
                self.fill(&copy, defaults);
                values.insert(key, copy.into());
            }
            _ if self.copies => values.insert(key, default.deep_copy()),
            _ => values.insert(key, default.clone()),
        }
    }
}

/// The parent's globals win. Only their first two levels are copied, so what a subchart adds
/// further down reaches the parent too.
fn hand_globals_down(parent: &Map, child: &Map, version: Version) {
    let globals = |values: &Map| {
        values
            .get(GLOBAL)
            .map_or(Some(Map::default()), |it| it.as_map().cloned())
    };
    let (Some(inherited), Some(own)) = (globals(parent), globals(child)) else {
        return;
    };
    for (key, value) in inherited.entries() {
        match (&value, own.get(&key)) {
            (Value::Map(map), existing @ (None | Some(Value::Map(_)))) => {
                let copy = Map::new(Element::Any, map.entries());
                if let Some(Value::Map(existing)) = existing {
                    complete(&copy, &existing, version);
                }
                own.insert(key, copy.into());
            }
            // A map and something else do not merge, and the subchart's stays.
            (Value::Map(_), _) | (_, Some(Value::Map(_))) => {}
            _ => own.insert(key, value),
        }
    }
    child.insert(GLOBAL, own.into());
}
