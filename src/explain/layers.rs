//! The layers of a chart's values, and the keys in them that do nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::outline::Outline;
use crate::diff::path::{self, Position};
use crate::manifest::scalar_text;
use crate::template::{ANY_KEY, Keys};

pub type KeyPath = Vec<Position>;

/// A value file, inline values or one parameter. A later layer wins.
#[derive(Clone)]
pub struct Layer {
    /// A file's path, or a field of the app such as `helm.valuesObject`.
    pub name: String,
    /// The URL of a file's repository.
    pub repository: Option<String>,
    pub values: Arc<Value>,
    /// The YAML, if it is written as such.
    pub text: Option<Arc<[u8]>>,
    /// For a subchart's defaults, the key that they go under.
    pub prefix: Option<String>,
    /// Argo CD uses this field instead of the whole layer.
    pub replaced_by: Option<&'static str>,
}

/// A key that the chart cannot read.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unread {
    /// Up to the first step that it cannot.
    pub path: KeyPath,
    pub nearest: Option<String>,
}

pub fn display(path: &[Position]) -> String {
    let mut text = String::new();
    for step in path {
        match step {
            Position::Field(name) => path::push_field(&mut text, name),
            Position::Index(index) => text += &format!("[{index}]"),
        }
    }
    text
}

/// A path as [`Keys`] take it.
pub fn steps(path: &[Position]) -> Vec<&str> {
    let steps = path.iter().map(|step| match step {
        Position::Field(name) => name.as_str(),
        Position::Index(_) => ANY_KEY,
    });
    steps.collect()
}

impl Layer {
    pub fn new(name: impl Into<String>, values: Value) -> Self {
        Self {
            name: name.into(),
            repository: None,
            values: Arc::new(values),
            text: None,
            prefix: None,
            replaced_by: None,
        }
    }

