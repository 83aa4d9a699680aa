//! Lists Argo CD's own kinds across namespaces, keeping only what a preview needs.
//!
//! An Application's history and conditions are many times the size of its spec, so
//! they are skipped while parsing and never held.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::client::Cluster;
use super::error::ApiResult;
use super::list::ListOptions;
use super::resource::ApiResource;
use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::manifest::{Resource, ResourceId};
use crate::parallel;

const API_VERSION: &str = "argoproj.io/v1alpha1";

/// An Application as the cluster has it.
#[derive(Clone, Debug)]
pub struct ListedApplication {
    /// Its metadata and spec, with no status.
    pub object: Resource,
    /// What its `status.resources` says that it manages, hooks aside.
    pub resources: Vec<ResourceId>,
    /// The revision of each source, if the app is in sync with them.
    pub synced_to: Option<Vec<String>>,
    pub state: AppState,
    /// Stays text until a sync is predicted, which few apps need.
    managed_fields: Option<Box<RawValue>>,
}

/// How an Application's status says that it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AppState {
    /// What Argo CD last resolved each source to, whether or not the app is in sync with it.
    pub revisions: Vec<String>,
    pub is_degraded: bool,
    pub last_sync_failed: bool,
}

impl ListedApplication {
    /// The items of a list of `kind` from Argo CD's own API, which does not name their kind.
    pub fn parse_list(kind: &str, json: &[u8]) -> serde_json::Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct List {
            items: Option<Vec<Item>>,
        }
        let resource = ApiResource::namespaced(API_VERSION, kind, "");
        let items = serde_json::from_slice::<List>(json)?.items.into_iter();
        Ok(items
            .flatten()
            .map(|it| it.into_listed(&resource))
            .collect())
    }

    /// The object with its managed fields.
    pub fn with_field_owners(&self) -> Resource {
        let mut object = self.object.clone();
        let metadata = &mut object.value_mut()["metadata"];
        let managed = self.managed_fields.as_ref();
        if let Some(fields) = managed.and_then(|raw| serde_json::from_str(raw.get()).ok()) {
            metadata["managedFields"] = fields;
        }
        object
    }
}

/// How much of each object is read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Detail {
    #[default]
    Whole,
    Metadata,
    /// The kind is not listed at all.
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Application,
    ApplicationSet,
    AppProject,
}

impl Kind {
    fn resource(self) -> ApiResource {
        let (kind, plural) = match self {
            Self::Application => ("Application", "applications"),
            Self::ApplicationSet => ("ApplicationSet", "applicationsets"),
            Self::AppProject => ("AppProject", "appprojects"),
        };
        ApiResource::namespaced(API_VERSION, kind, plural)
    }
}

/// A list of namespace names, globs and `/regex/` entries.
pub(super) struct Namespaces {
    entries: Vec<Glob>,
    /// A namespace that has been read already.
    except: Option<String>,
}

impl Namespaces {
    /// A user's list. Unlike Argo CD's own, it may not hold an entry that can match nothing.
    pub fn chosen(entries: &[String]) -> Result<Self> {
        match entries.iter().find(|it| Glob::namespace(it).is_malformed()) {
            Some(entry) => Err(Error::new(format!("`{entry}` is not a namespace pattern"))
                .with_hint("give a name, a glob such as team-*, or a /regex/")),
            None => Ok(Self::new(entries)),
        }
    }

    pub fn new(entries: &[String]) -> Self {
        let entries = entries.iter().filter(|entry| !entry.is_empty());
        Self {
            entries: entries.map(|entry| Glob::namespace(entry)).collect(),
            except: None,
        }
    }

    pub fn except(self, namespace: &str) -> Self {
        Self {
            except: Some(namespace.to_owned()),
            ..self
        }
    }

    fn contains(&self, namespace: &str) -> bool {
        self.except.as_deref() != Some(namespace)
            && self.entries.iter().any(|entry| entry.matches(namespace))
    }

    /// The names, if the list holds nothing else.
    fn plain_names(&self) -> Option<BTreeSet<&str>> {
        self.entries.iter().map(Glob::literal).collect()
    }
}

/// Plain names are read one by one, and so need no rights beyond their own namespaces.
pub(super) fn list(
    cluster: &Cluster,
    kind: Kind,
    namespaces: &Namespaces,
    detail: Detail,
) -> ApiResult<Vec<ListedApplication>> {
    let lister = Lister {
        cluster,
        resource: kind.resource(),
        namespaces,
        metadata_only: detail == Detail::Metadata,
    };
    let items = match namespaces.plain_names() {
        _ if detail == Detail::Nothing => Vec::new(),
        Some(names) => lister.in_each(names)?,
        None => lister.in_matching()?,
    };
    let listed = items
        .into_iter()
        .map(|item| item.into_listed(&lister.resource));
    Ok(listed.collect())
}

struct Lister<'a> {
    cluster: &'a Cluster,
    resource: ApiResource,
    namespaces: &'a Namespaces,
    metadata_only: bool,
}

