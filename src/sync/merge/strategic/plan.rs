//! kubectl's part: it finds what to remove and what to change apart, and then joins the two.

use std::collections::BTreeMap;

use serde_json::Value;

use super::patch::{Edit, Item, ListPatch, Patch};
use super::{Faults, Fields, first_places, key_of, keys};
use crate::sync::schema::Type;

pub fn three_way<'a>(
    applied: Option<&'a Fields>,
    manifest: &'a Fields,
    live: &Fields,
    ty: Type<'a>,
    faults: &mut Faults,
) -> Patch<'a> {
    let removals = applied.map(|applied| removals(applied, manifest, ty, faults));
    let mut patch = removals.unwrap_or_default();
    let changes = changes(live, manifest, ty, faults);
    join(&mut patch, changes, faults);
    patch
}

/// What the last apply had and the manifest lacks, whatever is live.
fn removals<'a>(
    applied: &'a Fields,
    manifest: &'a Fields,
    ty: Type<'a>,
    faults: &mut Faults,
) -> Patch<'a> {
    let edit = |(name, applied): (&'a String, &'a Value)| {
        let ty = ty.field(name);
        let edit = match (applied, manifest.get(name)) {
            (_, None) => Edit::Delete,
            (_, Some(wanted)) if wanted == applied || ty.has_patch_strategy("replace") => {
                return None;
            }
            (Value::Object(applied), Some(Value::Object(wanted))) => {
                Edit::Fields(removals(applied, wanted, ty, faults).unless_empty()?)
            }
            (Value::Array(applied), Some(Value::Array(wanted))) if is_merged(ty) => {
                let list = ListPatch::new(name, wanted, ty.merge_key());
                Edit::Items(removed_items(applied, list, ty, faults)?)
            }
            _ => return None,
        };
        Some((name.as_str(), edit))
    };
    Patch::of(applied.iter().filter_map(edit))
}

fn removed_items<'a>(
    applied: &'a [Value],
    mut list: ListPatch<'a>,
    ty: Type<'a>,
    faults: &mut Faults,
) -> Option<ListPatch<'a>> {
    let (applied, wanted) = (
        list.groups(applied, faults),
        list.groups(list.manifest, faults),
    );
    for (id, copies) in &applied {
        let mut partners = wanted.get(id).into_iter().flatten();
        for &copy in copies {
            match (copy, partners.next()) {
                (_, None) => list.items.push(Item::deletion(copy)),
                (Value::Object(old), Some(Value::Object(new))) => {
                    let patch = removals(old, new, ty.item(), faults).unless_empty();
                    list.items.extend(patch.map(|it| Item::new(copy, it)));
                }
                _ => {}
            }
        }
    }
    list.sets_order = true;
    list.sort();
    (!list.items.is_empty()).then_some(list)
}

/// What the manifest has and the live object has otherwise or not at all.
fn changes<'a>(
    live: &Fields,
    manifest: &'a Fields,
    ty: Type<'a>,
    faults: &mut Faults,
) -> Patch<'a> {
    let edit = |(name, wanted): (&'a String, &'a Value)| {
        let ty = ty.field(name);
        let edit = match (live.get(name), wanted) {
            (Some(live), _) if live == wanted => return None,
            _ if ty.has_patch_strategy("replace") => whole(name, wanted, ty),
            (Some(Value::Object(live)), Value::Object(wanted)) => {
                let patch = changes(live, wanted, ty, faults);
                Edit::Fields(excluding_others(patch, live, wanted, ty).unless_empty()?)
            }
            (Some(Value::Array(live)), Value::Array(wanted)) if is_merged(ty) => {
                let list = ListPatch::new(name, wanted, ty.merge_key());
                Edit::Items(changed_items(live, list, ty, faults)?)
            }
            _ => whole(name, wanted, ty),
        };
        Some((name.as_str(), edit))
    };
    Patch::of(manifest.iter().filter_map(edit))
}

