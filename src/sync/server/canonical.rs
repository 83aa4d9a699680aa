//! The form in which the API server stores a value.
//!
//! Built-in kinds pass through Go structs, which respell quantities and forget empty values.
//! OpenAPI does not say which fields are pointers, and so keep a zero: the tables here do.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Map, Value};

use crate::diff::normalize::fold_string_data;
use crate::sync::quantity;
use crate::sync::schema::Type;

/// [`canonicalize`] for a whole object, with the further spellings that Secrets and Endpoints allow.
pub fn normalize(object: &mut Value, ty: Type) {
    match (ty.go_name(), &mut *object) {
        (Some("Secret"), Value::Object(secret)) => fold_string_data(secret),
        (Some("Endpoints"), endpoints) => sort_subsets(endpoints),
        _ => {}
    }
    canonicalize(object, ty);
}

fn sort_subsets(endpoints: &mut Value) {
    let Some(Value::Array(subsets)) = endpoints.get_mut("subsets") else {
        return;
    };
    for subset in subsets.iter_mut().filter_map(Value::as_object_mut) {
        for (name, list) in subset {
            let Value::Array(items) = list else { continue };
            if name == "ports" {
                for port in items.iter_mut().filter_map(Value::as_object_mut) {
                    port.entry("protocol").or_insert_with(|| "TCP".into());
                }
            }
            items.sort_by_cached_key(|item| (item["ip"].to_string(), item.to_string()));
        }
    }
    subsets.sort_by_cached_key(Value::to_string);
}

/// Rewrites `value` as the server would store it, adding nothing. What does not fit its type is
/// left alone, so that it shows as a difference.
pub fn canonicalize(value: &mut Value, ty: Type) {
    match value {
        Value::Object(fields) => canonicalize_fields(fields, ty),
        Value::Array(items) => {
            for item in items {
                canonicalize(item, ty.item());
            }
        }
        _ if ty.go_name() == Some("Quantity") => {
            if let Some(spelled) = quantity::canonical(value) {
                *value = spelled.into();
            }
        }
        Value::String(text) if ty.is_base64() && text.contains(['\n', '\r']) => {
            let joined = text.replace(['\n', '\r'], "");
            if BASE64.decode(&joined).is_ok() {
                *text = joined;
            }
        }
        _ => {}
    }
}

fn canonicalize_fields(fields: &mut Map<String, Value>, ty: Type) {
    let is_go_struct = ty.go_name().is_some() && ty.is_struct();
    fields.retain(|name, value| {
        let field = ty.field(name);
        if value.is_null() && is_go_struct {
            // A struct that is no pointer cannot be absent.
            match field.default().filter(|default| default.is_object()) {
                Some(empty) => *value = empty.clone(),
                None => return false,
            }
        }
        if is_go_struct && field.is_map() {
            zero_null_entries(value, field);
        }
        canonicalize(value, field);
        let is_pruned_null = value.is_null() && field.is_known() && !field.is_nullable();
        !is_pruned_null && !is_omitted(ty, name, value)
    });
}

/// A Go map has no place for null.
fn zero_null_entries(map: &mut Value, ty: Type) {
    for (key, value) in map.as_object_mut().into_iter().flatten() {
        let entry = ty.field(key);
        if value.is_null() && entry.go_name() == Some("Quantity") {
            *value = "0".into();
        } else if value.is_null() && entry.json_type() == "string" {
            *value = "".into();
        }
    }
}

/// Whether a Go struct leaves out its field `name` when that holds `value`.
pub fn is_omitted(parent: Type, name: &str, value: &Value) -> bool {
    let Some(owner) = parent.go_name() else {
        return false;
    };
    let field = parent.field(name);
    match (value, field.json_type()) {
        (Value::Array(items), "array") => items.is_empty(),
        (Value::Object(entries), "object") => entries.is_empty() && field.is_map(),
        _ if parent.requires(name) => false,
        (Value::String(text), "string") => text.is_empty() && !keeps_empty_text(owner, name),
        (Value::Bool(flag), "boolean") => !flag && omits_false(owner, name),
        (Value::Number(_), "integer") => *value == 0 && omits_zero(owner, name),
        _ => false,
    }
}

/// The text fields in which empty says something else than absent.
fn keeps_empty_text(owner: &str, name: &str) -> bool {
    match name {
        "storageClassName" => owner == "PersistentVolumeClaimSpec",
        "type" => owner == "HostPathVolumeSource",
        "service" => owner == "GRPCAction",
        "value" => owner == "PodDNSConfigOption",
        "volumeAttributesClassName" | "runtimeClassName" | "ingressClassName" => true,
        _ => false,
    }
}

fn omits_false(owner: &str, name: &str) -> bool {
    match name {
        "readOnly" => !matches!(owner, "CSIVolumeSource" | "AzureDiskVolumeSource"),
        "hostNetwork" | "hostPID" | "hostIPC" | "stdin" | "stdinOnce" | "tty" | "paused" => true,
        "publishNotReadyAddresses" | "globalDefault" | "unschedulable" | "clusterScope" => true,
        "chapAuthDiscovery" | "chapAuthSession" | "sslEnabled" => true,
        "deprecated" | "preserveUnknownFields" | "insecureSkipTLSVerify" => true,
        _ => owner == "JSONSchemaProps",
    }
}

fn omits_zero(owner: &str, name: &str) -> bool {
    match name {
        "minReadySeconds" | "hostPort" | "nodePort" | "healthCheckNodePort" => true,
        "partition" => owner.ends_with("VolumeSource"),
        "number" => owner == "ServiceBackendPort",
        "priority" => owner == "CustomResourceColumnDefinition",
        "count" => matches!(owner, "ExactDeviceRequest" | "DeviceSubRequest"),
        "terminationGracePeriodSeconds" => false,
        _ => owner == "Probe",
    }
}
