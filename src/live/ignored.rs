//! Says what Argo CD's comparison passes over: ignored fields and hooks.

use serde_json::Value;

use super::desired;
use super::origin::{field_names, is_same, overlap};
use crate::argocd::{Application, sync_options};
use crate::diff::{self, Options};
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Change, Finding, FindingCode, ResourceDiff, Warning, WarningCode};
use crate::sync::Ignoring;

/// A finding for each resource with changes that the rules cover, and warnings about skipped rules.
pub fn covered_changes(
    Ignoring { rules, jq }: Ignoring,
    resources: &[ResourceDiff],
) -> Result<(Vec<Finding>, Vec<Warning>)> {
    let mut candidates: Vec<(ResourceId, [Value; 2], &ResourceDiff)> = resources
        .iter()
        .filter(|diff| diff.renamed_from.is_none() && diff.hook_phases.is_empty())
        .filter(|diff| rules.may_ignore(&diff.id()))
        .filter_map(|diff| {
            Some((
                diff.id(),
                [diff.old.as_deref()?.clone(), diff.new.as_deref()?.clone()],
                diff,
            ))
        })
        .collect();
    let mut objects = Vec::new();
    for (id, sides, _) in &mut candidates {
        objects.extend(sides.iter_mut().map(|side| (&*id, side)));
    }
    let skipped = rules.remove(&mut objects, jq)?;

    let findings = candidates.iter().filter_map(|(id, [old, new], diff)| {
        let fields = fields_beyond(&diff.changes, &diff::changes(old, new))?;
        let message = format!("Argo CD ignores {fields}, so that change will not trigger a sync");
        Some(Finding::new(FindingCode::IgnoredByArgocd, message).about(id))
    });
    Ok((findings.collect(), warnings(skipped)))
}

pub fn warnings(messages: impl IntoIterator<Item = String>) -> Vec<Warning> {
    let warning = |message| Warning::new(WarningCode::IgnoreRule, message);
    messages.into_iter().map(warning).collect()
}

/// `whole` is what a sync does, and `shown` the part of that which counts as a difference.
pub fn overwritten(app: &Application, whole: &ResourceDiff, shown: &[Change]) -> Option<Finding> {
    let fields = fields_beyond(&whole.changes, shown)?;
    let remedy = match sync_options::app_has(app, "RespectIgnoreDifferences=true") {
        true => "RespectIgnoreDifferences=true does not reach it",
        false => "RespectIgnoreDifferences=true would keep the live value",
    };
    let message = format!(
        "the sync will also overwrite {fields}, which Argo CD only ignores when it compares; {remedy}"
    );
    Some(Finding::new(FindingCode::IgnoredByArgocd, message).about(&whole.id()))
}

/// Names the changes of `all` that have no counterpart in `remaining`.
fn fields_beyond<'a>(
    all: impl IntoIterator<Item = &'a Change>,
    remaining: &[Change],
) -> Option<String> {
    let remains = |change: &Change| {
        remaining
            .iter()
            .any(|other| overlap(change, other) || is_same(change, other))
    };
    field_names(all.into_iter().filter(|change| !remains(change)))
}

/// Hooks are never compared with the cluster, so a change to one would otherwise go unmentioned.
pub fn changed_hooks(base: &[Resource], target: &[Resource], options: &Options) -> Vec<Finding> {
    let hooks = |side: &[Resource]| -> Vec<Resource> {
        side.iter()
            .filter(|resource| !desired::is_compared(resource))
            .cloned()
            .collect()
    };
    let changed = diff::compare(&hooks(base), &hooks(target), options).resources;
    let message = "a hook is not compared with the cluster, so an edit to one starts no sync; \
                   leave out --live to see this change";
    let changed = changed.iter().filter(|diff| !diff.hook_phases.is_empty());
    changed
        .map(|diff| Finding::new(FindingCode::IgnoredByArgocd, message).about(&diff.id()))
        .collect()
}
