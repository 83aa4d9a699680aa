//! Assembles parser events into a value: keys, merges and aliases, within limits.

use std::collections::HashMap;

use granit_parser::{Event, ScalarStyle, StructureStyle, Tag};
use serde_json::{Map, Value};

use super::scalar;
use crate::error::{Error, Result};

pub const MAX_DEPTH: usize = 500;
const MAX_COPIED_BYTES: usize = 64 << 20;
/// Roughly what a node takes in memory beside its text.
const NODE_BYTES: usize = 128;
/// The parser's id for a node without an anchor.
const NO_ANCHOR: usize = 0;

pub fn too_deep() -> Error {
    Error::new(format!("nested more than {MAX_DEPTH} levels deep"))
}

/// How much anchors and aliases have copied, over all documents of a stream.
#[derive(Clone, Copy, Default)]
pub struct AliasBudget {
    copied_bytes: usize,
}

impl AliasBudget {
    fn copy(&mut self, node: &Node) -> Result<Node> {
        self.copied_bytes += node.bytes;
        if self.copied_bytes > MAX_COPIED_BYTES {
            let limit = MAX_COPIED_BYTES >> 20;
            return Err(Error::new(format!(
                "aliases expand to more than {limit} MB"
            )));
        }
        Ok(node.clone())
    }
}

#[derive(Clone)]
struct Node {
    value: Value,
    bytes: usize,
    /// Levels of collections, this one included.
    height: usize,
}

/// A collection whose end is still to come.
struct Open {
    node: Node,
    anchor: usize,
    style: StructureStyle,
    /// In a mapping, the key that waits for its value.
    key: Option<Key>,
}

enum Key {
    Name(String),
    Merge,
}

pub struct Builder<'a> {
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    budget: &'a mut AliasBudget,
}

impl<'a> Builder<'a> {
    pub fn new(budget: &'a mut AliasBudget) -> Self {
        Self {
            open: Vec::new(),
            anchors: HashMap::new(),
            budget,
        }
    }

    pub fn is_in_brackets(&self) -> bool {
        self.open
            .last()
            .is_some_and(|open| matches!(open.style, StructureStyle::Flow))
    }

    /// Takes the next event, and returns the document's root once that is complete.
    pub fn accept(&mut self, event: Event<'_>) -> Result<Option<Value>> {
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => self.scalar(value.into_owned(), style, tag.as_deref(), anchor_id),
            Event::SequenceStart {
                anchor_id, style, ..
            } => self.start(Vec::<Value>::new().into(), anchor_id, style),
            Event::MappingStart {
                anchor_id, style, ..
            } => self.start(Map::new().into(), anchor_id, style),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match self.open.pop() {
                Some(open) => self.finish(open.node, open.anchor),
                None => Ok(None),
            },
            Event::Alias { anchor_id, .. } => self.alias(anchor_id),
            _ => Ok(None),
        }
    }

    fn scalar(
        &mut self,
        text: String,
        style: ScalarStyle,
        tag: Option<&Tag>,
        anchor: usize,
    ) -> Result<Option<Value>> {
        let plain = matches!(style, ScalarStyle::Plain { .. });
        let tag = tag.map(|tag| {
            tag.suffix_in_namespace("tag:yaml.org,2002:")
                .unwrap_or_default()
        });
        let merges = text == "<<" && tag.as_deref().map_or(plain, |tag| tag == "merge");
        if merges
            && let Some(open) = self.open.last_mut()
            && open.node.value.is_object()
            && open.key.is_none()
        {
            open.key = Some(Key::Merge);
            return Ok(None);
        }
        let bytes = NODE_BYTES + text.len();
        let value = scalar::resolve(text, plain, tag.as_deref())?;
        let value = match self.open.last() {
            Some(open) if open.node.value.is_object() && open.key.is_none() => {
                value.into_key()?.into()
            }
            _ => value.into_value()?,
        };
        let node = Node {
            value,
            bytes,
            height: 0,
        };
        self.finish(node, anchor)
    }

    fn start(
        &mut self,
        value: Value,
        anchor: usize,
        style: StructureStyle,
    ) -> Result<Option<Value>> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep());
        }
        let node = Node {
            value,
            bytes: NODE_BYTES,
            height: 1,
        };
        self.open.push(Open {
            node,
            anchor,
            style,
            key: None,
        });
        Ok(None)
    }

    fn alias(&mut self, anchor: usize) -> Result<Option<Value>> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(Error::new("an anchor contains an alias to itself"));
        };
        if self.open.len() + node.height > MAX_DEPTH {
            return Err(too_deep());
        }
        let node = self.budget.copy(node)?;
        self.finish(node, NO_ANCHOR)
    }

    fn finish(&mut self, node: Node, anchor: usize) -> Result<Option<Value>> {
        let Some(parent) = self.open.last_mut() else {
            return Ok(Some(node.value));
        };
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, self.budget.copy(&node)?);
        }
        parent.add(node)?;
        Ok(None)
    }
}

impl Open {
    fn add(&mut self, child: Node) -> Result<()> {
        self.node.bytes += child.bytes;
        self.node.height = self.node.height.max(child.height + 1);
        match (&mut self.node.value, self.key.take()) {
            (Value::Array(items), _) => items.push(child.value),
            (Value::Object(map), Some(Key::Name(name))) => {
                map.insert(name, child.value);
            }
            (Value::Object(map), Some(Key::Merge)) => merge(map, child.value)?,
            _ => self.key = Some(Key::Name(key_name(child.value)?)),
        }
        Ok(())
    }
}

fn key_name(key: Value) -> Result<String> {
    match key {
        Value::String(name) => Ok(name),
        // Only an alias gets here untyped.
        Value::Bool(_) | Value::Number(_) => Ok(key.to_string()),
        _ => Err(Error::new("a key must be a string, a number or a boolean")
            .with_hint("if this is a `{{ template }}`, put it in quotes")),
    }
}

/// Unlike in the YAML specification, merged keys replace those written above them.
fn merge(into: &mut Map<String, Value>, from: Value) -> Result<()> {
    let sources = match from {
        Value::Array(sources) => sources,
        single => vec![single],
    };
    for source in sources.into_iter().rev() {
        let Value::Object(entries) = source else {
            return Err(Error::new("`<<` needs a map or a list of maps"));
        };
        into.extend(entries);
    }
    Ok(())
}
