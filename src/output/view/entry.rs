//! One change, as a person reads it.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use serde_json::Value;

use super::audit;
use super::causes::Causes;
use super::lines::{self, Line, LineKind};
use super::sign::Sign;
use crate::manifest::yaml;
use crate::report::{Change, ChangeKind, Origin, Shared};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub sign: Sign,
    /// Empty where the entry is about the resource as a whole.
    pub path: String,
    /// What kind of change it is, where the lines alone do not tell.
    pub note: Option<String>,
    pub origin: Origin,
    pub lines: Shared<Vec<Line>>,
    /// Whether the note stands in for the lines.
    pub folded: bool,
    /// Whether the lines are a short value or two, which can follow the path on its line.
    pub brief: bool,
    /// What is still said of a folded workload.
    pub digest: Vec<String>,
    pub causes: Causes,
    /// In an audit: who set it, when, and what undoes it.
    pub drift: Option<String>,
    /// Hunks cannot say where a line comes from, so their fields are named here, without lines.
    pub fields: Vec<Self>,
}

/// An entry can be a whole CRD in each of many apps, so only its first lines count.
impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const HASHED_LINES: usize = 200;
        let first = &self.lines[..self.lines.len().min(HASHED_LINES)];
        (&self.path, &self.note, self.lines.len(), first).hash(state);
    }
}

impl Entry {
    pub fn whole(sign: Sign, lines: Vec<Line>) -> Self {
        Self {
            sign,
            path: String::new(),
            note: None,
            origin: Origin::Change,
            lines: lines.into(),
            folded: false,
            brief: false,
            digest: Vec::new(),
            causes: Causes::default(),
            drift: None,
            fields: Vec::new(),
        }
    }

    pub fn folded(self, note: String) -> Self {
        Self {
            note: Some(note),
            folded: true,
            ..self
        }
    }

    pub fn of(change: &Change, context: usize) -> Self {
        let lines = match (&change.old, &change.new) {
            (Some(old), Some(new)) if change.kind == ChangeKind::Reordered => {
                reordering(old, new, context)
            }
            (Some(old), Some(new)) => comparison(old, new, context),
            (Some(old), None) => subtree(LineKind::Removed, old, &change.path),
            (None, Some(new)) => subtree(LineKind::Added, new, &change.path),
            (None, None) => Vec::new(),
        };
        let is_brief = |value: &Value| match value {
            Value::String(text) => !text.contains('\n'),
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.is_empty(),
            _ => true,
        };
        Self {
            note: note(change),
            brief: change.old.iter().chain(&change.new).all(is_brief),
            lines: lines.into(),
            ..Self::naming(change)
        }
    }

    /// The field and where it comes from, without its values.
    pub fn naming(change: &Change) -> Self {
        let sign = Sign::of_field(change);
        Self {
            path: change.path.clone(),
            origin: change.origin,
            causes: Causes::of(change.causes.as_deref()),
            drift: change.drift.as_ref().map(|it| audit::phrase(it, sign)),
            ..Self::whole(sign, Vec::new())
        }
    }

    /// Takes on the causes that an equal entry has in another resource.
    pub fn add_causes(&mut self, other: &Self) {
        self.causes.add(&other.causes);
        for (ours, theirs) in self.fields.iter_mut().zip(&other.fields) {
            ours.add_causes(theirs);
        }
    }

    pub fn is_folded_whole(&self) -> bool {
        self.folded && self.path.is_empty()
    }

    pub fn changed_lines(&self) -> usize {
        self.lines.iter().filter(|line| line.is_change()).count()
    }
}

fn note(change: &Change) -> Option<String> {
    match (change.kind, change.old.as_ref()?, change.new.as_ref()?) {
        (ChangeKind::Reordered, ..) => Some("order changed".to_owned()),
        (ChangeKind::TypeChanged, old, new) => Some(format!(
            "type changed from {} to {}",
            type_name(old),
            type_name(new)
        )),
        (_, Value::String(old), Value::String(new)) => {
            lines::differ_only_in_whitespace(old, new).then(|| "whitespace only".to_owned())
        }
        _ => None,
    }
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "list",
        Value::Object(_) => "map",
    }
}

fn comparison(old: &Value, new: &Value, context: usize) -> Vec<Line> {
    if let (Value::String(old), Value::String(new)) = (old, new) {
        let is_text = old.contains('\n') || new.contains('\n');
        if is_text || lines::differ_only_in_whitespace(old, new) {
            return lines::excerpt(old, new, context);
        }
    }
    [
        value_lines(LineKind::Removed, old),
        value_lines(LineKind::Added, new),
    ]
    .concat()
}

/// A list item need not repeat the name that ends its path.
fn subtree(kind: LineKind, value: &Value, path: &str) -> Vec<Line> {
    let is_named_by_path = value["name"]
        .as_str()
        .is_some_and(|name| path.ends_with(&format!("[name={name}]")));
    match value.as_object() {
        Some(fields) if is_named_by_path && fields.len() > 1 => {
            let mut rest = fields.clone();
            rest.remove("name");
            value_lines(kind, &Value::Object(rest))
        }
        _ => value_lines(kind, value),
    }
}

fn value_lines(kind: LineKind, value: &Value) -> Vec<Line> {
    match value {
        Value::String(text) if text.contains('\n') => lines::all(kind, text),
        _ => lines::all(kind, &yaml::to_string(value)),
    }
}

/// Lists the items one to a line, so that a moved one leaves in one place and arrives in another.
fn reordering(old: &Value, new: &Value, context: usize) -> Vec<Line> {
    let labels =
        |list: &Value| Vec::from_iter(list.as_array().into_iter().flatten().map(item_label));
    let (old_labels, new_labels) = (labels(old), labels(new));
    let (old_listing, new_listing) = (
        listing(&old_labels, &new_labels),
        listing(&new_labels, &old_labels),
    );
    if old_listing == new_listing {
        return lines::excerpt(&yaml::to_string(old), &yaml::to_string(new), context);
    }
    lines::excerpt(&old_listing, &new_listing, context)
}

/// Items that only one list has are changes of their own.
fn listing(labels: &[String], others: &[String]) -> String {
    let others: HashSet<&String> = others.iter().collect();
    let common = labels.iter().filter(|label| others.contains(label));
    common.map(|label| format!("{label}\n")).collect()
}

fn item_label(item: &Value) -> String {
    match item.get("name").unwrap_or(item) {
        Value::String(text) if !text.contains('\n') => text.clone(),
        other => other.to_string(),
    }
}
