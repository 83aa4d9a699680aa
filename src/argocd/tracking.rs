//! The marks by which Argo CD knows which app a live object belongs to.

use std::fmt;

use serde_json::{Map, Value};

use super::Settings;
use crate::manifest::{Resource, ResourceId};

const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const INSTALLATION_ID: &str = "argocd.argoproj.io/installation-id";
const DEFAULT_LABEL: &str = "app.kubernetes.io/instance";
/// Under this key, workloads carry the label in their pod template too.
const LEGACY_LABEL: &str = "applications.argoproj.io/app-name";
const MAX_LABEL_LENGTH: usize = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Annotation,
    Label,
    AnnotationAndLabel,
}

/// How one installation marks its objects. Apps go by their `Application::instance_name`.
#[derive(Clone, Debug)]
pub struct Tracking {
    method: Method,
    label: String,
    installation_id: String,
}

impl Tracking {
    pub fn new(settings: &Settings) -> Self {
        let method = match settings.config("application.resourceTrackingMethod") {
            "label" => Method::Label,
            "annotation+label" => Method::AnnotationAndLabel,
            "" if predates_version_3(settings) => Method::Label,
            _ => Method::Annotation,
        };
        let label = match settings.config("application.instanceLabelKey") {
            "" => DEFAULT_LABEL,
            label => label,
        };
        Self {
            method,
            label: label.to_owned(),
            installation_id: settings.config("installationID").to_owned(),
        }
    }

    /// The app that manages `object`. A mark that was copied from another object does not count.
    pub fn owner<'a>(&self, object: &'a Resource) -> Option<&'a str> {
        if self.method == Method::Label {
            return object.label(&self.label).filter(|app| !app.is_empty());
        }
        if object.annotation(INSTALLATION_ID).unwrap_or_default() != self.installation_id {
            return None;
        }
        let (app, named) = parse_tracking_id(object.annotation(TRACKING_ID)?)?;
        let is_itself = object.is(&named.group, &named.kind)
            && object.name() == named.name
            && (object.namespace().is_empty() || object.namespace() == named.namespace);
        is_itself.then_some(app)
    }

    /// The maps of `metadata` to which the mark is added.
    pub fn marked_maps(&self) -> &'static [&'static str] {
        match self.method {
            Method::Annotation => &["annotations"],
            Method::Label => &["labels"],
            Method::AnnotationAndLabel => &["annotations", "labels"],
        }
    }

    /// The label that every tracked object has, if there is one.
    pub fn required_label(&self) -> Option<&str> {
        (self.method == Method::Label).then_some(&self.label)
    }

    /// The label that a sync adds, if it adds one.
    pub fn added_label(&self) -> Option<&str> {
        (self.method != Method::Annotation).then_some(&self.label)
    }

    /// Marks a desired object as `app`'s. A cluster-scoped one is named with `default_namespace`.
    pub fn stamp(&self, object: &mut Resource, app: &str, default_namespace: &str) {
        let id = object.id();
        let object = object.value_mut();
        if self.method != Method::Label {
            let namespace = match id.namespace.as_str() {
                "" => default_namespace,
                own => own,
            };
            let tracking_id = format!("{app}:{}/{}:{namespace}/{}", id.group, id.kind, id.name);
            set(
                object,
                &["metadata", "annotations"],
                TRACKING_ID,
                &tracking_id,
            );
            match self.installation_id.as_str() {
                "" => unset(object, "annotations", INSTALLATION_ID),
                id => set(object, &["metadata", "annotations"], INSTALLATION_ID, id),
            }
        }
        let label = match self.method {
            Method::Annotation => return,
            Method::Label => app,
            Method::AnnotationAndLabel => shorten(app),
        };
        set(object, &["metadata", "labels"], &self.label, label);
        if self.label == LEGACY_LABEL && has_pod_template(&id) {
            set(
                object,
                &["spec", "template", "metadata", "labels"],
                &self.label,
                label,
            );
        }
    }

    /// Keeps a move from label to annotation tracking from showing as a difference.
    pub fn align(&self, live: &mut Value, desired: &Value) {
        let has = |object: &Value, map: &str, key: &str| {
            let value = object["metadata"][map][key].as_str();
            value.is_some_and(|value| !value.is_empty())
        };
        let is_crd = live["kind"] == "CustomResourceDefinition";
        if self.method == Method::Label || is_crd || !has(live, "labels", &self.label) {
            return;
        }
        if let Some(id) = desired["metadata"]["annotations"][TRACKING_ID].as_str()
            && !has(live, "annotations", TRACKING_ID)
        {
            set(live, &["metadata", "annotations"], TRACKING_ID, id);
        }
        if !has(desired, "labels", &self.label) {
            unset(live, "labels", &self.label);
        }
    }
}

/// Names all that shapes the marks, so equal words mean equal marks.
impl fmt::Display for Tracking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let annotation = match self.installation_id.as_str() {
            "" => "an annotation".to_owned(),
            id => format!("an annotation of the installation {id}"),
        };
        match self.method {
            Method::Annotation => f.write_str(&annotation),
            Method::Label => write!(f, "the label {}", self.label),
            Method::AnnotationAndLabel => write!(f, "{annotation} and the label {}", self.label),
        }
    }
}

/// Argo CD 3 changed several defaults. An unknown version is taken for a recent one.
pub(super) fn predates_version_3(settings: &Settings) -> bool {
    let version = settings.version.as_deref().unwrap_or_default();
    let major = version.trim_start_matches('v').split('.').next();
    matches!(major, Some("1" | "2"))
}

