//! Where a difference is: as a path for people, and as a position in each side.

use serde_json::Value;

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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    Field(String),
    Index(usize),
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

/// A scalar without the quotes that JSON gives a string.
pub fn scalar_text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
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
