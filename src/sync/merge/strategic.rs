//! The client-side apply of a built-in kind: a strategic merge, in which some lists merge by a key.
//!
//! kubectl works out what to delete and what to set, and the server carries that out. The two
//! steps agree as long as a key names one item. Where it names several, as with two protocols on
//! one port, kubectl pairs the items from the last, while the server edits the first and deletes
//! all. That is why the edits are made as values here, and not on the spot.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::json::without_nulls;
use crate::sync::schema::Type;

type Fields = Map<String, Value>;

pub struct Merged {
    pub object: Value,
    /// Whether a key names several items of some list.
    pub has_repeated_keys: bool,
    /// Why no patch can be made or applied.
    pub failure: Option<String>,
}

impl Merged {
    /// The result of a merge that cannot go wrong.
    pub fn of(object: Value) -> Self {
        Self {
            object,
            has_repeated_keys: false,
            failure: None,
        }
    }
}

/// `applied` is the manifest of the last apply, or null.
pub fn apply(applied: &Value, manifest: &Value, live: &Value, ty: Type) -> Merged {
    let mut planner = Planner::default();
    let mut object = live.as_object().cloned().unwrap_or_default();
    if let Value::Object(manifest) = manifest {
        let patch = planner.fields(applied.as_object(), manifest, Some(&object), ty);
        patch.apply(&mut object);
    }
    Merged {
        object: object.into(),
        has_repeated_keys: planner.has_repeated_keys,
        failure: planner.failure,
    }
}

#[derive(Default)]
struct Patch<'a> {
    edits: Vec<(&'a str, Edit<'a>)>,
    /// For a union such as a volume: the manifest's fields, beside which no other may stay.
    only: Option<&'a Fields>,
    /// For an item that has no live counterpart: what it becomes if no other has its key.
    whole: Option<Value>,
}

