//! Hands every compared app to `impact`, for the findings that span apps.

use std::sync::Arc;

use super::compare::Compared;
use crate::argocd::lifecycle::Release;
use crate::argocd::{Clusters, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, Project};
use crate::control_plane::Listing;
use crate::impact::{self, Assessment, Listed, State, Subject, Surroundings};
use crate::preview::evaluate::{Pass, RenderedApp};
use crate::preview::graph::project_of;
use crate::report::FindingCode;
use crate::side::{Pair, Side};

/// The assessment of each app, in the apps' order, if `merged` is what git comes to hold.
pub fn assess(pass: Pass<'_>, apps: &[Compared<'_>], merged: Side) -> Vec<Assessment> {
    // A running Argo CD is asked for its clusters only when a name can matter, or the change edits one.
    let Pair { base, target } = pass.setups;
    if pass.engine.plane.apps().is_some()
        && !base.has_other_clusters_than(target)
        && !apps.iter().any(deploys_remotely)
    {
        let in_cluster_alone = Pair::both(Arc::new(Clusters::new([], pass.engine.settings())));
        let assessments = assess_among(pass, apps, merged, &in_cluster_alone);
        if assessments
            .iter()
            .flat_map(|it| &it.findings)
            .all(|it| it.code != FindingCode::ProjectDenied)
        {
            return assessments;
        }
    }
    // Where they cannot be read, rules about names are left unjudged.
    assess_among(
        pass,
        apps,
        merged,
        &Pair::from_fn(|side| pass.setups[side].clusters().unwrap_or_default()),
    )
}

fn assess_among(
    pass: Pass<'_>,
    apps: &[Compared<'_>],
    merged: Side,
    clusters: &Pair<Arc<Clusters>>,
) -> Vec<Assessment> {
    let projects = Vec::from_iter(
        apps.iter()
            .map(|app| Pair::from_fn(|side| project(pass, app, side))),
    );
    let subjects = Vec::from_iter(std::iter::zip(apps, &projects).map(|(app, projects)| {
        let state = |side| state(pass, app, side, projects[side].as_ref(), &clusters[side]);
        Subject {
            id: app.outcome.id(),
            parent: app.outcome.plan.parent.as_ref(),
            base: state(Side::Base),
            target: state(merged),
            comparison: &app.comparison,
            marked_definitions: marked_definitions(app),
        }
    }));
    let listed = pass.engine.catalog.listed.values();
    let surroundings = Surroundings {
        settings: pass.engine.settings(),
        jq: &pass.engine.tools.jq,
        listed: listed
            .map(|app| Listed {
                object: &app.object,
                resources: &app.resources,
            })
            .collect(),
        project_repositories: &|project| match pass.engine.plane.repositories_of(project) {
            Listing::All(urls) | Listing::Some(urls) => Some(urls),
            Listing::Unreadable(_) => None,
        },
    };
    impact::assess(&subjects, &surroundings)
}

fn state<'a>(
    pass: Pass<'_>,
    app: &'a Compared<'_>,
    side: Side,
    project: Option<&'a Project>,
    clusters: &'a Clusters,
) -> Option<State<'a>> {
    let definition = &app.outcome.plan.definition;
    // A file that no longer parses leaves its app as it is.
    let kept = || {
        definition
            .manifests
            .base
            .object()
            .filter(|_| !definition.is_removed())
    };
    let render = app.outcome.render(side);
    Some(State {
        object: definition.manifests[side].object().or_else(kept)?,
        resources: app.desired[side].ready().map(|it| &it.managed[..]),
        served: render
            .and_then(|it| it.destination.served())
            .map(|it| &**it),
        release: render.and_then(|it| release(pass, it)),
        guesses_apis: render.is_some_and(|it| {
            it.rendered.uses_capabilities && it.destination.capabilities.api_versions.is_empty()
        }),
        project,
        clusters,
    })
}

/// A cluster that is out of reach is taken to be like Argo CD's own, which is no ground for an error.
fn release(pass: Pass<'_>, app: &RenderedApp) -> Option<Release> {
    let told = &app.destination.capabilities;
    let is_guess = app.destination.served().is_none()
        && told.kube_version == pass.engine.plane.default_capabilities().kube_version;
    told.release().filter(|_| !is_guess)
}

/// The namespace is gone from the compared resources, so the render is read again where it matters.
fn marked_definitions(app: &Compared<'_>) -> Vec<String> {
    const KIND: &str = "CustomResourceDefinition";
    let removes_one = (app.comparison.unfiltered()).any(|it| it.kind == KIND && it.new.is_none());
    let base = app.outcome.render(Side::Base).filter(|_| removes_one);
    let resources = base
        .and_then(|it| it.rendered.resources().ok())
        .into_iter()
        .flatten();
    let marked = resources.filter(|it| it.kind() == KIND && !it.namespace().is_empty());
    marked.map(|it| it.name().to_owned()).collect()
}

fn project(pass: Pass<'_>, app: &Compared<'_>, side: Side) -> Option<Project> {
    let definition = &app.outcome.plan.definition;
    let name = project_of(
        definition.manifests[side]
            .object()
            .or(definition.objects().next())?,
    );
    (!pass.setups[side].lacks_project(name)).then(|| pass.setups[side].project(name))
}

/// Whether a side deploys to a cluster that only its Secret can identify.
fn deploys_remotely(app: &Compared<'_>) -> bool {
    let objects = app.outcome.plan.definition.objects();
    let mut destinations = objects.filter_map(|object| object.value()["spec"].get("destination"));
    destinations.any(|to| to["server"] != IN_CLUSTER_SERVER && to["name"] != IN_CLUSTER_NAME)
}
