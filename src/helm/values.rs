//! Value files, and the values that an app gives.

use serde_json::Value as Json;

use super::request::Request;
use super::version::Version;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::manifest::{decode_text, yaml};
use crate::template::{Element, Map, Value, unsupported};

/// The value files and parameters, merged.
pub fn given(version: Version, request: &Request<'_>) -> Result<Map> {
    let values = Map::default();
    for (label, content) in &request.value_files {
        let file = read(content, version).with_context(|| format!("failed to parse {label}"))?;
        overlay(&values, &file);
    }
    for parameter in &request.parameters {
        parameter.apply(&values)?;
    }
    Ok(values)
}

/// Of several documents, Helm 3 reads the first and Helm 4 merges all.
pub fn read(content: &[u8], version: Version) -> Result<Map> {
    if !version.is_4() {
        return Ok(to_map(&read_yaml(content)?));
    }
    let text = str::from_utf8(content).map_err(|_| unsupported("a file that is not UTF-8"))?;
    // A comment in front keeps a file that starts with a brace from being read as a JSON stream.
    let guard = if text.trim_start().starts_with('{') {
        "#\n"
    } else {
        ""
    };
    let values = Map::default();
    for document in yaml::documents(&format!("{guard}{text}")) {
        overlay(
            &values,
            &to_map(&as_object(document.map_err(doubt)?.value)?),
        );
    }
    Ok(values)
}

/// The first document, which must be a map or empty.
pub fn read_yaml(content: &[u8]) -> Result<Json> {
    as_object(
        decode_text(content)
            .and_then(|text| yaml::parse_first(&text))
            .map_err(doubt)?,
    )
}

/// Go's parser takes a little more than YAML allows, so helm has the last word on a syntax error.
pub fn doubt(error: Error) -> Error {
    match error.kind {
        ErrorKind::Limit => error,
        _ => error.with_kind(ErrorKind::Unsupported),
    }
}

fn as_object(json: Json) -> Result<Json> {
    match json {
        Json::Null => Ok(serde_json::Map::new().into()),
        Json::Object(_) => Ok(json),
        _ => Err(Error::new("the document is not a map")),
    }
}

fn to_map(json: &Json) -> Map {
    Value::from_json(json).as_map().cloned().unwrap_or_default()
}

/// Maps merge; anything else in `winner` replaces, even a null.
fn overlay(values: &Map, winner: &Map) {
    for (key, value) in winner.entries() {
        match (table(values, &key), &value) {
            (Some(inner), Value::Map(incoming)) => overlay(&inner, incoming),
            _ => values.insert(key, value),
        }
    }
}

/// The map under a key.
pub fn table(values: &Map, key: &str) -> Option<Map> {
    match values.get(key)? {
        Value::Map(map) if map.element() == Element::Any => Some(map),
        _ => None,
    }
}

/// The value at a path with dots.
pub fn at_path(values: &Map, path: &str) -> Option<Value> {
    let mut keys = path.split('.');
    let last = keys.next_back()?;
    keys.try_fold(values.clone(), |map, key| table(&map, key))?
        .get(last)
}
