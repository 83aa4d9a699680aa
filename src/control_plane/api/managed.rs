//! The objects that apps manage. Argo CD shows an object only through its app.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::client::Client;
use super::clusters::ListedClusters;
use crate::argocd::decode;
use crate::cluster::ListedApplication;
use crate::error::{Context, Result};
use crate::manifest::{Resource, ResourceId};
use crate::once::OnceMap;
use crate::report::AppId;

/// One resource of an app, as the controller last compared it.
pub struct State {
    /// `None` if it does not exist.
    pub live: Option<Resource>,
    /// What Argo CD rendered for it. Kept only for a Secret.
    pub desired: Value,
}

pub type States = BTreeMap<ResourceId, State>;

pub struct Managed {
    client: Arc<Client>,
    /// The address of each app's cluster.
    homes: HashMap<AppId, String>,
    /// By the address of the cluster.
    owners: HashMap<String, BTreeMap<ResourceId, AppId>>,
    states: OnceMap<AppId, Result<Arc<States>>>,
    objects: OnceMap<(AppId, ResourceId, String), Result<Resource>>,
}

#[derive(Deserialize)]
struct Reply {
    items: Option<Vec<Item>>,
}

/// The states are JSON in strings.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    group: String,
    kind: String,
    namespace: String,
    name: String,
    live_state: String,
    target_state: String,
}

impl Managed {
    pub fn new(client: Arc<Client>, apps: &[ListedApplication], clusters: &ListedClusters) -> Self {
        let (mut homes, mut owners) = (HashMap::new(), HashMap::<_, BTreeMap<_, _>>::new());
        for (id, app) in apps
            .iter()
            .filter_map(|it| Some((AppId::of(&it.object)?, it)))
        {
            let destination = decode(&app.object.value()["spec"]["destination"], "");
            let address = clusters.address(&destination.unwrap_or_default());
            let owned = app.resources.iter().map(|it| (it.clone(), id.clone()));
            owners.entry(address.clone()).or_default().extend(owned);
            homes.insert(id, address);
        }
        Self {
            client,
            homes,
            owners,
            states: OnceMap::default(),
            objects: OnceMap::default(),
        }
    }

    pub fn deploys_to(&self, app: &AppId, address: &str) -> bool {
        self.homes.get(app).is_some_and(|home| home == address)
    }

    pub fn owner(&self, address: &str, id: &ResourceId) -> Option<&AppId> {
        self.owners.get(address)?.get(id)
    }

    pub fn in_cluster(&self, address: &str) -> impl Iterator<Item = (&ResourceId, &AppId)> {
        self.owners.get(address).into_iter().flatten()
    }

    pub fn everywhere(&self) -> impl Iterator<Item = &ResourceId> {
        self.owners.values().flat_map(BTreeMap::keys)
    }

    pub fn of_app(&self, app: &AppId) -> Result<Arc<States>> {
        let read = || self.matching(app, &[]).map(Arc::new);
        self.states.get_or_compute(app.clone(), read)
    }

    /// `filter` may name a `kind` and a `namespace`.
    pub fn matching(&self, app: &AppId, filter: &[(&str, &str)]) -> Result<States> {
        let path = ["v1", "applications", &app.name, "managed-resources"];
        let query = [&[("appNamespace", app.namespace.as_str())], filter].concat();
        let read = || {
            let reply: Reply = self.client.get(&path, &query)?;
            reply
                .items
                .into_iter()
                .flatten()
                .map(Item::parse)
                .collect::<Result<States>>()
        };
        read().with_context(|| format!("cannot read the live objects of {} from Argo CD", app.name))
    }

    /// One object at a version of our choice, fresh from its cluster.
    pub fn at_version(&self, app: &AppId, id: &ResourceId, version: &str) -> Result<Resource> {
        #[derive(Deserialize)]
        struct Reply {
            manifest: String,
        }
        let query = [
            ("appNamespace", app.namespace.as_str()),
            ("group", &id.group),
            ("version", version),
            ("kind", &id.kind),
            ("namespace", &id.namespace),
            ("resourceName", &id.name),
        ];
        let key = (app.clone(), id.clone(), version.to_owned());
        self.objects.get_or_compute(key, || {
            let path = ["v1", "applications", &app.name, "resource"];
            let reply: Reply = self.client.get(&path, &query)?;
            Ok(Resource::new(serde_json::from_str(&reply.manifest)?))
        })
    }
}

impl Item {
    fn parse(self) -> Result<(ResourceId, State)> {
        let parse = |text: &str| match text {
            "" => Ok(Value::Null),
            text => serde_json::from_str::<Value>(text),
        };
        let live = parse(&self.live_state)?;
        let state = State {
            live: live.is_object().then(|| Resource::new(live)),
            desired: parse(if self.kind == "Secret" {
                &self.target_state
            } else {
                ""
            })?,
        };
        let id = ResourceId {
            group: self.group,
            kind: self.kind,
            namespace: self.namespace,
            name: self.name,
        };
        Ok((id, state))
    }
}
