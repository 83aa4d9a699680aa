//! What may not change in a StatefulSet, Job or Pod.

use serde_json::Value;

use super::{Fields, items, without};
use crate::impact::stored::essence;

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
    fields.fixed_with_default("spec.podManagementPolicy", "OrderedReady");
    fields.fixed_as("spec.volumeClaimTemplates", |templates| {
        let stored = |template| essence(&without(template, &["apiVersion", "kind", "status"]));
        items(templates).iter().map(stored).collect::<Vec<_>>()
    });
}

pub fn job(fields: &mut Fields) {
    let [old, new] = fields.at("spec");
    // Dropping the whole map of labels would drop those that the Job's selector needs.
    let drops_labels = old["template"]["metadata"]["labels"].is_object()
        && new["template"]["metadata"]["labels"].is_null();
    let mutable: &[&str] = if old["suspend"] == true && !drops_labels {
        &SCHEDULING_FIELDS
    } else {
        &[]
    };
    fields.fixed_as("spec.template", |template| {
        essence(&without(template, mutable))
    });
    for path in [
        "spec.selector",
        "spec.podFailurePolicy",
        "spec.successPolicy",
        "spec.backoffLimitPerIndex",
        "spec.managedBy",
    ] {
        fields.fixed(path);
    }
    fields.fixed_with_default("spec.completionMode", "NonIndexed");

    // The default is given only at creation, so it can be written down later but not left out.
    let stored = old["completions"]
        .as_i64()
        .or(old["parallelism"].is_null().then_some(1));
    let is_edited =
        old["completions"] != new["completions"] && stored != new["completions"].as_i64();
    let is_elastic = new["completionMode"] == "Indexed" && new["completions"] == new["parallelism"];
    fields.refuse_if("spec.completions", is_edited && !is_elastic);
}

pub fn pod(fields: &mut Fields) {
    fields.fixed_as("spec", |spec| {
        let mut spec = essence(&without(spec, &MUTABLE_POD_FIELDS));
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
