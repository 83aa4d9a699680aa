//! The encrypted values behind a render, and what differs between those of two sides.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::report::{Finding, FindingCode, Hides, Warning, WarningCode};
use crate::wording::list;

const MOST_KEYS: usize = 8;

/// By file, then by key.
#[derive(Clone, Debug, Default)]
pub struct Encrypted(BTreeMap<String, BTreeMap<String, Entry>>);

#[derive(Clone, Debug)]
struct Entry {
    digest: String,
    /// The stand-in, until it is known to be in the manifests.
    unseen: Option<String>,
}

impl Encrypted {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, file: &str, key: &str, digest: String, stand_in: Option<&Value>) {
        let unseen = match stand_in {
            Some(Value::String(text)) => Some(text.clone()),
            // Without the first digit, after which the form with an exponent has its point.
            Some(Value::Number(number)) => Some(number.to_string()[1..].to_owned()),
            // A boolean's stand-in is the real value.
            _ => None,
        };
        let keys = self.0.entry(file.to_owned()).or_default();
        keys.insert(key.to_owned(), Entry { digest, unseen });
    }

    pub fn merge(&mut self, other: Self) {
        for (file, keys) in other.0 {
            self.0.entry(file).or_default().extend(keys);
        }
    }

    /// Notes which stand-ins reached the manifests, which `mentions` searches.
    pub fn note_shown(&mut self, mentions: impl Fn(&str) -> bool) {
        let in_base64 = |text: &str, skipped: usize| {
            let rest = &text[skipped..];
            STANDARD.encode(&rest[..rest.len() / 3 * 3])
        };
        for entry in self.0.values_mut().flat_map(BTreeMap::values_mut) {
            entry.unseen.take_if(|text| {
                mentions(text) || (0..3).any(|skipped| mentions(&in_base64(text, skipped)))
            });
        }
    }
}

/// An `encrypted` finding for each file whose values differ. A changed value whose stand-in is
/// nowhere in the manifests may still decide what they hold, and is a gap.
pub fn compare(base: &Encrypted, target: &Encrypted) -> (Vec<Finding>, Vec<Warning>) {
    let (mut findings, mut gaps) = (Vec::new(), Vec::new());
    let nothing = BTreeMap::new();
    for file in BTreeSet::from_iter(base.0.keys().chain(target.0.keys())) {
        let [old, new] = [base, target].map(|side| side.0.get(file).unwrap_or(&nothing));
        let differs = |key: &&String| {
            old.get(*key)
                .is_some_and(|it| it.digest != new[*key].digest)
        };
        let changed = Vec::from_iter(new.keys().filter(differs));
        let added = Vec::from_iter(new.keys().filter(|key| !old.contains_key(*key)));
        let removed = Vec::from_iter(old.keys().filter(|key| !new.contains_key(*key)));
        let clauses = [
            ("adds", &added, ""),
            ("removes", &removed, ""),
            (
                "has new ciphertext for",
                &changed,
                ", which may be only a re-encryption",
            ),
        ];
        let clauses = clauses.iter().filter(|(_, keys, _)| !keys.is_empty());
        let clauses =
            clauses.map(|(verb, keys, end)| format!("{verb} {}{end}", list(keys, MOST_KEYS)));
        let summary = Vec::from_iter(clauses).join("; ");
        if !summary.is_empty() {
            let message = format!("{file} {summary}");
            findings.push(Finding::new(FindingCode::Encrypted, message));
        }
        let edited = changed
            .into_iter()
            .chain(added.into_iter().filter(|_| !old.is_empty()));
        let unseen = Vec::from_iter(edited.filter(|key| new[*key].unseen.is_some()));
        gaps.extend((!unseen.is_empty()).then(|| gap(file, &unseen)));
    }
    (findings, gaps)
}

fn gap(file: &str, keys: &[&String]) -> Warning {
    let message = format!(
        "what the new ciphertext of {} in {file} does cannot be seen without the key",
        list(keys, MOST_KEYS)
    );
    Warning::new(WarningCode::Encrypted, message)
        .with_hint("compare the two sides with `sops decrypt`")
        .hiding(Hides::Differences)
        .at(file)
}
