//! The keys of their data that templates can read.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::spelling;

/// Stands for every key of a map, and every item of a list.
pub const ANY: &str = "*";

/// A tree of keys. It errs towards having too many.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    /// The value is printed or passed on, so all below it counts.
    is_whole: bool,
    below: BTreeMap<String, Keys>,
}

impl Keys {
    fn entry(&mut self, path: &[impl AsRef<str>]) -> &mut Self {
        path.iter().fold(self, |keys, key| match keys.is_whole {
            true => keys,
            false => keys.below.entry(key.as_ref().to_owned()).or_default(),
        })
    }

    pub fn add(&mut self, path: &[impl AsRef<str>]) {
        self.entry(path);
    }

    pub fn add_whole(&mut self, path: &[impl AsRef<str>]) {
        *self.entry(path) = Self {
            is_whole: true,
            below: BTreeMap::new(),
        };
    }

    /// Whatever can be read at `from` can be read at `to`.
    pub fn copy(&mut self, from: &[&str], to: &[&str]) {
        let found = from.iter().fold(vec![&*self], |all, key| step(&all, key));
        for keys in Vec::from_iter(found.into_iter().cloned()) {
            self.entry(to).merge(keys);
        }
    }

    fn merge(&mut self, other: Self) {
        self.is_whole |= other.is_whole;
        for (key, below) in other.below {
            self.below.entry(key).or_default().merge(below);
        }
    }

    /// Whether nothing is known, since the data is passed on whole.
    pub fn is_everything(&self) -> bool {
        self.is_whole
    }

    /// Whether it surely has all that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        let has = |(key, theirs)| {
            self.below
                .get::<String>(key)
                .is_some_and(|it| it.covers(theirs))
        };
        let is_leaf_too = self.below.is_empty() || !other.below.is_empty();
        self.is_whole || (!other.is_whole && is_leaf_too && other.below.iter().all(has))
    }

    /// The position of the first key in the path that cannot be read.
    pub fn first_unread(&self, path: &[&str]) -> Option<usize> {
        let mut all = vec![self];
        for (index, key) in path.iter().enumerate() {
            // A map that is only tested is true for any key in it.
            if index > 0 && all.iter().any(|it| it.below.is_empty()) {
                return None;
            }
            all = step(&all, key);
            if all.is_empty() {
                return Some(index);
            }
        }
        None
    }

    /// What may have been meant by a path whose last key cannot be read: that key under another
    /// spelling, or in another place.
    pub fn nearest(&self, path: &[&str]) -> Option<Vec<String>> {
        let (last, above) = path.split_last()?;
        let holders = above.iter().fold(vec![self], |all, key| step(&all, key));
        let siblings = holders.iter().flat_map(|it| it.below.keys());
        let spelled = spelling::nearest(last, siblings.map(String::as_str))
            .filter(|it| strsim::jaro_winkler(&it.to_lowercase(), &last.to_lowercase()) > 0.85);
        let found = match spelled {
            Some(key) => [above, &[key]].concat(),
            None => self.ending_in(path).or_else(|| {
                // A key of that name in an unrelated map is no slip of the indentation.
                let is_related = |it: &Vec<&str>| {
                    it.starts_with(above) || above.starts_with(&it[..it.len() - 1])
                };
                self.ending_in(&[last]).filter(is_related)
            })?,
        };
        Some(found.into_iter().map(str::to_owned).collect())
    }

    /// The shortest path with this end, if no other is as short.
    fn ending_in(&self, end: &[&str]) -> Option<Vec<&str>> {
        let (mut queue, mut found) = (VecDeque::from([(Vec::new(), self)]), None::<Vec<&str>>);
        while let Some((path, keys)) = queue.pop_front() {
            if found.as_ref().is_some_and(|it| it.len() < path.len()) {
                break;
            }
            if path.ends_with(end) && found.replace(path.clone()).is_some() {
                return None;
            }
            let named = keys.below.iter().filter(|(key, _)| *key != ANY);
            queue.extend(named.map(|(key, it)| ([&path[..], &[key.as_str()]].concat(), it)));
        }
        found
    }
}

fn step<'k>(all: &[&'k Keys], key: &str) -> Vec<&'k Keys> {
    let next = |keys: &&'k Keys| match keys.is_whole {
        true => [Some(*keys), None],
        false => [
            keys.below.get(key),
            keys.below.get(ANY).filter(|_| key != ANY),
        ],
    };
    all.iter().flat_map(next).flatten().collect()
}
