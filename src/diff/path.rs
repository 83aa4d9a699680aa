//! Where a difference is: as a path for people, and as a position in each side.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::manifest::scalar_text;
use crate::side::Side;

/// One level on the way down from the root.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Field(&'a str),
    Item {
        /// The item, from the new list if it is there.
        value: &'a Value,
        /// The fields that tell it from its neighbours; none if only its index does.
        key: &'static [&'static str],
        /// An item that one list lacks has the same index for both.
        old_index: usize,
        new_index: usize,
    },
}

/// One level of a position. Sorts as a document reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Position {
    Field(String),
    Index(usize),
}

impl Position {
    pub fn find<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match self {
            Self::Field(name) => value.get(name),
            Self::Index(index) => value.get(index),
        }
    }
}

impl Step<'_> {
    pub fn position(&self, side: Side) -> Position {
        match (*self, side) {
            (Self::Field(name), _) => Position::Field(name.to_owned()),
            (Self::Item { old_index, .. }, Side::Base) => Position::Index(old_index),
            (Self::Item { new_index, .. }, Side::Target) => Position::Index(new_index),
        }
    }
}

pub fn pointer(positions: &[Position]) -> String {
    positions
        .iter()
        .map(|position| match position {
            Position::Field(name) => format!("/{}", name.replace('~', "~0").replace('/', "~1")),
            Position::Index(index) => format!("/{index}"),
        })
        .collect()
}

/// A position that misses does nothing.
pub fn remove(object: &mut Value, positions: &[Position]) {
    let Some((last, parent)) = positions.split_last() else {
        return;
    };
    match (object.pointer_mut(&pointer(parent)), last) {
        (Some(Value::Object(fields)), Position::Field(name)) => drop(fields.remove(name)),
        (Some(Value::Array(items)), Position::Index(index)) if *index < items.len() => {
            items.remove(*index);
        }
        _ => {}
    }
}

/// Whether one of two paths for people is at, or inside, the other.
pub fn overlap(one: &str, other: &str) -> bool {
    let holds = |outer: &str, inner: &str| {
        let rest = inner.strip_prefix(outer);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    holds(one, other) || holds(other, one)
}

/// Such as `spec.containers[name=web].args[0]`. An `--ignore` rule accepts it as it stands.
pub fn display(steps: &[Step]) -> String {
    let mut path = String::new();
    for step in steps {
        match *step {
            Step::Field(name) => push_field(&mut path, name),
            Step::Item {
                key: [], new_index, ..
            } => path += &format!("[{new_index}]"),
            Step::Item { key, value, .. } => path += &format!("[{}]", selector(key, value)),
        }
    }
    path
}

/// Extends a path for people by one field.
pub fn push_field(path: &mut String, name: &str) {
    if needs_quotes(name, ".") {
        path.push_str(&format!("[{}]", quoted(name)));
        return;
    }
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(name);
}

fn selector(key: &[&str], item: &Value) -> String {
    let terms = key.iter().filter_map(|field| {
        let text = scalar_text(item.get(field)?);
        Some(match needs_quotes(&text, ",") {
            true => format!("{field}={}", quoted(&text)),
            false => format!("{field}={text}"),
        })
    });
    terms.collect::<Vec<_>>().join(",")
}

fn needs_quotes(text: &str, separators: &str) -> bool {
    text.is_empty()
        || text.contains(|character: char| {
            character.is_whitespace()
                || character.is_control()
                || "[]\"*?".contains(character)
                || separators.contains(character)
        })
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
