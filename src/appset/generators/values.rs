//! Ways of adding parameters that several generators share.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::appset::params::{self, Params};
use crate::appset::scope::Scope;
use crate::error::{Context, Result};
use crate::template::Value;

/// A generator's `values`.
pub type Values = BTreeMap<String, String>;

/// Parameters that were parsed from a file or a reply. Legacy templates get them flattened.
pub fn parsed_params(scope: &Scope, object: &Json) -> Result<Params> {
    let params = params::from_object(object)?;
    if scope.is_go() {
        return Ok(params);
    }
    let flat = params::flatten(&params);
    Ok(params::of_strings(
        flat.iter().map(|(key, text)| (key.as_str(), text.as_str())),
    ))
}

/// Renders `values` with each set, and adds them to it. They never see each other.
pub fn add_values(scope: &Scope, values: &Values, sets: &[Params]) -> Result<()> {
    if sets.is_empty() || values.is_empty() {
        return Ok(());
    }
    let place = |key: &str| format!("values.{key}");
    let mut texts = Vec::new();
    for (key, source) in values {
        texts.push((
            key,
            scope.renderer.text(source).with_context(|| place(key))?,
        ));
    }
    for params in sets {
        let mut rendered = Values::new();
        for (key, text) in &texts {
            let value = scope
                .renderer
                .render(text, params)
                .with_context(|| place(key))?;
            rendered.insert((*key).clone(), value);
        }
        insert_strings(scope, params, "values", &rendered);
    }
    Ok(())
}

/// Adds a map of strings under `name`, or for legacy templates each entry as `name.key`.
pub fn insert_strings(
    scope: &Scope,
    params: &Params,
    name: &str,
    strings: &BTreeMap<String, String>,
) {
    let entries = strings
        .iter()
        .map(|(key, text)| (key.as_str(), text.as_str()));
    if !scope.is_go() {
        entries.for_each(|(key, text)| params.insert(format!("{name}.{key}"), text.into()));
    } else if !strings.is_empty() {
        params.insert(name, Value::string_map(entries));
    }
}