    /// What `--set NAME=VALUE` sets. The items before an index are left empty.
    pub fn of_parameter(name: &str, value: &str) -> Self {
        let mut values = Value::from(value);
        for key in name.replace("\\.", "\0").rsplit('.') {
            let mut parts = key.split('[');
            let key = parts.next().unwrap_or_default().replace('\0', ".");
            for index in parts.rev() {
                let index = index
                    .trim_end_matches(']')
                    .parse::<u8>()
                    .unwrap_or_default();
                values = std::iter::repeat_n(Value::Null, index.into())
                    .chain([values])
                    .collect();
            }
            values = Value::from_iter([(key, values)]);
        }
        Self::new(format!("the parameter {name}"), values)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.name, &self.prefix) == (&other.name, &other.prefix)
    }

    pub fn get(&self, path: &[Position]) -> Option<&Value> {
        path.iter()
            .try_fold(&*self.values, |value, step| match step {
                Position::Field(name) => value.get(name),
                Position::Index(index) => value.get(index),
            })
    }

    fn outline(&self) -> Option<Outline> {
        Some(Outline::of(
            str::from_utf8(self.text.as_ref()?).ok()?.lines(),
        ))
    }

    fn as_written<'p>(&self, path: &'p [Position]) -> &'p [Position] {
        &path[usize::from(self.prefix.is_some()).min(path.len())..]
    }

    /// From 1.
    pub fn line_of(&self, path: &[Position]) -> Option<usize> {
        Some(self.outline()?.line_of(self.as_written(path))? + 1)
    }

    /// The scalars that the layer sets and did not on the `base` side, wherever it was then.
    pub fn edited(&self, base: &[Self]) -> Vec<KeyPath> {
        let before = base.iter().find(|it| it.is_same_as(self));
        let mut found = Vec::new();
        if before.is_none_or(|it| !Arc::ptr_eq(&it.values, &self.values)) {
            leaves(
                &self.values,
                before.map(|it| &*it.values),
                &mut Vec::new(),
                &mut found,
            );
        }
        found.retain(|path| {
            before.is_some() || base.iter().all(|it| it.get(path) != self.get(path))
        });
        found
    }

    pub fn all(&self) -> Vec<KeyPath> {
        self.edited(&[])
    }

    /// Those of `paths` that lead to nothing. A key with an anchor may be there only to be repeated.
    pub fn unread(&self, paths: &[KeyPath], keys: &Keys) -> Vec<Unread> {
        let cut = |path: &KeyPath| Some(path[..=keys.first_unread(&steps(path))?].to_vec());
        let unread = Vec::from_iter(paths.iter().filter_map(|path| Some((cut(path)?, path))));
        let outline = unread.first().and_then(|_| self.outline());
        let is_anchored = |path| {
            outline
                .as_ref()
                .is_some_and(|it| it.is_anchored(self.as_written(path)))
        };
        let unread = unread.into_iter().filter(|(_, leaf)| !is_anchored(leaf));
        let describe = |path: KeyPath| Unread {
            nearest: keys
                .nearest(&steps(&path))
                .map(|it| it.join(".").replace(".*", "[]")),
            path,
        };
        BTreeSet::from_iter(unread.map(|it| it.0))
            .into_iter()
            .map(describe)
            .collect()
    }

    /// Whether it sets the key, or replaces something that holds it. Only maps merge.
    fn decides(&self, path: &[Position]) -> bool {
        let is_in_list = self.text.is_none() && self.name.contains('[');
        let replaces = |end: usize| {
            self.get(&path[..end])
                .is_some_and(|it| end == path.len() || !it.is_object())
        };
        self.replaced_by.is_none() && !is_in_list && (1..=path.len()).any(replaces)
    }

    /// The keys that the change edits in vain, each with the layer that wins. The change may well
    /// mean that where it edits the winner too, or where both agree.
    pub fn overridden<'l>(&self, later: &'l [Self], base: &[Self]) -> Vec<(KeyPath, &'l Self)> {
        let up_to_list = |mut path: KeyPath| {
            let list = path.iter().position(|it| matches!(it, Position::Index(_)));
            path.truncate(list.unwrap_or(path.len()));
            path
        };
        let edited = BTreeSet::from_iter(self.edited(base).into_iter().map(up_to_list));
        let lost = edited.into_iter().filter_map(|path| {
            let winner = later.iter().rfind(|it| it.decides(&path))?;
            let before = base.iter().find(|it| it.is_same_as(winner))?;
            let is_as_before = before.decides(&path) && before.get(&path) == winner.get(&path);
            let text = |it: &Self| it.get(&path).map(scalar_text);
            (is_as_before && text(self) != text(winner)).then_some((path, winner))
        });
        let mut lost = Vec::from_iter(lost);
        let outline = lost.first().and_then(|_| self.outline());
        lost.retain(|(path, _)| {
            outline
                .as_ref()
                .is_none_or(|it| !it.is_anchored(self.as_written(path)))
        });
        lost
    }

    /// The strings in it that may be templates.
    pub fn templates(&self) -> Vec<&str> {
        let (mut pending, mut found) = (vec![&*self.values], Vec::new());
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => found.push(text.as_str()),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    found.extend(fields.keys().map(String::as_str));
                    pending.extend(fields.values());
                }
                _ => {}
            }
        }
        found.retain(|it| it.contains("{{"));
        found
    }
}

/// A null or an empty map sets nothing.
fn leaves(new: &Value, old: Option<&Value>, path: &mut KeyPath, found: &mut Vec<KeyPath>) {
    let mut descend = |step, new, old| {
        path.push(step);
        leaves(new, old, path, found);
        path.pop();
    };
    match new {
        _ if old == Some(new) => {}
        Value::Null => {}
        Value::Object(fields) => {
            for (name, value) in fields {
                descend(
                    Position::Field(name.clone()),
                    value,
                    old.and_then(|it| it.get(name)),
                );
            }
        }
        Value::Array(items) => {
            let before = old.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            for (index, item) in items.iter().enumerate().filter(|it| !before.contains(it.1)) {
                descend(Position::Index(index), item, before.get(index));
            }
        }
        _ => found.push(path.clone()),
    }
}
