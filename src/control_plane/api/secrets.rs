//! Stand-ins for the values of live Secrets, which Argo CD replaces with runs of `+`.
//!
//! Under one key, equal values get runs of equal length. So a live value that has the run of Argo
//! CD's own render is in sync, and is taken to be the base side's. Any other has drifted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

const LAST_APPLIED: &str =
    "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";

/// Puts the base's values in place of those that are in sync.
pub fn fill_in(live: &mut Value, desired: &Value, base: &Value) {
    for (key, value) in hidden(live, "/data") {
        if *value == desired["data"][key]
            && let Some(known) = encoded(base, key)
        {
            *value = known;
        }
    }
    for (key, value) in hidden(live, "/metadata/annotations") {
        let [desired, base] = [desired, base].map(|it| &it["metadata"]["annotations"][key]);
        if value == desired && base.is_string() {
            value.clone_from(base);
        }
    }
    if let Some(record) = live.pointer_mut(LAST_APPLIED) {
        restore_string_data(record, base);
    }
}

/// Whether the comparison of some value of `target` rests on a guess about the live one.
pub fn has_guessed_change(filled: &Value, target: &Value) -> bool {
    let maps = ["data", "stringData"].map(|field| target[field].as_object());
    let mut keys = maps.into_iter().flatten().flat_map(|map| map.keys());
    keys.any(|key| {
        let live = filled["data"].get(key);
        live.is_some() && live != encoded(target, key).as_ref()
    })
}

fn hidden<'a>(
    object: &'a mut Value,
    pointer: &str,
) -> impl Iterator<Item = (&'a String, &'a mut Value)> {
    let is_run = |text: &str| !text.is_empty() && text.bytes().all(|it| it == b'+');
    let entries = object.pointer_mut(pointer).and_then(Value::as_object_mut);
    let entries = entries.into_iter().flatten();
    entries.filter(move |(_, value)| value.as_str().is_some_and(is_run))
}

/// A manifest's value as the cluster stores it.
fn encoded(manifest: &Value, key: &str) -> Option<Value> {
    match manifest["stringData"][key].as_str() {
        Some(text) => Some(STANDARD.encode(text).into()),
        None => Some(
            manifest["data"][key]
                .as_str()?
                .replace(['\r', '\n'], "")
                .into(),
        ),
    }
}

/// Argo CD also moves the `stringData` of the last apply into `data`, which a sync would then delete.
fn restore_string_data(record: &mut Value, base: &Value) {
    let parsed = serde_json::from_str(record.as_str().unwrap_or_default());
    let (Ok(Value::Object(mut applied)), Some(written)) = (parsed, base["stringData"].as_object())
    else {
        return;
    };
    if let Some(Value::Object(data)) = applied.get_mut("data") {
        data.retain(|key, _| !written.contains_key(key));
        if data.is_empty() {
            applied.remove("data");
        }
    }
    applied.insert("stringData".to_owned(), written.clone().into());
    *record = Value::Object(applied).to_string().into();
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_value_that_is_in_sync_becomes_the_bases() {
        let (short, long) = ("++++++++", "++++++++++++");
        let mut live = json!({"data": {"synced": short, "drifted": long, "foreign": short}});
        let desired = json!({"data": {"synced": short, "drifted": short}});
        let base = json!({"stringData": {"synced": "a"}, "data": {"drifted": "Yg=="}});
        fill_in(&mut live, &desired, &base);
        assert_eq!(
            live["data"],
            json!({"synced": "YQ==", "drifted": long, "foreign": short})
        );

        let guesses = |target| has_guessed_change(&live, &target);
        assert!(!guesses(json!({"stringData": {"synced": "a", "new": "c"}})));
        assert!(guesses(json!({"stringData": {"synced": "b"}})));
        assert!(guesses(json!({"data": {"drifted": "Yg=="}})));
    }
}
