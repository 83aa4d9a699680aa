//! Compares a node's target side with what its cluster holds.

use serde_json::{Value, json};

use super::compare::Comparer;
use super::definition::node_id;
use super::desired::Desired;
use super::outcome::{Outcome, RenderedApp};
use super::pair::Pair;
use crate::diff::{self, Comparison};
use crate::error::{Error, Result};
use crate::live::Request;
use crate::manifest::Resource;
use crate::report::{AppKind, Mode, Origin};

pub fn compare(
    comparer: &Comparer<'_>,
    outcome: &Outcome,
    desired: &Pair<Desired>,
) -> Result<Comparison> {
    match (outcome.plan.id.kind, outcome.latest_render()) {
        (AppKind::ApplicationSet, _) => Ok(generated_apps(comparer, outcome, desired)),
        (AppKind::Application, Some(latest)) => resources(comparer, outcome, latest, desired),
        (AppKind::Application, None) => Ok(Comparison::default()),
    }
}

fn resources(
    comparer: &Comparer<'_>,
    outcome: &Outcome,
    latest: &RenderedApp,
    desired: &Pair<Desired>,
) -> Result<Comparison> {
    let engine = comparer.pass.engine;
    let listed = engine.catalog.listed.get(&outcome.plan.id);
    comparer.differ.compare(Request {
        app: &latest.app,
        cluster: latest.place.cluster.as_ref().map_err(Error::clone)?,
        server: &latest.place.destination.server,
        filter: &engine.resource_filter,
        base: &desired.base.managed,
        target: &desired.target.managed,
        recorded: listed.map_or(&[], |listed| &listed.resources),
        options: &comparer.options.diff,
        server_side: comparer.options.mode == Mode::ServerSide,
    })
}

/// A set's controller replaces what it writes, so its apps are compared whole.
fn generated_apps(
    comparer: &Comparer<'_>,
    outcome: &Outcome,
    desired: &Pair<Desired>,
) -> Comparison {
    let options = &comparer.options.diff;
    let [base, target] = [&desired.base, &desired.target]
        .map(|side| Vec::from_iter(side.managed.iter().map(written_part)));
    let generated: std::collections::BTreeSet<_> = target.iter().filter_map(node_id).collect();
    let listed = comparer.pass.engine.catalog.listed.iter();
    let owned = listed.filter(|(id, listed)| {
        listed.parent.as_ref() == Some(&outcome.plan.id) || generated.contains(id)
    });
    let live: Vec<_> = owned
        .map(|(_, listed)| written_part(&listed.object))
        .collect();

    let mut comparison = diff::compare(&live, &target, options);
    let (edited, drifted) = (
        diff::compare(&base, &target, options),
        diff::compare(&live, &base, options),
    );
    for resource in &mut comparison.resources {
        let id = resource.id();
        let touches = |other: &Comparison, pointer: &str| {
            let mut same = other.resources.iter().filter(|one| one.id() == id);
            same.any(|one| {
                one.changes.is_empty()
                    || one
                        .changes
                        .iter()
                        .any(|change| overlap(&change.pointer, pointer))
            })
        };
        let origin = |pointer: &str| match (touches(&edited, pointer), touches(&drifted, pointer)) {
            (true, true) if !pointer.is_empty() => Origin::Conflict,
            (true, _) => Origin::Change,
            (false, _) => Origin::Drift,
        };
        resource.origin = origin("");
        for change in &mut resource.changes {
            change.origin = origin(&change.pointer);
        }
    }
    comparison
}

fn overlap(one: &str, other: &str) -> bool {
    one.split('/').zip(other.split('/')).all(|(a, b)| a == b)
}

/// The fields of an Application that its set writes.
fn written_part(app: &Resource) -> Resource {
    let object = app.value();
    let metadata = ["name", "namespace", "labels", "annotations", "finalizers"].into_iter();
    let metadata: Value = metadata
        .filter_map(|key| Some((key, object["metadata"].get(key)?.clone())))
        .collect();
    Resource::new(json!({
        "apiVersion": app.api_version(),
        "kind": app.kind(),
        "metadata": metadata,
        "spec": object["spec"],
    }))
}
