//! Hands every compared app to `impact`, for the findings that span apps.

use std::sync::Arc;

use super::compare::Compared;
use super::evaluate::Pass;
use crate::argocd::{Clusters, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, Project, secret_field};
use crate::impact::{self, Assessment, Listed, State, Subject, Surroundings};
use crate::report::FindingCode;
use crate::side::{Pair, Side};

/// The assessment of each app, in the apps' order.
pub fn assess(pass: Pass<'_>, apps: &[Compared<'_>]) -> Vec<Assessment> {
    // Cluster Secrets are listed only when a cluster's name can matter, or the change edits one.
    let Pair { base, target } = pass.registries;
    let needs_secrets = pass.engine.cluster.is_none()
        || base.has_other_clusters_than(target)
        || apps.iter().any(leaves_home);
    if !needs_secrets {
        let only_home = Pair::both(Arc::new(Clusters::new([], &pass.engine.settings)));
        let assessments = assess_among(pass, apps, &only_home);
        if assessments
            .iter()
            .flat_map(|assessment| &assessment.findings)
            .all(|finding| finding.code != FindingCode::ProjectDenied)
        {
            return assessments;
        }
    }
    // Where they cannot be read, rules about names are left unjudged.
    assess_among(
        pass,
        apps,
        &Pair::from_fn(|side| pass.registries[side].clusters().unwrap_or_default()),
    )
}

fn assess_among(
    pass: Pass<'_>,
    apps: &[Compared<'_>],
    clusters: &Pair<Arc<Clusters>>,
) -> Vec<Assessment> {
    let projects: Vec<_> = apps
        .iter()
        .map(|app| Pair::from_fn(|side| project(pass, app, side)))
        .collect();
    let subjects: Vec<_> = std::iter::zip(apps, &projects)
        .map(|(app, projects)| {
            let state = |side| state(app, side, projects[side].as_ref(), &clusters[side]);
            Subject {
                id: &app.outcome.plan.id,
                parent: app.outcome.plan.parent.as_ref(),
                base: state(Side::Base),
                target: state(Side::Target),
                comparison: &app.comparison,
            }
        })
        .collect();
    let surroundings = Surroundings {
        settings: &pass.engine.settings,
        listed: pass
            .engine
            .catalog
            .listed
            .values()
            .map(|listed| Listed {
                object: &listed.object,
                resources: &listed.resources,
            })
            .collect(),
        project_repositories: &|project| project_repositories(pass, project),
    };
    impact::assess(&subjects, &surroundings)
}

fn state<'a>(
    app: &'a Compared<'_>,
    side: Side,
    project: Option<&'a Project>,
    clusters: &'a Clusters,
) -> Option<State<'a>> {
    let place = app.outcome.render(side).map(|render| &render.place);
    Some(State {
        object: app.outcome.plan.definition.manifests[side].as_ref()?,
        resources: app.desired[side]
            .was_produced
            .then_some(&app.desired[side].managed),
        served: place
            .filter(|place| place.cluster.is_ok())
            .map(|place| &*place.served),
        project,
        clusters,
    })
}

fn project(pass: Pass<'_>, app: &Compared<'_>, side: Side) -> Option<Project> {
    let manifest = app.outcome.plan.definition.manifests[side].as_ref()?;
    let name = manifest.value()["spec"]["project"]
        .as_str()
        .filter(|name| !name.is_empty())
        .unwrap_or("default");
    let registry = &pass.registries[side];
    (!registry.lacks_project(name)).then(|| registry.project(name))
}

/// Whether a side deploys to a cluster that only its Secret can identify.
fn leaves_home(app: &Compared<'_>) -> bool {
    let manifests = app.outcome.plan.definition.manifests.iter().flatten();
    let mut destinations =
        manifests.filter_map(|manifest| manifest.value()["spec"].get("destination"));
    destinations.any(|to| to["server"] != IN_CLUSTER_SERVER && to["name"] != IN_CLUSTER_NAME)
}

fn project_repositories(pass: Pass<'_>, project: &str) -> Vec<String> {
    let namespace = &pass.engine.settings.namespace;
    let secrets = pass
        .engine
        .cluster
        .iter()
        .flat_map(|cluster| cluster.argocd_secrets(namespace, &["repository"]));
    let scoped = secrets
        .flatten()
        .filter(|secret| secret_field(secret, "project").as_deref() == Some(project));
    scoped
        .filter_map(|secret| secret_field(&secret, "url"))
        .collect()
}