fn changed_items<'a>(
    live: &[Value],
    mut list: ListPatch<'a>,
    ty: Type<'a>,
    faults: &mut Faults,
) -> Option<ListPatch<'a>> {
    let held = list.groups(live, faults);
    for (id, copies) in list.groups(list.manifest, faults) {
        let mut partners = held.get(&id).into_iter().flatten();
        for copy in copies {
            match (partners.next(), copy) {
                (None, _) => list.items.push(whole_item(copy, ty)),
                (Some(Value::Object(old)), Value::Object(new)) => {
                    let patch = changes(old, new, ty.item(), faults);
                    let patch = excluding_others(patch, old, new, ty).unless_empty();
                    list.items.extend(patch.map(|it| Item::new(copy, it)));
                }
                _ => {}
            }
        }
    }
    let mut live_order = Vec::from_iter(keys(live, list.key));
    if list.key.is_none() {
        // kubectl sorts a live list of scalars before it looks at the order.
        live_order.sort();
    }
    list.sets_order = true;
    list.sort();
    (!list.items.is_empty() || !keys(list.manifest, list.key).eq(live_order)).then_some(list)
}

/// In a union such as a volume, no other field may stay beside the manifest's.
fn excluding_others<'a>(
    mut patch: Patch<'a>,
    live: &Fields,
    manifest: &'a Fields,
    ty: Type,
) -> Patch<'a> {
    let is_union = ty.has_patch_strategy("retainKeys") && !manifest.values().all(Value::is_null);
    if is_union && live.keys().any(|name| !manifest.contains_key(name)) {
        patch.only = Some(manifest);
    }
    patch
}

/// A value that is sent as it is written. It acts as a patch on whatever it meets.
fn whole<'a>(name: &'a str, value: &'a Value, ty: Type<'a>) -> Edit<'a> {
    match value {
        Value::Null => Edit::Delete,
        _ if ty.has_patch_strategy("replace") => Edit::Set(value),
        Value::Object(_) => Edit::Fields(whole_fields(value, ty)),
        Value::Array(items) if is_merged(ty) => Edit::Items(ListPatch {
            items: items.iter().map(|item| whole_item(item, ty)).collect(),
            ..ListPatch::new(name, items, ty.merge_key())
        }),
        _ => Edit::Set(value),
    }
}

fn whole_fields<'a>(value: &'a Value, ty: Type<'a>) -> Patch<'a> {
    let fields = value.as_object().into_iter().flatten();
    Patch::of(fields.map(|(name, it)| (name.as_str(), whole(name, it, ty.field(name)))))
}

fn whole_item<'a>(item: &'a Value, list: Type<'a>) -> Item<'a> {
    Item::new(item, whole_fields(item, list.item()))
}

fn join<'a>(patch: &mut Patch<'a>, changes: Patch<'a>, faults: &mut Faults) {
    patch.only = changes.only.or(patch.only);
    for (name, change) in changes.edits {
        match (patch.edits.get_mut(name), change) {
            (Some(Edit::Fields(inner)), Edit::Fields(changes)) => join(inner, changes, faults),
            (Some(Edit::Items(list)), Edit::Items(changes)) => join_items(list, changes, faults),
            (_, change) => drop(patch.edits.insert(name, change)),
        }
    }
}

/// All changes to one key fall on the first item that has it, even if that one deletes the key.
fn join_items<'a>(list: &mut ListPatch<'a>, changes: ListPatch<'a>, faults: &mut Faults) {
    changes.check_order(faults);
    let mut places = first_places(list.items.iter().map(|it| key_of(it.source, list.key)));
    for change in changes.items {
        let id = key_of(change.source, list.key);
        let place = *places.entry(id).or_insert(list.items.len());
        match list.items.get_mut(place) {
            Some(item) => join(&mut item.patch, change.patch, faults),
            None => list.items.push(change),
        }
    }
    list.sort();
}

fn is_merged(list: Type) -> bool {
    list.has_patch_strategy("merge")
}

impl ListPatch<'_> {
    /// The items of each key, last first.
    fn groups<'v>(
        &self,
        items: &'v [Value],
        faults: &mut Faults,
    ) -> BTreeMap<String, Vec<&'v Value>> {
        if let Some(key) = self
            .key
            .filter(|key| items.iter().any(|it| it.get(key).is_none()))
        {
            faults.failure = Some(format!("an item of {} has no {key}", self.name));
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for item in items.iter().rev() {
            groups.entry(key_of(item, self.key)).or_default().push(item);
        }
        faults.has_repeated_keys |= groups.len() < items.len();
        groups
    }

    /// Edits go in the manifest's order, and deletions last.
    fn sort(&mut self) {
        let places = first_places(keys(self.manifest, self.key));
        self.items.sort_by_cached_key(|item| match item.deletes {
            true => usize::MAX,
            false => places[&key_of(item.source, self.key)],
        });
    }
}
