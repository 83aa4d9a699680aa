//! The merge generator: its first child's sets, overridden by the matching sets of the others.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

use super::children::Children;
use crate::appset::params::{self, Params};
use crate::appset::scope::Scope;
use crate::error::{Context, Error, Result};
use crate::template::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    generators: Vec<Json>,
    merge_keys: Vec<String>,
}

pub fn generate(scope: &Scope, spec: Spec, children: &dyn Children) -> Result<Vec<Params>> {
    if spec.generators.len() < 2 || spec.merge_keys.is_empty() {
        return Err(
            Error::new("a merge needs mergeKeys and at least two generators")
                .with_hint("check their spelling and indentation"),
        );
    }
    let child = |index: usize| {
        let entry = &spec.generators[index];
        children
            .run(entry, &entry["selector"])
            .and_then(|sets| by_merge_key(sets, &spec.merge_keys))
            .with_context(|| format!("generators[{index}]"))
    };
    let merged = child(0)?;
    for index in 1..spec.generators.len() {
        for (key, winner) in child(index)? {
            match merged.get(&key) {
                Some(params) if scope.is_go() => params::merge_deeply(params, &winner)?,
                Some(params) => winner
                    .entries()
                    .into_iter()
                    .for_each(|(key, value)| params.insert(key, value)),
                None => {}
            }
        }
    }
    Ok(merged.into_values().collect())
}

/// Keys compare as JSON, so `1` is not `"1"`, and an absent one is null.
fn by_merge_key(sets: Vec<Params>, merge_keys: &[String]) -> Result<BTreeMap<String, Params>> {
    let mut keyed = BTreeMap::new();
    for params in sets {
        let value_of = |key: &String| (key.clone(), params.get(key).unwrap_or(Value::Nil));
        let key = serde_json::to_string(&Value::map(merge_keys.iter().map(value_of)))?;
        if keyed.contains_key(&key) {
            return Err(Error::new(format!(
                "the parameters are not unique by mergeKeys: duplicate key {key}"
            ))
            .with_hint(
                "choose keys that tell them apart; with goTemplate, only top-level names count",
            ));
        }
        keyed.insert(key, params);
    }
    Ok(keyed)
}
