//! Groups values by a key.

use std::collections::HashMap;
use std::hash::Hash;

/// Groups are never empty, and keep the order in which their keys first appear.
pub fn group_by<T, K: Eq + Hash>(
    values: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut positions = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for value in values {
        let position = *positions.entry(key(&value)).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(value);
    }
    groups
}
