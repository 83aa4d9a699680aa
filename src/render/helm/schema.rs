//! Keeps `values.schema.json` from making helm read this machine's files.
//!
//! Helm gives the schema the address `file:///values.schema.json`, so a relative reference starts
//! at the root of the file system and not in the chart.

use serde_json::Value;
use url::Url;

pub const FILE_NAME: &str = "values.schema.json";

const REFERENCES: [&str; 4] = ["$ref", "$dynamicRef", "$recursiveRef", "$schema"];
/// Which of these moves the base address depends on the draft, so each is taken as possible.
const IDENTIFIERS: [&str; 2] = ["$id", "id"];
const MOST_BASES: usize = 64;

/// Says how the schema leads to a local file, if it can.
pub fn local_reference(schema: &[u8]) -> Option<String> {
    let base = Url::parse(&format!("file:///{FILE_NAME}")).ok()?;
    // Go's parser takes bytes that are not UTF-8.
    match serde_json::from_str(&String::from_utf8_lossy(schema)) {
        Ok(schema) => search(&schema, &[base]),
        Err(_) if schema.trim_ascii().is_empty() => None,
        Err(error) => Some(format!("cannot be checked for references ({error})")),
    }
}

/// Whether the schema may lead helm to the web. The drafts' own schemas are built into it.
pub fn is_remote(schema: &[u8]) -> bool {
    fn leads_out(value: &Value) -> bool {
        let text = |key| value.get(key).and_then(Value::as_str);
        let is_draft = |it: &str| {
            it.split_once("://")
                .is_some_and(|it| it.1.starts_with("json-schema.org/"))
        };
        let mut references = REFERENCES.into_iter().filter_map(text);
        references.any(|it| !it.starts_with('#') && !is_draft(it))
            || value
                .as_array()
                .is_some_and(|items| items.iter().any(leads_out))
            || value
                .as_object()
                .is_some_and(|fields| fields.values().any(leads_out))
    }
    serde_json::from_str(&String::from_utf8_lossy(schema)).is_ok_and(|schema| leads_out(&schema))
}

fn search(value: &Value, bases: &[Url]) -> Option<String> {
    let fields = match value {
        Value::Object(fields) => fields,
        Value::Array(items) => return items.iter().find_map(|item| search(item, bases)),
        _ => return None,
    };
    let text = |key: &&str| fields.get(*key)?.as_str();
    let mut bases = bases.to_vec();
    for id in IDENTIFIERS.iter().filter_map(text) {
        let moved = bases.iter().filter_map(|base| resolve(base, id));
        bases.extend(moved.collect::<Vec<_>>());
        bases.sort();
        bases.dedup();
    }
    if bases.len() > MOST_BASES {
        return Some("nests too many identifiers to be checked for references".to_owned());
    }
    let mut references = REFERENCES.iter().filter_map(text);
    match references.find(|reference| is_local(reference, &bases)) {
        Some(reference) => Some(format!("refers to {reference}, outside the repository")),
        None => fields.values().find_map(|field| search(field, &bases)),
    }
}

/// A relative reference that meets no file is left to helm, since it may name a part of the schema.
fn is_local(reference: &str, bases: &[Url]) -> bool {
    if reference.is_empty() || reference.starts_with('#') {
        return false;
    }
    if reference.to_ascii_lowercase().starts_with("file:") {
        return true;
    }
    let targets = bases.iter().filter_map(|base| resolve(base, reference));
    // Helm pays no heed to the host, which a path cannot express.
    let is_file = |url: Url| url.to_file_path().map_or(true, |path| path.exists());
    targets.into_iter().any(is_file)
}

/// The local file that `reference` names from `base`.
fn resolve(base: &Url, reference: &str) -> Option<Url> {
    let mut url = base.join(reference).ok()?;
    url.set_fragment(None);
    (url.scheme() == "file").then_some(url)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn is_refused(schema: &Value) -> bool {
        local_reference(schema.to_string().as_bytes()).is_some()
    }

    #[test]
    fn every_way_to_a_local_file_is_found() {
        let folder = env!("CARGO_MANIFEST_DIR");
        let file = format!("{folder}/Cargo.toml");
        for schema in [
            json!({"$ref": "FILE:///absent.json"}),
            json!({"$schema": "file:///absent.json"}),
            json!({"allOf": [{"$ref": format!("{file}#/a")}]}),
            json!({"$dynamicRef": file.trim_start_matches('/')}),
            json!({"$ref": format!("//host{file}")}),
            json!({"id": format!("{folder}/"), "not": {"$ref": "Cargo.toml"}}),
            json!({"$id": "https://example.test/a.json", "$ref": file}),
        ] {
            assert!(is_refused(&schema), "{schema}");
        }
    }

    #[test]
    fn references_within_the_schema_or_to_the_web_pass() {
        assert!(!is_refused(&json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "$defs": {"port": {"$id": "port.json"}},
            "properties": {
                "$ref": {"type": "string"},
                "a": {"$ref": "#/$defs/port"},
                "b": {"$ref": "port.json"},
                "c": {"$ref": "https://example.test/a.json"},
            },
        })));
    }
}
