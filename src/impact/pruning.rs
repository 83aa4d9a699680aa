//! What Argo CD does with a resource that is no longer rendered.

use serde_json::Value;

use super::app::{App, AppState, Apps, is_kept_in_sync};
use super::timing::Timing;
use crate::argocd::{Application, RESOURCES_FINALIZER, sync_options};
use crate::manifest::Resource;
use crate::report::{AppId, Prune, ResourceDiff};
use crate::sync::prune;

/// Apps can be each other's parents.
const MAX_ANCESTORS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pruning {
    Deleted(When),
    /// It stays in the cluster, for this reason.
    Orphaned(String),
}

/// The names are those of the app or set that does the deleting.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    Merged(String),
    InWindow(String),
    Confirmed(String),
    /// It has become a hook, which the sync deletes whether it prunes or not.
    Hooked(Timing),
    /// With the reason why that takes a person.
    PrunedByHand(String, &'static str),
    /// Nothing that was selected manages the app, or the ancestor of it, that is named.
    RemovedByHand(String),
}

impl From<Pruning> for Prune {
    fn from(pruning: Pruning) -> Self {
        match pruning {
            Pruning::Deleted(When::Merged(_) | When::InWindow(_)) => Self::Automatic,
            Pruning::Deleted(When::Hooked(timing)) if timing.is_automatic() => Self::Automatic,
            Pruning::Deleted(When::Confirmed(_)) => Self::Confirm,
            Pruning::Deleted(When::PrunedByHand(..) | When::RemovedByHand(_) | When::Hooked(_)) => {
                Self::Manual
            }
            Pruning::Orphaned(_) => Self::Never,
        }
    }
}

impl When {
    pub fn describe(&self) -> String {
        match self {
            Self::Merged(app) => format!("on merge ({app} syncs and prunes by itself)"),
            Self::InWindow(app) => format!(
                "once the sync windows of {app} allow it ({app} syncs and prunes by itself)"
            ),
            Self::Hooked(timing) => format!("{}, since it is now a hook", timing.describe()),
            Self::Confirmed(app) => format!("once that is confirmed in {app}"),
            Self::PrunedByHand(app, why) => format!("when {app} is synced with pruning ({why})"),
            Self::RemovedByHand(app) => format!("when {app} is deleted from the cluster"),
        }
    }
}

/// What becomes of `object`, which `app` no longer yields.
pub fn of_resource(object: &Value, app: &App, apps: &Apps) -> Pruning {
    let resource = Resource::new(object.clone());
    if app.deletes_as_hook(&resource.id()) {
        return Pruning::Deleted(When::Hooked(app.timing));
    }
    match untracked(&resource, app, apps) {
        Some(reason) => Pruning::Orphaned(reason.to_owned()),
        None => of_resource_within(object, app, apps, MAX_ANCESTORS),
    }
}

/// Why Argo CD will not count a rendered object as the app's. A live comparison shows only those
/// that it does count.
fn untracked(resource: &Resource, app: &App, apps: &Apps) -> Option<&'static str> {
    let base = app.base.as_ref().filter(|_| app.live_effects.is_none())?;
    let instance = base
        .application
        .as_ref()?
        .instance_name(apps.argocd_namespace);
    if resource.is_crd()
        && !app
            .marked_definitions
            .iter()
            .any(|name| name == resource.name())
        && apps.tracking.owner(resource) != Some(&instance)
    {
        return Some("Argo CD puts no tracking mark on a CRD");
    }
    prune::owner(resource, app.target.iter().flat_map(AppState::applied))
}

/// Whether deleting the Application deletes its resources. The live object's finalizer counts too.
pub fn cascades(id: &AppId, object: &Resource, apps: &Apps) -> bool {
    let objects = [Some(object), apps.listed(id).map(|listed| listed.object)]
        .into_iter()
        .flatten();
    objects.flat_map(Resource::finalizers).any(|finalizer| {
        matches!(
            finalizer.strip_prefix(RESOURCES_FINALIZER),
            Some("" | "/foreground" | "/background")
        )
    })
}

