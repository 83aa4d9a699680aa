//! The objects that `generators`, `transformers` and `validators` list.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::manifest::yaml;

/// The objects of an entry that holds them itself, in place of a path.
pub fn inline_objects(entry: &str) -> Option<Vec<Value>> {
    let documents = yaml::parse_documents(entry).ok()?;
    let is_object = |document: &Value| document["kind"].is_string();
    (!documents.is_empty() && documents.iter().all(is_object)).then_some(documents)
}

/// Replaces each list by its items, to any depth.
pub fn flatten(mut pending: Vec<Value>) -> Vec<Value> {
    let mut objects = Vec::new();
    while let Some(mut object) = pending.pop() {
        let is_list = object["kind"]
            .as_str()
            .is_some_and(|kind| kind.ends_with("List"));
        match object.get_mut("items").and_then(Value::as_array_mut) {
            Some(items) if is_list => pending.append(items),
            _ => objects.push(object),
        }
    }
    objects.reverse();
    objects
}

/// Kustomize reads these objects with a parser that resolves `<<` differently from ours, so the
/// paths that we check might not be the ones that it uses.
pub fn has_merge_key(text: &str) -> bool {
    static MERGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<<\s*[:#\n]|!\S*merge").expect("the pattern is fixed"));
    MERGE.is_match(text)
}

/// The program or container that a function's annotation names, on one line.
pub fn function(config: &Value) -> Option<String> {
    let annotations = &config["metadata"]["annotations"];
    let names = ["config.kubernetes.io/function", "config.k8s.io/function"];
    let function = names.iter().find_map(|name| annotations[name].as_str())?;
    Some(function.split_whitespace().collect::<Vec<_>>().join(" "))
}
