//! The objects that set Argo CD up, and how to spot its objects in text that is not parsed yet.

use serde_json::Value;

use crate::argocd::{self, CONFIG_MAP, PARAMS_CONFIG_MAP, REPO_SERVER, SECRET_TYPE_LABEL};
use crate::cluster::Components;
use crate::manifest::Resource;

/// The text of an app, a set, a project, a cluster Secret, an operator's ArgoCD or the repo server's
/// Deployment holds one of these.
const KEYWORDS: [&str; 5] = [
    REPO_SERVER,
    "argoproj.io/v1beta1",
    "argoproj.io/v1alpha1",
    "argoproj.io/secret-type",
    // Some JSON encoders escape slashes.
    r"argoproj.io\",
];

/// Whether text may hold any of Argo CD's objects. Both ConfigMaps' names start alike.
pub fn may_be_in(mentions: impl Fn(&str) -> bool) -> bool {
    KEYWORDS.into_iter().chain([CONFIG_MAP]).any(mentions)
}

pub fn is_project(object: &Resource) -> bool {
    object.is(argocd::GROUP, "AppProject")
}

pub fn is_cluster_secret(object: &Resource) -> bool {
    object.is("", "Secret") && object.label(SECRET_TYPE_LABEL) == Some("cluster")
}

/// A SealedSecret, an ExternalSecret or the like, whose controller writes a cluster Secret.
pub fn makes_cluster_secret(object: &Resource) -> bool {
    fn has_label(value: &Value) -> bool {
        match value {
            Value::Object(fields) => {
                value[SECRET_TYPE_LABEL] == "cluster" || fields.values().any(has_label)
            }
            Value::Array(items) => items.iter().any(has_label),
            _ => false,
        }
    }
    !object.group().is_empty() && object.kind().contains("Secret") && has_label(object.value())
}

pub fn is_config_map(object: &Resource) -> bool {
    object.is("", "ConfigMap") && [CONFIG_MAP, PARAMS_CONFIG_MAP].contains(&object.name())
}

/// The version that a repo server's Deployment runs, or else its image.
pub fn argocd_version(object: &Resource) -> Option<String> {
    if !object.is("apps", "Deployment") || !object.name().ends_with(REPO_SERVER) {
        return None;
    }
    let containers = object.value()["spec"]["template"]["spec"]["containers"].as_array()?;
    let mut images = containers.iter().filter_map(|it| it["image"].as_str());
    let image = images.find(|it| it.contains("argo") || object.name().contains("argo"))?;
    let version = Components(vec![object.value().clone()]).version();
    Some(version.unwrap_or_else(|| image.to_owned()))
}

/// Whether it holds Argo CD's settings or its version.
pub fn sets_up_argocd(object: &Resource) -> bool {
    is_config_map(object) || argocd_version(object).is_some()
}

/// Whether the object changes what Argo CD does with other apps.
pub fn is_setting(object: &Resource) -> bool {
    is_project(object)
        || is_cluster_secret(object)
        || sets_up_argocd(object)
        || makes_cluster_secret(object)
}

/// The object as `kubectl apply --namespace` would store it.
pub fn in_namespace(object: &Resource, default: &str) -> Resource {
    let mut object = object.clone();
    if object.namespace().is_empty() {
        object.set_namespace(default);
    }
    object
}
