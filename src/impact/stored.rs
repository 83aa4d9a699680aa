//! Tells whether the API server stores two spellings of a pod or claim template alike.

use serde_json::{Map, Value};

use crate::diff::predict::quantity;

/// Fields of these templates whose default is not empty, as JSON.
const DEFAULTS: [(&str, &str); 13] = [
    ("defaultMode", "420"),
    ("dnsPolicy", r#""ClusterFirst""#),
    ("failureThreshold", "3"),
    ("hostIPC", "false"),
    ("hostNetwork", "false"),
    ("hostPID", "false"),
    ("protocol", r#""TCP""#),
    ("readOnly", "false"),
    ("schedulerName", r#""default-scheduler""#),
    ("terminationGracePeriodSeconds", "30"),
    ("terminationMessagePath", r#""/dev/termination-log""#),
    ("terminationMessagePolicy", r#""File""#),
    ("volumeMode", r#""Filesystem""#),
];

/// Maps whose keys are the user's, so that neither a default nor an empty value is dropped.
const FREE_FORM: [&str; 5] = [
    "labels",
    "annotations",
    "matchLabels",
    "nodeSelector",
    "parameters",
];
/// Maps of quantities.
const RESOURCE_LISTS: [&str; 2] = ["requests", "limits"];
/// Fields that mean something by being there, even when they are empty.
const MARKERS: [&str; 4] = [
    "emptyDir",
    "labelSelector",
    "storageClassName",
    "namespaceSelector",
];

/// The value without empty and default fields, and with canonical quantities. Null if none is left.
pub fn essence(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let mut fields: Map<_, _> = fields.iter().filter_map(field_essence).collect();
            drop_default_pull_policy(&mut fields);
            // Only for a pod is this the default. It turns an init container into a sidecar.
            if fields.contains_key("containers") && value["restartPolicy"] == "Always" {
                fields.remove("restartPolicy");
            }
            if fields.is_empty() {
                Value::Null
            } else {
                fields.into()
            }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items.iter().map(essence).collect(),
        Value::String(text) if text.is_empty() => Value::Null,
        _ => value.clone(),
    }
}

fn field_essence((name, value): (&String, &Value)) -> Option<(String, Value)> {
    let is_default =
        |(field, default): &(&str, &str)| field == name && value.to_string().as_str() == *default;
    let kept = match (name.as_str(), value) {
        _ if value.is_null() || DEFAULTS.iter().any(is_default) => return None,
        (name, Value::Object(entries)) if entries.is_empty() && !MARKERS.contains(&name) => {
            return None;
        }
        (name, Value::Object(_)) if FREE_FORM.contains(&name) => value.clone(),
        (name, Value::Object(entries)) if RESOURCE_LISTS.contains(&name) => {
            let canonical = |amount: &Value| {
                quantity::canonical(amount).map_or_else(|| amount.clone(), Value::from)
            };
            entries
                .iter()
                .map(|(key, amount)| (key, canonical(amount)))
                .collect()
        }
        (name, _) if MARKERS.contains(&name) => essence(value),
        _ => Some(essence(value)).filter(|essence| !essence.is_null())?,
    };
    Some((name.clone(), kept))
}

fn drop_default_pull_policy(container: &mut Map<String, Value>) {
    let Some(image) = container.get("image").and_then(Value::as_str) else {
        return;
    };
    let name = image.rsplit('/').next().unwrap_or(image);
    let floating = !name.contains(':')
        || name
            .split('@')
            .next()
            .is_some_and(|name| name.ends_with(":latest"));
    let default = if floating { "Always" } else { "IfNotPresent" };
    if container
        .get("imagePullPolicy")
        .is_some_and(|policy| policy == default)
    {
        container.remove("imagePullPolicy");
    }
}
