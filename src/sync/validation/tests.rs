//! What the real API server cannot judge: wording, placeholders and secrets.

use super::*;
use crate::manifest::yaml;
use crate::sync::Schemas;

fn said(manifest: &str, method: Method) -> Vec<String> {
    let manifest = yaml::parse_first(manifest).unwrap();
    let text = |name| manifest[name].as_str().unwrap();
    let ty = Schemas::built_in().kind(text("apiVersion"), text("kind"));
    let found = faults(&manifest, ty.unwrap(), method).into_iter();
    let found = found.filter(|it| it.kind != FaultKind::OfLaterRelease);
    found.map(|it| it.to_string()).collect()
}

fn of_container(fields: &str) -> Vec<String> {
    let pod = format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: web, image: a, {fields}}}]}}}}"
    );
    let found = said(&pod, Method::ClientSideApply);
    Vec::from_iter(
        found
            .iter()
            .map(|it| it.replace("spec.containers[name=web].", "")),
    )
}

#[test]
fn a_fault_names_its_place_and_what_was_meant() {
    for (fields, expected) in [
        (
            "args: [a, y]",
            "args[1] is a boolean, not a string (put it in quotes)",
        ),
        (
            "resources: {limits: {memory: 1GB}}",
            "resources.limits.memory is 1GB, which is no quantity",
        ),
        (
            "imagePullPolicy: always",
            "imagePullPolicy is always, not one of Always, IfNotPresent, Never",
        ),
        (
            "volumeMount: []",
            "volumeMount is an unknown field (did you mean volumeMounts?)",
        ),
        (
            "ports: [{containerPort: '80'}]",
            "ports[0].containerPort is a string, not an integer",
        ),
        ("replicas: 1", "replicas is an unknown field"),
        (
            "ports: [{name: http}]",
            "ports[name=http].containerPort is missing",
        ),
    ] {
        assert_eq!(of_container(fields), [expected]);
    }
}

#[test]
fn what_a_plugin_or_sops_fills_in_is_not_judged() {
    let ports = |value| of_container(&format!("ports: [{{containerPort: {value}}}]"));
    for value in [
        "'${PORT}'",
        "$PORT",
        "'<path:kv/web#port>'",
        "sopsvalue0123456789abcde",
        "739141234",
    ] {
        assert_eq!(ports(value), [""; 0], "{value}");
    }
    assert_eq!(ports("'<no value>'").len(), 1);
}

#[test]
fn a_value_that_may_be_secret_is_not_quoted() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, hunter2, \
                  data: {a: hunter2, 'b=hunter2': eA==}, stringData: {pin: 12222, c:hunter2}}";
    let mut found = said(secret, Method::ServerSideApply);
    found.extend(of_container(
        "env: [{name: A, value:hunter2}, {name: B, value: 12222}]",
    ));
    assert_eq!(found.len(), 6, "{found:?}");
    assert!(!found.concat().contains("hunter2") && !found.concat().contains("12222"));
}

/// Kubernetes 1.35 added both.
#[test]
fn what_a_later_release_adds_is_no_fault() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}], \
               tolerations: [{key: a, operator: Gt, value: '1'}], \
               volumes: [{name: a, projected: {sources: [{podCertificate: {signerName: a, keyType: b, userAnnotations: {}}}]}}]}}";
    assert_eq!(said(pod, Method::ServerSideApply), [""; 0]);
}
