//! Turns the resources of two sides into what the report says about them.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::effect::Effect;
use super::ignore::{self, IgnoreRule};
use super::normalize::normalized;
use super::pairing::{self, Pair, Sample};
use super::{changes, volatile};
use crate::argocd::{Settings, hooks};
use crate::manifest::{Resource, ResourceId};
use crate::mask::{Ledger, Masker};
use crate::once::OnceMap;
use crate::report::{Finding, Origin, ResourceDiff, ResourceStatus};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub ignore: Vec<IgnoreRule>,
    /// Keep the changes that `ignore` names, and those that vary on every render.
    pub show_hidden: bool,
    pub show_secrets: bool,
    /// Annotations of Secrets that are masked like their data.
    pub sensitive_annotations: Vec<String>,
    /// Compare `status` too.
    pub keep_status: bool,
    /// Both sides have the same stand-ins for what varies, so each difference is real.
    pub has_same_stand_ins: bool,
    /// The secret values met so far. Clones of the options share them.
    pub ledger: Ledger,
    /// Whether to use `memo`, which is right only among options that hide and mask alike.
    pub reuses_comparisons: bool,
    pub memo: Memo,
}

impl Options {
    pub fn masker(&self) -> Masker<'_> {
        Masker {
            show_secrets: self.show_secrets,
            sensitive_annotations: &self.sensitive_annotations,
            ledger: &self.ledger,
        }
    }

    /// Adds what `argocd-cm` says about masking.
    pub fn with_settings(mut self, settings: &Settings) -> Self {
        let names = settings
            .config("resource.sensitive.mask.annotations")
            .split(',');
        let names = names.map(str::trim).filter(|name| !name.is_empty());
        self.sensitive_annotations.extend(names.map(str::to_owned));
        self
    }
}

/// The comparisons of cluster-wide objects, such as CRDs, which many apps can have in common.
/// Each is found by its objects' addresses, and keeps them alive so that those stay theirs.
#[derive(Clone, Default)]
pub struct Memo(Arc<OnceMap<[Option<usize>; 2], Remembered>>);

type Remembered = ([Option<Resource>; 2], Comparison);

impl fmt::Debug for Memo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Memo")
    }
}

impl Memo {
    fn compare(&self, pair: Pair, options: &Options) -> Comparison {
        let sides = [pair.old, pair.new];
        let is_common = |side: &Sample| side.first.namespace().is_empty() && !side.varies();
        if !options.reuses_comparisons || !sides.iter().flatten().all(is_common) {
            return compare_pair(pair, options);
        }
        let addresses = sides.map(|side| Some(std::ptr::from_ref(side?.first.value()).addr()));
        let objects = || sides.map(|side| Some(side?.first.clone()));
        let compare = || (objects(), compare_pair(pair, options));
        self.0.get_or_compute(addresses, compare).1
    }
}

/// The resources of one side.
#[derive(Clone, Copy)]
pub struct Renders<'a> {
    pub first: &'a [Resource],
    /// A second, independent render of the same input; empty if there was none.
    pub again: &'a [Resource],
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    pub resources: Vec<ResourceDiff>,
    /// How many changes were left out of `resources`.
    pub hidden: usize,
    pub findings: Vec<Finding>,
    /// The whole diffs of the resources in which `--ignore` rules hid something.
    pub ignored: Vec<ResourceDiff>,
    /// What the sync refuses, recreates or restarts, where the old side is a cluster.
    pub live_effects: Option<Vec<Effect>>,
}

impl Comparison {
    pub fn extend(&mut self, other: Self) {
        self.resources.extend(other.resources);
        self.hidden += other.hidden;
        self.findings.extend(other.findings);
        self.ignored.extend(other.ignored);
    }

    /// The diffs as if there were no `--ignore` rules, which hide changes but not their dangers.
    pub fn unfiltered(&self) -> impl Iterator<Item = &ResourceDiff> {
        let replaced: HashSet<ResourceId> = self.ignored.iter().map(ResourceDiff::id).collect();
        let untouched = self
            .resources
            .iter()
            .filter(move |diff| !replaced.contains(&diff.id()));
        untouched.chain(&self.ignored)
    }
}

