//! What a resource offers to those that name or select it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::manifest::Resource;
use crate::manifest::well_known::RBAC_GROUP;
use crate::report::ResourceDiff;

/// The kinds that a link can lead to, beside those that run pods.
const NAMEABLE: [(&str, &str); 7] = [
    ("", "ConfigMap"),
    ("", "Secret"),
    ("", "PersistentVolumeClaim"),
    ("", "ServiceAccount"),
    ("", "Service"),
    (RBAC_GROUP, "Role"),
    (RBAC_GROUP, "ClusterRole"),
];

/// The kinds whose pods run until they are replaced.
const LONG_RUNNING: [(&str, &str); 7] = [
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("apps", "DaemonSet"),
    ("apps", "ReplicaSet"),
    ("", "ReplicationController"),
    ("argoproj.io", "Rollout"),
    ("apps.openshift.io", "DeploymentConfig"),
];
const OTHERS_WITH_PODS: [(&str, &str); 3] = [("batch", "Job"), ("batch", "CronJob"), ("", "Pod")];

/// The kinds whose controller makes a Secret, and where they name it. By default it has their own name.
const SECRET_MAKERS: [(&str, &str); 9] = [
    ("ExternalSecret", "spec.target.name"),
    ("SealedSecret", "spec.template.metadata.name"),
    ("Certificate", "spec.secretName"),
    ("SopsSecret", "spec.secretTemplates.name"),
    ("VaultStaticSecret", "spec.destination.name"),
    ("VaultDynamicSecret", "spec.destination.name"),
    ("SecretProviderClass", "spec.secretObjects.secretName"),
    (
        "InfisicalSecret",
        "spec.managedSecretReference|managedKubeSecretReferences.secretName",
    ),
    ("OnePasswordItem", "metadata.name"),
];

const DATA_FIELDS: [&str; 3] = ["data", "stringData", "binaryData"];

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The values at a dotted path. Lists are passed through, and `a|b` stands for either field.
pub fn at<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    fn walk<'a>(value: &'a Value, path: &str, found: &mut Vec<&'a Value>) {
        match value {
            Value::Null => {}
            Value::Array(items) => items.iter().for_each(|item| walk(item, path, found)),
            _ if path.is_empty() => found.push(value),
            _ => {
                let (fields, rest) = path.split_once('.').unwrap_or((path, ""));
                (fields.split('|')).for_each(|field| walk(&value[field], rest, found));
            }
        }
    }
    let mut found = Vec::new();
    walk(value, path, &mut found);
    found
}

/// The names and numbers at a path, as text.
pub fn words_at(value: &Value, path: &str) -> Vec<String> {
    let word = |it: &Value| match it {
        Value::Number(number) => Some(number.to_string()),
        _ => it.as_str().filter(|it| !it.is_empty()).map(str::to_owned),
    };
    at(value, path).into_iter().filter_map(word).collect()
}

pub fn is_nameable(group: &str, kind: &str) -> bool {
    NAMEABLE.contains(&(group, kind)) || runs_pods(group, kind)
}

pub fn runs_pods(group: &str, kind: &str) -> bool {
    LONG_RUNNING.contains(&(group, kind)) || OTHERS_WITH_PODS.contains(&(group, kind))
}

pub fn is_long_running(resource: &Resource) -> bool {
    LONG_RUNNING.contains(&(resource.group(), resource.kind()))
}

pub fn pod_template(resource: &Resource) -> Option<&Value> {
    let object = resource.value();
    match resource.kind() {
        kind if !runs_pods(resource.group(), kind) => None,
        "Pod" => Some(object),
        "CronJob" => object["spec"]["jobTemplate"]["spec"].get("template"),
        _ => object["spec"].get("template"),
    }
}

/// The Deployment whose template a Rollout uses in place of its own.
pub fn borrowed_deployment(resource: &Resource) -> Option<&str> {
    let reference = &resource.value()["spec"]["workloadRef"];
    let borrows = reference["kind"] == "Deployment" && resource.is("argoproj.io", "Rollout");
    reference["name"].as_str().filter(|_| borrows)
}

pub fn makes_secrets(kind: &str) -> bool {
    SECRET_MAKERS.iter().any(|(maker, _)| *maker == kind)
}

pub fn secrets_made_by(resource: &Resource) -> Vec<&str> {
    let kind = resource.kind();
    let Some((_, path)) = SECRET_MAKERS.iter().find(|(maker, _)| *maker == kind) else {
        return Vec::new();
    };
    let mut names = Vec::from_iter(at(resource.value(), path).into_iter().map(text));
    names.retain(|name| !name.is_empty());
    if names.is_empty() {
        names.push(resource.name());
    }
    names
}

/// The keys of a ConfigMap or Secret, the ports of a Service, or the names of a pod's ports.
pub fn parts(resource: &Resource) -> BTreeSet<String> {
    let object = resource.value();
    match (resource.kind(), pod_template(resource)) {
        (_, Some(pod)) => {
            BTreeSet::from_iter(words_at(pod, "spec.containers|initContainers.ports.name"))
        }
        ("Service", _) => BTreeSet::from_iter(words_at(object, "spec.ports.port|name")),
        _ => (DATA_FIELDS.iter().flat_map(|field| keys(&object[*field]))).collect(),
    }
}

fn keys(map: &Value) -> impl Iterator<Item = String> {
    map.as_object()
        .into_iter()
        .flat_map(|it| it.keys().cloned())
}

/// The keys that come, go or change in a ConfigMap or Secret that keeps its name.
/// The diff has set aside the values that vary on every render.
pub fn changed_keys(diff: &ResourceDiff) -> BTreeSet<String> {
    let is_config = diff.group.is_empty() && matches!(&*diff.kind, "ConfigMap" | "Secret");
    let mut changed = BTreeSet::new();
    if !is_config || diff.renamed_from.is_some() {
        return changed;
    }
    for change in &diff.changes {
        let mut steps = change.pointer.split('/').skip(1);
        if steps.next().is_some_and(|it| DATA_FIELDS.contains(&it)) {
            match steps.next() {
                Some(key) => changed.extend([key.to_owned()]),
                None => changed.extend(change.old.iter().chain(&change.new).flat_map(keys)),
            }
        }
    }
    changed
}
