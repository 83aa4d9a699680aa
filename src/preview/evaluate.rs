//! Evaluates one node: selects it, renders it if that is needed, and finds its children.

use super::definition::{Definer, Definition};
use super::engine::{Engine, Goal};
use super::outcome::{Outcome, Plan, Product, Reason};
use super::registry::{self, Registry};
use super::{application, application_set, desired, signs};
use crate::argocd;
use crate::error::Result;
use crate::manifest::Resource;
use crate::report::{AppKind, Finding, FindingCode};
use crate::side::{Pair, Side};

/// One run through the graph, with the projects and clusters that each side has in it.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub engine: &'a Engine,
    pub goal: Goal,
    pub registries: &'a Pair<Registry>,
}

pub fn node(pass: Pass<'_>, plan: Plan) -> Outcome {
    let mut outcome = Outcome::new(plan);
    outcome.reasons.extend(standing_reason(pass, &outcome.plan));
    if let Some(path) = outcome
        .plan
        .definition
        .file()
        .filter(|_| outcome.plan.definition.is_edited())
    {
        let message = format!(
            "no app renders {path}, so the edit takes effect only when it is applied by hand"
        );
        outcome
            .findings
            .push(Finding::new(FindingCode::Unmanaged, message));
    }
    match outcome.plan.id.kind {
        AppKind::Application => application::evaluate(pass, &mut outcome),
        AppKind::ApplicationSet => application_set::evaluate(pass, &mut outcome),
    }
    if let Some(problem) = &outcome.plan.definition.problem {
        outcome.products.target = Some(Err(problem.clone()));
    }
    outcome
}

/// Why the node is selected whatever files it reads.
fn standing_reason(pass: Pass<'_>, plan: &Plan) -> Option<Reason> {
    let definition = &plan.definition;
    if definition.is_fallback {
        return None;
    }
    if !definition.is_edited() {
        return pass
            .engine
            .selects_all(plan)
            .map(|why| Reason::Other(why.to_owned()));
    }
    let Definer::Parent(parent) = &definition.definer else {
        return definition
            .file()
            .map(|path| Reason::Files(vec![path.to_owned()]));
    };
    let verb = match &definition.manifests {
        Pair { base: None, .. } => "added",
        Pair { target: None, .. } => "removed",
        _ => "spec changed",
    };
    Some(Reason::Other(format!(
        "{verb} by {} {}",
        parent.kind, parent.name
    )))
}

/// Takes the children and the settings out of what the node produced.
pub fn find_children(pass: Pass<'_>, outcome: &mut Outcome) {
    // Most apps are leaves, and their output is not parsed unless it differs. Both sides of a
    // parent are, or one that does not parse would seem to have no children.
    let may_be_parent = (outcome.products.iter().flatten().flatten()).any(may_hold_argocd_objects);
    let products = [&mut outcome.products.base, &mut outcome.products.target];
    let [base, target] = products.map(|product| {
        let found = match product.as_ref() {
            Some(Ok(product)) if may_be_parent => argocd_objects(pass.engine, product),
            None | Some(Ok(_)) => Ok(Vec::new()),
            Some(Err(_)) => return None,
        };
        found.map_err(|error| *product = Some(Err(error))).ok()
    });
    let base_unknown = base.is_none();
    let base = base.unwrap_or_default();
    // A parent that fails leaves its children as they are.
    let target = target.unwrap_or_else(|| base.clone());
    let objects = Pair {
        base: base.as_slice(),
        target: target.as_slice(),
    };
    outcome.children =
        Definition::all_in(&Definer::Parent(outcome.plan.id.clone()), objects.clone());
    let is_abroad = outcome
        .latest_render()
        .is_some_and(|render| !render.place.is_home);
    for child in outcome.children.values_mut() {
        child.is_abroad = is_abroad;
        child.base_unknown = base_unknown;
    }
    let is_setting = |object: &&Resource| {
        registry::is_setting(object) && pass.engine.is_in_control_plane(object)
    };
    if deploys_beside_argocd(outcome) {
        outcome.settings =
            Pair::from_fn(|side: Side| objects[side].iter().filter(is_setting).cloned().collect());
    }
}

fn deploys_beside_argocd(outcome: &Outcome) -> bool {
    outcome
        .products
        .iter()
        .flatten()
        .flatten()
        .any(|product| match product {
            Product::Rendered(rendered) => rendered.place.is_home,
            Product::Generated(_) => false,
        })
}

fn may_hold_argocd_objects(product: &Product) -> bool {
    match product {
        Product::Generated(_) => true,
        Product::Rendered(app) => {
            signs::of_objects_and_settings().any(|sign| app.rendered.mentions(sign))
        }
    }
}

fn argocd_objects(engine: &Engine, product: &Product) -> Result<Vec<Resource>> {
    match product {
        Product::Generated(apps) => Ok(apps.clone()),
        Product::Rendered(app) => {
            let mut resources = desired::resources(engine, app, &app.rendered)?.managed;
            resources.retain(|resource| {
                resource.group() == argocd::GROUP || registry::is_setting(resource)
            });
            Ok(resources)
        }
    }
}
