//! What may not change in each of Kubernetes' own kinds.
//!
//! `tests/cli/findings/immutable.rs` holds these rules against a real API server.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::fields::{Fields, items, without};
use super::workloads;
use crate::sync::quantity;

/// Every other field of a PersistentVolume's spec is fixed, its source above all.
const MUTABLE_VOLUME_FIELDS: [&str; 7] = [
    "accessModes",
    "capacity",
    "claimRef",
    "mountOptions",
    "persistentVolumeReclaimPolicy",
    "storageClassName",
    "volumeAttributesClassName",
];

pub fn check(group: &str, kind: &str, fields: &mut Fields) {
    match (group, kind) {
        ("apps", "Deployment" | "DaemonSet" | "ReplicaSet") => fields.fixed("spec.selector"),
        ("apps", "StatefulSet") => workloads::stateful_set(fields),
        ("batch", "Job") => workloads::job(fields),
        ("", "Pod") => workloads::pod(fields),
        ("", "Service") => service(fields),
        ("", "PersistentVolumeClaim") => claim(fields),
        ("", "PersistentVolume") => volume(fields),
        ("", "ConfigMap") => sealed_data(fields),
        ("", "Secret") => {
            fields.fixed("type");
            sealed_data(fields);
        }
        ("", "ResourceQuota") => fields.fixed_as("spec.scopes", |scopes| {
            items(scopes).iter().collect::<HashSet<_>>()
        }),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => {
            fields.fixed("roleRef");
        }
        ("storage.k8s.io", "StorageClass") => storage_class(fields),
        ("storage.k8s.io", "CSIDriver") => {
            fields.fixed("spec.attachRequired");
            fields.fixed("spec.volumeLifecycleModes");
        }
        ("scheduling.k8s.io", "PriorityClass") => {
            fields.fixed("value");
            fields.fixed("preemptionPolicy");
        }
        ("networking.k8s.io", "IngressClass") => fields.fixed("spec.controller"),
        ("node.k8s.io", "RuntimeClass") => fields.fixed("handler"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => definition(fields),
        _ => {}
    }
}

fn service(fields: &mut Fields) {
    let types = fields.at("spec.type");
    if types.iter().all(|kind| *kind != "ExternalName") {
        let [old, new] = fields
            .at("spec.clusterIP")
            .map(|address| address.as_str().unwrap_or_default());
        // An omitted address is kept. One that is newly written down may be the one allocated.
        let refused = old != new && !new.is_empty() && (!old.is_empty() || new == "None");
        fields.refuse_if("spec.clusterIP", refused);
    }
    if types.iter().all(|kind| *kind == "LoadBalancer") {
        fields.fixed("spec.loadBalancerClass");
    }
}

fn claim(fields: &mut Fields) {
    for path in ["spec.accessModes", "spec.selector"] {
        fields.fixed(path);
    }
    for path in ["spec.storageClassName", "spec.volumeName"] {
        fields.fixed_once_set(path);
    }
    fields.fixed("spec.volumeMode");
    // An omitted source is restored from its twin, `dataSourceRef`.
    let [old, new] = fields.at("spec.dataSource");
    fields.refuse_if("spec.dataSource", !new.is_null() && old != new);
    let size = "spec.resources.requests.storage";
    let bytes = |size: &Value| quantity::bytes(size.as_str()?);
    if let [Some(old), Some(new)] = fields.at(size).map(bytes) {
        fields.refuse_if(size, new < old);
    }
}

fn volume(fields: &mut Fields) {
    let [old, new] = fields
        .at("spec")
        .map(|spec| without(spec, &MUTABLE_VOLUME_FIELDS));
    let names = [&old, &new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|spec| spec.keys());
    for name in names.collect::<BTreeSet<_>>() {
        let may_be_added = name == "nodeAffinity" && old[name].is_null();
        fields.refuse_if(
            &format!("spec.{name}"),
            old[name] != new[name] && !may_be_added,
        );
    }
}

fn sealed_data(fields: &mut Fields) {
    if fields.old["immutable"] == true {
        fields.fixed("immutable");
        for path in ["data", "binaryData"] {
            fields.fixed(path);
        }
    }
}

fn storage_class(fields: &mut Fields) {
    for path in [
        "provisioner",
        "parameters",
        "reclaimPolicy",
        "volumeBindingMode",
    ] {
        fields.fixed(path);
    }
}

fn definition(fields: &mut Fields) {
    for path in [
        "spec.scope",
        "spec.group",
        "spec.names.kind",
        "spec.names.plural",
    ] {
        fields.fixed(path);
    }
    let [old, new] = fields.at("spec.versions").map(items);
    let is_dropped = |version: &Value| new.iter().all(|kept| kept["name"] != version["name"]);
    let drops_stored = old
        .iter()
        .any(|version| version["storage"] == true && is_dropped(version));
    fields.refuse_if("spec.versions", drops_stored);
}
