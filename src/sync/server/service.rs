//! The addresses and ports that the API server assigns to a Service.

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
    settle_assigned(created, &deleted);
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

/// Ports are paired by name here, so one that changes its number keeps its node port.
fn settle_node_ports(spec: &mut Spec, live: &Spec) {
    let keep = has_node_ports(spec);
    let live_ports = live.get("ports").and_then(Value::as_array);
    let ports = spec.get_mut("ports").and_then(Value::as_array_mut);
    for port in ports.into_iter().flatten().filter_map(Value::as_object_mut) {
        let mut live_ports = live_ports
            .into_iter()
            .flatten()
            .filter_map(Value::as_object);
        if let Some(old) = live_ports.find(|old| old.get("name") == port.get("name")) {
            carry(port, old, "nodePort", keep);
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
