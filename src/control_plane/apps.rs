//! The apps and sets of a running Argo CD, each with its owner.

use std::collections::HashMap;
use std::sync::Arc;

use super::plane::{ListedApp, ListedApps};
use crate::argocd::Settings;
use crate::argocd::tracking::Tracking;
use crate::cluster::{AppState, ListedApplication};
use crate::manifest::Resource;
use crate::report::{AppId, AppKind};

pub struct Apps {
    pub listed: Arc<ListedApps>,
    stored: HashMap<AppId, ListedApplication>,
}

impl Apps {
    pub fn new(
        applications: Vec<ListedApplication>,
        sets: Vec<Resource>,
        settings: &Settings,
    ) -> Self {
        let tracking = Tracking::new(settings);
        let listed = |object: Resource, resources, synced_to, state| {
            let id = AppId::of(&object)?;
            let owner = owner(&object, &tracking, &settings.namespace).filter(|owner| *owner != id);
            let app = ListedApp {
                object,
                owner,
                resources,
                synced_to,
                state,
            };
            Some((id, app))
        };
        let mut stored = HashMap::new();
        let applications = applications.into_iter().filter_map(|mut app| {
            let resources = std::mem::take(&mut app.resources);
            let (synced_to, state) = (app.synced_to.take(), std::mem::take(&mut app.state));
            let (id, listed) = listed(app.object.clone(), resources, synced_to, state)?;
            stored.insert(id.clone(), app);
            Some((id, listed))
        });
        let sets = sets
            .into_iter()
            .filter_map(|set| listed(set, Vec::new(), None, AppState::default()));
        Self {
            listed: Arc::new(applications.chain(sets).collect()),
            stored,
        }
    }

    /// With the record of who has set its fields.
    pub fn stored(&self, id: &AppId) -> Option<Resource> {
        let application = self
            .stored
            .get(id)
            .map(ListedApplication::with_field_owners);
        application.or_else(|| Some(self.listed.get(id)?.object.clone()))
    }
}

fn owner(object: &Resource, tracking: &Tracking, argocd_namespace: &str) -> Option<AppId> {
    let references = object.value()["metadata"]["ownerReferences"].as_array();
    let mut references = references.into_iter().flatten();
    if let Some(set) = references.find(|reference| reference["kind"] == "ApplicationSet") {
        return AppId::new(
            AppKind::ApplicationSet,
            object.namespace(),
            set["name"].as_str()?,
        );
    }
    let instance = tracking.owner(object)?;
    let (namespace, name) = instance
        .split_once('_')
        .unwrap_or((argocd_namespace, instance));
    AppId::new(AppKind::Application, namespace, name)
}
