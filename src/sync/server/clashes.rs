//! Fields that exclude or need each other, which a merge of two valid objects often gets wrong.

use std::collections::HashSet;

use serde_json::Value;

use super::service::repeats_node_port;
use crate::sync::schema::Type;
use crate::sync::walk::{Next, Place};

const HANDLERS: [&str; 5] = ["exec", "grpc", "httpGet", "sleep", "tcpSocket"];

/// Each as a phrase, such as `spec.strategy has both Recreate and rollingUpdate`.
pub fn find(object: &Value, ty: Type) -> Vec<String> {
    let mut found = Vec::new();
    Place::root(object, [], ty).walk(|place, path| {
        let clash = within(place.ty, place.value);
        found.extend(clash.map(|clash| format!("{path} has {clash}")));
        let may_clash = place.ty.is_known() && place.ty.go_name() != Some("JSONSchemaProps");
        if may_clash { Next::Descend } else { Next::Skip }
    });
    found
}

/// What one value of a Go type has that does not go together, or lacks.
pub fn within(ty: Type, value: &Value) -> Option<String> {
    let one_of = |excludes: &dyn Fn(&str) -> bool| {
        let set = value
            .as_object()?
            .iter()
            .filter(|(name, it)| is_set(it) && ty.declares(name));
        let mut names = set.map(|(name, _)| name).filter(|name| excludes(name));
        Some(format!("both {} and {}", names.next()?, names.next()?))
    };
    let lacks = |name: &str| (!is_set(&value[name])).then(|| format!("no {name}"));
    match ty.go_name()? {
        "DeploymentStrategy" | "StatefulSetUpdateStrategy" => {
            let kind = value["type"]
                .as_str()
                .filter(|it| !matches!(*it, "" | "RollingUpdate"))?;
            is_set(&value["rollingUpdate"]).then(|| format!("both {kind} and rollingUpdate"))
        }
        "Volume" => one_of(&|name| name != "name"),
        "EnvVar" => one_of(&|name| matches!(name, "value" | "valueFrom")),
        "EnvVarSource" => one_of(&|_| true),
        "Probe" if HANDLERS.iter().all(|name| value[name].is_null()) => {
            Some("no handler".to_owned())
        }
        "HTTPGetAction" | "TCPSocketAction" => lacks("port"),
        "SecretVolumeSource" => lacks("secretName"),
        "ConfigMapVolumeSource" => lacks("name"),
        "Probe" | "LifecycleHandler" => one_of(&|name| HANDLERS.contains(&name)),
        "PodDisruptionBudgetSpec" => {
            one_of(&|name| matches!(name, "minAvailable" | "maxUnavailable"))
        }
        "Container" => repeated_port_name(value),
        "ServiceSpec" => service(value),
        _ => None,
    }
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && value != ""
}

fn service(spec: &Value) -> Option<String> {
    let ports = spec["ports"].as_array().map_or(&[][..], Vec::as_slice);
    let has_address = spec["type"] != "ExternalName" && spec["clusterIP"] != "None";
    let mut numbers = HashSet::new();
    let clash = match ports {
        [] if has_address => "no ports",
        [_, _, ..] if ports.iter().any(|port| !is_set(&port["name"])) => {
            "several ports, one without a name"
        }
        _ if !(ports.iter()).all(|port| numbers.insert([&port["port"], &port["protocol"]])) => {
            "one port twice"
        }
        _ if repeats_node_port(spec) => "one node port twice",
        _ => return repeated_port_name(spec),
    };
    Some(clash.to_owned())
}

fn repeated_port_name(holder: &Value) -> Option<String> {
    let mut seen = HashSet::new();
    let mut names = (holder["ports"].as_array()?.iter()).filter_map(|port| port["name"].as_str());
    let repeated = names.find(|name| !name.is_empty() && !seen.insert(*name))?;
    Some(format!("two ports named {repeated}"))
}
