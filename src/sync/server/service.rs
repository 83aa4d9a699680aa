//! The addresses and ports that the API server assigns to a Service.

use std::collections::HashSet;

use serde_json::{Map, Value};

type Spec = Map<String, Value>;
type IsUsed = fn(&Spec) -> bool;

const ADDRESS_FIELDS: [&str; 4] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

/// An update keeps an assigned value that it leaves out, and releases those that its new type has
/// no use for.
pub fn settle_assigned(predicted: &mut Value, live: &Value) {
    let spec = predicted.get_mut("spec").and_then(Value::as_object_mut);
    let (Some(spec), Some(live)) = (spec, live["spec"].as_object()) else {
        return;
    };
    let rules: [(&[&str], IsUsed); 2] = [
        (&ADDRESS_FIELDS, has_address),
        (&["healthCheckNodePort"], has_health_check),
    ];
    for (names, is_used) in rules.into_iter().filter(|(_, is_used)| is_used(live)) {
        let keep = is_used(spec);
        for name in names {
            carry(spec, live, name, keep);
        }
    }
    if kind(spec) != kind(live) {
        release_policies(spec, live);
    }
    if has_node_ports(live) {
        settle_node_ports(spec, live);
    }
}

/// For a Service that takes the place of a `deleted` one, whose values stand in for its new ones.
pub fn reassign(created: &mut Value, deleted: &Value) {
    let mut deleted = deleted.clone();
    let Some(Value::Object(old)) = deleted.get_mut("spec") else {
        return;
    };
    match &created["spec"]["clusterIP"] {
        Value::Null if old.get("clusterIP").is_some_and(|it| it == "None") => {
            old.retain(|name, _| !name.starts_with("clusterIP"));
        }
        Value::Null => {}
        address => drop(old.insert("clusterIPs".to_owned(), vec![address.clone()].into())),
    }
    choose_families(&created["spec"], old);
    settle_assigned(created, &deleted);
}

/// Turns the families of a Service into those that a new one with this `spec` gets. One without
/// an address or a selector is given both, whatever the cluster has.
fn choose_families(spec: &Value, assigned: &mut Spec) {
    let Some(first) = assigned.get("ipFamilies").map(|it| it[0].clone()) else {
        return;
    };
    let is_unbound = spec["clusterIP"] == "None" && spec["selector"].is_null();
    let usual = if is_unbound {
        "RequireDualStack"
    } else {
        "SingleStack"
    };
    let policy = spec["ipFamilyPolicy"].as_str().unwrap_or(usual);
    let second = if first == "IPv6" { "IPv4" } else { "IPv6" };
    let families = match policy {
        "SingleStack" => vec![first],
        "PreferDualStack" if !is_unbound => return,
        _ => vec![first, second.into()],
    };
    assigned.insert("ipFamilies".to_owned(), families.into());
    assigned.insert("ipFamilyPolicy".to_owned(), policy.into());
}

/// Keeps `live`'s value where `fields` has none, or else drops it unless it was changed.
fn carry(fields: &mut Spec, live: &Spec, name: &str, keep: bool) {
    let Some(assigned) = live.get(name) else {
        return;
    };
    if keep {
        fields.entry(name).or_insert_with(|| assigned.clone());
    } else if fields.get(name) == Some(assigned) {
        fields.remove(name);
    }
}

fn release_policies(spec: &mut Spec, live: &Spec) {
    if kind(spec) != "LoadBalancer" {
        carry(spec, live, "allocateLoadBalancerNodePorts", false);
        carry(spec, live, "loadBalancerClass", false);
    }
    if !has_node_ports(spec) && !spec.contains_key("externalIPs") {
        carry(spec, live, "externalTrafficPolicy", false);
    }
    if !has_address(spec) {
        carry(spec, live, "internalTrafficPolicy", false);
    }
}

/// Ports are paired by name here, so one that changes its number keeps its node port. A type that
/// has no use for node ports releases them, unless the update asks for a new one.
fn settle_node_ports(spec: &mut Spec, live: &Spec) {
    let (keep, asked, held) = (has_node_ports(spec), node_ports(spec), node_ports(live));
    let is_released = !keep && asked.is_subset(&held);
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut);
    for port in ports.into_iter().flatten().filter_map(Value::as_object_mut) {
        let namesake = ports_of(live).find(|old| old.get("name") == port.get("name"));
        let inherited = namesake.and_then(|old| old["nodePort"].as_u64());
        if is_released {
            port.remove("nodePort");
        } else if let Some(number) = inherited.filter(|it| keep && !asked.contains(it)) {
            port.entry("nodePort").or_insert(number.into());
        }
    }
}

fn ports_of(spec: &Spec) -> impl Iterator<Item = &Value> {
    spec.get("ports")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
}

fn node_ports(spec: &Spec) -> HashSet<u64> {
    let numbers = ports_of(spec).filter_map(|port| port["nodePort"].as_u64());
    numbers.collect()
}

/// Two protocols may share a node port, but one protocol may not have it twice.
pub fn repeats_node_port(spec: &Value) -> bool {
    let mut seen = HashSet::new();
    let ports = spec.as_object().into_iter().flat_map(ports_of);
    let mut exposed = ports.filter(|port| port["nodePort"].as_u64().is_some_and(|it| it > 0));
    exposed.any(|port| {
        !seen.insert((
            &port["nodePort"],
            port["protocol"].as_str().unwrap_or("TCP"),
        ))
    })
}

/// Gives a new Service's ports stand-ins for their node ports. Those of one number share one.
pub fn assume_node_ports(spec: &mut Spec) {
    let opts_out = spec
        .get("allocateLoadBalancerNodePorts")
        .is_some_and(|it| it == false);
    if !has_node_ports(spec) || opts_out {
        return;
    }
    let all = Vec::from_iter(ports_of(spec).cloned());
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut);
    for port in ports.into_iter().flatten().filter_map(Value::as_object_mut) {
        let alike = || (all.iter().zip(1..)).filter(|(it, _)| it.get("port") == port.get("port"));
        let asked = alike().find_map(|(it, _)| it["nodePort"].as_u64());
        if let Some(number) = asked.or(alike().map(|(_, place)| place).next()) {
            port.entry("nodePort").or_insert(number.into());
        }
    }
}

/// Takes out of a new Service's dry run the values that the real request will assign anew.
pub fn forget_assigned(created: &mut Value, desired: &Value) {
    let Some(spec) = created.get_mut("spec").and_then(Value::as_object_mut) else {
        return;
    };
    let desired = &desired["spec"];
    if desired["clusterIP"].is_null() && desired["clusterIPs"].is_null() {
        spec.remove("clusterIP");
        spec.remove("clusterIPs");
    }
    if desired["healthCheckNodePort"].is_null() {
        spec.remove("healthCheckNodePort");
    }
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut);
    let ports = ports.into_iter().flatten().filter_map(Value::as_object_mut);
    for (index, port) in ports.enumerate() {
        if desired["ports"][index]["nodePort"].is_null() {
            port.remove("nodePort");
        }
    }
}

fn kind(spec: &Spec) -> &str {
    spec.get("type")
        .and_then(Value::as_str)
        .unwrap_or("ClusterIP")
}

fn has_address(spec: &Spec) -> bool {
    kind(spec) != "ExternalName"
}

fn has_node_ports(spec: &Spec) -> bool {
    matches!(kind(spec), "NodePort" | "LoadBalancer")
}

fn has_health_check(spec: &Spec) -> bool {
    let policy = spec.get("externalTrafficPolicy");
    kind(spec) == "LoadBalancer" && policy.is_some_and(|policy| policy == "Local")
}
