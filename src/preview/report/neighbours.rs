//! Hands the compared apps to `reach`, with the other apps that deploy where they do.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::compare::Compared;
use crate::argocd::{
    Application, Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, decode, hooks, sync_options,
};
use crate::impact::Assessment;
use crate::manifest::{Resource, ResourceId};
use crate::preview::catalog::{Manager, repo_references};
use crate::preview::evaluate::{Outcome, Pass, State, desired, render_whole};
use crate::report::{AppKind, Finding, FindingCode, Prune, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::{count, some_of};
use crate::{parallel, reach};

/// How many apps that the change does not reach are rendered to see what they name.
const MOST_NEIGHBOURS: usize = 250;
/// How many of those may need a download.
const MOST_REMOTE: usize = 20;

/// Namespaces by cluster.
type Places<'a> = BTreeMap<String, BTreeSet<&'a str>>;

struct Neighbour<'a> {
    outcome: &'a Outcome,
    object: &'a Resource,
    cluster: String,
}

/// The findings of each compared app, of which the first `shown` are in the report.
/// The warnings say which neighbours were not looked at.
pub fn findings(
    pass: Pass<'_>,
    outcomes: &[Outcome],
    compared: &[Compared<'_>],
    assessments: &[Assessment],
    shown: usize,
) -> (Vec<Vec<Finding>>, Vec<Warning>) {
    let (mut apps, mut known, mut places) = (Vec::new(), HashSet::new(), Places::new());
    for (index, (one, assessment)) in std::iter::zip(compared, assessments).enumerate() {
        let app = changed_app(pass, one, assessment);
        known.extend(app.is_some().then(|| one.outcome.id()));
        let mut app = app.unwrap_or_default();
        app.is_shown = index < shown;
        let namespaces = reach::namespaces_to_search(&app);
        if app.is_shown && !namespaces.is_empty() {
            let of_cluster = places.entry(app.cluster.clone()).or_default();
            of_cluster.extend(namespaces);
        }
        apps.push(app);
    }
    // The cluster's copy of an app counts only where nothing else defines it.
    let mut others = Vec::from_iter(outcomes.iter().take_while(|_| !places.is_empty()));
    others.sort_by_key(|it| it.plan.definition.manager == Manager::ClusterAsFallback);
    others.retain(|it| known.insert(it.id()));
    let neighbours = others.iter().filter_map(|it| neighbour(pass, it, &places));
    let (neighbours, beyond) = within_limits(pass, neighbours);

    let threads = pass.engine.options.concurrency;
    let rendered = parallel::map(&neighbours, threads, |it| resources(pass, it));
    let mut failed = Vec::new();
    for (neighbour, resources) in std::iter::zip(&neighbours, &rendered) {
        let name = &neighbour.outcome.id().name;
        match resources {
            Some(resources) => apps.push(reach::App {
                name,
                cluster: neighbour.cluster.clone(),
                resources: Pair::both(resources),
                ..reach::App::default()
            }),
            None => failed.push(name.as_str()),
        }
    }
    let mut findings = reach::findings(&apps);
    findings.truncate(compared.len());
    (findings, unseen(&beyond, &failed))
}

/// `None` for a set, and for an app whose target side is not at hand.
fn changed_app<'a>(
    pass: Pass<'_>,
    compared: &'a Compared<'_>,
    assessment: &Assessment,
) -> Option<reach::App<'a>> {
    let outcome = compared.outcome;
    let latest = &outcome.latest_render()?.app;
    let cluster_on = |side| {
        let destination = &outcome.render(side)?.app.spec.destination;
        Some(cluster_of(pass, destination, side))
    };
    let clusters = Pair::from_fn(cluster_on);
    let mut resources = compared.managed();
    match (&compared.desired.base, &compared.desired.target) {
        (_, State::Failed(_) | State::NotAskedFor) => return None,
        (State::Failed(_) | State::NotAskedFor, _) => resources.base = resources.target,
        // Nothing is pruned on the cluster that it leaves.
        _ if clusters.target.is_some() && clusters.base != clusters.target => resources.base = &[],
        _ => {}
    }
    let diffs = Vec::from_iter(compared.comparison.unfiltered());
    let never_prunes = outcome.render(Side::Target).is_some()
        && latest.automated_sync().is_some_and(|it| !it.prune);
    let gone = diffs.iter().filter_map(|diff| {
        let removed = diff.new.is_none().then_some(&diff.name);
        Some(ResourceId {
            name: diff.renamed_from.as_ref().or(removed)?.clone(),
            ..diff.id()
        })
    });
    let gone = BTreeSet::from_iter(gone);
    let stays = |it: &&Resource| {
        let id = it.id();
        let is_spared = assessment.prunes.get(&id) == Some(&Prune::Never);
        gone.contains(&id) && (never_prunes || is_spared || is_never_pruned(it))
    };
    let restarts = assessment.findings.iter();
    let restarts = restarts.filter(|it| it.code == FindingCode::PodRestart);
    let on_base = resources.base.iter().take_while(|_| !gone.is_empty());
    Some(reach::App {
        name: &outcome.id().name,
        cluster: clusters.latest()?.clone(),
        left_behind: on_base.filter(stays).collect(),
        restarted: restarts.filter_map(|it| it.resource.clone()).collect(),
        resources,
        diffs,
        is_shown: false,
    })
}

