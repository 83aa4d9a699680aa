//! `--drift`: what will undo each difference, and the drift of the apps' own specs.

use std::collections::{BTreeSet, HashMap};

use super::compare::CompareOptions;
use super::live;
use super::shown::Shown;
use crate::argocd::sync_options::is_paused;
use crate::diff::Comparison;
use crate::live::audit::{self, Upkeep};
use crate::manifest::{Resource, ResourceId};
use crate::preview::catalog::Manager;
use crate::preview::evaluate::{Engine, Notes, Outcome, Settled, desired};
use crate::report::{
    AppId, AppKind, AppReport, AppStatus, Finding, FindingCode, Hides, Prune, ResourceDiff,
    ResourceStatus, Severity, UndoneBy, Warning, WarningCode,
};
use crate::side::{Pair, Side};

/// What a parent's comparison says of one child.
#[derive(Default)]
struct OwnDrift {
    resource: Option<ResourceDiff>,
    findings: Vec<Finding>,
}

/// `apps` are in the order of `shown.outcomes`.
pub fn finish(
    engine: &Engine,
    settled: &Settled,
    shown: &mut Shown<'_>,
    apps: &mut [AppReport],
    options: &CompareOptions,
) {
    let outcomes = shown.outcomes.clone();
    let parent_of = |outcome: &Outcome| match &outcome.plan.definition.manager {
        Manager::Parent(parent) => Some((parent.clone(), outcome.id().clone())),
        _ => None,
    };
    let family = BTreeSet::from_iter(outcomes.iter().filter_map(|it| parent_of(it)));
    let mut own = HashMap::new();
    for app in apps.iter_mut() {
        say_what_undoes(engine, app);
        own.extend(take_children(app, &family));
    }
    let is_shown = BTreeSet::from_iter(outcomes.iter().map(|it| it.id()));
    let parents = BTreeSet::from_iter(family.iter().map(|(parent, _)| parent));
    let unshown = settled.outcomes.iter();
    for parent in unshown.filter(|it| parents.contains(it.id()) && !is_shown.contains(it.id())) {
        let (mut entry, warnings) = audit_unshown(engine, parent, &family, options);
        say_what_undoes(engine, &mut entry);
        own.extend(take_children(&mut entry, &family));
        shown.warnings.add_about(parent.id(), warnings);
    }
    for (outcome, app) in std::iter::zip(outcomes, apps) {
        let found = match &outcome.plan.definition.manager {
            Manager::File(_) => applied_by_hand(engine, outcome, options),
            _ => parent_of(outcome).and_then(|it| own.remove(&it)),
        };
        let OwnDrift { resource, findings } = found.unwrap_or_default();
        app.spec_changes = Vec::from_iter(resource.into_iter().flat_map(|it| it.changes));
        app.findings.extend(findings);
        conclude(app);
    }
}

fn say_what_undoes(engine: &Engine, app: &mut AppReport) {
    let heals = app.id.kind == AppKind::ApplicationSet || self_heals(engine, app);
    let refusals = app
        .findings
        .iter()
        .filter(|it| it.severity == Severity::Error);
    let refused = BTreeSet::<&ResourceId>::from_iter(refusals.flat_map(|it| &it.resource));
    for resource in &mut app.resources {
        let at_best = match resource.prune {
            _ if refused.contains(&resource.id()) => UndoneBy::Nothing,
            Some(Prune::Never) => UndoneBy::Nothing,
            None | Some(Prune::Automatic) if heals => UndoneBy::SelfHeal,
            _ => UndoneBy::NextSync,
        };
        let of_fields = resource.changes.iter_mut().flat_map(|it| &mut it.drift);
        for drift in of_fields.chain(&mut resource.drift) {
            drift.undone_by = drift.undone_by.max(at_best);
        }
    }
}

/// The controller goes by the spec that the cluster has.
fn self_heals(engine: &Engine, app: &AppReport) -> bool {
    engine.catalog.listed.get(&app.id).is_some_and(|listed| {
        let automated = &listed.object.value()["spec"]["syncPolicy"]["automated"];
        automated["selfHeal"] == true && automated["enabled"] != false && !is_paused(&listed.object)
    })
}

