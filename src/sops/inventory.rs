//! The encrypted values behind a render, and what differs between those of two sides.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::ciphertext::encrypted_ranges;
use crate::manifest::scalar_text;
use crate::report::{Finding, FindingCode, Hides, Warning, WarningCode};
use crate::wording::list;

const MOST_KEYS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Encrypted {
    /// The values that have stand-ins, by file and then by key.
    files: BTreeMap<String, BTreeMap<String, Entry>>,
    /// Those of the files whose values templates work with.
    pub(super) value_files: BTreeSet<String>,
    /// The values that a real program has decrypted.
    plaintexts: BTreeSet<String>,
}

#[derive(Clone, Debug)]
struct Entry {
    digest: String,
    /// The stand-in, until it is known to be in the manifests.
    unseen: Option<String>,
}

impl Encrypted {
    /// Whether no value has a stand-in.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn add(&mut self, file: &str, key: &str, digest: String, stand_in: Option<&Value>) {
        let unseen = match stand_in {
            Some(Value::String(text)) => Some(text.clone()),
            // Without the first digit, after which the form with an exponent has its point.
            Some(Value::Number(number)) => Some(number.to_string()[1..].to_owned()),
            // A boolean's stand-in is the real value.
            _ => None,
        };
        let keys = self.files.entry(file.to_owned()).or_default();
        keys.insert(key.to_owned(), Entry { digest, unseen });
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.files.contains_key(file)
    }

    /// A gap for an edit that seems to do nothing. It may be in a branch of a template that the
    /// real values take and their stand-ins do not.
    pub fn unknown_branches(&self) -> Option<Warning> {
        let files = self.value_files.iter().filter_map(|it| self.files.get(it));
        let unseen = files.flatten().filter(|(_, entry)| entry.unseen.is_some());
        let keys = Vec::from_iter(unseen.map(|(key, _)| key));
        let message = format!(
            "the change shows no effect, but it may have one with the real value of {}",
            list(&keys, MOST_KEYS)
        );
        (!keys.is_empty()).then(|| gap(message))
    }

    pub fn plaintexts(&self) -> impl Iterator<Item = &str> {
        self.plaintexts.iter().map(String::as_str)
    }

    /// Notes what `decrypted` holds wherever `opened` has a stand-in, so that it can be masked.
    pub fn note_decrypted(&mut self, opened: &Value, decrypted: &Value) {
        match opened {
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.note_decrypted(field, &decrypted[name]);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.note_decrypted(item, &decrypted[index]);
                }
            }
            _ if encrypted_ranges(&scalar_text(opened)).next().is_none() => {}
            _ => self.plaintexts.extend([scalar_text(decrypted)]),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.plaintexts.extend(other.plaintexts);
        self.value_files.extend(other.value_files);
        for (file, keys) in other.files {
            self.files.entry(file).or_default().extend(keys);
        }
    }

    /// Notes which stand-ins reached the manifests, which `mentions` searches.
    pub fn note_shown(&mut self, mentions: impl Fn(&str) -> bool) {
        let in_base64 = |text: &str, skipped: usize| {
            let rest = &text[skipped..];
            STANDARD.encode(&rest[..rest.len() / 3 * 3])
        };
        for entry in self.files.values_mut().flat_map(BTreeMap::values_mut) {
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
    for file in BTreeSet::from_iter(base.files.keys().chain(target.files.keys())) {
        let [old, new] = [base, target].map(|side| side.files.get(file).unwrap_or(&nothing));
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
        if !unseen.is_empty() {
            let keys = list(&unseen, MOST_KEYS);
            let message =
                format!("what the new ciphertext of {keys} in {file} does cannot be seen");
            gaps.push(gap(message).at(file));
        }
    }
    (findings, gaps)
}

fn gap(message: String) -> Warning {
    Warning::new(WarningCode::Encrypted, message)
        .with_hint("with sops and the key, pass --allow-exec")
        .hiding(Hides::Differences)
}
