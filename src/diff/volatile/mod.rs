//! Sets aside what differs on every render: random strings, generated certificates, the time.
//!
//! Each side is rendered twice. A value counts as volatile only where it varies on both sides, so
//! one that the change makes random, or stops being random, is still a difference.
//!
//! The built-in Helm gives both sides the same stand-in for the same call. There the second render
//! only says where the stand-ins went, and no difference is ever set aside.

#[cfg(test)]
mod tests;
mod text;

use serde_json::Value;

pub use text::stable_name;

use super::lists;
use super::path::{self, Step};
use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

/// Stands on both sides for what varies.
const PLACEHOLDER: &str = "<volatile>";

/// One side's value in its first and second render.
type Twice<'a> = [&'a Value; 2];

/// Both sides with placeholders for what varies.
pub struct Settled {
    pub old: Value,
    pub new: Value,
    /// The fields that got one.
    pub paths: Vec<String>,
    has_same_stand_ins: bool,
}

impl Settled {
    pub fn finding(&self, id: &ResourceId) -> Option<Finding> {
        let fields = some_of(&self.paths);
        let verb = if self.paths.len() == 1 {
            "varies"
        } else {
            "vary"
        };
        let effect = match self.has_same_stand_ins {
            true => "which is not shown as a change",
            false => "so an edit to the varying part would not show",
        };
        let message = format!("{fields} {verb} on every render, {effect}");
        (!self.paths.is_empty()).then(|| Finding::new(FindingCode::Volatile, message).about(id))
    }
}

pub fn set_aside(old: Twice, new: Twice, has_same_stand_ins: bool) -> Settled {
    let mut walk = Walk {
        has_same_stand_ins,
        ..Walk::default()
    };
    let (mut settled_old, mut settled_new) = (old[0].clone(), new[0].clone());
    walk.values(old, new, [&mut settled_old, &mut settled_new]);
    Settled {
        old: settled_old,
        new: settled_new,
        paths: walk.paths,
        has_same_stand_ins,
    }
}

#[derive(Default)]
struct Walk<'a> {
    steps: Vec<Step<'a>>,
    paths: Vec<String>,
    has_same_stand_ins: bool,
}

impl<'a> Walk<'a> {
    /// `settled` starts as a copy of both first renders.
    fn values(&mut self, old: Twice<'a>, new: Twice<'a>, settled: [&mut Value; 2]) {
        if old[0] == old[1] || new[0] == new[1] {
            return;
        }
        let all = |test: fn(&Value) -> bool| old.into_iter().chain(new).all(test);
        if all(Value::is_object) {
            self.maps(old, new, settled);
        } else if all(Value::is_array) {
            self.lists(old, new, settled);
        } else if all(Value::is_number) || all(Value::is_boolean) {
            self.replace(settled, [PLACEHOLDER; 2]);
        } else if all(Value::is_string) && old[0] == new[0] {
            let new = new.map(|text| text.as_str().unwrap_or_default());
            let templates = text::templates(new, new);
            self.replace(
                settled,
                templates.unwrap_or([PLACEHOLDER; 2].map(str::to_owned)),
            );
        } else if all(Value::is_string) {
            let [old, new] =
                [old, new].map(|side| side.map(|text| text.as_str().unwrap_or_default()));
            if let Some(templates) = text::templates(old, new) {
                self.replace(settled, templates);
            }
        }
    }

    fn maps(
        &mut self,
        old: Twice<'a>,
        new: Twice<'a>,
        [settled_old, settled_new]: [&mut Value; 2],
    ) {
        for name in new[0]
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys())
        {
            if let (Some(into_old), Some(into_new)) =
                (settled_old.get_mut(name), settled_new.get_mut(name))
            {
                self.steps.push(Step::Field(name));
                self.values(
                    old.map(|map| &map[name]),
                    new.map(|map| &map[name]),
                    [into_old, into_new],
                );
                self.steps.pop();
            }
        }
    }

    fn lists(&mut self, old: Twice<'a>, new: Twice<'a>, settled: [&mut Value; 2]) {
        if let (Some(old), Some(new)) = (unshuffled(old), unshuffled(new)) {
            return self.replace(settled, [old, new]);
        }
        // Pairing the items as they are would fail wherever their key is the random part.
        let (Value::Array(old_shapes), Value::Array(new_shapes)) = (shape(old), shape(new)) else {
            return;
        };
        let [settled_old, settled_new] = settled;
        for (old_index, new_index) in lists::pair(&old_shapes, &new_shapes).pairs() {
            let value = &new[0][new_index];
            self.steps.push(Step::Item {
                value,
                key: &[],
                old_index,
                new_index,
            });
            self.values(
                old.map(|list| &list[old_index]),
                new.map(|list| &list[new_index]),
                [&mut settled_old[old_index], &mut settled_new[new_index]],
            );
            self.steps.pop();
        }
    }

    fn replace(&mut self, settled: [&mut Value; 2], with: [impl Into<Value>; 2]) {
        let with = with.map(Into::into);
        if self.has_same_stand_ins && settled[0] != settled[1] && with[0] == with[1] {
            return;
        }
        for (value, replacement) in settled.into_iter().zip(with) {
            *value = replacement;
        }
        self.paths.push(path::display(&self.steps));
    }
}

/// The items in a fixed order, if their order is all that varies.
fn unshuffled(list: Twice) -> Option<Vec<Value>> {
    let [first, again] = list.map(|list| {
        let mut items = list.as_array().cloned().unwrap_or_default();
        items.sort_by_cached_key(Value::to_string);
        items
    });
    (first == again).then_some(first)
}

/// The first render with a placeholder for every scalar that varies.
fn shape([first, again]: Twice) -> Value {
    match (first, again) {
        (Value::Object(fields), Value::Object(_)) => {
            let field =
                |(name, value): (&String, &Value)| (name.clone(), shape([value, &again[name]]));
            Value::Object(fields.iter().map(field).collect())
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => items
            .iter()
            .zip(others)
            .map(|(item, other)| shape([item, other]))
            .collect(),
        _ if first == again => first.clone(),
        _ => PLACEHOLDER.into(),
    }
}
