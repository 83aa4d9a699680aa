//! The defaults of built-in types that depend on other fields.

use serde_json::{Map, Value, json};

use crate::manifest::well_known::RBAC_GROUP;

type Fields = Map<String, Value>;

pub fn fill(go_name: &str, version: &str, fields: &mut Fields) {
    overwrite(go_name, fields);
    let defaults = match go_name {
        "Container" | "EphemeralContainer" => {
            json!({"imagePullPolicy": pull_policy(text(fields, "image"))})
        }
        "ImageVolumeSource" => json!({"pullPolicy": pull_policy(text(fields, "reference"))}),
        "Volume" if fields.keys().all(|key| key == "name") => json!({"emptyDir": {}}),
        "DeploymentStrategy" => {
            rolling(fields, json!({"maxSurge": "25%", "maxUnavailable": "25%"}))
        }
        "DaemonSetUpdateStrategy" => rolling(fields, json!({"maxSurge": 0, "maxUnavailable": 1})),
        "StatefulSetUpdateStrategy" if text(fields, "type").is_empty() => {
            rolling(fields, json!({}))
        }
        "Job" => job(fields),
        "HorizontalPodAutoscalerSpec" if version == "v2" => {
            let target = json!({"type": "Utilization", "averageUtilization": 80});
            json!({"metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}]})
        }
        "ServiceSpec" => service(fields),
        "ServicePort" => json!({"targetPort": fields.get("port")}),
        "NetworkPolicySpec" if fields.contains_key("egress") => {
            json!({"policyTypes": ["Ingress", "Egress"]})
        }
        "NetworkPolicySpec" => json!({"policyTypes": ["Ingress"]}),
        "LimitRangeItem" if text(fields, "type") == "Container" => container_limits(fields),
        "Namespace" => {
            let name = fields.get("metadata").map(|metadata| &metadata["name"]);
            json!({"metadata": {"labels": {"kubernetes.io/metadata.name": name}}})
        }
        "Subject" if matches!(text(fields, "kind"), "User" | "Group") => rbac_subject(fields),
        "ValidatingWebhook" | "MutatingWebhook" | "MatchResources" => {
            json!({"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}})
        }
        "CustomResourceDefinitionNames" => {
            let kind = text(fields, "kind");
            json!({"singular": kind.to_lowercase(), "listKind": format!("{kind}List")})
        }
        "ExactDeviceRequest" | "DeviceSubRequest" if text(fields, "allocationMode") != "All" => {
            json!({"count": 1})
        }
        _ => return,
    };
    fill_missing(fields, defaults);
}

/// Adds what `defaults` has and `fields` lacks, at any depth.
pub fn fill_missing(fields: &mut Fields, defaults: Value) {
    let Value::Object(defaults) = defaults else {
        return;
    };
    for (name, default) in defaults {
        match fields.get_mut(&name) {
            Some(Value::Object(inner)) => fill_missing(inner, default),
            Some(_) => {}
            None if default.is_null() => {}
            None => drop(fields.insert(name, default)),
        }
    }
}

/// The few fields that the server changes even when they are present.
fn overwrite(go_name: &str, fields: &mut Fields) {
    match go_name {
        "PodSpec" => {
            let names = ["serviceAccountName", "serviceAccount"];
            if let Some(account) = names.iter().find_map(|name| fields.get(*name).cloned()) {
                fields.extend(names.map(|name| (name.to_owned(), account.clone())));
            }
        }
        "ServiceSpec" if text(fields, "sessionAffinity") != "ClientIP" => {
            fields.remove("sessionAffinityConfig");
        }
        "ServicePort" => {
            fields.retain(|name, port| name != "targetPort" || (*port != 0 && *port != ""));
        }
        "RoleRef" if text(fields, "apiGroup").is_empty() => {
            fields.insert("apiGroup".to_owned(), RBAC_GROUP.into());
        }
        _ => {}
    }
}

fn text<'a>(fields: &'a Fields, name: &str) -> &'a str {
    fields.get(name).and_then(Value::as_str).unwrap_or_default()
}

/// An image with neither tag nor digest is `latest`.
fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    let last_part = name.rsplit('/').next().unwrap_or(name);
    match last_part.split_once(':') {
        Some((_, "latest")) => "Always",
        None if digest.is_empty() && !image.is_empty() => "Always",
        _ => "IfNotPresent",
    }
}

fn rolling(strategy: &Fields, defaults: Value) -> Value {
    match text(strategy, "type") {
        "" | "RollingUpdate" => json!({"type": "RollingUpdate", "rollingUpdate": defaults}),
        _ => Value::Null,
    }
}

/// These apply to a Job, and not to a CronJob's template for one.
fn job(job: &Fields) -> Value {
    let spec = job.get("spec").unwrap_or(&Value::Null);
    let has = |name| spec.get(name).is_some();
    let is_labelled = job
        .get("metadata")
        .is_some_and(|metadata| metadata["labels"].is_object());
    let labels = (!is_labelled).then(|| &spec["template"]["metadata"]["labels"]);
    json!({"metadata": {"labels": labels}, "spec": {
        "completions": (!has("parallelism")).then_some(1),
        "parallelism": 1,
        "backoffLimit": if has("backoffLimitPerIndex") { i32::MAX } else { 6 },
        "completionMode": "NonIndexed",
        "suspend": false,
        "manualSelector": false,
        "podReplacementPolicy": if has("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" },
    }})
}

fn service(spec: &Fields) -> Value {
    let kind = text(spec, "type");
    let is_external = matches!(kind, "NodePort" | "LoadBalancer")
        || (kind != "ExternalName" && spec.contains_key("externalIPs"));
    let is_sticky = text(spec, "sessionAffinity") == "ClientIP";
    json!({
        "type": "ClusterIP",
        "sessionAffinity": "None",
        "sessionAffinityConfig": is_sticky.then(|| json!({"clientIP": {"timeoutSeconds": 10800}})),
        "externalTrafficPolicy": is_external.then_some("Cluster"),
        "internalTrafficPolicy": (kind != "ExternalName").then_some("Cluster"),
        "allocateLoadBalancerNodePorts": (kind == "LoadBalancer").then_some(true),
    })
}

/// The default limit falls back on the maximum; the default request on that, then the minimum.
fn container_limits(item: &Fields) -> Value {
    let first_of = |names: &[&str]| {
        let mut merged = Fields::new();
        for name in names {
            fill_missing(&mut merged, item.get(*name).cloned().unwrap_or_default());
        }
        Some(merged).filter(|merged| !merged.is_empty())
    };
    json!({"default": first_of(&["max"]), "defaultRequest": first_of(&["default", "max", "min"])})
}

/// A FlowSchema has subjects too, which hold no `name`.
fn rbac_subject(subject: &Fields) -> Value {
    json!({"apiGroup": subject.contains_key("name").then_some(RBAC_GROUP)})
}

#[cfg(test)]
mod tests {
    use super::pull_policy;

    #[test]
    fn only_latest_is_always_pulled() {
        for image in ["web", "web:latest", "host:5000/web", "web:latest@sha256:00"] {
            assert_eq!(pull_policy(image), "Always", "{image}");
        }
        for image in ["web:1", "host:5000/web:1", "web@sha256:00"] {
            assert_eq!(pull_policy(image), "IfNotPresent", "{image}");
        }
    }
}
