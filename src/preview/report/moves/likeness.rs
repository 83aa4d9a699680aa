//! Tells a renamed resource from one that goes while another of its kind comes.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use serde_json::Value;

use crate::manifest::Resource;

/// What a field counts for that both have, but with different values.
const SAME_PLACE: f64 = 0.4;
/// The likeness that makes a rename. With similar names, the same fields are enough.
const ALIKE: f64 = 0.6;
const SIMILAR_NAMES: f64 = 0.85;
/// Past this many pairs, only resources with equal content are paired.
const MAX_PAIRS: usize = 2500;

/// What a resource says beside its name.
pub struct Content<'a> {
    name: &'a str,
    /// By the hash of its path, the hash of each value: as it is, and with the name taken out.
    leaves: HashMap<u64, [u64; 2]>,
}

impl<'a> Content<'a> {
    /// `own_name` is the text that changes with the name wherever it occurs.
    pub fn of(resource: &'a Resource, own_name: &str) -> Self {
        let mut content = Self {
            name: resource.name(),
            leaves: HashMap::new(),
        };
        // All of a chart's resources have the same labels, so those say little.
        for (key, value) in resource.value().as_object().into_iter().flatten() {
            if !matches!(&**key, "apiVersion" | "kind" | "metadata" | "status") {
                content.add(hash(key), value, own_name);
            }
        }
        content
    }

    fn add(&mut self, path: u64, value: &Value, own_name: &str) {
        match value {
            Value::Object(fields) => {
                (fields.iter()).for_each(|(key, it)| self.add(hash((path, key)), it, own_name));
            }
            Value::Array(items) => (items.iter().enumerate())
                .for_each(|(index, it)| self.add(hash((path, index)), it, own_name)),
            Value::String(text) => {
                let nameless = text.replace(own_name, "\0");
                self.leaves.insert(path, [hash(text), hash(nameless)]);
            }
            _ => _ = self.leaves.insert(path, [hash(value); 2]),
        }
    }

    /// From 0 to 1; `None` if neither has more than metadata.
    pub fn likeness(&self, other: &Self) -> Option<f64> {
        let (mut equal, mut differing) = (0.0, 0.0);
        for (path, own) in &self.leaves {
            match other.leaves.get(path) {
                Some(theirs) if own[0] == theirs[0] || own[1] == theirs[1] => equal += 1.0,
                Some(_) => differing += 1.0,
                None => {}
            }
        }
        let size = self.leaves.len() + other.leaves.len();
        (size > 0).then(|| 2.0 * (equal + SAME_PLACE * differing) / size as f64)
    }

    fn fingerprint(&self, spelling: usize) -> Option<u64> {
        let leaves = self
            .leaves
            .iter()
            .map(|(path, it)| hash((path, it[spelling])));
        leaves.reduce(u64::wrapping_add)
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The indices of the old and the new resource of each rename, among resources of one kind.
pub fn renames(old: &[&Resource], new: &[&Resource]) -> Vec<[usize; 2]> {
    let mut left = [old, new]
        .map(|side| Vec::from_iter(side.iter().map(|it| Content::of(it, it.name())).enumerate()));
    let mut found = Vec::new();
    for spelling in [0, 1] {
        let mut equal = HashMap::<_, [Vec<usize>; 2]>::new();
        for (side, contents) in left.iter().enumerate() {
            for (index, content) in contents {
                if let Some(fingerprint) = content.fingerprint(spelling) {
                    equal.entry(fingerprint).or_default()[side].push(*index);
                }
            }
        }
        let mut is_taken = [vec![false; old.len()], vec![false; new.len()]];
        for [old, new] in equal.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                found.push([*old, *new]);
                (is_taken[0][*old], is_taken[1][*new]) = (true, true);
            }
        }
        for (contents, is_taken) in std::iter::zip(&mut left, is_taken) {
            contents.retain(|(index, _)| !is_taken[*index]);
        }
    }
    if left[0].len() * left[1].len() <= MAX_PAIRS {
        found.extend(most_alike(&left));
    }
    found.sort_unstable();
    found
}

fn most_alike([old, new]: &[Vec<(usize, Content)>; 2]) -> Vec<[usize; 2]> {
    let mut scored = Vec::new();
    for (old_index, old) in old {
        for (new_index, new) in new {
            let names = strsim::jaro_winkler(old.name, new.name);
            let has_similar_name = names >= SIMILAR_NAMES
                || old.name.contains(new.name)
                || new.name.contains(old.name);
            let likeness = old.likeness(new).unwrap_or(SAME_PLACE);
            // The margin is for rounding.
            if likeness + 1e-9 >= if has_similar_name { SAME_PLACE } else { ALIKE } {
                scored.push((likeness + names / 10.0, [*old_index, *new_index]));
            }
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut found = Vec::<[usize; 2]>::new();
    for (_, pair) in scored {
        if found.iter().all(|it| it[0] != pair[0] && it[1] != pair[1]) {
            found.push(pair);
        }
    }
    found
}
