//! A value and the way to it. Nearly every manifest is sound, so a path is spelled only for a fault.

use serde_json::Value;

use crate::diff::path::push_field;

#[derive(Clone, Copy)]
pub struct At<'a> {
    /// Null where there is none.
    pub value: &'a Value,
    from: Option<(&'a At<'a>, Step<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Item(usize),
}

impl<'a> At<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, from: None }
    }

    pub fn is_root(&self) -> bool {
        self.from.is_none()
    }

    pub fn is_item(&self) -> bool {
        matches!(self.from, Some((_, Step::Item(_))))
    }

    /// Whether a field of this name is on the way.
    pub fn is_below(&self, name: &str) -> bool {
        (self.from).is_some_and(|(parent, step)| {
            matches!(step, Step::Field(it) if it == name) || parent.is_below(name)
        })
    }

    pub fn field(&'a self, name: &'a str) -> Self {
        Self {
            value: &self.value[name],
            from: Some((self, Step::Field(name))),
        }
    }

    pub fn fields(&'a self) -> impl Iterator<Item = (&'a str, Self)> {
        let fields = self.value.as_object().into_iter().flatten();
        fields.map(move |(name, value)| {
            let from = Some((self, Step::Field(name)));
            (name.as_str(), Self { value, from })
        })
    }

    pub fn items(&'a self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(move |(index, value)| Self {
            value,
            from: Some((self, Step::Item(index))),
        })
    }

    /// Go cannot tell an empty string from none.
    pub fn text(&self) -> Option<&'a str> {
        self.value.as_str().filter(|text| !text.is_empty())
    }

    /// Whether Go reads it as nothing.
    pub fn is_unset(&self) -> bool {
        match self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            _ => false,
        }
    }

    /// Such as `spec.containers[name=web].args[0]`. Without `indices`, a shifted item has the same.
    pub fn path(&self, indices: bool) -> String {
        let Some((parent, step)) = self.from else {
            return String::new();
        };
        let mut path = parent.path(indices);
        match (step, self.value["name"].as_str()) {
            (Step::Field(name), _) => push_field(&mut path, name),
            (Step::Item(_), Some(name)) if !name.is_empty() => path += &format!("[name={name}]"),
            (Step::Item(index), _) if indices => path += &format!("[{index}]"),
            (Step::Item(_), _) => path += "[]",
        }
        path
    }
}
