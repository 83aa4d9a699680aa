//! The values that the cluster gives an object, and keeps whatever an update says.

use serde_json::{Value, json};

use super::defaults::fill_missing;
use super::service;
use crate::sync::schema::Type;

const ROLLING_UPDATE: &str = "/spec/updateStrategy/rollingUpdate";
const JOB_UID: &str = "batch.kubernetes.io/controller-uid";

/// The server or a controller puts these back at once when an update takes them away.
const RESTORED_ANNOTATIONS: [&str; 2] = [
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
];
const RESTORED_FINALIZERS: [&str; 2] = [
    "kubernetes.io/pvc-protection",
    "kubernetes.io/pv-protection",
];

/// What will be assigned anew cannot be known, so the values of a `deleted` namesake stand in.
pub fn create(object: &mut Value, deleted: &Value, ty: Type) {
    match ty.go_name() {
        Some("Job") => select_pods(object, deleted),
        Some("Namespace") => add(object, json!({"spec": {"finalizers": ["kubernetes"]}})),
        Some("Service") => service::reassign(object, deleted),
        _ => {}
    }
    restore(object, deleted, ty);
}

pub fn update(object: &mut Value, old: &Value, ty: Type) {
    match ty.go_name() {
        // Only the `finalize` subresource changes it.
        Some("Namespace") => keep(object, old, "spec"),
        Some("Service") => service::settle_assigned(object, old),
        // This default is behind a feature gate, which is on if the field was stored.
        Some("StatefulSet")
            if old
                .pointer(&format!("{ROLLING_UPDATE}/maxUnavailable"))
                .is_some() =>
        {
            if let Some(strategy) = object.pointer_mut(ROLLING_UPDATE) {
                add(strategy, json!({"maxUnavailable": 1}));
            }
        }
        _ => {}
    }
    restore(object, old, ty);
}

/// Puts back what no update can take away for long.
pub fn restore(object: &mut Value, old: &Value, ty: Type) {
    // A custom resource may have no subresource for it, and then takes the manifest's.
    if ty.go_name().is_some() || object["status"].is_null() {
        keep(object, old, "status");
    }
    let old = &old["metadata"];
    for name in RESTORED_ANNOTATIONS {
        if let Some(value) = old["annotations"].get(name) {
            add(object, json!({"metadata": {"annotations": {name: value}}}));
        }
    }
    let finalizers = old["finalizers"].as_array().into_iter().flatten();
    for finalizer in finalizers.filter(|it| RESTORED_FINALIZERS.iter().any(|name| *it == name)) {
        add(object, json!({"metadata": {"finalizers": []}}));
        if let Some(Value::Array(held)) = object.pointer_mut("/metadata/finalizers")
            && !held.contains(finalizer)
        {
            held.push(finalizer.clone());
        }
    }
}

fn keep(object: &mut Value, old: &Value, name: &str) {
    let Value::Object(fields) = object else {
        return;
    };
    match old.get(name) {
        Some(value) => fields.insert(name.to_owned(), value.clone()),
        None => fields.remove(name),
    };
}

fn select_pods(job: &mut Value, deleted: &Value) {
    if job["spec"]["manualSelector"] == true {
        return;
    }
    let uid = deleted["spec"]["selector"]["matchLabels"][JOB_UID].as_str();
    let (uid, name) = (uid.unwrap_or("(its uid)"), &job["metadata"]["name"]);
    let labels = json!({
        JOB_UID: uid, "controller-uid": uid, "batch.kubernetes.io/job-name": name, "job-name": name,
    });
    let spec = json!({
        "selector": {"matchLabels": {JOB_UID: uid}},
        "template": {"metadata": {"labels": labels}},
    });
    add(job, json!({"spec": spec}));
}

fn add(object: &mut Value, missing: Value) {
    if let Value::Object(fields) = object {
        fill_missing(fields, missing);
    }
}
