//! The objects that set Argo CD up, and how to spot its objects in text that is not parsed yet.

use serde_json::Value;

use crate::argocd::{self, SECRET_TYPE_LABEL};
use crate::manifest::Resource;

pub const CONFIG_MAP: &str = "argocd-cm";
pub const PARAMS_CONFIG_MAP: &str = "argocd-cmd-params-cm";

/// The text of an app, a set, a project, a cluster Secret or an operator's ArgoCD holds one of these.
const KEYWORDS: [&str; 4] = [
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

/// Whether the object changes what Argo CD does with other apps.
pub fn is_setting(object: &Resource) -> bool {
    is_project(object)
        || is_cluster_secret(object)
        || is_config_map(object)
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
