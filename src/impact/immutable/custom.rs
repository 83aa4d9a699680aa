//! Fields of custom resources that their CRD fixes with the rule `self == oldSelf`.

use serde_json::Value;

use super::{Fields, items};

/// `versions` are the CRD's, and `version` is the resource's.
pub fn check(versions: &[Value], version: &str, fields: &mut Fields) {
    if let Some(version) = versions
        .iter()
        .find(|candidate| candidate["name"] == version)
    {
        let schema = &version["schema"]["openAPIV3Schema"];
        walk(schema, [fields.old, fields.new], "", fields);
    }
}

fn walk(schema: &Value, [old, new]: [&Value; 2], path: &str, fields: &mut Fields) {
    for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
        let values = [old, new].map(|object| object.get(name).unwrap_or(&schema["default"]));
        // A rule about the old value runs only where there is one, and a new one.
        if values[0] == values[1] || values.iter().any(|value| value.is_null()) {
            continue;
        }
        let path = format!("{path}{name}");
        match items(&schema["x-kubernetes-validations"])
            .iter()
            .any(forbids_change)
        {
            true => fields.refused.push(path),
            false => walk(schema, values, &format!("{path}."), fields),
        }
    }
}

fn forbids_change(validation: &Value) -> bool {
    let rule: String = validation["rule"]
        .as_str()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    rule == "self==oldSelf" || rule == "oldSelf==self"
}
