//! Turns a tool's output into resources, as Argo CD's repo server does.

use serde_json::Value;

use super::{Resource, yaml};
use crate::error::{Context, Error, Result};

/// Reads a stream of manifests. Every document needs a `kind`, and lists give their items.
pub fn parse_resources(text: &str) -> Result<Vec<Resource>> {
    let mut resources = Vec::new();
    for document in yaml::documents(text) {
        let document = document?;
        let found = resources_in(document.value).with_context(|| format!("line {}", document.line));
        resources.extend(found?);
    }
    Ok(resources)
}

/// The resources in one document: itself, or its `items` whatever its kind, one level deep.
pub fn resources_in(mut document: Value) -> Result<Vec<Resource>> {
    require_kind(&document, "the document")?;
    let has_body = document.get("spec").is_some() || document.get("status").is_some();
    match document.get_mut("items") {
        Some(Value::Array(items)) => std::mem::take(items)
            .into_iter()
            .map(|item| require_kind(&item, "an item of the list").map(|()| Resource::new(item)))
            .collect(),
        Some(Value::Null) if !has_body => Ok(Vec::new()),
        _ => Ok(vec![Resource::new(document)]),
    }
}

fn require_kind(object: &Value, what: &str) -> Result<()> {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    let problem = match object["kind"].as_str() {
        _ if api_version.matches('/').count() > 1 => "has an `apiVersion` with more than one `/`",
        Some(kind) if !kind.is_empty() => return Ok(()),
        _ if object.is_object() => "has no `kind`",
        _ => "is not a Kubernetes object",
    };
    Err(Error::new(format!("{what} {problem}"))
        .with_hint("every manifest needs `apiVersion`, `kind` and `metadata`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(text: &str) -> Vec<String> {
        let resources = parse_resources(text).unwrap();
        resources
            .iter()
            .map(|item| item.kind().to_owned())
            .collect()
    }

    #[test]
    fn lists_are_flattened_by_one_level() {
        let text = "{kind: Any, items: [{kind: A}, {kind: List, items: [{kind: B}]}]}";
        assert_eq!(kinds(text), ["A", "List"]);
    }

    #[test]
    fn null_items_drop_only_an_object_without_a_body() {
        assert!(kinds("{kind: List, items: null}").is_empty());
        assert_eq!(kinds("{kind: A, items: null, spec: {}}"), ["A"]);
    }

    #[test]
    fn an_api_version_has_at_most_a_group_and_a_version() {
        assert_eq!(kinds("{apiVersion: apps/v1, kind: A}"), ["A"]);
        let error = parse_resources("{apiVersion: apps/v1/, kind: A}").unwrap_err();
        assert!(error.message.contains("more than one `/`"));
    }

    #[test]
    fn a_missing_kind_is_reported_with_its_line() {
        let message = |text| parse_resources(text).unwrap_err().message;
        assert_eq!(
            message("kind: A\n---\nname: b\n"),
            "line 3: the document has no `kind`"
        );
        assert_eq!(
            message("text"),
            "line 1: the document is not a Kubernetes object"
        );
        assert_eq!(
            message("{kind: List, items: [{}]}"),
            "line 1: an item of the list has no `kind`"
        );
    }
}
