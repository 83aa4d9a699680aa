//! Decides which item of an old list is which item of the new one.
//!
//! A pairing only decides how a difference reads. Paired items are still compared and the others
//! count as added or removed, so even a poor pairing loses nothing.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use serde_json::Value;
use similar::{Algorithm, DiffOp};

type Key = &'static [&'static str];

/// Fields that name an item: with another value, it is another item.
/// The first field of a key is required, and the rest only break ties.
const NAMING_KEYS: &[Key] = &[
    &["name"],
    &["mountPath"],
    &["devicePath"],
    &["containerPort"],
    &["port"],
    &["containerPort", "protocol"],
    &["port", "protocol"],
    &["name", "kind", "namespace"],
];

/// Fields that often tell items apart, but that people also edit in place.
const HINTING_KEYS: &[Key] = &[
    &["key"],
    &["host"],
    &["path"],
    &["id"],
    &["alert"],
    &["record"],
    &["job_name"],
    &["secretKey"],
    &["secretName"],
    &["topologyKey"],
    &["ip"],
    &["type"],
];

/// Bounds the steps that take quadratic time. Beyond these, simpler ones take over.
const MAX_ALIGNED_ITEMS: usize = 4_000;
const MAX_CANDIDATES: usize = 16;

pub struct Pairing {
    /// The fields that identify an item; none if the list has no such fields.
    pub key: Key,
    /// For each new item, the index of the old one that it continues.
    pub old_index: Vec<Option<usize>>,
    /// For each old item, whether a new one continues it.
    pub kept: Vec<bool>,
}

pub fn pair(old: &[Value], new: &[Value]) -> Pairing {
    let by_key = |key: &Key| Pairing::by_key(key, old, new);
    // Of equally good keys `max_by_key` takes the last.
    let named = NAMING_KEYS.iter().rev().filter_map(by_key);
    if let Some(pairing) = named.max_by_key(|pairing| pairing.pairs().count()) {
        return pairing;
    }
    let hinted = HINTING_KEYS.iter().find_map(by_key);
    let mut pairing = hinted.unwrap_or_else(|| Pairing::by_content(old, new));
    pairing.link_edited(old, new);
    pairing
}