/// Removes the annotations that only restate whose object this is.
pub fn remove_annotations(object: &mut Value) {
    unset(object, "annotations", TRACKING_ID);
    unset(object, "annotations", INSTALLATION_ID);
}

/// Reads `app:group/Kind:namespace/name`.
fn parse_tracking_id(text: &str) -> Option<(&str, ResourceId)> {
    let (app, rest) = text.split_once(':')?;
    let (group_kind, place) = rest.split_once(':')?;
    let (group, kind) = group_kind.split_once('/')?;
    let (namespace, name) = place.split_once('/')?;
    let id = ResourceId {
        group: group.to_owned(),
        kind: kind.to_owned(),
        namespace: namespace.to_owned(),
        name: name.to_owned(),
    };
    Some((app, id))
}

/// A label's value must end in a letter or digit.
fn shorten(app: &str) -> &str {
    match app.get(..MAX_LABEL_LENGTH) {
        Some(start) if start != app => start.trim_end_matches(|c: char| !c.is_ascii_alphanumeric()),
        _ => app,
    }
}

fn has_pod_template(id: &ResourceId) -> bool {
    matches!(
        (id.group.as_str(), id.kind.as_str()),
        (
            "apps",
            "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet"
        ) | ("batch", "Job")
    )
}

/// Creates the maps on the way, and leaves an object alone that holds something else there.
fn set(object: &mut Value, path: &[&str], key: &str, value: &str) {
    if object.is_null() {
        *object = Map::new().into();
    }
    let Value::Object(fields) = object else {
        return;
    };
    match path {
        [] => drop(fields.insert(key.to_owned(), value.into())),
        [first, rest @ ..] => set(
            fields.entry(*first).or_insert(Value::Null),
            rest,
            key,
            value,
        ),
    }
}

fn unset(object: &mut Value, map: &str, key: &str) {
    let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
        return;
    };
    if let Some(Value::Object(entries)) = metadata.get_mut(map)
        && entries.remove(key).is_some()
        && entries.is_empty()
    {
        metadata.remove(map);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tracking(config: &[(&str, &str)]) -> Tracking {
        let config = config.iter().map(|(k, v)| (k.to_string(), v.to_string()));
        Tracking::new(&Settings {
            config: config.collect(),
            ..Settings::default()
        })
    }

    fn role(name: &str) -> Resource {
        Resource::new(json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRole",
            "metadata": {"name": name, "annotations": null},
        }))
    }

    #[test]
    fn a_cluster_scoped_object_is_named_with_the_destination_namespace() {
        let mut object = role("system:reader");
        tracking(&[]).stamp(&mut object, "team_web", "prod");
        let expected = "team_web:rbac.authorization.k8s.io/ClusterRole:prod/system:reader";
        assert_eq!(object.annotation(TRACKING_ID), Some(expected));
        assert_eq!(object.labels(), None);
        assert_eq!(tracking(&[]).owner(&object), Some("team_web"));
    }

    #[test]
    fn the_default_follows_the_version_of_argocd() {
        let method = |version: &str| {
            let settings = Settings {
                version: Some(version.to_owned()),
                ..Settings::default()
            };
            Tracking::new(&settings).method
        };
        let methods = ["v2.14.11", "v3.0.0", "latest"].map(method);
        assert_eq!(
            methods,
            [Method::Label, Method::Annotation, Method::Annotation]
        );
    }

    #[test]
    fn a_copied_mark_names_no_owner() {
        let mut object = role("original");
        tracking(&[]).stamp(&mut object, "web", "prod");
        object.value_mut()["metadata"]["name"] = "copy".into();
        assert_eq!(tracking(&[]).owner(&object), None);
    }

    #[test]
    fn another_installations_objects_are_foreign() {
        let (plain, named) = (tracking(&[]), tracking(&[("installationID", "blue")]));
        let mut object = role("reader");
        named.stamp(&mut object, "web", "prod");
        assert_eq!(
            (plain.owner(&object), named.owner(&object)),
            (None, Some("web"))
        );
        plain.stamp(&mut object, "web", "prod");
        assert_eq!(
            (plain.owner(&object), named.owner(&object)),
            (Some("web"), None)
        );
    }

    #[test]
    fn label_tracking_uses_the_configured_key() {
        let by_label = tracking(&[
            ("application.resourceTrackingMethod", "label"),
            ("application.instanceLabelKey", "example.com/app"),
        ]);
        let mut object = role("reader");
        by_label.stamp(&mut object, "web", "prod");
        assert_eq!(object.label("example.com/app"), Some("web"));
        assert_eq!(object.annotation(TRACKING_ID), None);
        assert_eq!(by_label.owner(&object), Some("web"));
    }

    #[test]
    fn a_label_beside_the_annotation_is_cut_to_fit() {
        let both = tracking(&[("application.resourceTrackingMethod", "annotation+label")]);
        let app = format!("{}--long", "a".repeat(61));
        let mut object = role("reader");
        both.stamp(&mut object, &app, "prod");
        assert_eq!(object.label(DEFAULT_LABEL), Some("a".repeat(61).as_str()));
        assert_eq!(both.owner(&object), Some(app.as_str()));
    }

    #[test]
    fn an_object_from_label_tracking_looks_migrated() {
        let mut desired = role("reader");
        tracking(&[]).stamp(&mut desired, "web", "prod");
        let mut live = role("reader").into_value();
        live["metadata"]["labels"] = json!({DEFAULT_LABEL: "web"});
        tracking(&[]).align(&mut live, desired.value());
        assert_eq!(&live, desired.value());
    }
}
