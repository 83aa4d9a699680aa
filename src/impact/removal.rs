//! `data-loss`, `cascade-delete` and `orphaned`: what becomes of the resources that go.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::app::{App, AppState, Apps, application_id, is_kept_in_sync};
use super::owners::Owners;
use super::phrases;
use super::pruning::{self, Pruning, When};
use crate::argocd::{GROUP, hooks};
use crate::manifest::{Resource, ResourceId};
use crate::report::{AppId, AppKind, Finding, FindingCode, Prune};
use crate::wording::some_of;

/// What one finding says about all the resources that it names.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Cascade(When),
    /// To the apps that are named, and whether the app that it leaves may prune it first.
    Move(String, bool),
    /// An Application that its set deletes, and that the named apps or sets then create.
    Recreated(String, When),
    AwaitsPrune(When),
    Left(String),
}

pub fn findings(app: &App, apps: &Apps, owners: &Owners) -> Vec<Finding> {
    if let (true, Some(base)) = (app.changes_cluster(), &app.base) {
        return left_on_old_cluster(base).into_iter().collect();
    }
    let mut findings = Vec::new();
    let mut outcomes: BTreeMap<Outcome, Vec<ResourceId>> = BTreeMap::new();
    for (id, object) in removed(app) {
        let pruning = pruning::of_resource(object, app, apps);
        let heirs = owners.others(app, &id);
        let is_cascade = is_cascade(app, &pruning);
        let outcome = match pruning {
            Pruning::Deleted(when)
                if !heirs.is_empty() && is_deleted_by_set(app, &id, object, apps) =>
            {
                findings.extend(lost_with(&id, &when, apps));
                Some(Outcome::Recreated(some_of(&heirs), when))
            }
            _ if !heirs.is_empty() && !is_cascade => {
                let races = matches!(
                    pruning,
                    Pruning::Deleted(When::Merged(_) | When::InWindow(_))
                );
                Some(Outcome::Move(some_of(&heirs), races))
            }
            Pruning::Orphaned(reason) => Some(Outcome::Left(reason)),
            Pruning::Deleted(when) => {
                findings.extend(data_loss(&id, object, &when.describe()));
                findings.extend(unfollowed_cascade(&id, object, &when, apps));
                match when {
                    _ if is_cascade => Some(Outcome::Cascade(when)),
                    When::PrunedByHand(..) | When::Confirmed(_) => Some(Outcome::AwaitsPrune(when)),
                    When::Merged(_)
                    | When::InWindow(_)
                    | When::Hooked(_)
                    | When::RemovedByHand(_) => None,
                }
            }
        };
        if let Some(outcome) = outcome {
            outcomes.entry(outcome).or_default().push(id);
        }
    }
    findings.extend(outcomes.iter().map(|(outcome, ids)| outcome.finding(ids)));
    findings.extend(scaled_away_claims(app));
    findings
}

/// The verdict on each resource that the app no longer yields, unless it only moves.
pub fn prunes(app: &App, apps: &Apps, owners: &Owners) -> BTreeMap<ResourceId, Prune> {
    let verdict = |(id, object)| {
        let pruning = pruning::of_resource(object, app, apps);
        let is_pruned = owners.other_ids(app, &id).is_empty()
            || is_cascade(app, &pruning)
            || is_deleted_by_set(app, &id, object, apps);
        is_pruned.then(|| (id, pruning.into()))
    };
    removed(app).filter_map(verdict).collect()
}

/// The resources that leave one app for another, by the app that receives them.
pub fn handed_over(apps: &Apps, owners: &Owners) -> BTreeMap<AppId, BTreeSet<ResourceId>> {
    let mut by_heir = BTreeMap::<_, BTreeSet<_>>::new();
    for app in apps.iter() {
        for (id, _) in removed(app) {
            for heir in owners.other_ids(app, &id) {
                by_heir.entry(heir.clone()).or_default().insert(id.clone());
            }
        }
    }
    by_heir
}

/// A cascade deletes even what another app is about to take over.
fn is_cascade(app: &App, pruning: &Pruning) -> bool {
    app.target.is_none() && is_application(app) && matches!(pruning, Pruning::Deleted(_))
}

/// A set hands no Application over: it stays the owner, and deletes it with its resources.
fn is_deleted_by_set(app: &App, id: &ResourceId, object: &Value, apps: &Apps) -> bool {
    let child = application_id(&id.namespace, &id.name);
    app.id.kind == AppKind::ApplicationSet
        && pruning::cascades(&child, &Resource::new(object.clone()), apps)
}

/// A warning if deleting the resource destroys data. `when` says when that happens.
pub fn data_loss(id: &ResourceId, object: &Value, when: &str) -> Option<Finding> {
    let loss = match (id.group.as_str(), id.kind.as_str()) {
        ("", "PersistentVolumeClaim") => "its data, unless the volume is retained",
        ("", "PersistentVolume") if object["spec"]["persistentVolumeReclaimPolicy"] == "Delete" => {
            "its data"
        }
        ("", "PersistentVolume") => "the cluster's access to its data",
        ("", "Namespace") => "everything in it",
        ("apiextensions.k8s.io", "CustomResourceDefinition") => "every object of its kind",
        ("apps", "StatefulSet") if deletes_claims(object, "whenDeleted") => "its volume claims",
        _ => return None,
    };
    let message = format!(
        "{} will be deleted {when}, and with it {loss}",
        phrases::resource(id)
    );
    Some(Finding::new(FindingCode::DataLoss, message).about(id))
}

