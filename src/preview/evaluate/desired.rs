//! From a tool's output to the resources that Argo CD would manage.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::json;

use super::engine::Engine;
use super::outcome::{Outcome, Output, RenderedApp};
use crate::argocd;
use crate::argocd::tracking::{self, Tracking};
use crate::control_plane::Access;
use crate::error::{Error, Result};
use crate::manifest::{Resource, ResourceId};
use crate::preview::catalog::{Bootstrap, Kinds, cluster_scoped_kind};
use crate::render::Rendered;
use crate::side::{Pair, Side};

#[derive(Clone, Default)]
pub struct Desired {
    pub managed: Vec<Resource>,
    /// What `argocd-cm` tells Argo CD to leave alone.
    pub excluded: Vec<Resource>,
    /// Rendered more than once. The last copy wins.
    pub repeated: Vec<ResourceId>,
}

pub fn of(engine: &Engine, output: &Output) -> Result<Desired> {
    match output {
        Output::Rendered(app) => resources(engine, app, &app.rendered),
        Output::Generated(apps) => Ok(Desired {
            managed: apps.clone(),
            ..Desired::default()
        }),
    }
}

/// What a sync of each side applies: its resources, and the namespace whose metadata it manages.
///
/// That namespace is never pruned, so the base has it only where the target does.
pub fn applied<'a>(outcome: &Outcome, managed: Pair<&'a [Resource]>) -> Pair<Cow<'a, [Resource]>> {
    let mut applied = managed.map(Cow::from);
    let app = |side| outcome.render(side).map(|render| &render.app);
    let has = |resources: &[Resource], wanted: &Resource| {
        let mut namespaces = resources.iter().filter(|it| it.is("", "Namespace"));
        namespaces.any(|it| it.name() == wanted.name())
    };
    let Some(namespace) = app(Side::Target).and_then(|app| app.managed_namespace()) else {
        return applied;
    };
    if has(&applied.target, &namespace) {
        return applied;
    }
    let base = app(Side::Base).filter(|base| base.spec.destination.namespace == namespace.name());
    if let Some(base) = base.filter(|_| !has(&applied.base, &namespace)) {
        let mut bare = namespace.clone();
        bare.value_mut()["metadata"] = json!({"name": namespace.name()});
        applied
            .base
            .to_mut()
            .push(base.managed_namespace().unwrap_or(bare));
    }
    applied.target.to_mut().push(namespace);
    applied
}

pub fn resources(engine: &Engine, app: &RenderedApp, rendered: &Rendered) -> Result<Desired> {
    let mut desired = Desired::default();
    let (platforms, is_base) = (&app.platforms, app.side == Side::Base);
    if let Some(problem) = platforms.new_problem().filter(|_| !is_base) {
        return Err(problem.clone());
    }
    let own = &platforms.sides[app.side];
    let shows_label = app.app.project() != Bootstrap::PROJECT
        && own.tracking.added_label() != platforms.sides[app.side.other()].tracking.added_label();
    let mut positions = HashMap::new();
    let resources = rendered.resources()?;
    let own_kinds = Kinds::from_iter(
        resources
            .iter()
            .filter_map(|it| cluster_scoped_kind(it.value())),
    );
    for mut resource in resources {
        check_markable(&resource, &own.tracking)?;
        if !is_namespaced(engine, app, &resource, &own_kinds) {
            resource.set_namespace("");
        } else if resource.namespace().is_empty() {
            resource.set_namespace(&app.app.spec.destination.namespace);
        }
        let (group, kind, server) = (resource.group(), resource.kind(), &app.destination.server);
        if platforms.filter.excludes(group, kind, server) {
            desired.excluded.push(resource);
            continue;
        }
        // Argo CD only starts to manage it. One that it stops managing stays, so that is no removal.
        if is_base && own.filter.excludes(group, kind, server) {
            continue;
        }
        if shows_label && !resource.is_crd() {
            let instance = app.app.instance_name(&own.settings.namespace);
            own.tracking.stamp(&mut resource, &instance, "");
            tracking::remove_annotations(resource.value_mut());
        }
        let end = desired.managed.len();
        // Objects that have only a generateName never collide.
        let position = match resource.name().is_empty() {
            true => end,
            false => *positions.entry(resource.id()).or_insert(end),
        };
        match desired.managed.get_mut(position) {
            Some(earlier) => desired
                .repeated
                .push(std::mem::replace(earlier, resource).id()),
            None => desired.managed.push(resource),
        }
    }
    desired.repeated.sort();
    desired.repeated.dedup();
    Ok(desired)
}

/// Where no cluster is asked, the app's own CRDs and the repository's tell of custom kinds.
fn is_namespaced(
    engine: &Engine,
    app: &RenderedApp,
    resource: &Resource,
    own_kinds: &Kinds,
) -> bool {
    let (group, kind) = (resource.group(), resource.kind());
    let is_custom = matches!(
        app.destination.access,
        Access::NotAsked | Access::Reached(None, _)
    ) && group.contains('.')
        && group != argocd::GROUP;
    let is_cluster_scoped = || {
        own_kinds.contains(&(group.to_owned(), kind.to_owned()))
            || engine.tools.scopes.is_cluster_scoped(group, kind)
    };
    app.destination.capabilities.is_namespaced(group, kind) && !(is_custom && is_cluster_scoped())
}

/// Argo CD fails the whole app when a map that it adds its tracking mark to is not all strings.
fn check_markable(resource: &Resource, tracking: &Tracking) -> Result<()> {
    if resource.is_crd() {
        return Ok(());
    }
    for map in tracking.marked_maps() {
        let mut entries = resource.value()["metadata"][map]
            .as_object()
            .into_iter()
            .flatten();
        if let Some((key, _)) = entries.find(|(_, value)| !value.is_string()) {
            let (kind, name) = (resource.kind(), resource.name());
            let message = format!(
                "{key} in the {map} of {kind} {name} is not a string, which Argo CD refuses"
            );
            return Err(Error::new(message).with_hint("put the value in quotes"));
        }
    }
    Ok(())
}
