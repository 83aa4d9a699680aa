//! One app's destination, as far as Argo CD has seen it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

use super::managed::{Managed, State, States};
use super::secrets;
use crate::cluster::{ApiError, ApiErrorKind, ApiResource, ApiResult, Discovery};
use crate::error::Result;
use crate::live::{Destination, Search, Wanted, Write};
use crate::manifest::{Resource, ResourceId};
use crate::once::lock;
use crate::report::{AppId, Hides, Warning, WarningCode};
use crate::side::Pair;
use crate::sync::{ARGOCD_MANAGER, Schemas};

const DEFINITION: &str = "CustomResourceDefinition";

pub struct Observed<'a> {
    managed: &'a Managed,
    address: String,
    /// The app and its resources, if it has any in this cluster.
    own: Option<(AppId, Arc<States>)>,
    manifests: Pair<HashMap<ResourceId, &'a Resource>>,
    discovery: Discovery,
    warnings: Mutex<BTreeSet<Warning>>,
}

impl<'a> Observed<'a> {
    pub(super) fn new(
        managed: &'a Managed,
        address: String,
        app: Option<AppId>,
        manifests: Pair<&'a [Resource]>,
    ) -> Result<Self> {
        let own = match app.filter(|it| managed.deploys_to(it, &address)) {
            Some(app) => Some((app.clone(), managed.of_app(&app)?)),
            None => None,
        };
        let live = own.iter().flat_map(|(_, states)| states.values());
        let live = live.filter_map(|it| it.live.as_ref());
        let discovery = kinds_of(manifests.target.iter().chain(manifests.base).chain(live));
        Ok(Self {
            managed,
            address,
            own,
            manifests: manifests.map(|side| side.iter().map(|it| (it.id(), it)).collect()),
            discovery,
            warnings: Mutex::default(),
        })
    }

    /// What the comparison could not see. They do not name the app.
    pub fn into_warnings(self) -> BTreeSet<Warning> {
        std::mem::take(&mut *lock(&self.warnings))
    }

    fn note(&self, code: WarningCode, hides: Hides, message: impl Into<String>) {
        lock(&self.warnings).insert(Warning::new(code, message).hiding(hides));
    }

    /// The app that knows the object: this one, or else the one that it is taken from.
    fn source(&self, id: &ResourceId) -> Result<Option<(&AppId, Arc<States>)>> {
        match (&self.own, self.managed.owner(&self.address, id)) {
            (Some((app, states)), _) if states.contains_key(id) => {
                Ok(Some((app, Arc::clone(states))))
            }
            (_, Some(owner)) => Ok(Some((owner, self.managed.of_app(owner)?))),
            (_, None) => Ok(None),
        }
    }

    fn read_one(&self, (kind, id): Wanted) -> Result<Option<Resource>> {
        let source = self.source(id)?;
        let known = source
            .as_ref()
            .and_then(|(app, states)| Some((*app, states.get(id)?)));
        let Some((app, state)) = known else {
            if let Some(namespace) = self.managed_namespace(id) {
                return Ok(Some(namespace));
            }
            if self.manifests.target.contains_key(id) {
                let message = "Argo CD shows only objects that an app manages, so any other is taken not to exist yet";
                self.note(WarningCode::Prediction, Hides::Nothing, message);
            }
            return Ok(None);
        };
        Ok(state.live.as_ref().map(|live| match live {
            _ if live.is("", "Secret") => self.filled_in(live, state),
            _ if live.version() == kind.version => live.clone(),
            // As with any version that the cluster does not serve, the stored one has to do.
            _ => (self.managed.at_version(app, id, &kind.version)).unwrap_or_else(|_| live.clone()),
        }))
    }

    /// Argo CD lists it among no app's objects, so it is taken to be as the base's sync applied it.
    fn managed_namespace(&self, id: &ResourceId) -> Option<Resource> {
        let base = self.own.as_ref().and(self.manifests.base.get(id))?;
        let mut namespace = base.is("", "Namespace").then(|| (*base).clone())?;
        let metadata = &mut namespace.value_mut()["metadata"];
        let owned = |map: &str| {
            let keys = metadata[map].as_object().into_iter().flat_map(Map::keys);
            Value::from_iter(keys.map(|key| (format!("f:{key}"), json!({}))))
        };
        let fields = json!({"f:labels": owned("labels"), "f:annotations": owned("annotations")});
        metadata["managedFields"] = json!([
            {"manager": ARGOCD_MANAGER, "operation": "Apply", "fieldsV1": {"f:metadata": fields}},
        ]);
        let message = "Argo CD does not show a namespace under managedNamespaceMetadata, so it is taken to be the base side's";
        self.note(WarningCode::Prediction, Hides::Nothing, message);
        Some(namespace)
    }

