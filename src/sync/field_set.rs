//! Who owns which fields, as `metadata.managedFields` records it.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde_json::Value;

use super::schema::Type;

/// A set of places in an object, as a tree.
#[derive(Clone, Debug, Default)]
pub struct FieldSet {
    /// Whether this place itself is in the set, whatever is below it.
    is_member: bool,
    fields: HashMap<String, FieldSet>,
    /// By `Type::item_key`.
    items: HashMap<String, FieldSet>,
}

static EMPTY: LazyLock<FieldSet> = LazyLock::new(FieldSet::default);

impl FieldSet {
    /// Reads the `fieldsV1` of a `managedFields` entry.
    pub fn decode(encoded: &Value) -> Self {
        let mut set = Self::default();
        set.add(encoded);
        set
    }

    /// What a manager comes to own by writing `value`.
    pub fn of(value: &Value, ty: Type) -> Self {
        let mut set = Self::default();
        match value {
            Value::Object(fields) if !fields.is_empty() && !ty.is_atomic_map() => {
                for (name, value) in fields {
                    let mut below = Self::of(value, ty.field(name));
                    below.is_member |= !ty.declares(name);
                    set.fields.insert(name.clone(), below);
                }
            }
            Value::Array(items) if ty.is_associative() => {
                for item in items {
                    let mut below = Self::of(item, ty.item());
                    below.is_member = true;
                    set.items.insert(ty.item_key(item), below);
                }
            }
            _ => set.is_member = true,
        }
        set
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut union = Self::default();
        sets.into_iter().for_each(|set| union.include(set));
        union
    }

    fn include(&mut self, other: &Self) {
        self.is_member |= other.is_member;
        for (own, others) in [
            (&mut self.fields, &other.fields),
            (&mut self.items, &other.items),
        ] {
            for (key, below) in others {
                own.entry(key.clone()).or_default().include(below);
            }
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        self.is_member &= !other.is_member;
        for (own, others) in [
            (&mut self.fields, &other.fields),
            (&mut self.items, &other.items),
        ] {
            own.retain(|key, below| {
                below.subtract(others.get(key).unwrap_or(&EMPTY));
                !below.is_empty()
            });
        }
    }

    fn add(&mut self, encoded: &Value) {
        for (key, below) in encoded.as_object().into_iter().flatten() {
            let child = match key.split_once(':') {
                Some(("f", name)) => self.fields.entry(name.to_owned()).or_default(),
                Some((prefix, json)) => {
                    // Go escapes some characters that we do not.
                    let value: Value = serde_json::from_str(json).unwrap_or_default();
                    self.items.entry(format!("{prefix}:{value}")).or_default()
                }
                None => {
                    self.is_member = true;
                    continue;
                }
            };
            child.is_member |= below.as_object().is_some_and(|below| below.is_empty());
            child.add(below);
        }
    }

    pub fn empty() -> &'static Self {
        &EMPTY
    }

    pub fn field(&self, name: &str) -> &Self {
        self.fields.get(name).unwrap_or(&EMPTY)
    }

    pub fn item(&self, key: &str) -> &Self {
        self.items.get(key).unwrap_or(&EMPTY)
    }

    pub fn is_member(&self) -> bool {
        self.is_member
    }

    pub fn is_empty(&self) -> bool {
        !self.is_member && self.fields.is_empty() && self.items.is_empty()
    }

    /// The part of this set in which both objects hold a value, and not the same one.
    pub fn where_differing(&self, left: &Value, right: &Value, ty: Type) -> Self {
        let mut found = Self::default();
        match (left, right) {
            (Value::Object(left), Value::Object(right)) if !ty.is_atomic_map() => {
                for (name, below) in &self.fields {
                    if let (Some(left), Some(right)) = (left.get(name), right.get(name)) {
                        let differing = below.where_differing(left, right, ty.field(name));
                        found.fields.insert(name.clone(), differing);
                    }
                }
            }
            (Value::Array(left), Value::Array(right)) if ty.is_associative() => {
                let right: HashMap<_, _> = right.iter().map(|i| (ty.item_key(i), i)).collect();
                for left in left {
                    let key = ty.item_key(left);
                    if let Some(right) = right.get(&key) {
                        let differing = self.item(&key).where_differing(left, right, ty.item());
                        found.items.insert(key, differing);
                    }
                }
            }
            _ => found.is_member = self.is_member && left != right,
        }
        found
    }

    pub fn remove_from(&self, value: &mut Value, ty: Type) {
        let keep = |below: &Self, value: &mut Value, ty| {
            below.remove_from(value, ty);
            !below.is_member
        };
        match value {
            Value::Object(fields) if !self.fields.is_empty() => {
                fields.retain(|name, value| keep(self.field(name), value, ty.field(name)));
            }
            Value::Array(items) if !self.items.is_empty() => {
                items.retain_mut(|item| keep(self.item(&ty.item_key(item)), item, ty.item()));
            }
            _ => {}
        }
    }
}
