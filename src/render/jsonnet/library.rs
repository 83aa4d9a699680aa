//! The functions of `std` in which go-jsonnet gives other values than rsjsonnet.
//!
//! rsjsonnet cannot replace them, so every source gets a prefix that shadows `std`.

use rsjsonnet_lang::program::{Program, Value};

use crate::error::{Context, Error, Result};
use crate::manifest::{float, yaml};

/// A function from the built-in `std` to the one that programs see.
pub const CODE: &[u8] = include_bytes!("library.jsonnet");
/// The external variable that holds [`CODE`].
pub const VARIABLE: &str = "argocd:std";

const YAML_TO_JSON: &str = "argocd:yamlToJson";
const NUMBER_TEXT: &str = "argocd:numberText";

/// The prefix has no line break, so that errors keep their line numbers.
pub fn with_prefix(code: &[u8]) -> Vec<u8> {
    let prefix = format!("local std_ = std; local std = std_.extVar('{VARIABLE}')(std_); ");
    [prefix.as_bytes(), code].concat()
}

pub fn register_natives(vm: &mut Program<'_>) {
    let parameters = [vm.intern_str("input")];
    for name in [YAML_TO_JSON, NUMBER_TEXT] {
        vm.register_native_func(vm.intern_str(name), &parameters);
    }
}

pub fn call_native(name: &str, arguments: &[Value<'_>]) -> Result<String> {
    let input = arguments.first();
    let answer = match name {
        YAML_TO_JSON => (input.and_then(Value::to_string))
            .map(|text| Ok(parse_yaml(&text).context("std.parseYaml")?.to_string())),
        _ => input.and_then(Value::as_number).map(number_text).map(Ok),
    };
    answer.unwrap_or_else(|| Err(Error::new(format!("{name} got a value of the wrong type"))))
}

/// YAML 1.1. Any `---` makes the result a list, in which an empty document is null.
fn parse_yaml(text: &str) -> Result<serde_json::Value> {
    let mut documents = vec![String::new()];
    for line in text.lines() {
        let after_marker = line.strip_prefix("---");
        if after_marker.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])) {
            documents.push(String::new());
        }
        if let Some(document) = documents.last_mut() {
            document.extend([line, "\n"]);
        }
    }
    if let [only] = documents.as_slice() {
        return yaml::parse_first(only);
    }
    let written = documents.iter().filter(|document| !document.is_empty());
    written
        .map(|document| yaml::parse_first(document))
        .collect()
}

/// Go's `%.0f` for a whole number, and `%.17g` for any other.
fn number_text(number: f64) -> String {
    match number.fract() == 0.0 {
        true => format!("{number:.0}"),
        false => float::general(number, Some(17)),
    }
}