impl Lister<'_> {
    fn list(&self, options: ListOptions) -> ApiResult<Vec<Item>> {
        let options = ListOptions {
            metadata_only: self.metadata_only,
            ..options
        };
        self.cluster.list_as(&self.resource, &options)
    }

    fn in_each<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> ApiResult<Vec<Item>> {
        let names = Vec::from_iter(
            names
                .into_iter()
                .filter(|name| self.namespaces.contains(name)),
        );
        let lists = parallel::map(&names, parallel::WAITING, |name| {
            self.list(ListOptions::in_namespace(name))
        });
        let lists: ApiResult<Vec<_>> = lists.into_iter().collect();
        Ok(lists?.into_iter().flatten().collect())
    }

    fn in_matching(&self) -> ApiResult<Vec<Item>> {
        let except = self.namespaces.except.as_ref();
        let elsewhere = except.map(|name| format!("metadata.namespace!={name}"));
        let everywhere = ListOptions {
            field_selector: elsewhere.as_deref(),
            ..ListOptions::default()
        };
        match self.list(everywhere) {
            Ok(mut items) => {
                items.retain(|item| self.namespaces.contains(&item.metadata.namespace));
                Ok(items)
            }
            // Someone who may list namespaces needs rights only in those that match.
            Err(refusal) if refusal.is_forbidden() => {
                let all = all_namespaces(self.cluster).map_err(|_| refusal)?;
                self.in_each(all.iter().map(|item| item.metadata.name.as_str()))
            }
            Err(error) => Err(error),
        }
    }
}

fn all_namespaces(cluster: &Cluster) -> ApiResult<Vec<Item>> {
    let namespaces = ApiResource::namespaced("v1", "Namespace", "namespaces");
    let options = ListOptions {
        metadata_only: true,
        ..ListOptions::default()
    };
    cluster.list_as(&namespaces, &options)
}

#[derive(Deserialize)]
struct Item {
    metadata: Metadata,
    #[serde(default)]
    spec: Value,
    status: Option<Status>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    labels: Map<String, Value>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    annotations: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    finalizers: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    owner_references: Vec<Value>,
    #[serde(skip_serializing)]
    managed_fields: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    resources: Option<Vec<ManagedResource>>,
    sync: Option<SyncStatus>,
    health: Option<Health>,
    operation_state: Option<Operation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Health {
    status: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Operation {
    phase: String,
    sync_result: Option<SyncStatus>,
}

impl Status {
    fn state(&self) -> AppState {
        let operation = self.operation_state.as_ref();
        let synced = operation.and_then(|it| it.sync_result.as_ref());
        let mut revisions = self.sync.iter().chain(synced).map(SyncStatus::revisions);
        AppState {
            revisions: revisions.find(|it| !it.is_empty()).unwrap_or_default(),
            is_degraded: self
                .health
                .as_ref()
                .is_some_and(|it| it.status == "Degraded"),
            last_sync_failed: operation.is_some_and(|it| ["Failed", "Error"].contains(&&*it.phase)),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SyncStatus {
    status: String,
    revision: Option<String>,
    revisions: Option<Vec<String>>,
}

impl SyncStatus {
    fn revisions(&self) -> Vec<String> {
        let several = self.revisions.clone().filter(|it| !it.is_empty());
        several.unwrap_or_else(|| Vec::from_iter(self.revision.clone()))
    }

    fn synced_to(self) -> Option<Vec<String>> {
        (self.status == "Synced").then(|| self.revisions())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ManagedResource {
    group: String,
    kind: String,
    namespace: String,
    name: String,
    hook: bool,
}

impl Item {
    fn into_listed(self, resource: &ApiResource) -> ListedApplication {
        let mut object = serde_json::json!({
            "apiVersion": API_VERSION,
            "kind": resource.kind,
            "metadata": self.metadata,
        });
        object["spec"] = self.spec;
        let status = self.status.unwrap_or_default();
        let state = status.state();
        let resources = status.resources.into_iter().flatten().filter(|it| !it.hook);
        let ids = resources.map(|it| ResourceId {
            group: it.group,
            kind: it.kind,
            namespace: it.namespace,
            name: it.name,
        });
        ListedApplication {
            object: Resource::new(object),
            resources: ids.collect(),
            synced_to: status.sync.and_then(SyncStatus::synced_to),
            state,
            managed_fields: self.metadata.managed_fields,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_spec_the_metadata_and_the_managed_resources_are_kept() {
        let stored = json!({
            "metadata": {
                "name": "web", "namespace": "argocd", "uid": "1", "managedFields": [{}],
                "annotations": {"team": "a"},
            },
            "spec": {"project": "default"},
            "status": {"history": [{}], "sync": {"status": "Synced", "revision": "abc"}, "resources": [
                {"version": "v1", "kind": "Service", "namespace": "web", "name": "web"},
                {"group": "batch", "kind": "Job", "name": "migrate", "hook": true},
            ]},
        });
        let item: Item = serde_json::from_str(&stored.to_string()).unwrap();
        let listed = item.into_listed(&Kind::Application.resource());

        let expected = json!({
            "apiVersion": API_VERSION, "kind": "Application",
            "metadata": {"name": "web", "namespace": "argocd", "annotations": {"team": "a"}},
            "spec": {"project": "default"},
        });
        assert_eq!(*listed.object.value(), expected);
        let managed = Vec::from_iter(listed.resources.iter().map(ResourceId::to_string));
        assert_eq!(managed, ["/Service/web/web"]);

        let whole = listed.with_field_owners();
        assert_eq!(listed.synced_to.unwrap(), ["abc"]);
        assert_eq!(whole.value()["metadata"]["managedFields"], json!([{}]));
    }

    #[test]
    fn a_malformed_pattern_is_refused_only_when_the_user_gave_it() {
        let entries = ["team-*".to_owned(), "/(/".to_owned()];
        assert!(Namespaces::new(&entries).contains("team-a"));
        let error = Namespaces::chosen(&entries).err().unwrap();
        assert_eq!(error.message, "`/(/` is not a namespace pattern");
    }
}