/// For what gets no verdict on pruning: hooks, and the predecessor of a hashed name.
fn is_never_pruned(resource: &Resource) -> bool {
    let object = resource.value();
    match hooks::is_hook(object) {
        true => !hooks::is_deleted_on_success(object),
        false => sync_options::resource_has(object, "Prune=false"),
    }
}

/// The server, or else the name. Argo CD's clusters are read only for a name.
fn cluster_of(pass: Pass<'_>, destination: &Destination, side: Side) -> String {
    let registered = || {
        let clusters = pass.setups[side].clusters().ok()?;
        Some(clusters.find(destination).ok()?.server.clone())
    };
    let server = match (destination.server.as_str(), destination.name.as_str()) {
        ("", IN_CLUSTER_NAME) => IN_CLUSTER_SERVER.to_owned(),
        ("", name) => registered().unwrap_or_else(|| name.to_owned()),
        (server, _) => server.to_owned(),
    };
    server.trim_end_matches('/').to_owned()
}

/// An app deploys to its destination's namespace, and to those that its status shows.
fn neighbour<'a>(pass: Pass<'_>, outcome: &'a Outcome, places: &Places) -> Option<Neighbour<'a>> {
    let definition = &outcome.plan.definition;
    if outcome.id().kind != AppKind::Application || definition.is_bootstrap() {
        return None;
    }
    let object = definition.manifests.target.object()?;
    let destination = &object.value()["spec"]["destination"];
    let listed = pass.engine.catalog.listed.get(outcome.id());
    let managed = listed.map_or(&[][..], |it| &it.resources);
    let deploys_to = |namespaces: &BTreeSet<&str>| {
        let is_there = |it: &ResourceId| {
            namespaces.contains(it.namespace.as_str()) && reach::takes_part(&it.group, &it.kind)
        };
        namespaces.contains(destination["namespace"].as_str().unwrap_or_default())
            || managed.iter().any(is_there)
    };
    if !places.values().any(deploys_to) {
        return None;
    }
    let cluster = cluster_of(pass, &decode(destination, "").ok()?, Side::Target);
    deploys_to(places.get(&cluster)?).then_some(Neighbour {
        outcome,
        object,
        cluster,
    })
}

/// Those to look at, and the names of the rest. One that is rendered already is free.
fn within_limits<'a>(
    pass: Pass<'_>,
    neighbours: impl Iterator<Item = Neighbour<'a>>,
) -> (Vec<Neighbour<'a>>, Vec<&'a str>) {
    let (mut chosen, mut beyond) = (Vec::new(), Vec::new());
    let (mut renders, mut downloads) = (0, 0);
    for neighbour in neighbours {
        if matches!(neighbour.outcome.outputs.target, State::NotAskedFor) {
            let mut sources = repo_references(neighbour.object).into_iter();
            let is_remote = sources.any(|(url, _)| pass.engine.change().named_by(url).is_none());
            if renders == MOST_NEIGHBOURS || is_remote && downloads == MOST_REMOTE {
                beyond.push(neighbour.outcome.id().name.as_str());
                continue;
            }
            renders += 1;
            downloads += usize::from(is_remote);
        }
        chosen.push(neighbour);
    }
    (chosen, beyond)
}

fn resources(pass: Pass<'_>, neighbour: &Neighbour) -> Option<Vec<Resource>> {
    let desired = match &neighbour.outcome.outputs.target {
        State::NotAskedFor => {
            let app = Application::parse(neighbour.object).ok()?;
            let app = render_whole(pass, &app, Side::Target).ok()?;
            desired::resources(pass.engine, &app, &app.rendered)
        }
        rendered => desired::of(pass.engine, rendered.ready()?),
    };
    let mut resources = desired.ok()?.managed;
    resources.retain(|it| reach::takes_part(it.group(), it.kind()));
    Some(resources)
}

/// No gap: a neighbour has no differences to hide.
fn unseen(beyond: &[&str], failed: &[&str]) -> Vec<Warning> {
    let limit =
        format!("past the limit of {MOST_NEIGHBOURS}, or of {MOST_REMOTE} from other repositories");
    let warning = |(names, why): (&[&str], &str)| {
        let message = format!(
            "references and restarts were not looked for in {} of the same namespace ({}): {why}",
            count(names.len(), "other app"),
            some_of(names)
        );
        (!names.is_empty()).then(|| Warning::new(WarningCode::NotChecked, message))
    };
    let causes = [(beyond, limit.as_str()), (failed, "rendering failed")];
    causes.into_iter().filter_map(warning).collect()
}