enum Edit<'a> {
    /// The field was last applied, and the manifest no longer has it.
    Drop,
    Null,
    Set(&'a Value),
    Fields(Patch<'a>),
    Items(ListPatch<'a>),
}

struct ListPatch<'a> {
    /// The field that names an item. A list of scalars has none.
    key: Option<&'a str>,
    manifest: &'a [Value],
    deleted: HashSet<String>,
    /// Each with the manifest's item from which it comes.
    edits: Vec<(&'a Value, Patch<'a>)>,
}

#[derive(Default)]
struct Planner {
    has_repeated_keys: bool,
    failure: Option<String>,
}

impl Planner {
    /// Without `live`, every field of the manifest is set.
    fn fields<'a>(
        &mut self,
        applied: Option<&'a Fields>,
        manifest: &'a Fields,
        live: Option<&Fields>,
        ty: Type<'a>,
    ) -> Patch<'a> {
        let dropped = applied.into_iter().flat_map(Map::keys);
        let dropped = dropped.filter(|name| !manifest.contains_key(*name));
        let mut edits = Vec::from_iter(dropped.map(|name| (name.as_str(), Edit::Drop)));
        for (name, wanted) in manifest {
            let applied = applied.and_then(|fields| fields.get(name));
            let live = live.and_then(|fields| fields.get(name));
            let edit = self.field(name, applied, wanted, live, ty.field(name));
            edits.extend(edit.map(|edit| (name.as_str(), edit)));
        }
        Patch {
            edits,
            only: None,
            whole: None,
        }
    }

    fn field<'a>(
        &mut self,
        name: &str,
        applied: Option<&'a Value>,
        wanted: &'a Value,
        live: Option<&Value>,
        ty: Type<'a>,
    ) -> Option<Edit<'a>> {
        match (wanted, live) {
            (Value::Null, _) => Some(Edit::Null),
            _ if ty.has_patch_strategy("replace") => Some(Edit::Set(wanted)),
            (Value::Object(wanted), Some(Value::Object(live))) => {
                let patch = self.fields(applied.and_then(Value::as_object), wanted, Some(live), ty);
                patch.finish(wanted, live, ty).map(Edit::Fields)
            }
            (Value::Array(wanted), Some(Value::Array(live))) if ty.has_patch_strategy("merge") => {
                let applied = applied.and_then(Value::as_array);
                let applied = applied.map_or(&[][..], Vec::as_slice);
                self.items(name, applied, wanted, live, ty).map(Edit::Items)
            }
            _ => (live != Some(wanted)).then_some(Edit::Set(wanted)),
        }
    }

    fn items<'a>(
        &mut self,
        name: &str,
        applied: &'a [Value],
        manifest: &'a [Value],
        live: &[Value],
        ty: Type<'a>,
    ) -> Option<ListPatch<'a>> {
        let key = ty.merge_key();
        let mut all = applied.iter().chain(manifest).chain(live);
        if let Some(key) = key.filter(|key| all.any(|item| item.get(key).is_none())) {
            self.failure = Some(format!("an item of {name} has no {key}"));
        }
        let (applied, wanted) = (from_last(applied, key), from_last(manifest, key));
        let held = from_last(live, key);
        let mut groups = applied.values().chain(wanted.values()).chain(held.values());
        self.has_repeated_keys |= groups.any(|copies| copies.len() > 1);

        let copies = |id: &str| wanted.get(id).map_or(0, Vec::len);
        let deleted = applied
            .iter()
            .filter(|(id, items)| items.len() > copies(id));
        let deleted: HashSet<_> = deleted.map(|(id, _)| id.clone()).collect();
        let mut edits = Vec::new();
        let mut seen = HashSet::new();
        for id in keys(manifest, key).filter(|id| seen.insert(id.clone())) {
            for (copy, &item) in wanted[&id].iter().enumerate() {
                let applied = applied.get(&id).and_then(|items| items.get(copy).copied());
                let live = held.get(&id).and_then(|items| items.get(copy).copied());
                edits.extend(
                    self.item(applied, item, live, ty)
                        .map(|patch| (item, patch)),
                );
            }
        }
        let mut order = keys(manifest, key);
        if !(edits.iter()).all(|(item, _)| order.any(|id| id == key_of(item, key))) {
            let key = key.unwrap_or("value");
            self.failure = Some(format!(
                "items of {name} that share a {key} are not next to each other"
            ));
        }
        // The edits of a key that is deleted go with it, unless one of them drops something too.
        // They then make a new item of only what they set.
        let dropping = edits.iter().filter(|(_, patch)| patch.drops());
        let dropping: HashSet<_> = dropping.map(|(item, _)| key_of(item, key)).collect();
        let lost = &deleted - &dropping;
        edits.retain(|(item, _)| !lost.contains(&key_of(item, key)));
        let mut live_order = Vec::from_iter(keys(live, key));
        if key.is_none() && !keys(manifest, key).eq(live_order.clone()) {
            // kubectl sorts a live list of scalars before it looks at the order.
            live_order.sort();
        }
        let is_in_order = keys(manifest, key).eq(live_order);
        (!is_in_order || !deleted.is_empty() || !edits.is_empty()).then_some(ListPatch {
            key,
            manifest,
            deleted,
            edits,
        })
    }

    fn item<'a>(
        &mut self,
        applied: Option<&'a Value>,
        wanted: &'a Value,
        live: Option<&Value>,
        list: Type<'a>,
    ) -> Option<Patch<'a>> {
        let whole = || {
            Some(with_deletions(
                applied.unwrap_or(&Value::Null),
                wanted,
                list.item(),
            ))
        };
        let Value::Object(wanted) = wanted else {
            return live.is_none().then(|| Patch {
                whole: whole(),
                ..Patch::default()
            });
        };
        let applied = applied.and_then(Value::as_object);
        let Some(Value::Object(live)) = live else {
            return Some(Patch {
                whole: whole(),
                ..self.fields(applied, wanted, None, list.item())
            });
        };
        let patch = self.fields(applied, wanted, Some(live), list.item());
        patch.finish(wanted, live, list)
    }
}

impl<'a> Patch<'a> {
    /// `None` if there is nothing to do. `ty` says whether the fields exclude all others.
    fn finish(mut self, manifest: &'a Fields, live: &Fields, ty: Type) -> Option<Self> {
        let is_union =
            ty.has_patch_strategy("retainKeys") && !manifest.values().all(Value::is_null);
        if is_union && live.keys().any(|name| !manifest.contains_key(name)) {
            self.only = Some(manifest);
        }
        (self.only.is_some() || !self.edits.is_empty()).then_some(self)
    }

