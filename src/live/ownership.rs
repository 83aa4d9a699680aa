//! Findings about objects that an app renders, or used to, and that Argo CD will not treat as its own.

use std::collections::BTreeMap;

use super::desired::Stamper;
use super::survey::Survey;
use crate::argocd::sync_options;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, FindingCode};
use crate::sync::prune;

type Rendered<'a> = BTreeMap<ResourceId, &'a Resource>;

pub fn findings(
    survey: &Survey,
    stamper: &Stamper,
    base: &Rendered,
    target: &Rendered,
) -> Vec<Finding> {
    let rendered = target.keys().filter_map(|id| survey.live.get(id));
    let dropped = base.keys().filter(|id| !target.contains_key(id));
    let dropped = dropped.filter_map(|id| survey.live.get(id));
    let taken = rendered.filter_map(|live| taken(live, stamper));
    taken
        .chain(dropped.filter_map(|live| left(live, survey, stamper)))
        .collect()
}

fn taken(live: &Resource, stamper: &Stamper) -> Option<Finding> {
    let owner = stamper
        .tracking
        .owner(live)
        .filter(|_| !stamper.owns(live))?;
    let consequence = match sync_options::app_has(stamper.app, "FailOnSharedResource=true") {
        true => "under FailOnSharedResource=true the whole sync will fail",
        false => "a sync will take it over",
    };
    let owner = owner.replace('_', "/");
    let message = format!("the live object belongs to the app {owner}, and {consequence}");
    Some(Finding::new(FindingCode::SharedResource, message).about(&live.id()))
}

fn left(live: &Resource, survey: &Survey, stamper: &Stamper) -> Option<Finding> {
    let reason = match stamper.owns(live) {
        true => prune::owner(live, survey.live.values())?,
        false => "the app does not track it",
    };
    let message = format!("it is no longer rendered, but stays in the cluster: {reason}");
    Some(Finding::new(FindingCode::Orphaned, message).about(&live.id()))
}
