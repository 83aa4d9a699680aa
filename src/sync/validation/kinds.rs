//! The rules for the other common kinds that no schema states.

use super::at::At;
use super::faults::{Faults, is_placeholder};
use super::metadata::{self, Name};
use super::pods::{port, port_number};
use super::shape::one_of;
use crate::manifest::names;

const MAX_DATA_BYTES: usize = 1 << 20;

/// The least and the most of each field of a schedule.
const SCHEDULE: [(u32, u32); 5] = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)];

pub fn check(go_name: &str, at: &At, faults: &mut Faults) {
    match go_name {
        "LabelSelector" => metadata::check_labels(&at.field("matchLabels"), faults),
        "LabelSelectorRequirement" => requirement(at, faults),
        "ConfigMap" => config_map(at, faults),
        "Secret" => secret(at, faults),
        "ServiceSpec" => metadata::check_labels(&at.field("selector"), faults),
        // Zero stands for the Service's own port.
        "ServicePort" if at.value["targetPort"] != 0 => port(&at.field("targetPort"), faults),
        "CronJobSpec" => {
            schedule(&at.field("schedule"), faults);
            faults.require(&at.field("jobTemplate").field("spec"));
        }
        "PersistentVolumeClaimSpec" => {
            faults.require(&at.field("accessModes"));
            faults.require(&at.field("resources").field("requests").field("storage"));
        }
        "IngressRule" => host(&at.field("host"), faults),
        "HTTPIngressPath" => {
            let path = at.field("path");
            let may_be_empty = at.value["pathType"] == "ImplementationSpecific";
            if path.text().map_or(!may_be_empty, |it| !it.starts_with('/')) {
                faults.invalid(&path, "must start with /");
            }
        }
        "IngressServiceBackend" => {
            let port = at.field("port");
            let (name, number) = (port.field("name"), port.field("number"));
            match (name.is_unset(), number.is_unset() || number.value == 0) {
                (true, true) => faults.incomplete(&port, "has no name or number"),
                (false, false) => faults.invalid(&port, "has both name and number"),
                (true, false) => port_number(&number, faults),
                (false, true) => Name::Port.check(&name, faults),
            }
        }
        "HorizontalPodAutoscalerSpec" => {
            let (least, most) = (at.field("minReplicas"), at.field("maxReplicas"));
            let floor = least
                .value
                .as_i64()
                .filter(|_| !is_placeholder(least.value));
            if most
                .value
                .as_i64()
                .is_some_and(|it| it < floor.unwrap_or(1))
            {
                faults.invalid(&most, "is below minReplicas");
            }
        }
        "ClusterRoleBinding" => {
            one_of(&at.field("roleRef").field("kind"), &["ClusterRole"], faults);
            let subjects = at.field("subjects");
            for subject in subjects
                .items()
                .filter(|it| it.value["kind"] == "ServiceAccount")
            {
                faults.require(&subject.field("namespace"));
            }
        }
        "PolicyRule" if at.field("nonResourceURLs").is_unset() => {
            faults.require(&at.field("apiGroups"));
            faults.require(&at.field("resources"));
        }
        "CustomResourceDefinition" => definition(at, faults),
        _ => {}
    }
}

fn requirement(at: &At, faults: &mut Faults) {
    let (operator, values) = (at.field("operator"), at.field("values"));
    one_of(
        &operator,
        &["DoesNotExist", "Exists", "In", "NotIn"],
        faults,
    );
    match operator.text() {
        Some("In" | "NotIn") => _ = faults.require(&values),
        Some("Exists" | "DoesNotExist") if !values.is_unset() => {
            faults.invalid(&values, "must be empty with this operator");
        }
        _ => {}
    }
}

fn config_map(root: &At, faults: &mut Faults) {
    let data = root.field("data");
    metadata::check_keys(&data, names::is_data_key, faults);
    metadata::check_keys(&root.field("binaryData"), names::is_data_key, faults);
    let bytes = data.fields().filter_map(|(_, it)| it.text()).map(str::len);
    if bytes.sum::<usize>() > MAX_DATA_BYTES {
        faults.invalid(&data, "holds more than 1 MiB");
    }
}

fn secret(root: &At, faults: &mut Faults) {
    let maps = [root.field("data"), root.field("stringData")];
    for map in &maps {
        // A slip can put a value into a key, so none is quoted.
        let is_invalid = |key: &str| !names::is_data_key(key) && !is_placeholder(&key.into());
        if map
            .fields()
            .any(|(key, it)| is_invalid(key) && !it.value.is_null())
        {
            faults.invalid(
                map,
                "has a key with more than letters, digits, -, _ and . in it",
            );
        }
    }
    let needed: &[&str] = match root.value["type"].as_str() {
        Some("kubernetes.io/tls") => &["tls.crt", "tls.key"],
        Some("kubernetes.io/dockerconfigjson") => &[".dockerconfigjson"],
        _ => &[],
    };
    for key in needed {
        if maps.iter().all(|map| map.value.get(key).is_none()) {
            faults.incomplete(&maps[0], format!("has no {key}, which its type needs"));
        }
    }
}

/// Names of months and days, and the words after `@`, are taken on trust.
fn schedule(at: &At, faults: &mut Faults) {
    let Some(text) = at
        .text()
        .filter(|it| !it.starts_with('@') && !it.contains("TZ="))
    else {
        return;
    };
    let fields = Vec::from_iter(text.split_whitespace());
    let is_in_range = |(field, (least, most)): (&&str, (u32, u32))| {
        let ranges = field.split(',').filter_map(|term| term.split('/').next());
        let mut numbers = ranges
            .flat_map(|it| it.split('-'))
            .filter_map(|it| it.parse().ok());
        numbers.all(|number: u32| (least..=most).contains(&number))
    };
    if fields.len() != SCHEDULE.len() {
        faults.invalid(at, "does not have five fields");
    } else if !fields.iter().zip(SCHEDULE).all(is_in_range) {
        faults.invalid(at, "has a number that is out of range");
    }
}

fn host(at: &At, faults: &mut Faults) {
    let name = at.text().map(|it| it.strip_prefix("*.").unwrap_or(it));
    if name.is_some_and(|it| !names::is_object_name(it)) {
        faults.invalid(at, "is no DNS name in lower case");
    }
}

fn definition(root: &At, faults: &mut Faults) {
    let (spec, metadata) = (&root.value["spec"], root.field("metadata"));
    let name = metadata.field("name");
    if let Some((plural, group)) = spec["names"]["plural"].as_str().zip(spec["group"].as_str())
        && name.text() != Some(&format!("{plural}.{group}"))
    {
        faults.invalid(
            &name,
            "is not spec.names.plural and spec.group with a dot between",
        );
    }
}
