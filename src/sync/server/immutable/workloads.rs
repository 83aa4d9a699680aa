//! What may not change in a StatefulSet, Job or Pod.

use serde_json::Value;

use super::fields::{Fields, items, without};

/// What a Job that has not started may still change in its template.
const SCHEDULING_FIELDS: [&str; 6] = [
    "metadata.labels",
    "metadata.annotations",
    "spec.nodeSelector",
    "spec.tolerations",
    "spec.affinity.nodeAffinity",
    "spec.schedulingGates",
];

const MUTABLE_POD_FIELDS: [&str; 3] = ["activeDeadlineSeconds", "tolerations", "schedulingGates"];

pub fn stateful_set(fields: &mut Fields) {
    fields.fixed("spec.selector");
    fields.fixed("spec.serviceName");
    fields.fixed("spec.podManagementPolicy");
    fields.fixed_as("spec.volumeClaimTemplates", |templates| {
        let stored = |template| without(template, &["apiVersion", "kind", "status"]);
        items(templates).iter().map(stored).collect::<Vec<_>>()
    });
}

pub fn job(fields: &mut Fields) {
    let [old, new] = fields.at("spec");
    // The template must keep the labels that the server gave it for the Job's selector.
    let labels = &new["template"]["metadata"]["labels"];
    let mut selected = old["selector"]["matchLabels"]
        .as_object()
        .into_iter()
        .flatten();
    let is_selected = selected.all(|(key, value)| labels[key] == *value);
    let mutable: &[&str] = if old["suspend"] == true && is_selected {
        &SCHEDULING_FIELDS
    } else {
        &[]
    };
    fields.fixed_as("spec.template", |template| without(template, mutable));
    for path in [
        "spec.selector",
        "spec.podFailurePolicy",
        "spec.successPolicy",
        "spec.backoffLimitPerIndex",
        "spec.managedBy",
        "spec.completionMode",
    ] {
        fields.fixed(path);
    }
    let is_edited = old["completions"] != new["completions"];
    let is_elastic = new["completionMode"] == "Indexed" && new["completions"] == new["parallelism"];
    fields.refuse_if("spec.completions", is_edited && !is_elastic);
}

pub fn pod(fields: &mut Fields) {
    fields.fixed_as("spec", |spec| {
        let mut spec = without(spec, &MUTABLE_POD_FIELDS);
        for list in ["containers", "initContainers"] {
            for container in spec
                .get_mut(list)
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
            {
                *container = without(container, &["image"]);
            }
        }
        spec
    });
}
