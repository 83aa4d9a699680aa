//! Gathers the resources that differ, and turns them into labelled, masked diffs.

use std::collections::HashMap;

use super::origin::{self, Origins, States};
use crate::diff::{self, Comparison};
use crate::manifest::{Resource, ResourceId};
use crate::report::{Origin, ResourceDiff};

#[derive(Default)]
pub struct Differences {
    old: Vec<Resource>,
    new: Vec<Resource>,
    origins: HashMap<ResourceId, Origins>,
}

/// Compares objects that a controller replaces whole, as an ApplicationSet does its apps.
pub fn compare_replaced(
    live: &[Resource],
    base: &[Resource],
    target: &[Resource],
    options: &diff::Options,
) -> Comparison {
    let by_id = |side: &[Resource]| -> HashMap<_, _> {
        side.iter().map(|it| (it.id(), it.clone())).collect()
    };
    let (mut live, mut base) = (by_id(live), by_id(base));
    let mut differences = Differences::default();
    for target in target {
        let id = target.id();
        let base = base.remove(&id);
        let Some(live) = live.remove(&id) else {
            differences.add(target.clone(), base.is_some());
            continue;
        };
        let states = States {
            live: live.into_value(),
            target: target.value().clone(),
            base: base.map(Resource::into_value),
        };
        differences.modify(id, states, Origin::Change);
    }
    for (id, extra) in live {
        differences.remove(extra, base.contains_key(&id));
    }
    differences.compare(&[], options)
}

impl Differences {
    /// `otherwise` is the origin where `states` has no base.
    pub fn modify(&mut self, id: ResourceId, states: States, otherwise: Origin) {
        if states.live != states.target {
            self.origins.insert(id, Origins::of(&states, otherwise));
            self.old.push(Resource::new(states.live));
            self.new.push(Resource::new(states.target));
        }
    }

    pub fn add(&mut self, resource: Resource, is_in_base: bool) {
        let origin = if is_in_base {
            Origin::Drift
        } else {
            Origin::Change
        };
        self.origins.insert(resource.id(), Origins::Whole(origin));
        self.new.push(resource);
    }

    pub fn remove(&mut self, resource: Resource, is_in_base: bool) {
        let origin = if is_in_base {
            Origin::Change
        } else {
            Origin::Drift
        };
        self.origins.insert(resource.id(), Origins::Whole(origin));
        self.old.push(resource);
    }

    /// What the sync creates or updates.
    pub fn applied(&self) -> &[Resource] {
        &self.new
    }

    /// `volatile` is how two renders of the target differ. `--ignore` rules silence drift, but not
    /// a conflict.
    pub fn compare(self, volatile: &[ResourceDiff], options: &diff::Options) -> Comparison {
        let mut comparison = diff::compare(&self.old, &self.new, options);
        let volatile: HashMap<_, _> = volatile.iter().map(|diff| (diff.id(), diff)).collect();
        for resource in comparison
            .resources
            .iter_mut()
            .chain(&mut comparison.ignored)
        {
            let id = resource.id();
            if let Some(origins) = self.origins.get(&id) {
                origins.label(
                    resource,
                    volatile.get(&id).map_or(&[], |diff| &diff.changes[..]),
                );
            }
        }
        let mut findings: Vec<_> = comparison
            .unfiltered()
            .filter_map(origin::conflict)
            .collect();
        for resource in &comparison.resources {
            findings.extend(origin::drift(resource));
            findings.extend(
                volatile
                    .get(&resource.id())
                    .and_then(|diff| origin::volatile(resource, diff)),
            );
        }
        comparison.findings.extend(findings);
        comparison
    }
}