fn of_resource_within(object: &Value, app: &App, apps: &Apps, ancestors: usize) -> Pruning {
    let name = &app.id.name;
    let base = match (&app.base, &app.target) {
        (Some(base), None) => base,
        (_, Some(target)) => {
            return match &target.application {
                Some(application) => when_pruned(object, application, app, target),
                // An app that the set's policy keeps is still among those that it yields.
                None => Pruning::Deleted(When::Merged(name.clone())),
            };
        }
        (None, None) => return Pruning::Deleted(When::RemovedByHand(name.clone())),
    };
    let own_pruning = match app.parent.and_then(|parent| apps.get(parent)) {
        Some(parent) if ancestors > 0 => {
            of_resource_within(base.state.object.value(), parent, apps, ancestors - 1)
        }
        _ => Pruning::Deleted(When::RemovedByHand(name.clone())),
    };
    match (&own_pruning, &base.application) {
        (Pruning::Orphaned(_), _) => Pruning::Orphaned(format!("{name} itself is not deleted")),
        // A set owns its Applications, so they are collected with it.
        (_, None) => own_pruning,
        _ if !cascades(app.id, base.state.object, apps) => {
            Pruning::Orphaned(format!("{name} has no resources finalizer"))
        }
        (_, Some(application)) => spared_by_cascade(object, application).unwrap_or(own_pruning),
    }
}

fn when_pruned(object: &Value, application: &Application, app: &App, target: &AppState) -> Pruning {
    let name = application.name().to_owned();
    let renders_nothing = target.state.resources.is_some_and(<[_]>::is_empty);
    let when = match (
        sync_options::value(object, application, "Prune"),
        application.automated_sync(),
    ) {
        (Some("false"), _) => return Pruning::Orphaned("Prune=false is set".to_owned()),
        (Some("confirm"), _) => When::Confirmed(name),
        _ if app.timing == Timing::Paused => {
            When::PrunedByHand(name, "skip-reconcile has paused it")
        }
        (_, None) => When::PrunedByHand(name, "it does not sync by itself"),
        (_, Some(sync)) if !sync.prune => {
            When::PrunedByHand(name, "its automated sync does not prune")
        }
        (_, Some(sync)) if renders_nothing && !sync.allow_empty => When::PrunedByHand(
            name,
            "its automated sync does not prune everything without allowEmpty",
        ),
        _ if is_extraneous(object) && !app.diffs.iter().any(|diff| starts_sync(diff)) => {
            When::PrunedByHand(
                name,
                "IgnoreExtraneous keeps the removal from starting a sync",
            )
        }
        _ if app.timing == Timing::InWindow => When::InWindow(name),
        _ => When::Merged(name),
    };
    Pruning::Deleted(when)
}

fn is_extraneous(object: &Value) -> bool {
    sync_options::has_compare_option(object, "IgnoreExtraneous")
}

fn starts_sync(diff: &ResourceDiff) -> bool {
    match (&diff.old, &diff.new) {
        (_, Some(new)) => is_kept_in_sync(new),
        (old, None) => old
            .as_ref()
            .is_some_and(|old| is_kept_in_sync(old) && !is_extraneous(old)),
    }
}

pub fn spared_by_cascade(object: &Value, application: &Application) -> Option<Pruning> {
    let mut policies = sync_options::annotation_list(object, "helm.sh/resource-policy");
    let reason = match sync_options::value(object, application, "Delete") {
        _ if object["kind"] == "CustomResourceDefinition" => "deleting an app spares its CRDs",
        _ if policies.any(|policy| policy == "keep") => "helm.sh/resource-policy is keep",
        Some("false") => "Delete=false is set",
        Some("confirm") => {
            return Some(Pruning::Deleted(When::Confirmed(
                application.name().to_owned(),
            )));
        }
        _ => return None,
    };
    Some(Pruning::Orphaned(reason.to_owned()))
}
