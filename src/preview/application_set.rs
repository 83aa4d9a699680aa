//! An ApplicationSet as a node: whether the change reaches it, and its Applications on each side.

use super::evaluate::{Pass, find_children};
use super::outcome::{Outcome, Product, Reason};
use super::set_world::SetWorld;
use super::{discovery, set_selection};
use crate::appset::{self, ApplicationSet, Controller, Existing, Expansion, Reconciled};
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::report::{AppId, AppKind, Finding, FindingCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// One mistake in a template can spoil thousands of apps alike.
const INVALID_APPS_NAMED: usize = 10;

type Sides<T> = Pair<Option<Result<T>>>;

pub fn evaluate(pass: Pass<'_>, outcome: &mut Outcome) {
    let manifests = &outcome.plan.definition.manifests;
    let sets = Pair::from_fn(|side| manifests[side].as_ref().map(ApplicationSet::parse));
    let selection = set_selection::select(pass, &sets, outcome);
    let is_needed = outcome.is_selected()
        || selection.validity_may_differ
        || discovery::children_are_unlisted(pass.engine, &outcome.plan);
    if !is_needed {
        return;
    }
    let _task = pass.engine.progress.task(&outcome.plan.id);
    let expand = |side| {
        let world = SetWorld::new(pass.engine, &pass.registries[side], side);
        let set = sets[side].as_ref()?.as_ref().map_err(Error::clone);
        Some(set.and_then(|set| appset::expand(set, &world)))
    };
    let expansions = match selection.may_differ || selection.validity_may_differ {
        true => Pair::in_parallel(expand),
        false => Pair::both(expand(Side::Target)),
    };
    if !outcome.is_selected() && validity_differs(&expansions) {
        let reason = "a project or cluster that its apps name was added or removed";
        outcome.reasons.push(Reason::Other(reason.to_owned()));
    }
    let reconciled = reconcile(pass, &outcome.plan.id, &sets, &expansions);
    note(outcome, &expansions, &reconciled);
    let product =
        |side: Option<Result<Reconciled>>| Some(side?.map(|it| Product::Generated(it.apps)));
    outcome.products = Pair {
        base: product(reconciled.base),
        target: product(reconciled.target),
    };
    find_children(pass, outcome);
}

fn succeeded<T>(side: &Option<Result<T>>) -> Option<&T> {
    side.as_ref()?.as_ref().ok()
}

fn validity_differs(expansions: &Sides<Expansion>) -> bool {
    let invalid = |side| succeeded(&expansions[side]).map(|expansion| &expansion.invalid);
    invalid(Side::Base) != invalid(Side::Target)
}

/// The base acts on what the cluster has, and the target on what the base leaves.
fn reconcile(
    pass: Pass<'_>,
    id: &AppId,
    sets: &Sides<ApplicationSet>,
    expansions: &Sides<Expansion>,
) -> Sides<Reconciled> {
    let listed = &pass.engine.catalog.listed;
    let controller = Controller {
        settings: &pass.engine.settings,
        jq: &pass.engine.jq,
    };
    let live = |name: &str| {
        let app = listed.get(&AppId {
            kind: AppKind::Application,
            namespace: id.namespace.clone(),
            name: name.to_owned(),
        })?;
        let is_anothers = |parent: &AppId| parent.kind == AppKind::ApplicationSet && parent != id;
        (!app.parent.as_ref().is_some_and(is_anothers)).then(|| app.object.clone())
    };
    let act = |side, owned: &[Resource]| {
        let expansion = expansions[side].as_ref()?.as_ref().map_err(Error::clone);
        let set = sets[side].as_ref()?.as_ref().map_err(Error::clone);
        Some(
            expansion
                .and_then(|it| controller.reconcile(set?, it, &Existing { owned, live: &live })),
        )
    };
    let in_cluster = listed
        .values()
        .filter(|app| app.parent.as_ref() == Some(id));
    let in_cluster: Vec<_> = in_cluster.map(|app| app.object.clone()).collect();
    let base = act(Side::Base, &in_cluster);
    let left = succeeded(&base).map_or(&in_cluster, |base| &base.apps);
    let target = match (&sets.target, succeeded(&sets.base)) {
        (None, Some(deleted)) if controller.keeps_apps_of_deleted(deleted) => {
            Some(Ok(Reconciled {
                apps: left.clone(),
                held_by_policy: left.iter().map(|app| app.name().to_owned()).collect(),
                ..Reconciled::default()
            }))
        }
        _ => act(Side::Target, left),
    };
    Pair { base, target }
}

fn note(outcome: &mut Outcome, expansions: &Sides<Expansion>, reconciled: &Sides<Reconciled>) {
    let (expansion, reconciled) = (succeeded(&expansions.target), succeeded(&reconciled.target));
    let mut warnings = Vec::new();
    if let Some(Ok(latest)) = expansions.latest() {
        warnings.extend(latest.warnings.iter().cloned());
    }
    warnings.extend(reconciled.iter().flat_map(|it| it.warnings.iter().cloned()));
    let invalid = expansion.map(invalid_apps).unwrap_or_default();
    if outcome.is_selected() && outcome.plan.wanted {
        outcome.errors.extend(invalid);
        outcome
            .findings
            .extend(expansion.into_iter().flat_map(generation_findings));
        outcome
            .findings
            .extend(reconciled.into_iter().flat_map(withheld_changes));
    } else {
        warnings.extend(invalid.into_iter().map(|error| error.message));
    }
    let id = &outcome.plan.id;
    outcome
        .warnings
        .extend(warnings.iter().map(|warning| format!("{id}: {warning}")));
}

pub fn invalid_apps(expansion: &Expansion) -> Vec<Error> {
    let mut invalid = expansion.invalid.iter();
    let named = invalid.by_ref().take(INVALID_APPS_NAMED);
    let mut errors: Vec<_> = named.map(|app| app.error.clone()).collect();
    if invalid.len() > 0 {
        errors.push(Error::new(format!(
            "{} more generated Applications are invalid",
            invalid.len()
        )));
    }
    errors
}

pub fn generation_findings(expansion: &Expansion) -> Vec<Finding> {
    let mut findings = Vec::new();
    if expansion.apps.is_empty() && expansion.invalid.is_empty() {
        findings.push(Finding::new(
            FindingCode::NoApplications,
            "its generators yield no Application",
        ));
    }
    if let Some(function) = expansion.varying_function {
        let message = format!(
            "its templates call {function}, so its Applications differ each time they are generated"
        );
        findings.push(Finding::new(FindingCode::Volatile, message));
    }
    findings
}

fn withheld_changes(reconciled: &Reconciled) -> Vec<Finding> {
    let (held, partly) = (&reconciled.held_by_policy, &reconciled.partly_updated);
    let messages = [
        (
            held,
            format!(
                "its sync policy keeps {} from being updated or deleted",
                some_of(held)
            ),
        ),
        (
            partly,
            format!(
                "preserved or ignored fields of {} keep their present values",
                some_of(partly)
            ),
        ),
    ];
    let messages = messages.into_iter().filter(|(apps, _)| !apps.is_empty());
    messages
        .map(|(_, message)| Finding::new(FindingCode::IgnoredByArgocd, message))
        .collect()
}
