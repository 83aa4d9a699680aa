//! Renders an Application's sides. A source that fails costs only its own manifests.

use std::sync::Arc;

use super::destination::DestinationCluster;
use super::engine::Pass;
use super::outcome::{Notes, Output, RenderedApp, State};
use super::sources::AppSources;
use crate::argocd::{Application, Capabilities, Source};
use crate::error::{Error, Result};
use crate::preview::select::Action;
use crate::render::{Job, Rendered};
use crate::report::ErrorSide;
use crate::side::{Pair, Side};

/// For an app whose sides differ in nothing but the version of Kubernetes. It is rendered again
/// only if it can tell.
pub fn across_upgrade(
    pass: Pass<'_>,
    apps: &Pair<State<Application>>,
    notes: &mut Notes,
) -> Pair<State<Output>> {
    let base = apps.base.and_then(|app| render(pass, app, Side::Base, &[]));
    let is_blind =
        |it: &&RenderedApp| !it.rendered.uses_capabilities && !it.rendered.checks_kube_version;
    let Some(rendered) = base.rendered().filter(is_blind) else {
        return outputs(pass, apps, Action::RenderBoth, notes);
    };
    let target = RenderedApp {
        side: Side::Target,
        destination: destination(pass, &rendered.app, Side::Target),
        ..rendered.clone()
    };
    Pair {
        base,
        target: State::Ready(Output::Rendered(Arc::new(target))),
    }
}

pub(super) fn destination(
    pass: Pass<'_>,
    app: &Application,
    side: Side,
) -> Arc<DestinationCluster> {
    let destinations = &pass.engine.tools.destinations;
    destinations.get(&app.spec.destination, &pass.setups[side], side)
}

pub fn outputs(
    pass: Pass<'_>,
    apps: &Pair<State<Application>>,
    action: Action,
    notes: &mut Notes,
) -> Pair<State<Output>> {
    let render_without = |left_out: &Pair<Vec<usize>>| {
        let output = |side| apps[side].and_then(|app| render(pass, app, side, &left_out[side]));
        match action {
            Action::Skip | Action::Blocked => Pair::default(),
            Action::DiscoverChildren | Action::RenderTarget => Pair::both(output(Side::Target)),
            Action::RenderBoth | Action::Probe => Pair::in_parallel(output),
        }
    };
    let whole = render_without(&Pair::default());
    let has_several = |side: Side| {
        apps[side]
            .ready()
            .is_some_and(|app| yielding(app).count() > 1)
    };
    let fails = |side: Side| {
        whole[side].error().is_some()
            || whole[side]
                .rendered()
                .is_some_and(|it| it.rendered.resources().is_err())
    };
    if !has_several(Side::Target)
        || !(fails(Side::Target) || whole.base.error().is_some_and(Error::is_unavailable))
    {
        return whole;
    }
    let failures = Pair::from_fn(|side| match (apps[side].ready(), side, action) {
        (None, ..) | (_, Side::Base, Action::DiscoverChildren | Action::RenderTarget) => Vec::new(),
        (Some(app), ..) => failing_sources(pass, app, side),
    });
    let left_out = Pair::from_fn(|side| left_out(apps, &failures, side));
    let is_all =
        |app: &Application| yielding(app).all(|(index, _)| left_out.target.contains(&index));
    if left_out.target.is_empty() || apps.target.ready().is_some_and(is_all) {
        return whole;
    }
    for (side, failures) in [
        (ErrorSide::Base, failures.base),
        (ErrorSide::Target, failures.target),
    ] {
        failures
            .into_iter()
            .for_each(|(_, error)| notes.fail(side, error));
    }
    render_without(&left_out)
}

fn yielding(app: &Application) -> impl Iterator<Item = (usize, &Source)> {
    app.sources()
        .iter()
        .enumerate()
        .filter(|(_, source)| source.yields_manifests())
}

