//! Visits the places of one object beside the same places in others.

use std::collections::HashMap;

use serde_json::Value;

use super::field_set::FieldSet;
use super::schema::Type;
use crate::diff::path::push_field;
use crate::manifest::scalar_text;

/// A field or list item, with what each of `N` other objects holds there.
pub struct Place<'a, const N: usize> {
    pub value: &'a Value,
    pub others: [Option<&'a Value>; N],
    pub ty: Type<'a>,
    /// The part of some set of fields that lies at or below this place.
    pub owned: &'a FieldSet,
    /// The type that holds the place and the name that it has there, unless it is a list's item.
    pub field: Option<(Type<'a>, &'a str)>,
}

/// Whether to look at what is below a place.
#[derive(PartialEq)]
pub enum Next {
    Descend,
    Skip,
}

impl<'a, const N: usize> Place<'a, N> {
    pub fn root(value: &'a Value, others: [&'a Value; N], ty: Type<'a>) -> Self {
        Self {
            value,
            others: others.map(Some),
            ty,
            owned: FieldSet::empty(),
            field: None,
        }
    }

    /// Whether nothing lies below.
    pub fn is_leaf(&self) -> bool {
        !self.value.is_object() && !self.value.is_array()
    }

    /// Calls `visit` with each place and its path, parents first.
    pub fn walk(&self, mut visit: impl FnMut(&Self, &str) -> Next) {
        self.walk_at(&mut String::new(), &mut visit);
    }

    fn walk_at(&self, path: &mut String, visit: &mut impl FnMut(&Self, &str) -> Next) {
        if visit(self, path) == Next::Skip {
            return;
        }
        let length = path.len();
        match self.value {
            Value::Object(fields) => {
                for (name, value) in fields {
                    push_field(path, name);
                    let field = Self {
                        value,
                        others: self.others.map(|other| other?.get(name)),
                        ty: self.ty.field(name),
                        owned: self.owned.field(name),
                        field: Some((self.ty, name)),
                    };
                    field.walk_at(path, visit);
                    path.truncate(length);
                }
            }
            Value::Array(_) => {
                for (label, item) in self.items() {
                    path.push_str(&format!("[{label}]"));
                    item.walk_at(path, visit);
                    path.truncate(length);
                }
            }
            _ => {}
        }
    }

    /// Of items that share a key only the last counts, as it does for a container's variables.
    fn items(&self) -> Vec<(String, Self)> {
        let key = |index: usize, item| match self.ty.is_associative() {
            true => self.ty.item_key(item),
            false => index.to_string(),
        };
        let keyed = |list: Option<&'a Value>| {
            let items = list.and_then(Value::as_array).into_iter().flatten();
            (items.enumerate()).map(move |(index, item)| (key(index, item), (index, item)))
        };
        let others = self
            .others
            .map(|list| HashMap::<_, _>::from_iter(keyed(list)));
        let last = HashMap::<_, _>::from_iter(keyed(Some(self.value)));
        let counted = keyed(Some(self.value)).filter(|(key, (index, _))| last[key].0 == *index);
        let place = |(key, (index, value)): (String, (usize, &'a Value))| {
            let item = Self {
                value,
                others: others.each_ref().map(|list| Some(list.get(&key)?.1)),
                ty: self.ty.item(),
                owned: self.owned.item(&key),
                field: None,
            };
            (self.label(index, value), item)
        };
        counted.map(place).collect()
    }

    /// Such as `port=53,protocol=UDP`.
    fn label(&self, index: usize, item: &Value) -> String {
        let names = self.ty.key_fields().iter();
        let terms =
            names.filter_map(|name| Some(format!("{name}={}", scalar_text(item.get(name)?))));
        match Vec::from_iter(terms) {
            terms if terms.is_empty() => index.to_string(),
            terms => terms.join(","),
        }
    }
}
