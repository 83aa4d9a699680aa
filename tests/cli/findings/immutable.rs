//! `immutable-field` must be raised for exactly the updates that a real API server refuses.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::with_web_app;
use crate::support::{ApiServer, Output, Sandbox};

/// What the cases refer to. It is the same on both sides.
const FIXTURES: &str = "
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: expandable}
provisioner: example.test/a
allowVolumeExpansion: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.immutable.test}
spec:
  group: immutable.test
  scope: Namespaced
  names: {kind: Disk, plural: disks}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: string}
              zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
              class: {type: string, default: hdd, x-kubernetes-validations: [{rule: self == oldSelf}]}
";

#[derive(Deserialize)]
struct Case {
    object: Value,
    edits: Vec<Value>,
}

struct Update {
    old: Value,
    new: Value,
}

impl Update {
    fn name(&self) -> &str {
        self.old["metadata"]["name"].as_str().unwrap()
    }
}

#[test]
fn agrees_with_the_api_server_in_both_directions() {
    let server = ApiServer::shared();
    let namespace = server.new_namespace("immutable");
    let updates = updates(&namespace);
    let old = stream(updates.iter().map(|update| &update.old));
    let new = stream(updates.iter().map(|update| &update.new));

    let sandbox = with_web_app();
    sandbox
        .repo
        .write("web/fixtures.yaml", FIXTURES)
        .write("web/cases.yaml", &old)
        .commit();
    sandbox.repo.write("web/cases.yaml", &new);
    let report = sandbox.report(&["--no-cluster"]);
    let findings = report.app("web")["findings"].as_array().unwrap().iter();
    let flagged = findings.filter(|finding| finding["code"] == "immutable-field");
    let flagged = BTreeSet::from_iter(
        flagged.map(|finding| last_part(finding["resource"].as_str().unwrap())),
    );

    sandbox.add_context("admin", &server.new_admin());
    server.store(&namespace, FIXTURES);
    apply(&sandbox, &namespace, &old, "--dry-run=none").assert_code(0);
    bind_expandable_claims(server, &namespace, &updates);
    let answer = apply(&sandbox, &namespace, &new, "--dry-run=server");
    let accepted = BTreeSet::from_iter(answer.stdout.lines().map(last_part));

    let disagreements = updates
        .iter()
        .filter(|update| flagged.contains(update.name()) == accepted.contains(update.name()));
    let disagreements =
        Vec::from_iter(disagreements.map(|update| format!("{}\n  to {}", update.old, update.new)));
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(!flagged.is_empty() && !accepted.is_empty());
}

fn updates(prefix: &str) -> Vec<Update> {
    let cases: Vec<Case> = serde_yaml::from_str(include_str!("immutable.yaml")).unwrap();
    let mut updates = Vec::new();
    for Case { object, edits } in cases {
        for edit in edits {
            let mut edited = object.clone();
            json_patch::merge(&mut edited, &edit);
            for sides in [[&object, &edited], [&edited, &object]] {
                let [old, new] =
                    sides.map(|side| named(side, &format!("{prefix}-{}", updates.len())));
                updates.push(Update { old, new });
            }
        }
    }
    updates
}

fn named(object: &Value, name: &str) -> Value {
    let mut named = json!({"metadata": {"name": "$NAME"}});
    json_patch::merge(&mut named, object);
    serde_json::from_str(&named.to_string().replace("$NAME", name)).unwrap()
}

fn stream<'a>(objects: impl Iterator<Item = &'a Value>) -> String {
    objects.map(|object| format!("---\n{object}\n")).collect()
}

/// Applies on the client side with compiled types, as Argo CD does, and prints what passed.
fn apply(sandbox: &Sandbox, namespace: &str, manifests: &str, dry_run: &str) -> Output {
    let kubectl = sandbox.program(
        "kubectl",
        &["apply", "-n", namespace, "-f", "-", "-o", "name"],
    );
    kubectl
        .args(["--validate=false", "--openapi-patch=false", dry_run])
        .stdin(manifests)
        .run()
}

/// Only a bound claim can be resized, and no controller runs here to bind one.
fn bind_expandable_claims(server: &ApiServer, namespace: &str, updates: &[Update]) {
    for update in updates
        .iter()
        .filter(|update| update.old["spec"]["storageClassName"] == "expandable")
    {
        let path = format!(
            "/api/v1/namespaces/{namespace}/persistentvolumeclaims/{}/status",
            update.name()
        );
        let status = json!({"status": {"phase": "Bound", "capacity": update.old["spec"]["resources"]["requests"]}});
        assert_eq!(server.send("PATCH", &path, Some(&status)).0, 200);
    }
}

fn last_part(path: &str) -> String {
    path.rsplit('/').next().unwrap().to_owned()
}
