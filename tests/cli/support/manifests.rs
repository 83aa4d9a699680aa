//! The manifests that most tests need, as YAML documents that can be joined.

use super::REPO_URL;

/// An app on this repository's `path` at `HEAD`, deploying to `default` on the local cluster.
///
/// It names no namespace, so it takes Argo CD's.
pub fn application(name: &str, path: &str) -> String {
    format!(
        "---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {name}
spec:
  project: default
  destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
  source:
    repoURL: {REPO_URL}
    targetRevision: HEAD
    path: {path}
"
    )
}

/// A ConfigMap whose one key is `value`.
pub fn config_map(name: &str, value: &str) -> String {
    format!(
        "---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
data:
  value: '{value}'
"
    )
}

/// Parses every document that is not empty.
pub fn documents(yaml: &str) -> Vec<serde_json::Value> {
    let documents = serde_yaml::Deserializer::from_str(yaml).map(|document| {
        <serde_json::Value as serde::Deserialize>::deserialize(document)
            .unwrap_or_else(|error| panic!("{error} in:\n{yaml}"))
    });
    documents.filter(|value| !value.is_null()).collect()
}