fn failing_sources(pass: Pass<'_>, app: &Application, side: Side) -> Vec<(usize, Error)> {
    let failure = |(index, _)| {
        let others = Vec::from_iter((0..app.sources().len()).filter(|other| *other != index));
        let output = State::from(render(pass, app, side, &others));
        let unparsed = || output.rendered()?.rendered.resources().err();
        Some((index, output.error().cloned().or_else(unparsed)?))
    };
    yielding(app).filter_map(failure).collect()
}

/// A source that fails on one side is left out of both, or its manifests would seem to come or go.
fn left_out(
    apps: &Pair<State<Application>>,
    failures: &Pair<Vec<(usize, Error)>>,
    side: Side,
) -> Vec<usize> {
    let sources = |side: Side| apps[side].ready().map_or(&[][..], Application::sources);
    let (own, others) = (sources(side), sources(side.other()));
    let counterpart = |index: usize| {
        let failed = &others[index];
        let is_same = |it: &Source| {
            (&it.repo_url, &it.path, &it.chart) == (&failed.repo_url, &failed.path, &failed.chart)
        };
        let at_same_place = own.get(index).filter(|_| own.len() == others.len());
        match at_same_place.is_some_and(is_same) {
            true => Some(index),
            false => own
                .iter()
                .position(is_same)
                .or(at_same_place.map(|_| index)),
        }
    };
    let there = failures[side.other()]
        .iter()
        .filter_map(|(index, _)| counterpart(*index));
    failures[side]
        .iter()
        .map(|(index, _)| *index)
        .chain(there)
        .collect()
}

fn render(pass: Pass<'_>, app: &Application, side: Side, left_out: &[usize]) -> Result<Output> {
    let rendered = render_sources(pass, app, side, left_out)?;
    Ok(Output::Rendered(Arc::new(rendered)))
}

/// Renders an app without evaluating it, so it is neither selected nor followed.
pub fn render_whole(pass: Pass<'_>, app: &Application, side: Side) -> Result<RenderedApp> {
    render_sources(pass, app, side, &[])
}

fn render_sources(
    pass: Pass<'_>,
    app: &Application,
    side: Side,
    left_out: &[usize],
) -> Result<RenderedApp> {
    app.validate()?;
    let (platforms, destination) = (pass.platforms(), destination(pass, app, side));
    let rendered = with_job(pass, app, &destination, side, left_out, |job| {
        platforms.sides[side].renderer.render(job)
    })?;
    Ok(RenderedApp {
        app: app.clone(),
        side,
        platforms,
        destination,
        rendered,
        failed_sources: left_out.to_vec(),
    })
}

/// A second, independent render, to tell what varies by itself.
pub fn render_again(pass: Pass<'_>, first: &RenderedApp, side: Side) -> Result<Rendered> {
    let renderer = &first.platforms.sides[side].renderer;
    with_job(
        pass,
        &first.app,
        &first.destination,
        side,
        &first.failed_sources,
        |job| renderer.render_again(job),
    )
}

pub(super) fn with_job<T>(
    pass: Pass<'_>,
    app: &Application,
    destination: &DestinationCluster,
    side: Side,
    left_out: &[usize],
    work: impl FnOnce(&Job<'_>) -> T,
) -> T {
    let sources = AppSources::new(pass, app, side);
    // Downloads wait on the network, so they take no slot. The render reports their errors.
    for (_, source) in yielding(app) {
        let _ = sources.checkout(source);
    }
    let _slot = pass.engine.tools.render_slots.acquire();
    let none = Capabilities::default();
    work(&Job {
        app,
        project: &sources.repositories.trusted_project(),
        side,
        // The hydrator renders for no cluster in particular.
        capabilities: match app.spec.source_hydrator {
            Some(_) => &none,
            None => &destination.capabilities,
        },
        left_out,
        local: &|source: &Source| sources.followed(source),
        locate: &|source: &Source| sources.checkout(source),
    })
}
