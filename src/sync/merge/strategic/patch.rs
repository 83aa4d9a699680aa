//! A strategic merge patch, and the server's part: carrying it out.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::{Faults, Fields, first_places, key_of, keys};
use crate::sync::merge::json::without_nulls;

#[derive(Default)]
pub struct Patch<'a> {
    pub edits: BTreeMap<&'a str, Edit<'a>>,
    /// The fields beside which no other may stay.
    pub only: Option<&'a Fields>,
}

pub enum Edit<'a> {
    Delete,
    Set(&'a Value),
    Fields(Patch<'a>),
    Items(ListPatch<'a>),
}

pub struct ListPatch<'a> {
    pub name: &'a str,
    /// The field that names an item. A list of scalars has none.
    pub key: Option<&'a str>,
    pub manifest: &'a [Value],
    /// Whether the patch spells out the manifest's order.
    pub sets_order: bool,
    pub items: Vec<Item<'a>>,
}

pub struct Item<'a> {
    /// An item with the key that is meant.
    pub source: &'a Value,
    pub patch: Patch<'a>,
    pub deletes: bool,
}

/// What becomes of an item's deletion that lands where there is nothing to patch.
#[derive(Clone, Copy, PartialEq)]
enum Deletions {
    Dropped,
    /// Inside a list's new item the server does not notice them, and stores them as items.
    Stored,
}

impl<'a> Patch<'a> {
    pub fn of(edits: impl Iterator<Item = (&'a str, Edit<'a>)>) -> Self {
        let mut patch = Self::default();
        patch.edits.extend(edits);
        patch
    }

    pub fn unless_empty(self) -> Option<Self> {
        (self.only.is_some() || !self.edits.is_empty()).then_some(self)
    }

    pub fn apply(&self, fields: &mut Fields, faults: &mut Faults) {
        if let Some(only) = self.only {
            fields.retain(|name, _| only.contains_key(name));
        }
        for (&name, edit) in &self.edits {
            match (edit, fields.get_mut(name)) {
                (Edit::Delete, _) => drop(fields.remove(name)),
                (Edit::Set(value), Some(held)) if value.is_array() => *held = (*value).clone(),
                (Edit::Fields(patch), Some(Value::Object(inner))) => patch.apply(inner, faults),
                (Edit::Items(list), Some(Value::Array(items))) => list.apply(items, faults),
                (Edit::Items(list), _) if list.sets_order => {
                    list.check_order(faults);
                    fields.insert(name.to_owned(), edit.as_value(Deletions::Dropped));
                }
                _ => {
                    let value = without_nulls(&edit.as_value(Deletions::Dropped));
                    fields.insert(name.to_owned(), value);
                }
            }
        }
    }

    fn as_fields(&self, deletions: Deletions) -> Fields {
        let edits = self.edits.iter();
        edits
            .map(|(name, edit)| ((*name).to_owned(), edit.as_value(deletions)))
            .collect()
    }
}

impl Edit<'_> {
    fn as_value(&self, deletions: Deletions) -> Value {
        match self {
            Self::Delete => Value::Null,
            Self::Set(value) => (*value).clone(),
            Self::Fields(patch) => patch.as_fields(deletions).into(),
            Self::Items(list) => {
                let stores_deletions = deletions == Deletions::Stored && list.key.is_some();
                let items = list.items.iter();
                let items = items.filter(|item| stores_deletions || !item.deletes);
                items.map(|it| it.as_value(list.key, deletions)).collect()
            }
        }
    }
}

impl<'a> Item<'a> {
    pub fn new(source: &'a Value, patch: Patch<'a>) -> Self {
        Self {
            source,
            patch,
            deletes: false,
        }
    }

    pub fn deletion(source: &'a Value) -> Self {
        Self {
            deletes: true,
            ..Self::new(source, Patch::default())
        }
    }

    fn as_value(&self, key: Option<&str>, deletions: Deletions) -> Value {
        let Value::Object(source) = self.source else {
            return self.source.clone();
        };
        let mut fields = self.patch.as_fields(deletions);
        let named = key.and_then(|key| source.get_key_value(key));
        fields.extend(named.map(|(key, value)| (key.clone(), value.clone())));
        fields.into()
    }
}

impl<'a> ListPatch<'a> {
    pub fn new(name: &'a str, manifest: &'a [Value], key: Option<&'a str>) -> Self {
        Self {
            name,
            key,
            manifest,
            sets_order: false,
            items: Vec::new(),
        }
    }

    /// The edits must come in the order that the patch spells out.
    pub fn check_order(&self, faults: &mut Faults) {
        let mut order = keys(self.manifest, self.key);
        let mut edited = self.items.iter().filter(|item| !item.deletes);
        if self.sets_order && !edited.all(|it| order.any(|id| id == key_of(it.source, self.key))) {
            let (name, key) = (self.name, self.key.unwrap_or("value"));
            faults.failure = Some(format!(
                "items of {name} that share a {key} are not next to each other"
            ));
        }
    }

    fn apply(&self, items: &mut Vec<Value>, faults: &mut Faults) {
        self.check_order(faults);
        let (deletions, edits): (Vec<_>, Vec<_>) = self.items.iter().partition(|it| it.deletes);
        let deleted =
            HashSet::<_>::from_iter(deletions.iter().map(|it| key_of(it.source, self.key)));
        let length = items.len();
        items.retain(|item| !deleted.contains(&key_of(item, self.key)));
        // New objects that fill the room of deleted ones count as if they had been at the end.
        let room = self.key.map_or(items.len(), |_| length);

        let mut places = first_places(keys(items, self.key));
        for edit in edits {
            let id = key_of(edit.source, self.key);
            let place = *places.entry(id).or_insert(items.len());
            match items.get_mut(place) {
                Some(Value::Object(fields)) => edit.patch.apply(fields, faults),
                Some(_) => {}
                None => items.push(edit.as_value(self.key, Deletions::Stored)),
            }
        }
        places.retain(|_, place| *place < room);
        *items = self.ordered(std::mem::take(items), &places);
    }

    /// The manifest's items come in its order. One that is only live stays ahead of the first of
    /// them that it preceded.
    fn ordered(&self, items: Vec<Value>, live_places: &HashMap<String, usize>) -> Vec<Value> {
        let wanted_places = first_places(keys(self.manifest, self.key));
        let keyed = items
            .into_iter()
            .map(|item| (key_of(&item, self.key), item));
        let (mut wanted, mut only_live): (Vec<_>, Vec<_>) =
            keyed.partition(|(id, _)| wanted_places.contains_key(id));
        wanted.sort_by_key(|(id, _)| wanted_places[id]);
        only_live.sort_by_key(|(id, _)| live_places.get(id).copied());

        let mut only_live = only_live.into_iter().peekable();
        let mut ordered = Vec::new();
        for (id, item) in wanted {
            let precedes =
                |(other, _): &(String, Value)| live_places.get(other) < live_places.get(&id);
            ordered.extend(std::iter::from_fn(|| only_live.next_if(precedes)).map(|(_, it)| it));
            ordered.push(item);
        }
        ordered.extend(only_live.map(|(_, item)| item));
        ordered
    }
}
