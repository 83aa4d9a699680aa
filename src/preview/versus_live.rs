//! Compares a node's target side with what its cluster holds.

use serde_json::{Value, json};

use super::compare::Comparer;
use super::definition::node_id;
use super::desired::{self, Desired};
use super::outcome::{Outcome, RenderedApp};
use crate::diff::Comparison;
use crate::error::{Error, Result};
use crate::live::{self, Request};
use crate::manifest::Resource;
use crate::report::{AppKind, Mode};
use crate::side::{Pair, Side};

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
    // What the base put in another cluster says nothing about drift in this one.
    let server = &latest.place.destination.server;
    let has_moved = outcome
        .render(Side::Base)
        .is_some_and(|base| base.place.destination.server != *server);
    let target_again = match latest.rendered.may_vary {
        true => comparer.second_render(outcome, Side::Target),
        false => Vec::new(),
    };
    let applied = desired::applied(outcome, desired);
    comparer.differ.compare(Request {
        app: &latest.app,
        cluster: latest.place.cluster.as_ref().map_err(Error::clone)?,
        server,
        filter: &engine.resource_filter,
        base: if has_moved { &[] } else { &applied.base },
        target: &applied.target,
        target_again: &target_again,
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
    live::compare_replaced(&live, &base, &target, options)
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
