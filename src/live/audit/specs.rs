//! Audits the Applications that no sync applies: a set's, and those that are applied by hand.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Audit, Subject, Upkeep};
use crate::diff::{self, Comparison};
use crate::live::origin::States;
use crate::manifest::Resource;

/// Where these are set, even to nothing, they mean something.
const KEPT_AS_THEY_ARE: [&str; 3] = ["automated", "enabled", "plugin"];
/// What these hold is the user's own, and an empty value in them is kept.
const USERS_OWN: [&str; 7] = [
    "annotations",
    "commonAnnotations",
    "commonLabels",
    "elements",
    "labels",
    "matchLabels",
    "valuesObject",
];

/// `live` are as the server sends them.
pub fn specs(
    live: &[Resource],
    written: &[Resource],
    upkeep: Upkeep,
    options: &diff::Options,
) -> Comparison {
    let mut live = HashMap::<_, _>::from_iter(live.iter().map(|it| (it.id(), it)));
    let mut audit = Audit::default();
    for app in written {
        let Some(live) = live.remove(&app.id()) else {
            audit.missing(app.clone());
            continue;
        };
        let subject = Subject {
            live,
            last_applied: None,
            trusted: Vec::new(),
            upkeep,
            may_idle: false,
        };
        let states = States {
            live: spec_alone(live),
            target: spec_alone(app),
            base: None,
        };
        audit.modify(&subject, states, &[]);
    }
    live.into_values().for_each(|it| audit.extra(it.clone()));
    audit.finish(options).0
}

fn spec_alone(app: &Resource) -> Value {
    let mut spec = app.value()["spec"].clone();
    drop_zero_values(&mut spec);
    if let Value::Object(fields) = &mut spec
        && app.kind() == "Application"
    {
        fields.entry("project").or_insert("default".into());
    }
    json!({
        "apiVersion": app.api_version(),
        "kind": app.kind(),
        "metadata": {"name": app.name(), "namespace": app.namespace()},
        "spec": spec,
    })
}

/// Argo CD's own programs write a spec back without them.
fn drop_zero_values(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.retain(|name, value| {
            if !USERS_OWN.contains(&name.as_str()) {
                drop_zero_values(value);
            }
            let is_zero = [json!(false), json!(""), json!({}), json!([])].contains(value);
            !value.is_null() && (!is_zero || KEPT_AS_THEY_ARE.contains(&name.as_str()))
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_zero_values),
        _ => {}
    }
}