/// An Application that differs is drift of that app, and is not said again of its parent.
fn take_children(
    parent: &mut AppReport,
    family: &BTreeSet<(AppId, AppId)>,
) -> Vec<((AppId, AppId), OwnDrift)> {
    let mut taken = Vec::new();
    for resource in std::mem::take(&mut parent.resources) {
        let id = resource.id();
        let pair = AppId::of_id(&id).map(|child| (parent.id.clone(), child));
        match pair.filter(|it| resource.status == ResourceStatus::Modified && family.contains(it)) {
            Some(pair) => {
                let is_about_it = |it: &mut Finding| it.resource.as_ref() == Some(&id);
                let findings = parent.findings.extract_if(.., is_about_it).collect();
                let resource = Some(resource);
                taken.push((pair, OwnDrift { resource, findings }));
            }
            None => parent.resources.push(resource),
        }
    }
    taken
}

/// Of a parent that the filters hide, only the children that they show.
fn audit_unshown(
    engine: &Engine,
    parent: &Outcome,
    family: &BTreeSet<(AppId, AppId)>,
    options: &CompareOptions,
) -> (AppReport, Vec<Warning>) {
    let desired = parent.outputs[Side::Target].and_then(|output| desired::of(engine, output));
    let is_shown = |it: &&Resource| {
        AppId::of(it).is_some_and(|child| family.contains(&(parent.id().clone(), child)))
    };
    let children = desired.ready().into_iter().flat_map(|it| &it.managed);
    let children = Vec::from_iter(children.filter(is_shown).cloned());
    let request = live::Request {
        engine,
        differ: &live::differ(engine, &[], options.mode),
        options: &options.diff,
        mode: options.mode,
    };
    let sides = Pair::both(&children[..]);
    let mut entry = AppReport::new(parent.id().clone(), AppStatus::Unchanged);
    let mut notes = Notes::default();
    match request.compare(parent, sides, &|_| Vec::new(), &mut notes) {
        Ok((comparison, _)) => {
            (entry.resources, entry.findings) = (comparison.resources, comparison.findings);
            // The others are about the parent's other resources.
            (notes.warnings).retain(|it| it.code == WarningCode::Prediction);
            (entry, notes.warnings)
        }
        Err(error) => {
            let message = format!("the specs of its apps could not be audited: {error}");
            let gap = Warning::new(WarningCode::ParentFailed, message).hiding(Hides::Differences);
            (
                entry,
                vec![Warning {
                    hint: error.hint,
                    ..gap
                }],
            )
        }
    }
}

fn applied_by_hand(
    engine: &Engine,
    outcome: &Outcome,
    options: &CompareOptions,
) -> Option<OwnDrift> {
    let written = outcome.plan.definition.manifests.target.object()?;
    let live = engine.plane.stored_app(outcome.id())?;
    let Comparison {
        mut resources,
        findings,
        ..
    } = audit::specs(
        &[live],
        std::slice::from_ref(written),
        Upkeep::ByHand,
        &options.diff,
    );
    Some(OwnDrift {
        resource: resources.pop(),
        findings,
    })
}

/// Leaves out what only a review of a change would ask.
fn conclude(app: &mut AppReport) {
    use FindingCode::{Drift, Encrypted, Lookup, PodRestart, StaleConfig, StandIn, SyncOrder};
    let has_drifted = !app.resources.is_empty() || !app.spec_changes.is_empty();
    app.findings.retain(|it| match it.code {
        Drift | Lookup | PodRestart | StaleConfig | SyncOrder => false,
        StandIn | Encrypted => true,
        _ => has_drifted || it.severity == Severity::Error,
    });
    app.findings.iter_mut().for_each(|it| it.existing = false);
    app.findings.sort_by_key(|it| it.code);
    app.status = match (app.status, has_drifted) {
        (AppStatus::Error, _) => AppStatus::Error,
        (_, true) => AppStatus::Modified,
        (_, false) => AppStatus::Unchanged,
    };
}
