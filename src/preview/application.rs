//! An Application as a node: whether the change reaches it, and its render on each side.

use std::sync::Arc;

use super::engine::Goal;
use super::evaluate::{Pass, find_children};
use super::outcome::{Outcome, Product, RenderedApp};
use super::place::Place;
use super::selection::{self, Selection};
use super::submodules::AppSources;
use super::{discovery, rendered_files};
use crate::argocd::{Application, Source};
use crate::error::Result;
use crate::manifest::Resource;
use crate::render::{Inputs, Job, Rendered};
use crate::side::{Pair, Side};

pub fn evaluate(pass: Pass<'_>, outcome: &mut Outcome) {
    let manifests = &outcome.plan.definition.manifests;
    let base = manifests.base.as_ref().map(parse);
    let target = match manifests.base == manifests.target {
        true => base.clone(),
        false => manifests.target.as_ref().map(parse),
    };
    let apps = Pair { base, target };
    let selection = selection::select(pass, &apps, outcome);
    if let Some(sides) = sides_to_render(pass, &apps, &selection, outcome) {
        let _task = pass.engine.progress.task(&outcome.plan.id);
        let product = |side| {
            apps[side]
                .clone()
                .map(|app| Ok(Product::Rendered(Arc::new(render(pass, app?, side)?))))
        };
        outcome.products = match sides {
            RenderSides::Both => Pair::in_parallel(product),
            RenderSides::TargetAsBoth => Pair::both(product(Side::Target)),
        };
        find_children(pass, outcome);
    }
    outcome.rendered_files = rendered_files::of(pass.engine, &selection, outcome);
}

fn parse(manifest: &Resource) -> Result<Application> {
    Application::parse(manifest).map_err(|error| error.context("Argo CD would refuse this spec"))
}

enum RenderSides {
    Both,
    /// The sides cannot differ, or nothing depends on how they do.
    TargetAsBoth,
}

fn sides_to_render(
    pass: Pass<'_>,
    apps: &Pair<Option<Result<Application>>>,
    selection: &Selection,
    outcome: &Outcome,
) -> Option<RenderSides> {
    let plan = &outcome.plan;
    let may_be_parent =
        || plan.has_listed_children || discovery::may_yield_children(pass.engine, apps, selection);
    let reported = outcome.is_selected() && plan.wanted && pass.goal != Goal::Select;
    // Files from elsewhere were not looked through, and a remote base in them can lead back here.
    let may_lead_back = reported
        && !selection.is_blocked
        && selection
            .inputs
            .latest()
            .is_some_and(Inputs::reads_elsewhere);
    if !selection.may_differ && !may_lead_back {
        let needed = reported
            || (outcome.is_selected() && may_be_parent())
            || (discovery::children_are_unlisted(pass.engine, plan) && may_be_parent());
        return (needed && !selection.is_blocked).then_some(RenderSides::TargetAsBoth);
    }
    match pass.goal {
        Goal::Compare if reported => Some(RenderSides::Both),
        _ if may_be_parent() => Some(RenderSides::Both),
        _ => reported.then_some(RenderSides::TargetAsBoth),
    }
}

fn render(pass: Pass<'_>, app: Application, side: Side) -> Result<RenderedApp> {
    app.validate()?;
    let place = pass
        .engine
        .places
        .get(&app.spec.destination, &pass.registries[side]);
    let rendered = with_job(pass, &app, &place, side, |job| {
        pass.engine.renderer.render(job)
    })?;
    Ok(RenderedApp {
        app,
        place,
        rendered,
    })
}

/// A second, independent render, to tell what varies by itself.
pub fn render_again(pass: Pass<'_>, first: &RenderedApp, side: Side) -> Result<Rendered> {
    with_job(pass, &first.app, &first.place, side, |job| {
        pass.engine.renderer.render_again(job)
    })
}

fn with_job<T>(
    pass: Pass<'_>,
    app: &Application,
    place: &Place,
    side: Side,
    work: impl FnOnce(&Job<'_>) -> T,
) -> T {
    let engine = pass.engine;
    let project = pass.registries[side].project(app.project());
    let sources = AppSources {
        engine,
        app,
        registry: &pass.registries[side],
        side,
    };
    // Downloads wait on the network, so they take no slot. The render reports their errors.
    for source in app
        .sources()
        .iter()
        .filter(|source| source.yields_manifests())
    {
        let _ = sources.checkout(source);
    }
    let _slot = engine.render_slots.acquire();
    work(&Job {
        app,
        project: &project,
        side,
        capabilities: &place.capabilities,
        local: &|source: &Source| sources.followed(source),
        locate: &|source: &Source| sources.checkout(source),
    })
}
