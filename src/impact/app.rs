//! The subjects, with what several rules need to know about each.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::subject::{Listed, State, Subject, Surroundings};
use super::timing::Timing;
use crate::argocd::tracking::Tracking;
use crate::argocd::{Application, Clusters, Destination, IN_CLUSTER_SERVER, hooks, sync_options};
use crate::diff::{self, Effect};
use crate::manifest::{Resource, ResourceId};
use crate::report::{AppId, AppKind, ResourceDiff};

pub struct App<'a> {
    pub id: &'a AppId,
    pub parent: Option<&'a AppId>,
    pub base: Option<AppState<'a>>,
    pub target: Option<AppState<'a>>,
    /// Ignored ones included.
    pub diffs: Vec<&'a ResourceDiff>,
    /// `None` between branches.
    pub live_effects: Option<&'a [Effect]>,
    pub timing: Timing,
    pub marked_definitions: Vec<String>,
    deleted_hooks: HashSet<ResourceId>,
}

/// An app on one side of the change.
pub struct AppState<'a> {
    pub state: State<'a>,
    /// `None` for an ApplicationSet, and for a spec that does not decode.
    pub application: Option<Application>,
    /// Names the destination cluster, the same whether the spec gives its name or its server.
    pub cluster: String,
}

/// A resource that a sync updates in place.
pub struct Update<'a> {
    pub diff: &'a ResourceDiff,
    pub old: &'a Value,
    pub new: &'a Value,
}

impl<'a> AppState<'a> {
    fn new(state: State<'a>, kind: AppKind) -> Self {
        let application = match kind {
            AppKind::Application => Application::parse(state.object).ok(),
            AppKind::ApplicationSet => None,
        };
        let cluster = match &application {
            Some(application) => cluster_of(&application.spec.destination, state.clusters),
            None => IN_CLUSTER_SERVER.to_owned(),
        };
        Self {
            state,
            application,
            cluster,
        }
    }

    fn is_by_name(&self) -> bool {
        self.application
            .as_ref()
            .is_some_and(|application| !application.spec.destination.name.is_empty())
    }

    /// The resources that a sync sends to the cluster.
    pub fn applied(&self) -> impl Iterator<Item = &'a Resource> + use<'a> {
        let resources = self.state.resources.unwrap_or_default().iter();
        resources.filter(|resource| hooks::is_applied(resource.value()))
    }
}

impl<'a> App<'a> {
    fn new(subject: &Subject<'a>, listed: Option<&Resource>) -> Self {
        let side = |state| AppState::new(state, subject.id.kind);
        let target = subject.target.map(side);
        // The cluster's copy no longer counts once the change itself lifts the pause.
        let listed = listed.filter(|_| {
            !subject
                .base
                .is_some_and(|base| sync_options::is_paused(base.object))
        });
        let timing = target.as_ref().and_then(|target| {
            Some(Timing::of(
                target.application.as_ref()?,
                &target.state,
                listed,
            ))
        });
        let applied = target.iter().flat_map(AppState::applied);
        let deleted_hooks = applied.filter(|it| hooks::is_deleted_by_sync(it.value()));
        Self {
            deleted_hooks: deleted_hooks.map(Resource::id).collect(),
            timing: timing.unwrap_or_default(),
            live_effects: subject.comparison.live_effects.as_deref(),
            marked_definitions: subject.marked_definitions.clone(),
            id: subject.id,
            parent: subject.parent,
            base: subject.base.map(side),
            target,
            diffs: subject.comparison.unfiltered().collect(),
        }
    }

    /// The spec that the next sync uses.
    pub fn application(&self) -> Option<&Application> {
        self.target.as_ref()?.application.as_ref()
    }

    pub fn fails_on_shared_resource(&self) -> bool {
        let application = self.application();
        application.is_some_and(|it| sync_options::app_has(it, "FailOnSharedResource=true"))
    }

    /// Whether each sync deletes the resource, which the target renders as a hook.
    pub fn deletes_as_hook(&self, id: &ResourceId) -> bool {
        self.deleted_hooks.contains(id)
    }

    /// An unresolved name may stand for any server, so the two are not taken to differ.
    pub fn changes_cluster(&self) -> bool {
        let (Some(base), Some(target)) = (&self.base, &self.target) else {
            return false;
        };
        let is_server = |side: &AppState| side.cluster.contains("://");
        let comparable =
            is_server(base) == is_server(target) || base.is_by_name() && target.is_by_name();
        comparable && base.cluster != target.cluster
    }

    /// The applied resources that the change adds to the destination or modifies there.
    pub fn touched(&self) -> Vec<&'a Resource> {
        let applied = self.target.iter().flat_map(AppState::applied);
        if self.changes_cluster() {
            return applied.collect();
        }
        let changed: HashSet<_> = self.diffs.iter().map(|diff| diff.id()).collect();
        applied
            .filter(|resource| changed.contains(&diff::identity(resource)))
            .collect()
    }

    /// Hooks are created anew, and so is whatever has a new, random or generated name.
    pub fn updates(&self) -> impl Iterator<Item = Update<'a>> {
        let diffs = if self.changes_cluster() {
            &[]
        } else {
            self.diffs.as_slice()
        };
        diffs.iter().filter_map(|&diff| {
            let (old, new) = (diff.old.as_deref()?, diff.new.as_deref()?);
            let keeps_name = [old, new]
                .iter()
                .all(|object| object["metadata"]["name"] == diff.name);
            (keeps_name && is_kept_in_sync(new)).then_some(Update { diff, old, new })
        })
    }
}

pub struct Apps<'a> {
    apps: Vec<App<'a>>,
    index: HashMap<&'a AppId, usize>,
    listed: HashMap<AppId, Listed<'a>>,
    pub tracking: Tracking,
    pub argocd_namespace: &'a str,
}

impl<'a> Apps<'a> {
    pub fn new(subjects: &[Subject<'a>], surroundings: &Surroundings<'a>) -> Self {
        let id = |it: &Listed| application_id(it.object.namespace(), it.object.name());
        let listed: HashMap<_, _> = surroundings.listed.iter().map(|it| (id(it), *it)).collect();
        let app =
            |subject: &Subject<'a>| App::new(subject, listed.get(subject.id).map(|it| it.object));
        Self {
            apps: subjects.iter().map(app).collect(),
            index: subjects.iter().map(|subject| subject.id).zip(0..).collect(),
            listed,
            tracking: Tracking::new(surroundings.settings),
            argocd_namespace: &surroundings.settings.namespace,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &App<'a>> {
        self.apps.iter()
    }

    pub fn get(&self, id: &AppId) -> Option<&App<'a>> {
        self.apps.get(*self.index.get(id)?)
    }

    /// The Application as the cluster has it.
    pub fn listed(&self, id: &AppId) -> Option<Listed<'a>> {
        self.listed.get(id).copied()
    }
}

pub fn application_id(namespace: &str, name: &str) -> AppId {
    AppId {
        kind: AppKind::Application,
        namespace: namespace.to_owned(),
        name: name.to_owned(),
    }
}

pub fn cluster_of(destination: &Destination, clusters: &Clusters) -> String {
    let server = match clusters.find(destination) {
        Ok(cluster) => &cluster.server,
        Err(_) if destination.server.is_empty() => &destination.name,
        Err(_) => &destination.server,
    };
    server.trim_end_matches('/').to_owned()
}

/// Whether Argo CD tracks, updates and prunes the resource.
pub fn is_kept_in_sync(object: &Value) -> bool {
    !hooks::is_hook(object) && !hooks::is_skipped(object)
}
