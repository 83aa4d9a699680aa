//! Takes the differences that are to be expected between environments out of an object.
//!
//! Those are in names, namespaces and labels, and in mentions of the app's own resources. Any other
//! value that names the environment, such as an image's tag or a host, is a real difference.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::words::Words;
use crate::side::Pair;

const LABEL_MAPS: [&str; 3] = ["labels", "matchLabels", "selector"];
/// Their keys are the user's own, and mean nothing to Kubernetes.
const FREE_MAPS: [&str; 4] = ["annotations", "binaryData", "data", "stringData"];

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Fields,
    Labels,
    Text,
}

pub struct Expected<'a> {
    pub words: &'a Words,
    /// The old and the new name of each resource that has another.
    pub names: HashSet<(&'a str, &'a str)>,
    /// The new name of each Service, and of each namespace, by its old one.
    pub services: HashMap<&'a str, &'a str>,
    pub namespaces: HashMap<&'a str, &'a str>,
}

impl Expected<'_> {
    /// Makes `old` say what `new` does wherever they differ as expected, and counts those places.
    pub fn align(&self, old: &mut Value, new: &Value) -> usize {
        self.align_at("", Holds::Fields, old, new)
    }

    fn align_at(&self, key: &str, holds: Holds, old: &mut Value, new: &Value) -> usize {
        match (old, new) {
            (Value::String(old), Value::String(new))
                if old != new && self.is_expected(key, holds, old, new) =>
            {
                old.clone_from(new);
                1
            }
            (Value::Object(old), Value::Object(new)) => self.align_map(holds, old, new),
            (Value::Array(old), Value::Array(new)) => {
                let align = |(index, item): (usize, &mut Value)| {
                    let other = self.counterpart(item, index, new)?;
                    Some(self.align_at(key, holds, item, other))
                };
                old.iter_mut().enumerate().filter_map(align).sum()
            }
            _ => 0,
        }
    }

    fn align_map(
        &self,
        holds: Holds,
        old: &mut Map<String, Value>,
        new: &Map<String, Value>,
    ) -> usize {
        let mut count = 0;
        if holds == Holds::Labels {
            // One environment often has no word, and then no label that says it.
            let is_only_word = |key: &str, old: Option<&Value>, new: Option<&Value>| {
                let values = Pair {
                    base: old,
                    target: new,
                };
                let values = values.map(|it| it.and_then(Value::as_str).unwrap_or_default());
                values.base != values.target
                    && names_environment(key)
                    && self.words.are_alike(values)
            };
            let before = old.len();
            old.retain(|key, it| new.contains_key(key) || !is_only_word(key, Some(it), None));
            count += before - old.len();
            for (key, value) in new {
                if !old.contains_key(key) && is_only_word(key, None, Some(value)) {
                    old.insert(key.clone(), value.clone());
                    count += 1;
                }
            }
        }
        for (key, value) in old {
            let inner = match holds {
                Holds::Text => Holds::Text,
                _ if !value.is_object() && !value.is_array() => holds,
                _ if LABEL_MAPS.contains(&key.as_str()) => Holds::Labels,
                _ if FREE_MAPS.contains(&key.as_str()) => Holds::Text,
                _ => holds,
            };
            count += new
                .get(key)
                .map_or(0, |new| self.align_at(key, inner, value, new));
        }
        count
    }

    /// The item of the same name, or else the one in the same place.
    fn counterpart<'v>(&self, item: &Value, index: usize, list: &'v [Value]) -> Option<&'v Value> {
        let Some(base) = item["name"].as_str() else {
            return list.get(index);
        };
        let is_alike = |it: &&Value| {
            let target = it["name"].as_str().unwrap_or_default();
            self.is_expected("name", Holds::Fields, base, target)
        };
        let same = list.iter().find(|it| it["name"] == base);
        same.or_else(|| list.iter().find(is_alike))
    }

    fn is_expected(&self, key: &str, holds: Holds, old: &str, new: &str) -> bool {
        let is_name = match holds {
            Holds::Labels => !key.contains("version") && !key.contains("chart"),
            Holds::Fields => {
                let ends = [
                    "name",
                    "Name",
                    "names",
                    "Names",
                    "namespace",
                    "Namespace",
                    "namespaces",
                ];
                key == "serviceAccount" || ends.iter().any(|it| key.ends_with(it))
            }
            Holds::Text => false,
        };
        let is_resource = self.names.contains(&(old, new));
        match is_name {
            true => {
                is_resource
                    || self.words.are_alike(Pair {
                        base: old,
                        target: new,
                    })
            }
            false if key == "image" => false,
            // A resource that is called `staging` does not make that word a mention of it.
            false => {
                (is_resource && !self.words.stem(new).is_empty()) || self.with_new_hosts(old) == new
            }
        }
    }

    /// With each address of one of the app's Services as the new side has it.
    fn with_new_hosts(&self, text: &str) -> String {
        let is_in_host = |it: char| it.is_alphanumeric() || matches!(it, '-' | '.' | '_');
        let piece = |piece: &str| {
            let host = piece.trim_end_matches(|it| !is_in_host(it));
            self.new_host(host)
                .map_or(piece.to_owned(), |new| new + &piece[host.len()..])
        };
        text.split_inclusive(|it| !is_in_host(it))
            .map(piece)
            .collect()
    }

    /// For `service`, `service.namespace` and `service.namespace.svc...`.
    fn new_host(&self, host: &str) -> Option<String> {
        let mut parts = host.splitn(3, '.');
        let service = self.services.get(parts.next()?)?;
        let Some(namespace) = parts.next() else {
            return (!self.words.stem(service).is_empty()).then(|| (*service).to_owned());
        };
        let namespace = self.namespaces.get(namespace)?;
        match parts.next() {
            None => Some(format!("{service}.{namespace}")),
            Some(rest) => rest
                .starts_with("svc")
                .then(|| format!("{service}.{namespace}.{rest}")),
        }
    }
}

/// Whether a label of this key holds the environment's name.
pub fn names_environment(key: &str) -> bool {
    let name = key.rsplit(['/', '.']).next().unwrap_or(key);
    ["env", "environment", "stage"].contains(&name)
}