/// Compares two sides. The result is sorted by identity.
pub fn compare(old: &[Resource], new: &[Resource], options: &Options) -> Comparison {
    let [old, new] = [old, new].map(|first| Renders { first, again: &[] });
    compare_renders(old, new, options)
}

/// As [`compare`], setting aside whatever varies between the renders of both sides.
pub fn compare_renders(old: Renders, new: Renders, options: &Options) -> Comparison {
    options.masker().learn(old.first.iter().chain(new.first));
    let [old, new] = [old, new].map(|side| pairing::samples(side.first, side.again));
    let mut comparison = Comparison::default();
    for pair in pairing::pair(old, new) {
        comparison.extend(options.memo.compare(pair, options));
    }
    comparison.resources.sort_by_cached_key(ResourceDiff::id);
    comparison
}

/// Compares one resource with its counterpart, either of which may be absent.
pub fn compare_objects(
    old: Option<&Resource>,
    new: Option<&Resource>,
    options: &Options,
) -> Comparison {
    let [old, new] = [old, new].map(|side| side.map(|first| Sample { first, again: None }));
    compare_pair(Pair { old, new }, options)
}

fn compare_pair(pair: Pair, options: &Options) -> Comparison {
    let mut comparison = Comparison::default();
    let Some(subject) = pair.new.or(pair.old).map(|sample| sample.first) else {
        return comparison;
    };
    let normal = |resource| normalized(resource, options.keep_status);
    let [mut old, mut new] = [pair.old, pair.new].map(|side| Some(normal(side?.first)));

    if let (Some(old), Some(new)) = (&mut old, &mut new)
        && pair.new.is_some_and(|side| side.varies())
        && let [Some(old_again), Some(new_again)] =
            [pair.old, pair.new].map(|side| side?.again.map(normal))
    {
        let settled = volatile::set_aside(
            [old, &old_again],
            [new, &new_again],
            options.has_same_stand_ins,
        );
        comparison
            .findings
            .extend(settled.finding(&pairing::identity(subject)));
        if !options.show_hidden {
            comparison.hidden += settled.paths.len();
            (*old, *new) = (settled.old, settled.new);
        }
    }
    if old == new {
        return comparison;
    }

    options.masker().pair(old.as_mut(), new.as_mut());
    let diff = resource_diff(subject, pair, old, new);
    let rules = if options.show_hidden {
        &[]
    } else {
        options.ignore.as_slice()
    };
    match ignore::apply(rules, &diff) {
        None => comparison.resources.push(diff),
        Some(filtered) => {
            comparison.hidden += filtered.hidden;
            comparison.resources.extend(filtered.rest);
            comparison.ignored.push(diff);
        }
    }
    comparison
}

fn resource_diff(
    subject: &Resource,
    pair: Pair,
    old: Option<Value>,
    new: Option<Value>,
) -> ResourceDiff {
    let (status, changes) = match (&old, &new) {
        (Some(old), Some(new)) => (ResourceStatus::Modified, changes(old, new)),
        (Some(_), None) => (ResourceStatus::Removed, Vec::new()),
        (None, _) => (ResourceStatus::Added, Vec::new()),
    };
    let renamed = pair
        .old
        .zip(pair.new)
        .filter(|(old, new)| pairing::is_rename(old, new));
    let id = pairing::identity(subject);
    ResourceDiff {
        group: id.group,
        version: subject.version().to_owned(),
        kind: id.kind,
        namespace: id.namespace,
        name: id.name,
        status,
        renamed_from: renamed.map(|(old, _)| old.first.name().to_owned()),
        replaces: None,
        moved_from: None,
        moved_to: None,
        causes: None,
        drift: None,
        hook_phases: hooks::phases(subject.value())
            .into_iter()
            .map(str::to_owned)
            .collect(),
        prune: None,
        old: old.map(Into::into),
        new: new.map(Into::into),
        changes: changes.into(),
        origin: Origin::Change,
    }
}