impl Outcome {
    fn finding(&self, ids: &[ResourceId]) -> Finding {
        let code = match self {
            Self::Cascade(_) | Self::Recreated(..) => FindingCode::CascadeDelete,
            _ => FindingCode::Orphaned,
        };
        phrases::about_all(code, ids, |names| match self {
            Self::Cascade(when) => format!(
                "the app goes and takes {names} with it, {}",
                when.describe()
            ),
            Self::Move(heirs, false) => format!("{names} will move to {heirs}"),
            Self::Move(heirs, true) => {
                format!(
                    "{names} will move to {heirs}; this app prunes by itself, so have {heirs} sync first"
                )
            }
            Self::Recreated(heirs, when) => format!(
                "{names} will be deleted, resources and all, {}, and only then created anew by {heirs}: \
                 a set does not hand its apps over; merge preserveResourcesOnDeletion first",
                when.describe()
            ),
            Self::AwaitsPrune(when) => format!("{names} will be deleted only {}", when.describe()),
            Self::Left(reason) => format!("{names} will stay in the cluster, because {reason}"),
        })
    }
}

/// The data that goes when an Application is deleted with its resources, although it comes back.
fn lost_with(application: &ResourceId, when: &When, apps: &Apps) -> Vec<Finding> {
    let child = application_id(&application.namespace, &application.name);
    let when = format!("with its app {}, {}", child.name, when.describe());
    let rendered = apps.get(&child).and_then(|child| child.base.as_ref());
    let Some((base, spec)) =
        rendered.and_then(|base| Some((base.state.resources?, base.application.as_ref()?)))
    else {
        let recorded = apps.listed(&child).into_iter().flat_map(|it| it.resources);
        let recorded = recorded.filter(|id| id.kind != "CustomResourceDefinition");
        return recorded
            .filter_map(|id| data_loss(id, &Value::Null, &when))
            .collect();
    };
    let is_deleted = |it: &&Resource| {
        let is_spared = matches!(
            pruning::spared_by_cascade(it.value(), spec),
            Some(Pruning::Orphaned(_))
        );
        is_kept_in_sync(it.value()) && !is_spared
    };
    let deleted = base.iter().filter(is_deleted);
    deleted
        .filter_map(|it| data_loss(&it.id(), it.value(), &when))
        .collect()
}

/// What has become a hook is among them, since Argo CD prunes the object that it had applied.
/// The predecessor of a renamed ConfigMap or Secret is not: leaving it is routine.
fn removed<'a>(app: &App<'a>) -> impl Iterator<Item = (ResourceId, &'a Value)> {
    let gone = app
        .diffs
        .iter()
        .filter(|diff| diff.new.as_deref().is_none_or(hooks::is_hook));
    gone.filter_map(|diff| Some((diff.id(), diff.old.as_deref()?)))
        .filter(|(_, object)| is_kept_in_sync(object))
}

fn is_application(app: &App) -> bool {
    app.base
        .as_ref()
        .is_some_and(|base| base.application.is_some())
}

/// A removed Application whose resources were not worked out still takes them along.
fn unfollowed_cascade(
    id: &ResourceId,
    object: &Value,
    when: &When,
    apps: &Apps,
) -> Option<Finding> {
    if id.group != GROUP || id.kind != "Application" {
        return None;
    }
    let child = application_id(&id.namespace, &id.name);
    let followed = apps
        .get(&child)
        .is_some_and(|child| !child.diffs.is_empty());
    if followed || !pruning::cascades(&child, &Resource::new(object.clone()), apps) {
        return None;
    }
    let message = format!(
        "{} goes and takes its resources with it, {}",
        phrases::resource(id),
        when.describe()
    );
    Some(Finding::new(FindingCode::CascadeDelete, message).about(id))
}

/// Argo CD looks only at an app's present destination, so it prunes nothing at the former one.
fn left_on_old_cluster(base: &AppState) -> Option<Finding> {
    let kept = base
        .applied()
        .filter(|resource| is_kept_in_sync(resource.value()));
    let ids: Vec<_> = kept.map(Resource::id).collect();
    let reason = format!("the app leaves {} for another one", base.cluster);
    (!ids.is_empty()).then(|| Outcome::Left(reason).finding(&ids))
}

fn scaled_away_claims(app: &App) -> impl Iterator<Item = Finding> {
    let when = app.timing.describe();
    app.updates().filter_map(move |update| {
        let (old, new) = (
            update.old["spec"]["replicas"].as_u64()?,
            update.new["spec"]["replicas"].as_u64()?,
        );
        if update.diff.kind != "StatefulSet"
            || new >= old
            || !deletes_claims(update.new, "whenScaled")
        {
            return None;
        }
        let id = update.diff.id();
        let message = format!(
            "{} shrinks from {old} to {new} replicas, whose spare volume claims will be deleted {}",
            phrases::resource(&id),
            when,
        );
        Some(Finding::new(FindingCode::DataLoss, message).about(&id))
    })
}

fn deletes_claims(stateful_set: &Value, event: &str) -> bool {
    let spec = &stateful_set["spec"];
    spec["persistentVolumeClaimRetentionPolicy"][event] == "Delete"
        && !spec["volumeClaimTemplates"][0].is_null()
}
