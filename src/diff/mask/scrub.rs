//! Removes secret values from text that another program wrote, such as an error.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::{MASK, Masker, Masks, embedded};
use crate::diff::Options;
use crate::manifest::Resource;

/// Shorter values turn up in ordinary words, where a mask would only point them out.
const MIN_LENGTH: usize = 4;

/// Masks the values of the Secrets among `resources`, plain or in base64, and any Secret that the
/// text spells out. `--show-secrets` leaves it as it is.
pub fn scrub<'a>(
    text: &str,
    resources: impl IntoIterator<Item = &'a Resource>,
    options: &Options,
) -> String {
    if options.show_secrets {
        return text.to_owned();
    }
    let mut masker = Masker::new(options);
    for resource in resources {
        masker.object(&mut resource.value().clone());
    }
    let mut spellings = HashSet::new();
    for value in masker.masks.into_values() {
        collect_spellings(&value, &mut spellings);
    }
    let mut spellings = Vec::from_iter(spellings);
    // Longest first, so that a value within another does not leave the rest of that one behind.
    spellings.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));

    let text = embedded::mask(text, &mut Masks::default()).unwrap_or_else(|| text.to_owned());
    spellings
        .iter()
        .fold(text, |text, spelling| text.replace(spelling, MASK))
}

fn collect_spellings(value: &Value, found: &mut HashSet<String>) {
    match value {
        Value::Object(fields) => fields
            .values()
            .for_each(|field| collect_spellings(field, found)),
        Value::Array(items) => items.iter().for_each(|item| collect_spellings(item, found)),
        Value::Number(number) => add_spellings(&number.to_string(), found),
        Value::String(text) => {
            add_spellings(text, found);
            if let Ok(bytes) = STANDARD.decode(text.replace(['\r', '\n'], "")) {
                add_spellings(&String::from_utf8_lossy(&bytes), found);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

fn add_spellings(text: &str, found: &mut HashSet<String>) {
    let lines = text
        .lines()
        .map(|line| line.trim().trim_matches(['"', '\'']));
    for part in lines.chain([text]).filter(|part| part.len() >= MIN_LENGTH) {
        let quoted = Value::from(part).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        found.extend([part.to_owned(), escaped.to_owned(), STANDARD.encode(part)]);
    }
}
