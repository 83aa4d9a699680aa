//! The list generator.

use serde::Deserialize;
use serde_json::Value;

use crate::appset::params::{self, Params};
use crate::appset::scope::Scope;
use crate::error::{Context, Error, Result};
use crate::manifest::yaml;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    elements: Vec<Value>,
    elements_yaml: String,
}

pub fn generate(scope: &Scope, spec: Spec) -> Result<Vec<Params>> {
    let mut sets = Vec::new();
    for (index, element) in spec.elements.iter().enumerate() {
        let params = match element {
            Value::Object(fields) if !scope.is_go() => legacy_params(fields),
            _ => params::from_object(element),
        };
        sets.push(params.with_context(|| format!("elements[{index}]"))?);
    }
    sets.extend(yaml_elements(&spec.elements_yaml).context("elementsYaml")?);
    Ok(sets)
}

fn legacy_params(fields: &serde_json::Map<String, Value>) -> Result<Params> {
    let params = Params::default();
    let insert = |key: String, value: &Value| match value.as_str() {
        Some(text) => {
            params.insert(key, text.into());
            Ok(())
        }
        None => Err(Error::new(format!("{key} must be a string"))
            .with_hint("quote it, or set `goTemplate: true`")),
    };
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("values", Value::Object(values)) => {
                for (key, value) in values {
                    insert(format!("values.{key}"), value)?;
                }
            }
            ("values", _) => return Err(Error::new("values must be a map of strings")),
            _ => insert(key.clone(), value)?,
        }
    }
    Ok(params)
}

/// These are neither checked nor flattened, even for legacy templates.
fn yaml_elements(text: &str) -> Result<Vec<Params>> {
    match yaml::parse_first(text)? {
        Value::Null => Ok(Vec::new()),
        Value::Array(elements) => elements.iter().map(params::from_object).collect(),
        _ => Err(Error::new("it must be a list of objects")
            .with_hint("pass a list from another generator through `toJson`")),
    }
}
