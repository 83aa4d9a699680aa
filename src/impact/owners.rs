//! Which apps hold a resource once the change is merged, and `shared-resource`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::app::{App, Apps, application_id, cluster_of, is_kept_in_sync};
use super::phrases;
use super::subject::{Listed, Surroundings};
use crate::argocd::{Clusters, Destination, decode};
use crate::manifest::{Resource, ResourceId};
use crate::report::{AppId, Finding, FindingCode};
use crate::wording::some_of;

/// Covers only the resources that the change touches.
pub struct Owners {
    /// Each owner with its destination cluster.
    by_resource: HashMap<ResourceId, BTreeSet<(String, AppId)>>,
}

impl Owners {
    pub fn new(apps: &Apps, surroundings: &Surroundings) -> Self {
        let mut owners = Self {
            by_resource: HashMap::new(),
        };
        for app in apps.iter() {
            let touched = app.touched().into_iter().map(Resource::id);
            let ids = app.diffs.iter().map(|diff| diff.id()).chain(touched);
            owners
                .by_resource
                .extend(ids.map(|id| (id, BTreeSet::new())));
        }
        let Some(side) = apps
            .iter()
            .find_map(|app| app.target.as_ref().or(app.base.as_ref()))
        else {
            return owners;
        };
        if !owners.by_resource.is_empty() {
            apps.iter().for_each(|app| owners.add_rendered(app));
            for listed in &surroundings.listed {
                owners.add_listed(listed, apps, side.state.clusters);
            }
        }
        owners
    }

    fn add_rendered(&mut self, app: &App) {
        let Some(target) = &app.target else {
            return;
        };
        for resource in target
            .applied()
            .filter(|resource| is_kept_in_sync(resource.value()))
        {
            self.add(&resource.id(), &target.cluster, app.id);
        }
    }

    /// Where an app was not rendered, its last comparison says what it holds.
    fn add_listed(&mut self, listed: &Listed, apps: &Apps, clusters: &Clusters) {
        let Listed { object, resources } = listed;
        let id = application_id(object.namespace(), object.name());
        let is_known = |app: &App| {
            app.target
                .as_ref()
                .is_none_or(|target| target.state.resources.is_some())
        };
        let is_removed = self
            .by_resource
            .get(&object.id())
            .is_some_and(BTreeSet::is_empty);
        if apps.get(&id).map_or(is_removed, is_known) {
            return;
        }
        if let Ok(destination) = decode::<Destination>(&object.value()["spec"]["destination"], "") {
            let cluster = cluster_of(&destination, clusters);
            resources
                .iter()
                .for_each(|resource| self.add(resource, &cluster, &id));
        }
    }

    fn add(&mut self, resource: &ResourceId, cluster: &str, app: &AppId) {
        if let Some(owners) = self.by_resource.get_mut(resource) {
            owners.insert((cluster.to_owned(), app.clone()));
        }
    }

    /// The other apps that hold the resource on `app`'s cluster.
    pub fn other_ids(&self, app: &App, resource: &ResourceId) -> Vec<&AppId> {
        let own_cluster = app
            .target
            .as_ref()
            .or(app.base.as_ref())
            .map(|side| &side.cluster);
        let owners = self.by_resource.get(resource).into_iter().flatten();
        owners
            .filter(|(cluster, owner)| Some(cluster) == own_cluster && owner != app.id)
            .map(|(_, owner)| owner)
            .collect()
    }

    /// Their names, as `app` would say them.
    pub fn others(&self, app: &App, resource: &ResourceId) -> Vec<String> {
        self.other_ids(app, resource)
            .into_iter()
            .map(|owner| match owner.namespace == app.id.namespace {
                true => owner.name.clone(),
                false => owner.qualified_name(),
            })
            .collect()
    }

    pub fn shared_findings(&self, app: &App) -> Vec<Finding> {
        let mut by_rivals: BTreeMap<String, Vec<ResourceId>> = BTreeMap::new();
        for resource in app.touched() {
            let rivals = self.others(app, &resource.id());
            if !rivals.is_empty()
                && !resource.name().is_empty()
                && is_kept_in_sync(resource.value())
            {
                by_rivals
                    .entry(some_of(&rivals))
                    .or_default()
                    .push(resource.id());
            }
        }
        let finding = |(rivals, ids): (String, Vec<ResourceId>)| {
            phrases::about_all(FindingCode::SharedResource, &ids, |names| {
                let consequence = match app.fails_on_shared_resource() {
                    true => "so under FailOnSharedResource=true the whole sync will fail",
                    false => "and each sync overwrites the other's",
                };
                format!("{names} will also be managed by {rivals}, {consequence}")
            })
        };
        by_rivals.into_iter().map(finding).collect()
    }
}
