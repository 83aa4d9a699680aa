//! What is left to see of a folded workload.

use crate::manifest::scalar_text;
use serde_json::Value;

/// Where a workload, a CronJob and a pod keep the pod's spec.
const POD_SPECS: [&str; 3] = [
    "/spec/template/spec",
    "/spec/jobTemplate/spec/template/spec",
    "/spec",
];

/// Its replicas or schedule, and a line for each container. Empty for what runs no pods.
pub fn of(object: &Value) -> Vec<String> {
    let mut specs = POD_SPECS.iter().filter_map(|at| object.pointer(at));
    let Some(pod) = specs.find(|spec| spec["containers"].is_array()) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for field in ["replicas", "schedule"] {
        lines.extend(
            (object["spec"].get(field)).map(|value| format!("{field}: {}", scalar_text(value))),
        );
    }
    for (list, noun) in [
        ("initContainers", "init container"),
        ("containers", "container"),
    ] {
        for container in pod[list].as_array().into_iter().flatten() {
            let mut parts = Vec::from_iter(container.get("image").map(scalar_text));
            for bound in ["requests", "limits"] {
                let amounts = container["resources"][bound]
                    .as_object()
                    .into_iter()
                    .flatten();
                let amounts =
                    amounts.map(|(name, amount)| format!(" {name}={}", scalar_text(amount)));
                let amounts = String::from_iter(amounts);
                parts.extend((!amounts.is_empty()).then(|| format!("{bound}{amounts}")));
            }
            lines.push(format!(
                "{noun} {}: {}",
                scalar_text(&container["name"]),
                parts.join(", ")
            ));
        }
    }
    lines
}
