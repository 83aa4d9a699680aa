//! `src/sync/schema/built_in.json` is an excerpt of the real API server's OpenAPI documents.
//!
//! After an upgrade of the tests' API server, run this with `UPDATE_SCHEMAS=1` to rewrite it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::support::{ApiServer, tools};

const KINDS: &str = "x-kubernetes-group-version-kind";

const API_VERSIONS: [&str; 14] = [
    "api/v1",
    "apis/admissionregistration.k8s.io/v1",
    "apis/apiextensions.k8s.io/v1",
    "apis/apiregistration.k8s.io/v1",
    "apis/apps/v1",
    "apis/autoscaling/v1",
    "apis/autoscaling/v2",
    "apis/batch/v1",
    "apis/networking.k8s.io/v1",
    "apis/node.k8s.io/v1",
    "apis/policy/v1",
    "apis/rbac.authorization.k8s.io/v1",
    "apis/scheduling.k8s.io/v1",
    "apis/storage.k8s.io/v1",
];

const KEPT: [&str; 10] = [
    "default",
    "enum",
    "required",
    "type",
    KINDS,
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-patch-merge-key",
    "x-kubernetes-patch-strategy",
];

#[test]
fn the_built_in_schemas_are_the_api_servers() {
    let mut all = Map::new();
    for path in API_VERSIONS {
        let mut document = ApiServer::shared().get(&format!("/openapi/v3/{path}"));
        all.append(document["components"]["schemas"].as_object_mut().unwrap());
    }
    let is_kind = |name: &&String| {
        all[*name].get(KINDS).is_some() && !name.ends_with("List") && !name.contains("apimachinery")
    };
    let mut wanted = Vec::from_iter(all.keys().filter(is_kind).cloned());
    let mut types = BTreeMap::new();
    while let Some(name) = wanted.pop() {
        let schema = &all[&name];
        types
            .entry(name)
            .or_insert_with(|| excerpt(schema, &mut wanted));
    }
    let lines = Vec::from_iter(
        types
            .iter()
            .map(|(name, schema)| format!("\"{name}\":{schema}")),
    );
    let expected = format!("{{\n{}\n}}\n", lines.join(",\n"));

    let path = Path::new(tools::PROJECT_ROOT).join("src/sync/schema/built_in.json");
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == expected,
        "see this file's header"
    );
}

/// Adds the names of the types that it refers to to `wanted`.
fn excerpt(schema: &Value, wanted: &mut Vec<String>) -> Value {
    let kept = KEPT
        .iter()
        .filter_map(|key| Some((*key, schema.get(key)?.clone())));
    let mut kept = Value::from_iter(kept);
    if schema["format"] == "byte" || schema["format"] == "int32" {
        kept["format"] = schema["format"].clone();
    }
    if let Some(path) = schema["allOf"][0]["$ref"]
        .as_str()
        .or(schema["$ref"].as_str())
    {
        let name = path.rsplit('/').next().unwrap();
        kept["$ref"] = name.into();
        wanted.push(name.to_owned());
    }
    for key in ["items", "additionalProperties"] {
        if let Some(inner) = schema.get(key) {
            kept[key] = excerpt(inner, wanted);
        }
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        kept["properties"][name] = match name == "status" && schema.get(KINDS).is_some() {
            true => json!({}),
            false => excerpt(field, wanted),
        };
    }
    kept
}
