//! The rules for pods and their workloads that no schema states.

use std::collections::HashSet;

use serde_json::Value;

use super::at::At;
use super::faults::{Faults, is_placeholder};
use super::metadata::{self, Name};
use super::shape::one_of;
use crate::sync::quantity;

/// Those of a container's resources that need no domain.
const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub fn check(go_name: &str, at: &At, manifest: &Value, faults: &mut Faults) {
    match go_name {
        "DaemonSetSpec" | "DeploymentSpec" | "ReplicaSetSpec" | "StatefulSetSpec" => {
            workload(at, faults);
        }
        "JobSpec" => job(at, faults),
        "PodTemplateSpec" => {
            metadata::check_maps(&at.field("metadata"), faults);
            faults.require(&at.field("spec"));
        }
        "PodSpec" => pod(at, manifest, faults),
        "Container" => container(at, faults),
        "EnvVar" => {
            let name = at.field("name");
            let is_allowed = |c: char| (' '..='~').contains(&c) && c != '=';
            if name.text().is_some_and(|it| !it.chars().all(is_allowed)) {
                faults.invalid(&name, "may hold only printable ASCII, and no =");
            }
        }
        "ResourceRequirements" => resources(at, faults),
        _ => {}
    }
}

fn workload(spec: &At, faults: &mut Faults) {
    let template = spec.field("template");
    one_of(
        &template.field("spec").field("restartPolicy"),
        &["Always"],
        faults,
    );
    let (selector, metadata) = (spec.field("selector"), template.field("metadata"));
    let (wanted, labels) = (selector.field("matchLabels"), metadata.field("labels"));
    let expressions = selector.field("matchExpressions");
    if wanted.fields().next().is_none() && expressions.is_unset() {
        faults.incomplete(&selector, "is empty");
    }
    for (key, value) in wanted.fields().filter(|(_, it)| it.text().is_some()) {
        let label = labels.field(key);
        if label.value.is_null() {
            faults.incomplete(&label, "is missing, though spec.selector asks for it");
        } else if label.value != value.value && !is_placeholder(value.value) {
            faults.invalid(&label, "differs from what spec.selector asks for");
        }
    }
}

fn job(spec: &At, faults: &mut Faults) {
    let template = spec.field("template");
    let pod = template.field("spec");
    let policy = pod.field("restartPolicy");
    if policy.is_unset() && pod.value.is_object() {
        faults.incomplete(&policy, "is missing: a Job needs Never or OnFailure");
    } else if policy.value == "Always" {
        one_of(&policy, &["Never", "OnFailure"], faults);
    }
}

fn pod(spec: &At, manifest: &Value, faults: &mut Faults) {
    metadata::check_labels(&spec.field("nodeSelector"), faults);
    let volumes = spec.field("volumes");
    let mut mountable = HashSet::new();
    for volume in volumes.items() {
        if volume.value["name"]
            .as_str()
            .is_some_and(|it| !mountable.insert(it))
        {
            faults.invalid(&volume, "is there twice");
        }
    }
    let claims = manifest["spec"]["volumeClaimTemplates"].as_array();
    let claims = claims.into_iter().flatten();
    mountable.extend(claims.filter_map(|claim| claim["metadata"]["name"].as_str()));

    let lists = [spec.field("initContainers"), spec.field("containers")];
    let mut names = HashSet::new();
    for container in lists.iter().flat_map(At::items) {
        if container.value["name"]
            .as_str()
            .is_some_and(|it| !names.insert(it))
        {
            faults.invalid(&container, "is there twice");
        }
        let mounts = container.field("volumeMounts");
        for mount in mounts.items() {
            let name = mount.field("name");
            if name.text().is_some_and(|it| !mountable.contains(it)) && !is_placeholder(name.value)
            {
                faults.incomplete(&mount, "names no volume of the pod");
            }
        }
    }
}

fn container(container: &At, faults: &mut Faults) {
    let mounts = container.field("volumeMounts");
    let mut paths = HashSet::new();
    for mount in mounts.items() {
        if mount.value["mountPath"]
            .as_str()
            .is_some_and(|it| !paths.insert(it))
        {
            faults.invalid(&mount.field("mountPath"), "is that of an earlier mount");
        }
    }
}

fn resources(resources: &At, faults: &mut Faults) {
    let (requests, limits) = (resources.field("requests"), resources.field("limits"));
    for (name, amount) in requests.fields().chain(limits.fields()) {
        let is_known =
            RESOURCES.contains(&name) || name.starts_with("hugepages-") || name.contains('/');
        if !is_known && !amount.value.is_null() {
            faults.invalid(
                &amount,
                "is no resource of a container, as cpu and memory are",
            );
        } else if quantity::approximate(amount.value).is_some_and(|it| it < 0.0) {
            faults.invalid(&amount, "must be at least 0");
        }
    }
    for (name, request) in requests.fields() {
        let limit = &limits.value[name];
        // The server rounds both up to thousandths, and the margin is for our own rounding.
        let thousandths = |value| quantity::approximate(value).map(|it| (it * 1e3 - 1e-6).ceil());
        if let Some((asked, allowed)) = thousandths(request.value).zip(thousandths(limit))
            && asked > allowed * (1.0 + 1e-12)
            && !is_placeholder(limit)
        {
            faults.invalid(&request, "is above its limit");
        }
    }
}

/// By number or by name.
pub fn port(port: &At, faults: &mut Faults) {
    port_number(port, faults);
    Name::Port.check(port, faults);
}

pub fn port_number(port: &At, faults: &mut Faults) {
    if port
        .value
        .as_i64()
        .is_some_and(|it| !(1..=65535).contains(&it))
    {
        faults.invalid(port, "must be between 1 and 65535");
    }
}