    fn drops(&self) -> bool {
        self.edits.iter().any(|(_, edit)| match edit {
            Edit::Drop => true,
            Edit::Null | Edit::Set(_) => false,
            Edit::Fields(patch) => patch.drops(),
            Edit::Items(list) => {
                !list.deleted.is_empty() || list.edits.iter().any(|(_, it)| it.drops())
            }
        })
    }

    fn apply(&self, fields: &mut Fields) {
        if let Some(only) = self.only {
            fields.retain(|name, _| only.contains_key(name));
        }
        for (name, edit) in &self.edits {
            match (edit, fields.get_mut(*name)) {
                (Edit::Drop | Edit::Null, _) => drop(fields.remove(*name)),
                (Edit::Set(value), Some(held)) if value.is_array() => *held = (*value).clone(),
                (Edit::Set(value), _) => {
                    drop(fields.insert((*name).to_owned(), without_nulls(value)))
                }
                (Edit::Fields(patch), Some(Value::Object(inner))) => patch.apply(inner),
                (Edit::Items(patch), Some(Value::Array(items))) => patch.apply(items),
                (Edit::Fields(patch), _) => {
                    let mut inner = Fields::new();
                    patch.apply(&mut inner);
                    fields.insert((*name).to_owned(), inner.into());
                }
                (Edit::Items(_), _) => {}
            }
        }
    }
}

impl ListPatch<'_> {
    fn apply(&self, items: &mut Vec<Value>) {
        let length = items.len();
        items.retain(|item| !self.deleted.contains(&key_of(item, self.key)));
        let mut places = first_places(items, self.key);
        for (item, patch) in &self.edits {
            let place = *places.entry(key_of(item, self.key)).or_insert(items.len());
            match items.get_mut(place) {
                Some(Value::Object(fields)) => patch.apply(fields),
                Some(_) => {}
                None => items.push(patch.whole.clone().unwrap_or_else(|| {
                    let mut fields =
                        Fields::from_iter(self.key.map(|key| (key.to_owned(), item[key].clone())));
                    patch.apply(&mut fields);
                    fields.into()
                })),
            }
        }
        // New items that fill the room of deleted ones count as if they had been at the end.
        places.retain(|_, place| *place < length);
        *items = self.ordered(std::mem::take(items), &places);
    }

    /// The manifest's items come in its order. One that is only live stays ahead of the first of
    /// them that it preceded.
    fn ordered(&self, items: Vec<Value>, live_places: &HashMap<String, usize>) -> Vec<Value> {
        let wanted_places = first_places(self.manifest, self.key);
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

/// An item that someone has removed comes back with the patch's deletions in it. The server reads
/// those as nulls, and as items that have only a key.
fn with_deletions(applied: &Value, wanted: &Value, ty: Type) -> Value {
    match (applied, wanted, ty.merge_key()) {
        (Value::Object(dropped), Value::Object(fields), _) => {
            let dropped = dropped.keys().map(|name| (name, Value::Null));
            let kept = (fields.iter())
                .map(|(name, it)| (name, with_deletions(&applied[name], it, ty.field(name))));
            dropped.chain(kept).collect()
        }
        (Value::Array(applied), Value::Array(items), Some(key)) => {
            let kept = first_places(items, Some(key));
            let mut dropped = Vec::from_iter(
                applied
                    .iter()
                    .filter(|it| !kept.contains_key(&key_of(it, Some(key)))),
            );
            dropped.sort_by_key(|item| key_of(item, Some(key)));
            let stubs = dropped
                .iter()
                .map(|item| Value::from_iter([(key, item[key].clone())]));
            items.iter().cloned().chain(stubs).collect()
        }
        _ => wanted.clone(),
    }
}

fn key_of(item: &Value, key: Option<&str>) -> String {
    key.map_or(item, |key| &item[key]).to_string()
}

fn keys(items: &[Value], key: Option<&str>) -> impl Iterator<Item = String> {
    items.iter().map(move |item| key_of(item, key))
}

/// The items of each key, last first.
fn from_last<'a>(items: &'a [Value], key: Option<&str>) -> HashMap<String, Vec<&'a Value>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for item in items.iter().rev() {
        groups.entry(key_of(item, key)).or_default().push(item);
    }
    groups
}

/// The index at which each key first occurs.
fn first_places(items: &[Value], key: Option<&str>) -> HashMap<String, usize> {
    let places = items.iter().enumerate().rev();
    places
        .map(|(index, item)| (key_of(item, key), index))
        .collect()
}