    fn filled_in(&self, live: &Resource, state: &State) -> Resource {
        let manifest = |side: &HashMap<_, &'a Resource>| side.get(&live.id()).map(|it| it.value());
        let mut filled = live.clone();
        let base = manifest(&self.manifests.base).unwrap_or(&Value::Null);
        secrets::fill_in(filled.value_mut(), &state.desired, base);
        match manifest(&self.manifests.target) {
            Some(target) if secrets::has_guessed_change(filled.value(), target) => {
                let message = format!(
                    "Argo CD hides the values of Secret {}, so whether they differ from the live ones is a guess",
                    live.name()
                );
                self.note(WarningCode::Forbidden, Hides::Differences, message);
            }
            Some(_) => {
                let message = "Argo CD hides Secrets' values, so those that it finds in sync are taken to be the base side's";
                self.note(WarningCode::Forbidden, Hides::Nothing, message);
            }
            None => {}
        }
        filled
    }

    /// From the kind's CRD, if an app manages that.
    fn schema(&self, kind: &ApiResource) -> Option<Value> {
        let singular = kind.kind.to_lowercase();
        let is_likely = |id: &ResourceId| {
            let (plural, group) = id.name.split_once('.').unwrap_or_default();
            id.kind == DEFINITION
                && group == kind.group
                && plural.starts_with(singular.trim_end_matches('y'))
        };
        let likely = self
            .managed
            .in_cluster(&self.address)
            .filter(|(id, _)| is_likely(id));
        let mut definitions =
            likely.filter_map(|(id, app)| self.managed.at_version(app, id, "v1").ok());
        let definition =
            definitions.find(|it| it.value()["spec"]["names"]["kind"] == *kind.kind)?;
        let mut versions = definition.value()["spec"]["versions"].as_array()?.iter();
        let version = versions.find(|it| it["name"] == *kind.version)?;
        version["schema"]
            .get("openAPIV3Schema")
            .filter(|it| it.is_object())
            .cloned()
    }

    fn open_schema(&self, kind: &ApiResource) -> Value {
        let mut existing = self.own.iter().flat_map(|(_, states)| states.keys());
        if existing.any(|id| id.group == kind.group && id.kind == kind.kind) {
            let message = "Argo CD shows no schema for a custom kind unless an app manages its CRD, so defaults in its lists may show as differences";
            self.note(WarningCode::Prediction, Hides::Nothing, message);
        }
        json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}

/// Only the objects at hand tell of kinds and their scope.
fn kinds_of<'a>(objects: impl Iterator<Item = &'a Resource>) -> Discovery {
    let mut discovery = Discovery::default();
    for object in objects {
        if discovery
            .find(object.group(), object.version(), object.kind())
            .is_none()
        {
            discovery.resources.push(ApiResource {
                namespaced: !object.namespace().is_empty(),
                ..ApiResource::namespaced(object.api_version(), object.kind(), "")
            });
        }
    }
    discovery
}

impl Destination for Observed<'_> {
    fn address(&self) -> &str {
        &self.address
    }

    fn discovery(&self) -> &Discovery {
        &self.discovery
    }

    fn read(&self, wanted: &[Wanted]) -> Result<HashMap<ResourceId, Resource>> {
        let mut found = HashMap::new();
        for &(kind, id) in wanted {
            found.extend(self.read_one((kind, id))?.map(|it| (id.clone(), it)));
        }
        Ok(found)
    }

    fn search(&self, _app: &str, _namespaces: &BTreeSet<&str>) -> Search {
        let states = self.own.iter().flat_map(|(_, states)| states.keys());
        Search {
            found: states.cloned().collect(),
            ..Search::default()
        }
    }

    fn schemas(&self, api_version: &str) -> Result<Arc<Schemas>> {
        let is_custom = |it: &&ApiResource| {
            it.api_version() == api_version
                && Schemas::built_in().kind(api_version, &it.kind).is_none()
        };
        let mut schemas = json!({});
        for kind in self.discovery.resources.iter().filter(is_custom) {
            let mut schema = self.schema(kind).unwrap_or_else(|| self.open_schema(kind));
            schema["x-kubernetes-group-version-kind"] =
                json!([{"group": kind.group, "version": kind.version, "kind": kind.kind}]);
            schemas[&kind.kind] = schema;
        }
        let document = json!({"components": {"schemas": schemas}});
        Ok(Arc::new(Schemas::parse(document.to_string().as_bytes())?))
    }

    fn dry_run(&self, _object: Wanted, _write: Write) -> ApiResult<Value> {
        Err(ApiError::new(
            ApiErrorKind::Forbidden,
            "a dry run needs a kubeconfig",
        ))
    }
}
