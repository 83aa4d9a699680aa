//! Finds the fields in which two values differ.

use serde_json::{Map, Value};

use super::lists;
use super::path::{self, Position, Step};
use crate::report::{Change, ChangeKind, Origin};
use crate::side::Side;

/// The changes that turn `old` into `new`; none exactly when the two are equal. Nothing is masked.
///
/// A reorder holds both whole lists, and is followed by the changes to their items.
pub fn changes(old: &Value, new: &Value) -> Vec<Change> {
    differences(old, new)
        .iter()
        .map(Difference::to_change)
        .collect()
}

/// A change that still borrows from the values that were compared.
pub struct Difference<'a> {
    pub steps: Vec<Step<'a>>,
    pub kind: ChangeKind,
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
}

impl Difference<'_> {
    pub fn positions(&self, side: Side) -> Vec<Position> {
        self.steps.iter().map(|step| step.position(side)).collect()
    }

    pub fn to_change(&self) -> Change {
        let side = if self.new.is_some() {
            Side::Target
        } else {
            Side::Base
        };
        Change {
            path: path::display(&self.steps),
            pointer: path::pointer(&self.positions(side)),
            kind: self.kind,
            old: self.old.cloned(),
            new: self.new.cloned(),
            origin: Origin::Change,
            causes: None,
            drift: None,
        }
    }
}

pub fn differences<'a>(old: &'a Value, new: &'a Value) -> Vec<Difference<'a>> {
    let mut walk = Walk::default();
    walk.values(old, new);
    walk.found
}

#[derive(Default)]
struct Walk<'a> {
    steps: Vec<Step<'a>>,
    found: Vec<Difference<'a>>,
}

impl<'a> Walk<'a> {
    fn values(&mut self, old: &'a Value, new: &'a Value) {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => self.maps(old, new),
            _ if old == new => {}
            (Value::Array(old_items), Value::Array(new_items)) => {
                let pairing = lists::pair(old_items, new_items);
                if pairing.is_reordered() {
                    self.record(ChangeKind::Reordered, Some(old), Some(new));
                }
                self.lists(old_items, new_items, &pairing);
            }
            _ if std::mem::discriminant(old) == std::mem::discriminant(new) => {
                self.record(ChangeKind::Modified, Some(old), Some(new));
            }
            _ => self.record(ChangeKind::TypeChanged, Some(old), Some(new)),
        }
    }

    fn maps(&mut self, old: &'a Map<String, Value>, new: &'a Map<String, Value>) {
        let added = new.keys().filter(|name| !old.contains_key(*name));
        let mut names: Vec<&String> = old.keys().chain(added).collect();
        names.sort();
        for name in names {
            self.descend(Step::Field(name), old.get(name), new.get(name));
        }
    }

    fn lists(&mut self, old: &'a [Value], new: &'a [Value], pairing: &lists::Pairing) {
        let step = |value, old_index, new_index| Step::Item {
            value,
            key: pairing.key,
            old_index,
            new_index,
        };
        for (index, item) in old.iter().enumerate() {
            if !pairing.kept[index] {
                self.descend(step(item, index, index), Some(item), None);
            }
        }
        for (index, item) in new.iter().enumerate() {
            let old_index = pairing.old_index[index];
            let step = step(item, old_index.unwrap_or(index), index);
            self.descend(step, old_index.map(|index| &old[index]), Some(item));
        }
    }

    fn descend(&mut self, step: Step<'a>, old: Option<&'a Value>, new: Option<&'a Value>) {
        self.steps.push(step);
        match (old, new) {
            (Some(old), Some(new)) => self.values(old, new),
            (Some(_), None) => self.record(ChangeKind::Removed, old, None),
            (None, _) => self.record(ChangeKind::Added, None, new),
        }
        self.steps.pop();
    }

    fn record(&mut self, kind: ChangeKind, old: Option<&'a Value>, new: Option<&'a Value>) {
        let steps = self.steps.clone();
        self.found.push(Difference {
            steps,
            kind,
            old,
            new,
        });
    }
}