impl Pairing {
    /// Old and new indices, in the new list's order.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let links = self.old_index.iter().enumerate();
        links.filter_map(|(new, old)| Some(((*old)?, new)))
    }

    pub fn is_reordered(&self) -> bool {
        !self.pairs().is_sorted()
    }

    fn empty(key: Key, old: &[Value], new: &[Value]) -> Self {
        Self {
            key,
            old_index: vec![None; new.len()],
            kept: vec![false; old.len()],
        }
    }

    fn link(&mut self, old: usize, new: usize) {
        self.old_index[new] = Some(old);
        self.kept[old] = true;
    }

    fn by_key(key: Key, old: &[Value], new: &[Value]) -> Option<Self> {
        let (old_keys, new_keys) = (unique_keys(key, old)?, unique_keys(key, new)?);
        let mut pairing = Self::empty(key, old, new);
        pairing.link_equal(&old_keys, &new_keys);
        Some(pairing)
    }

    /// Aligns equal items as a line diff would, then finds the ones that moved.
    fn by_content(old: &[Value], new: &[Value]) -> Self {
        let mut numbers = HashMap::new();
        let [old_numbers, new_numbers] = [old, new].map(|items| {
            let number = |item| {
                let next = numbers.len();
                *numbers.entry(item).or_insert(next)
            };
            items.iter().map(number).collect::<Vec<usize>>()
        });
        let mut pairing = Self::empty(&[], old, new);
        if old.len() + new.len() <= MAX_ALIGNED_ITEMS {
            for step in similar::capture_diff_slices(Algorithm::Myers, &old_numbers, &new_numbers) {
                if let DiffOp::Equal { .. } = step {
                    let run = step.old_range().zip(step.new_range());
                    run.for_each(|(old, new)| pairing.link(old, new));
                }
            }
        }
        pairing.link_equal(&old_numbers, &new_numbers);
        pairing
    }

    fn link_equal<T: Hash + Eq>(&mut self, old: &[T], new: &[T]) {
        let mut free: HashMap<&T, VecDeque<usize>> = HashMap::new();
        for (index, item) in old
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.kept[*index])
        {
            free.entry(item).or_default().push_back(index);
        }
        for (index, item) in new.iter().enumerate() {
            if self.old_index[index].is_none()
                && let Some(old_index) = free.get_mut(item).and_then(VecDeque::pop_front)
            {
                self.link(old_index, index);
            }
        }
    }

    /// Where items went and others came between the same neighbours, pairs those that look alike.
    fn link_edited(&mut self, old: &[Value], new: &[Value]) {
        let (mut old_start, mut new_start) = (0, 0);
        while new_start < new.len() {
            if let Some(index) = self.old_index[new_start] {
                (old_start, new_start) = (index + 1, new_start + 1);
                continue;
            }
            let gone = (old_start..old.len()).take_while(|index| !self.kept[*index]);
            let came = (new_start..new.len()).take_while(|index| self.old_index[*index].is_none());
            let (gone, came): (Vec<_>, Vec<_>) = (gone.collect(), came.collect());
            new_start += came.len();
            if gone.len() == came.len() {
                for (from, to) in gone.into_iter().zip(came) {
                    if !named_apart(&old[from], &new[to]) {
                        self.link(from, to);
                    }
                }
            } else {
                self.link_most_alike(&gone, &came, old, new);
            }
        }
    }

    /// Finds each item of the shorter run its best match in the longer one, keeping their order.
    fn link_most_alike(&mut self, gone: &[usize], came: &[usize], old: &[Value], new: &[Value]) {
        let grew = gone.len() < came.len();
        let (fewer, mut more) = if grew { (gone, came) } else { (came, gone) };
        let oriented = |few: usize, many: usize| if grew { (few, many) } else { (many, few) };
        for &few in fewer {
            let scores = more.iter().take(MAX_CANDIDATES).map(|&many| {
                let (from, to) = oriented(few, many);
                likeness(&old[from], &new[to])
            });
            let best = scores.enumerate().rev().max_by_key(|(_, score)| *score);
            if let Some((position, 1..)) = best {
                let (from, to) = oriented(few, more[position]);
                self.link(from, to);
                more = &more[position + 1..];
            }
        }
    }
}

/// Each item's key, if every item has one of its own.
fn unique_keys(key: Key, items: &[Value]) -> Option<Vec<Vec<&Value>>> {
    let is_name = |value: &Value| value.is_string() || value.is_number();
    let keys = items.iter().map(|item| {
        let values: Vec<&Value> = key.iter().map(|field| &item[field]).collect();
        let usable = is_name(values.first()?)
            && values.iter().all(|value| is_name(value) || value.is_null());
        usable.then_some(values)
    });
    let keys: Vec<_> = keys.collect::<Option<_>>()?;
    (keys.iter().collect::<HashSet<_>>().len() == keys.len()).then_some(keys)
}

fn named_apart(old: &Value, new: &Value) -> bool {
    old["name"].is_string() && new["name"].is_string() && old["name"] != new["name"]
}

/// Zero for items that have nothing in common.
fn likeness(old: &Value, new: &Value) -> usize {
    match (old, new) {
        _ if named_apart(old, new) => 0,
        (Value::Object(old), Value::Object(new)) => old
            .iter()
            .filter_map(|(name, old)| Some(field_likeness(old, new.get(name)?)))
            .sum(),
        // Such as `--level=info` and `--level=debug`.
        (Value::String(old), Value::String(new)) => {
            match (old.split_once('='), new.split_once('=')) {
                (Some((old_flag, _)), Some((new_flag, _))) => usize::from(old_flag == new_flag),
                _ => 0,
            }
        }
        _ => 0,
    }
}

fn field_likeness(old: &Value, new: &Value) -> usize {
    match old.is_object() {
        true => likeness(old, new),
        false => usize::from(old == new),
    }
}
