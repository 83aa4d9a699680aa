//! Decides which resource of the old side is which resource of the new one.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::volatile;
use crate::manifest::names::is_kustomize_hash;
use crate::manifest::{Resource, ResourceId};

const MIN_HEX_HASH_LENGTH: usize = 7;

/// A resource, and what a second render of the same side made of it.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub first: &'a Resource,
    pub again: Option<&'a Resource>,
}

impl Sample<'_> {
    pub fn varies(&self) -> bool {
        self.again.is_some_and(|again| again != self.first)
    }
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub old: Option<Sample<'a>>,
    pub new: Option<Sample<'a>>,
}

/// A resource's identity, with `generateName` standing in for a missing name.
pub fn identity(resource: &Resource) -> ResourceId {
    let mut id = resource.id();
    if id.name.is_empty() {
        let prefix = resource.value()["metadata"]["generateName"].as_str();
        id.name = prefix.unwrap_or_default().to_owned();
    }
    id
}

/// Finds each resource in a second render: by its identity, or else, as one with a random name,
/// by its place among the others of its kind.
pub fn samples<'a>(first: &'a [Resource], again: &'a [Resource]) -> Vec<Sample<'a>> {
    let ids = |resources: &[Resource]| resources.iter().map(identity).collect::<HashSet<_>>();
    let stable = match again {
        [] => HashSet::new(),
        _ => &ids(first) & &ids(again),
    };
    let slot = |resource: &Resource| match identity(resource) {
        id if stable.contains(&id) => id,
        id => ResourceId {
            namespace: String::new(),
            name: String::new(),
            ..id
        },
    };
    let mut waiting: HashMap<ResourceId, VecDeque<&Resource>> = HashMap::new();
    for resource in again {
        waiting
            .entry(slot(resource))
            .or_default()
            .push_back(resource);
    }
    let sample = |first| Sample {
        first,
        again: waiting.get_mut(&slot(first)).and_then(VecDeque::pop_front),
    };
    first.iter().map(sample).collect()
}

/// Pairs all resources but those that are the same on both sides and in every render.
pub fn pair<'a>(old: Vec<Sample<'a>>, new: Vec<Sample<'a>>) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for (mut old, mut new) in group_by(old, new, stable_identity) {
        // Only nameless resources and random names share an identity.
        drop_unchanged(&mut old, &mut new);
        let common = old.len().min(new.len());
        removed.extend(old.drain(common..));
        added.extend(new.drain(common..));
        pairs.extend(old.into_iter().zip(new).map(both));
    }
    for (old, new) in group_by(removed, added, unhashed_identity) {
        if let ([old], [new]) = (old.as_slice(), new.as_slice()) {
            pairs.push(both((*old, *new)));
            continue;
        }
        pairs.extend(old.into_iter().map(|old| Pair {
            old: Some(old),
            new: None,
        }));
        pairs.extend(new.into_iter().map(|new| Pair {
            old: None,
            new: Some(new),
        }));
    }
    pairs
}

/// Whether a pair has two names by the author's doing, rather than by chance.
pub fn is_rename(old: &Sample, new: &Sample) -> bool {
    stable_identity(old).name != stable_identity(new).name
}

fn both<'a>((old, new): (Sample<'a>, Sample<'a>)) -> Pair<'a> {
    Pair {
        old: Some(old),
        new: Some(new),
    }
}

type Group<'a> = (Vec<Sample<'a>>, Vec<Sample<'a>>);

fn group_by<'a>(
    old: Vec<Sample<'a>>,
    new: Vec<Sample<'a>>,
    key: fn(&Sample) -> ResourceId,
) -> impl Iterator<Item = Group<'a>> {
    let mut groups: BTreeMap<ResourceId, Group> = BTreeMap::new();
    for sample in old {
        groups.entry(key(&sample)).or_default().0.push(sample);
    }
    for sample in new {
        groups.entry(key(&sample)).or_default().1.push(sample);
    }
    groups.into_values()
}

fn drop_unchanged(old: &mut Vec<Sample>, new: &mut Vec<Sample>) {
    // Comparing stops at the first difference, so for the usual lone pair it beats hashing.
    if let ([one], [other]) = (old.as_slice(), new.as_slice()) {
        if one.first == other.first && !other.varies() {
            old.clear();
            new.clear();
        }
        return;
    }
    if old.is_empty() || new.is_empty() {
        return;
    }
    let mut twins = HashMap::<&Value, VecDeque<usize>>::new();
    for (index, sample) in new.iter().enumerate() {
        twins
            .entry(sample.first.value())
            .or_default()
            .push_back(index);
    }
    let mut unchanged = HashSet::new();
    old.retain(|old| {
        let twin = twins
            .get_mut(old.first.value())
            .and_then(VecDeque::pop_front);
        twin.map(|index| unchanged.insert(index)).is_none()
    });
    let mut indices = 0..;
    new.retain(|_| {
        indices
            .next()
            .is_some_and(|index| !unchanged.contains(&index))
    });
}

/// The identity without the parts that a second render changed.
fn stable_identity(sample: &Sample) -> ResourceId {
    let mut id = identity(sample.first);
    if let Some(again) = sample.again.map(identity) {
        id.name = volatile::stable_name(&id.name, &again.name);
        id.namespace = volatile::stable_name(&id.namespace, &again.namespace);
    }
    id
}

/// The identity of a ConfigMap or Secret without its content hash.
fn unhashed_identity(sample: &Sample) -> ResourceId {
    let mut id = identity(sample.first);
    if (sample.first.is("", "ConfigMap") || sample.first.is("", "Secret"))
        && let Some((stem, suffix)) = id.name.rsplit_once('-')
        && is_hash(suffix)
    {
        id.name = stem.to_owned();
    }
    id
}

pub(super) fn is_hash(suffix: &str) -> bool {
    let kustomize = is_kustomize_hash(suffix);
    let hex = suffix.len() >= MIN_HEX_HASH_LENGTH
        && suffix
            .chars()
            .all(|character| character.is_ascii_hexdigit());
    kustomize || hex
}
