//! Names, labels and annotations.

use serde_json::Value;

use super::at::At;
use super::faults::{Faults, is_placeholder};
use crate::argocd::hooks;
use crate::manifest::names::{self, LONGEST_LABEL, LONGEST_NAME};
use crate::sync::schema::Type;

/// The controller adds 11 characters to name each Job.
const LONGEST_CRON_JOB_NAME: usize = 52;

#[derive(Clone, Copy)]
pub enum Name {
    Subdomain(usize),
    DnsLabel,
    Port,
    /// Whatever can be a part of a URL's path.
    Segment,
}

impl Name {
    pub fn check(self, at: &At, faults: &mut Faults) {
        let Some(name) = at.text() else { return };
        let (is_valid, longest, rule) = match self {
            Self::Subdomain(longest) => (
                names::is_object_name(name),
                longest,
                "may hold only lower-case letters and digits, with - or . between them",
            ),
            Self::DnsLabel => (
                names::is_dns_label(name),
                LONGEST_LABEL,
                "may hold only lower-case letters and digits, with - between them",
            ),
            Self::Port => (
                names::is_port_name(name),
                15,
                "is neither a number without quotes nor a port's name in lower case",
            ),
            Self::Segment => (!name.contains(['/', '%']), usize::MAX, "may hold no / or %"),
        };
        if name.len() > longest {
            faults.invalid(at, format!("is longer than {longest} characters"));
        } else if !is_valid {
            faults.invalid(at, rule);
        }
    }

    fn of_kind(manifest: &Value, ty: Type) -> Self {
        let api_version = manifest["apiVersion"].as_str().unwrap_or_default();
        let group = api_version.split('/').next().unwrap_or_default();
        match ty.go_name() {
            Some("Namespace" | "Service" | "StatefulSet") => Self::DnsLabel,
            Some("CronJob") => Self::Subdomain(LONGEST_CRON_JOB_NAME),
            // Its name becomes a label of its pods.
            Some("Job") if manifest["spec"]["manualSelector"] != true => {
                Self::Subdomain(LONGEST_LABEL)
            }
            Some(
                "APIService"
                | "CertificateSigningRequest"
                | "ClusterRole"
                | "ClusterRoleBinding"
                | "ClusterTrustBundle"
                | "CSIDriver"
                | "Event"
                | "IPAddress"
                | "PodDisruptionBudget"
                | "Role"
                | "RoleBinding",
            ) => Self::Segment,
            Some(_) => Self::Subdomain(LONGEST_NAME),
            None if ty.is_custom_resource() => Self::Subdomain(LONGEST_NAME),
            // A kind without a schema is a custom resource, unless a platform's own server has it.
            None if ty.is_known()
                || !group.contains('.')
                || group.ends_with(".k8s.io")
                || group.ends_with(".openshift.io") =>
            {
                Self::Segment
            }
            None => Self::Subdomain(LONGEST_NAME),
        }
    }
}

pub fn check_object(root: &At, ty: Type, faults: &mut Faults) {
    let metadata = root.field("metadata");
    let name = metadata.field("name");
    // Argo CD makes up a name for a hook.
    if name.is_unset() && metadata.field("generateName").is_unset() && !hooks::is_hook(root.value) {
        faults.invalid(&name, "is missing");
    }
    Name::of_kind(root.value, ty).check(&name, faults);
    Name::DnsLabel.check(&metadata.field("namespace"), faults);
    check_maps(&metadata, faults);
}

pub fn check_maps(metadata: &At, faults: &mut Faults) {
    check_labels(&metadata.field("labels"), faults);
    let annotations = metadata.field("annotations");
    let is_valid = |key: &str| names::is_label_key(key) || names::is_label_key(&key.to_lowercase());
    check_keys(&annotations, is_valid, faults);
}

pub fn check_labels(labels: &At, faults: &mut Faults) {
    check_keys(labels, names::is_label_key, faults);
    for (_, label) in labels.fields() {
        check_label_value(&label, faults);
    }
}

pub fn check_label_value(label: &At, faults: &mut Faults) {
    match label.text() {
        Some(value) if value.len() > LONGEST_LABEL => {
            faults.invalid(label, format!("is longer than {LONGEST_LABEL} characters"));
        }
        Some(value) if !names::is_label_value(value) => faults.invalid(
            label,
            "is no valid label value: it may hold only letters and digits, with -, _ or . between them",
        ),
        _ => {}
    }
}

/// kubectl leaves out a key whose value is null.
pub fn check_keys(map: &At, is_valid: impl Fn(&str) -> bool, faults: &mut Faults) {
    for (key, entry) in map.fields() {
        if !is_valid(key) && !entry.value.is_null() && !is_placeholder(&key.into()) {
            faults.invalid(map, format!("has the invalid key {key:?}"));
        }
    }
}
