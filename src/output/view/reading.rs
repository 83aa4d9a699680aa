//! Turns the report around where people read it otherwise than programs do.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::iter::zip;
use std::mem::swap;

use serde_json::Value;

use crate::manifest::ResourceId;
use crate::mask::differs_only_in_masks;
use crate::report::{AppReport, Change, Mode, Report, ResourceDiff, ResourceStatus};

/// An audit reads from git to the cluster, so that `+` is what someone added. A removal and an
/// addition that are one resource, under a new name or in another app, become one modification.
pub fn as_read(report: &Report) -> Cow<'_, Report> {
    let mut resources = report.applications.iter().flat_map(|app| &app.resources);
    if report.mode != Mode::Drift && !resources.any(has_predecessor) {
        return Cow::Borrowed(report);
    }
    let mut read = report.clone();
    if report.mode == Mode::Drift {
        read.applications.iter_mut().for_each(reverse);
    } else {
        join_successors(&report.applications, &mut read.applications);
    }
    Cow::Owned(read)
}

fn reverse(app: &mut AppReport) {
    let reverse_change = |change: &mut Change| {
        if let (Some(old), Some(new)) = (&mut change.old, &mut change.new) {
            trade_masks(old, new);
        }
        swap(&mut change.old, &mut change.new);
    };
    app.spec_changes.iter_mut().for_each(reverse_change);
    for resource in &mut app.resources {
        if let (Some(old), Some(new)) = (&mut resource.old, &mut resource.new) {
            trade_masks(old, new);
        }
        swap(&mut resource.old, &mut resource.new);
        resource.changes.iter_mut().for_each(reverse_change);
        resource.status = match resource.status {
            ResourceStatus::Added => ResourceStatus::Removed,
            ResourceStatus::Removed => ResourceStatus::Added,
            ResourceStatus::Modified => ResourceStatus::Modified,
        };
    }
}

/// The new side's mask says `(changed)`, which belongs on whichever side is read last.
fn trade_masks(old: &mut Value, new: &mut Value) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                new.get_mut(key)
                    .into_iter()
                    .for_each(|new| trade_masks(old, new));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            zip(old, new).for_each(|(old, new)| trade_masks(old, new));
        }
        (Value::String(old), Value::String(new)) if old != new => {
            let [mut before, mut after] = [&*old, &*new].map(|it| Vec::from_iter(it.split('\n')));
            for (before, after) in zip(&mut before, &mut after) {
                if differs_only_in_masks(before, after) {
                    swap(before, after);
                }
            }
            (*old, *new) = (before.join("\n"), after.join("\n"));
        }
        _ => {}
    }
}

fn has_predecessor(resource: &ResourceDiff) -> bool {
    resource.status == ResourceStatus::Added
        && (resource.moved_from.is_some() || resource.replaces.is_some())
}

/// What the resource was called on the old side.
pub fn former_id(resource: &ResourceDiff) -> ResourceId {
    let id = resource.id();
    let former = resource
        .renamed_from
        .as_ref()
        .or(resource.replaces.as_ref());
    ResourceId {
        name: former.cloned().unwrap_or(id.name),
        ..id
    }
}

/// The removal of a moved resource stays, for its app to say where it went.
fn join_successors(original: &[AppReport], apps: &mut [AppReport]) {
    let mut removals = HashMap::new();
    for app in original {
        let place = (&app.placement.environment, app.id.qualified_name());
        let removed = (app.resources.iter()).filter(|it| it.status == ResourceStatus::Removed);
        removals.extend(removed.map(|it| ((place.clone(), it.id()), it)));
    }
    for (app, original) in apps.iter_mut().zip(original) {
        let mut replaced = HashSet::new();
        for resource in app.resources.iter_mut().filter(|it| has_predecessor(it)) {
            let owner = (resource.moved_from.clone()).unwrap_or_else(|| app.id.qualified_name());
            let place = (&original.placement.environment, owner);
            let removal = removals.get(&(place, former_id(resource))).copied();
            if resource.moved_from.is_none() {
                let Some(removal) = removal else { continue };
                resource.prune = removal.prune;
                replaced.insert(removal.id());
            }
            resource.status = ResourceStatus::Modified;
            resource.renamed_from = resource.replaces.take();
            resource.old = removal
                .and_then(|it| it.old.clone())
                .filter(|old| shows_all(old, resource));
        }
        app.resources
            .retain(|it| it.status != ResourceStatus::Removed || !replaced.contains(&it.id()));
    }
}

/// The two objects were masked apart, so a changed secret can look the same in both.
fn shows_all(old: &Value, resource: &ResourceDiff) -> bool {
    let new = resource.new.as_deref().unwrap_or_default();
    let differs = |change: &Change| old.pointer(&change.pointer) != new.pointer(&change.pointer);
    resource.changes.iter().all(differs)
}
