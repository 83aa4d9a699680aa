//! Which apps must be rendered only to learn of their children.

use super::definition::node_kind;
use super::engine::Engine;
use super::marks::has_mark;
use super::outcome::Plan;
use super::selection::Selection;
use crate::argocd::{Application, SourceOrigin};
use crate::error::Result;
use crate::manifest::ResourceId;
use crate::render::Inputs;
use crate::report::{AppId, AppKind};
use crate::side::{Pair, Side};

/// Whether the cluster's list cannot be trusted to hold the node's children.
pub fn children_are_unlisted(engine: &Engine, plan: &Plan) -> bool {
    let Some(listed) = engine.catalog.listed.get(&plan.id) else {
        return true;
    };
    let mut managed = listed.resources.iter();
    if managed.any(|resource| is_missing_child(engine, &plan.id, resource)) {
        return true;
    }
    // A parent that has not synced yet will create its children before the change is merged.
    let destination = &listed.object.value()["spec"]["destination"]["namespace"];
    let looks_like_parent =
        plan.id.kind == AppKind::ApplicationSet || *destination == *plan.id.namespace;
    looks_like_parent && !plan.has_listed_children && listed.resources.is_empty()
}

/// Whether a parent's status names an app beside it that it has yet to create.
fn is_missing_child(engine: &Engine, parent: &AppId, resource: &ResourceId) -> bool {
    let is_missing = |kind| {
        !engine.catalog.listed.contains_key(&AppId {
            kind,
            namespace: resource.namespace.clone(),
            name: resource.name.clone(),
        })
    };
    resource.namespace == parent.namespace
        && node_kind(&resource.group, &resource.kind).is_some_and(is_missing)
}

pub fn may_yield_children(
    engine: &Engine,
    apps: &Pair<Option<Result<Application>>>,
    selection: &Selection,
) -> bool {
    [Side::Target, Side::Base].into_iter().any(|side| {
        let (Some(Ok(app)), Some(inputs)) = (&apps[side], &selection.inputs[side]) else {
            return false;
        };
        let in_files = |inputs: &Inputs| {
            inputs.any_file(&|snapshot, path, id| {
                engine.marked_files.contains(snapshot, path, id) && !is_bystander(engine, app, path)
            })
        };
        options_have_mark(app)
            || in_files(inputs)
            || selection.pinned_inputs.as_ref().is_some_and(in_files)
            || (is_opaque(app, inputs) && app.spec.destination.namespace == app.namespace())
    })
}

/// Whether the app renders files that cannot be looked through without fetching or running something.
///
/// A published chart is not counted: it can point at this repository only if its values do.
fn is_opaque(app: &Application, inputs: &Inputs) -> bool {
    let only_charts = app
        .sources()
        .iter()
        .all(|source| source.origin() == SourceOrigin::Chart || source.path.is_empty());
    inputs.whole_tree().is_some() || (inputs.reads_elsewhere() && !only_charts)
}

fn options_have_mark(app: &Application) -> bool {
    app.sources().iter().any(|source| {
        let options = (
            &source.helm,
            &source.kustomize,
            &source.directory,
            &source.plugin,
        );
        serde_json::to_vec(&options).is_ok_and(|text| has_mark(&text))
    })
}

/// A chart's folder often holds its own Application and a manual, which yield no other app.
fn is_bystander(engine: &Engine, app: &Application, path: &str) -> bool {
    let is_only_itself =
        |apps: &Vec<AppId>| matches!(apps.as_slice(), [only] if only.name == app.name());
    path.ends_with(".md") || engine.apps_by_file.get(path).is_some_and(is_only_itself)
}
