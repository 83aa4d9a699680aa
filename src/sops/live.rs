//! The cluster holds the real values, which cannot be compared with their stand-ins.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::Value;

use super::ciphertext::{MARKER, encrypted_ranges, stand_in_for};

/// What argocd-vault-plugin would have filled in, had it run.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<path:[^#>]+#[^>]+>").expect("the pattern is valid"));

/// Takes the cluster to hold what the base says wherever a side has a stand-in. So such a field
/// differs only if the change edits it, and its real value is not printed beside the stand-in.
pub fn cover(live: &mut Value, base: &Value, target: &Value) {
    match live {
        Value::Object(fields) => {
            for (name, field) in fields {
                cover(field, &base[name], &target[name]);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let [base, target] = [base, target].map(|list| counterpart(list, index, item));
                cover(item, base, target);
            }
        }
        _ if stands_in(base) => live.clone_from(base),
        _ if stands_in(target) && base != live => *live = stand_in_for("").into(),
        _ => {}
    }
}

fn counterpart<'a>(list: &'a Value, index: usize, item: &Value) -> &'a Value {
    let mut items = list.as_array().into_iter().flatten();
    match item.get("name") {
        Some(name) => items.find(|other| other["name"] == *name),
        None => items.nth(index),
    }
    .unwrap_or(&Value::Null)
}

fn stands_in(value: &Value) -> bool {
    // Ciphertext that is still there is what the cluster gets, and can be compared.
    let is_stand_in = |text: &str| {
        PLACEHOLDER.is_match(text)
            || encrypted_ranges(text).any(|range| !text[range].starts_with(MARKER))
    };
    let decoded = |text| String::from_utf8(STANDARD.decode(text).ok()?).ok();
    match value {
        Value::String(text) => {
            is_stand_in(text) || decoded(text).is_some_and(|it| is_stand_in(&it))
        }
        Value::Number(number) => is_stand_in(&number.to_string()),
        _ => false,
    }
}
