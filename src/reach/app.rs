//! An app, and what the change does to its resources.

use std::collections::{BTreeSet, HashMap};

use super::links::{self, Reference};
use super::objects;
use crate::manifest::{Resource, ResourceId};
use crate::report::ResourceDiff;
use crate::side::Pair;

/// An Application that the change reaches, or a neighbour, whose sides are the same.
#[derive(Default)]
pub struct App<'a> {
    pub name: &'a str,
    /// The same for all apps that deploy to one cluster.
    pub cluster: String,
    /// With their namespaces filled in.
    pub resources: Pair<&'a [Resource]>,
    pub diffs: Vec<&'a ResourceDiff>,
    /// The base's resources that the target lacks, and that the sync leaves in the cluster.
    pub left_behind: Vec<&'a Resource>,
    /// The workloads that the sync itself restarts.
    pub restarted: BTreeSet<ResourceId>,
    /// Whether the report has a place for its findings.
    pub is_shown: bool,
}

/// A changed resource as it is rendered. Its diff is masked, so names are not read from that.
pub struct Edit<'a> {
    pub diff: &'a ResourceDiff,
    pub old: Option<&'a Resource>,
    pub new: Option<&'a Resource>,
}

impl<'a> App<'a> {
    /// Only those to resources that can name others or be named.
    pub fn edits(&self) -> Vec<Edit<'a>> {
        let diffs = self.diffs.iter().copied();
        let diffs = Vec::from_iter(diffs.filter(|it| links::takes_part(&it.group, &it.kind)));
        if diffs.is_empty() {
            return Vec::new();
        }
        let key = |it: &'a Resource| [it.group(), it.kind(), it.namespace(), written_name(it)];
        let sides = (self.resources)
            .map(|all| HashMap::<_, _>::from_iter(all.iter().map(|it| (key(it), it))));
        let edit = |diff: &'a ResourceDiff| {
            let key = |name: &'a str| [&*diff.group, &*diff.kind, &*diff.namespace, name];
            let old_name = diff.renamed_from.as_ref().unwrap_or(&diff.name);
            Edit {
                diff,
                old: sides.base.get(&key(old_name)).copied(),
                new: sides.target.get(&key(&diff.name)).copied(),
            }
        };
        diffs.into_iter().map(edit).collect()
    }

    /// Such as `Deployment/web`, with its app where that is not the one that is being reported on.
    pub fn mention(&self, resource: &Resource, reported: &App) -> String {
        match std::ptr::addr_eq(self, reported) {
            true => mention(resource),
            false => format!("{} (app {})", mention(resource), self.name),
        }
    }
}

impl<'a> Edit<'a> {
    pub fn namespace(&self) -> &'a str {
        &self.diff.namespace
    }

    /// Whether users of the resource may notice: it goes, or its keys, values, ports or labels change.
    pub fn alters_offer(&self) -> bool {
        let Some(old) = self.old else {
            return false;
        };
        let Some(new) = self.new.filter(|new| new.name() == old.name()) else {
            return objects::is_nameable(old.group(), old.kind());
        };
        let labels = |it| objects::pod_template(it).map(|pod| &pod["metadata"]["labels"]);
        !objects::changed_keys(self.diff).is_empty()
            || labels(old) != labels(new)
            || !objects::parts(old).is_subset(&objects::parts(new))
    }

    /// The required references that the resource did not have before.
    pub fn new_references(&self) -> Vec<Reference<'a>> {
        let earlier = self.old.map(links::of).unwrap_or_default();
        let mut references = self.new.map(links::of).unwrap_or_default();
        references.retain(|it| !it.is_optional() && !it.is_among(&earlier));
        references
    }
}

/// The name, or else the prefix of a generated one.
pub fn written_name(resource: &Resource) -> &str {
    match resource.name() {
        "" => objects::text(&resource.value()["metadata"]["generateName"]),
        name => name,
    }
}

pub fn mention(resource: &Resource) -> String {
    format!("{}/{}", resource.kind(), written_name(resource))
}

/// The first of these apps that the report shows.
pub fn first_shown(apps: &[App], candidates: impl IntoIterator<Item = usize>) -> Option<usize> {
    candidates.into_iter().find(|it| apps[*it].is_shown)
}
