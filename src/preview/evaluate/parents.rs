//! Which apps must be rendered only to learn of their children.

use super::engine::Engine;
use super::options::Scope;
use crate::argocd::{Application, SourceOrigin};
use crate::control_plane::ListedApp;
use crate::manifest::well_known::is_kustomization;
use crate::preview::catalog::repo_references;
use crate::preview::graph::Plan;
use crate::render::Inputs;
use crate::report::{AppId, AppKind};

/// Whether the cluster's list cannot be trusted to hold the app's children as git defines them.
pub fn has_unlisted_children(engine: &Engine, plan: &Plan) -> bool {
    let (catalog, id) = (&engine.catalog, &plan.id);
    let Some(listed) = catalog.listed.get(id) else {
        return true;
    };
    let beside = listed
        .resources
        .iter()
        .filter(|it| it.namespace == id.namespace);
    if beside
        .filter_map(AppId::of_id)
        .any(|child| !catalog.listed.contains_key(&child))
    {
        return true;
    }
    let spec = &listed.object.value()["spec"];
    let has_pending_spec = plan.definition.manifests.base.spec() != Some(spec);
    if !catalog.listed_parents.contains(id) {
        // A parent that has not synced yet will create its children before the change is merged.
        let looks_like_parent =
            id.kind == AppKind::ApplicationSet || spec["destination"]["namespace"] == *id.namespace;
        return looks_like_parent && (listed.resources.is_empty() || has_pending_spec);
    }
    let is_asked_for = |child: &ListedApp| {
        AppId::of(&child.object).is_some_and(|it| engine.options.filter.spells_out(&it))
    };
    has_pending_spec
        || engine.options.scope == Scope::Audit
        || (id.kind == AppKind::Application && !is_synced_to_base(engine, listed))
        || (engine.options.scope == Scope::Named && catalog.listed_children(id).any(is_asked_for))
}

fn is_synced_to_base(engine: &Engine, app: &ListedApp) -> bool {
    app.synced_to.as_ref().is_some_and(|revisions| {
        repo_references(&app.object).iter().all(|(url, revision)| {
            let repo = engine.repo.of(url);
            let follows = repo.change.is_named_by(url) && repo.tracks(revision);
            !follows || revisions.contains(&repo.commits.base)
        })
    })
}

/// Whether anything that can be seen without a render suggests that the app yields others.
pub fn may_yield_children(engine: &Engine, app: &Application, inputs: &Inputs) -> bool {
    let files = &engine.tools.parent_files;
    let mut options = app
        .sources()
        .iter()
        .map(|it| (&it.helm, &it.kustomize, &it.directory, &it.plugin));
    options.any(|it| serde_json::to_vec(&it).is_ok_and(|text| files.mentions_app(&text)))
        || inputs.any_file(&|snapshot, path, id| {
            files.contains(snapshot, path, id) && !is_bystander(engine, app, path)
        })
        || (deploys_beside_itself(app) && is_opaque(app, inputs))
}

pub fn deploys_beside_itself(app: &Application) -> bool {
    app.spec.destination.namespace == app.namespace()
}

/// Whether the app renders files that cannot be looked through without fetching or running something.
///
/// A published chart is not counted: it nearly always points here through its values, if at all.
fn is_opaque(app: &Application, inputs: &Inputs) -> bool {
    let mut sources = app.sources().iter();
    let has_only_charts =
        sources.all(|source| source.origin() == SourceOrigin::Chart || source.path.is_empty());
    // A chart's dependencies are published charts too, and so is what a plugin around a tool adds.
    let has = |is_marker: fn(&str) -> bool| inputs.any_file(&|_, path, _| is_marker(path));
    let is_plain = || {
        has(|it| it.ends_with("Chart.yaml"))
            || (inputs.blocked().is_some() && has(is_kustomization))
    };
    (inputs.whole_tree().is_some() || (inputs.reads_elsewhere() && !has_only_charts)) && !is_plain()
}

/// A chart's folder often holds its own Application and a manual, which yield no other app.
fn is_bystander(engine: &Engine, app: &Application, path: &str) -> bool {
    let is_only_itself =
        |apps: &Vec<AppId>| matches!(apps.as_slice(), [only] if only.name == app.name());
    path.ends_with(".md")
        || engine
            .catalog
            .apps_by_file
            .get(path)
            .is_some_and(is_only_itself)
}
