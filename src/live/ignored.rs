//! Says what Argo CD's comparison passes over: ignored fields, hooks, and fields that it never set.

use serde_json::Value;

use super::desired;
use super::origin::{field_names, is_same, overlap};
use crate::diff::argocd_ignore::{Jq, Rules};
use crate::diff::{self, Options};
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Change, ChangeKind, Finding, FindingCode, ResourceDiff};

/// A finding for each resource with changes that `rules` cover, and warnings about skipped rules.
pub fn covered_changes(
    rules: &Rules,
    resources: &[ResourceDiff],
    jq: &dyn Jq,
) -> Result<(Vec<Finding>, Vec<String>)> {
    let mut candidates: Vec<(ResourceId, [Value; 2], &ResourceDiff)> = resources
        .iter()
        .filter(|diff| diff.renamed_from.is_none() && diff.hook_phases.is_empty())
        .filter(|diff| rules.may_ignore(&diff.id()))
        .filter_map(|diff| Some((diff.id(), [diff.old.clone()?, diff.new.clone()?], diff)))
        .collect();
    let mut objects = Vec::new();
    for (id, sides, _) in &mut candidates {
        objects.extend(sides.iter_mut().map(|side| (&*id, side)));
    }
    let warnings = rules.remove(&mut objects, jq)?;

    let findings = candidates.iter().filter_map(|(id, [old, new], diff)| {
        let fields = fields_beyond(&diff.changes, &diff::changes(old, new))?;
        let message = format!("Argo CD ignores {fields}, so that change will not trigger a sync");
        Some(Finding::new(FindingCode::IgnoredByArgocd, message).about(id))
    });
    Ok((findings.collect(), warnings))
}

/// Without `RespectIgnoreDifferences`, a sync applies the whole manifest. `whole` is what it
/// then does, and `shown` what counts as a difference.
pub fn overwritten(whole: &ResourceDiff, shown: &[Change]) -> Option<Finding> {
    let fields = fields_beyond(&whole.changes, shown)?;
    let message = format!(
        "the sync will also overwrite {fields}, which Argo CD only ignores when it compares; \
         RespectIgnoreDifferences=true would keep the live value"
    );
    Some(Finding::new(FindingCode::IgnoredByArgocd, message).about(&whole.id()))
}

pub fn drops_fields(edit: &ResourceDiff) -> bool {
    edit.changes
        .iter()
        .any(|change| change.kind == ChangeKind::Removed)
}

/// The fields that `edit` drops from git and the sync leaves in the cluster. `thorough` is what a
/// sync would do if it deleted them all.
pub fn stranded(edit: &ResourceDiff, thorough: &ResourceDiff, shown: &[Change]) -> Option<Finding> {
    let is_dropped = |change: &&Change| {
        let mut dropped = edit
            .changes
            .iter()
            .filter(|edit| edit.kind == ChangeKind::Removed);
        dropped.any(|dropped| overlap(change, dropped))
    };
    let fields = fields_beyond(thorough.changes.iter().filter(is_dropped), shown)?;
    let message = format!(
        "this change drops {fields}, but the sync keeps the live value: Argo CD deletes only what \
         it alone has applied"
    );
    Some(Finding::new(FindingCode::Orphaned, message).about(&edit.id()))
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
    let message = "this change touches a hook, which is not compared with the cluster; \
                   leave out --live to see how";
    let changed = changed.iter().filter(|diff| !diff.hook_phases.is_empty());
    changed
        .map(|diff| Finding::new(FindingCode::IgnoredByArgocd, message).about(&diff.id()))
        .collect()
}
