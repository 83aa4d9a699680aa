//! Pairs removals with additions: a resource that changes app, name, or both.
//!
//! Both stay in the report, since that is what a sync does. The addition gets the fields that differ.

mod likeness;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::compare::{CompareOptions, Compared};
use crate::argocd::IN_CLUSTER_SERVER;
use crate::diff;
use crate::manifest::Resource;
use crate::preview::catalog::sources;
use crate::report::{Mode, ResourceDiff, ResourceStatus};
use crate::side::{Pair, Side};
use likeness::Content;

/// How alike two apps with different sources must be for one to be the other under a new name.
const SAME_APP: f64 = 0.95;

/// A resource that only one side of an app has.
struct Loose {
    app: usize,
    /// Its position among the app's diffs.
    diff: usize,
    cluster: String,
    resource: Resource,
    name: String,
}

/// Positions among the removed and among the added.
type Link = Pair<usize>;

pub fn mark(apps: &mut [Compared<'_>], options: &CompareOptions) {
    let has = |status| {
        let mut diffs = apps.iter().flat_map(|app| &app.comparison.resources);
        diffs.any(|it| it.status == status)
    };
    let has_both =
        has(ResourceStatus::Removed) && (options.mode.is_live() || has(ResourceStatus::Added));
    if options.mode == Mode::Drift || !has_both {
        return;
    }
    let loose = Pair::from_fn(|side| {
        let all = apps.iter().enumerate();
        Vec::from_iter(all.flat_map(|(index, app)| only_on(side, index, app)))
    });
    let mut matcher = Matcher {
        apps,
        loose: &loose,
        is_taken: Pair::from_fn(|side| vec![false; loose[side].len()]),
        links: Vec::new(),
    };
    matcher.pair_moves();
    matcher.pair_names_that_follow_the_app();
    matcher.pair_renames();
    for link in matcher.links {
        record(
            apps,
            Pair::from_fn(|side| &loose[side][link[side]]),
            options,
        );
    }
}

/// Against the cluster, what comes from another app exists already, and so is no addition.
fn only_on(side: Side, index: usize, app: &Compared<'_>) -> Vec<Loose> {
    let by_id = |side: Side| {
        let resources = app.managed()[side].iter();
        HashMap::<_, _>::from_iter(resources.map(|it| (diff::identity(it), it)))
    };
    let is_candidate = |it: &ResourceDiff| {
        (it.status == ResourceStatus::Removed) == (side == Side::Base) && it.renamed_from.is_none()
    };
    if !app.comparison.resources.iter().any(is_candidate) {
        return Vec::new();
    }
    let (own, other) = (by_id(side), by_id(side.other()));
    let cluster = (app.outcome.render(side)).map_or(IN_CLUSTER_SERVER, |it| it.cluster());
    let diffs = app.comparison.resources.iter().enumerate();
    let loose = diffs
        .filter(|(_, it)| is_candidate(it))
        .filter_map(|(diff, it)| {
            let id = it.id();
            Some(Loose {
                app: index,
                diff,
                cluster: cluster.to_owned(),
                resource: (*own.get(&id).filter(|_| !other.contains_key(&id))?).clone(),
                name: id.name,
            })
        });
    loose.collect()
}

impl Loose {
    /// What a pair must share.
    fn place(&self) -> [&str; 4] {
        let resource = &self.resource;
        [
            &self.cluster,
            resource.group(),
            resource.kind(),
            resource.namespace(),
        ]
    }
}

struct Matcher<'a> {
    apps: &'a [Compared<'a>],
    loose: &'a Pair<Vec<Loose>>,
    is_taken: Pair<Vec<bool>>,
    links: Vec<Link>,
}

impl<'a> Matcher<'a> {
    /// Those that are left, in groups that have members on both sides.
    fn groups<K: Ord>(&self, key: impl Fn(Side, &'a Loose) -> Option<K>) -> Vec<Pair<Vec<usize>>> {
        let mut groups = BTreeMap::<K, Pair<Vec<usize>>>::new();
        for side in [Side::Base, Side::Target] {
            let left = (self.loose[side].iter().enumerate())
                .filter(|(index, _)| !self.is_taken[side][*index]);
            for (index, key) in left.filter_map(|(index, it)| Some((index, key(side, it)?))) {
                let group = groups.entry(key).or_default();
                match side {
                    Side::Base => group.base.push(index),
                    Side::Target => group.target.push(index),
                }
            }
        }
        let has_both = |group: &Pair<Vec<usize>>| group.iter().all(|it| !it.is_empty());
        groups.into_values().filter(has_both).collect()
    }

    fn link(&mut self, link: Link) {
        self.is_taken.base[link.base] = true;
        self.is_taken.target[link.target] = true;
        self.links.push(link);
    }

    fn apps_of(&self, link: Link) -> [usize; 2] {
        [
            self.loose.base[link.base].app,
            self.loose.target[link.target].app,
        ]
    }

    fn pair_moves(&mut self) {
        for group in self.groups(|_, it| Some((it.place(), &it.name))) {
            for (base, target) in std::iter::zip(group.base, group.target) {
                self.link(Link { base, target });
            }
        }
    }

    /// A Helm release is named after its app, and its resources after the release.
    fn pair_names_that_follow_the_app(&mut self) {
        let apps = self.apps;
        let app_name = |it: &Loose| &*apps[it.app].outcome.id().name;
        let nameless = |_, it: &'a Loose| Some((it.place(), it.name.split_once(app_name(it))?));
        let mut by_apps = BTreeMap::<_, Vec<Link>>::new();
        for group in self.groups(nameless) {
            if let ([base], [target]) = (&group.base[..], &group.target[..]) {
                let link = Link {
                    base: *base,
                    target: *target,
                };
                by_apps.entry(self.apps_of(link)).or_default().push(link);
            }
        }
        for ([old, new], links) in by_apps {
            let [old, new] = [&apps[old], &apps[new]];
            let likeness = |link: &Link| {
                let [old, new] = [&self.loose.base[link.base], &self.loose.target[link.target]];
                let [old, new] = [old, new].map(|it| Content::of(&it.resource, app_name(it)));
                old.likeness(&new)
            };
            let is_renamed = old.outcome.plan.definition.is_removed()
                && new.outcome.plan.definition.is_added()
                && (has_same_sources(old, new) || {
                    let scores = Vec::from_iter(links.iter().filter_map(likeness));
                    !scores.is_empty()
                        && scores.iter().sum::<f64>() >= SAME_APP * scores.len() as f64
                });
            if is_renamed {
                links.into_iter().for_each(|link| self.link(link));
            }
        }
    }

    /// Within each app, and then from one app to another that takes over some of its resources.
    fn pair_renames(&mut self) {
        let handovers = BTreeSet::from_iter(self.links.iter().map(|link| self.apps_of(*link)));
        // A CRD's name is its kind.
        let can_be_renamed = |it: &Loose| {
            !it.resource.name().is_empty() && it.resource.kind() != "CustomResourceDefinition"
        };
        let loose = self.loose;
        let by_app = Pair::from_fn(|side| {
            let mut by_app = BTreeMap::<_, BTreeMap<_, Vec<usize>>>::new();
            for (index, it) in loose[side]
                .iter()
                .enumerate()
                .filter(|(_, it)| can_be_renamed(it))
            {
                by_app
                    .entry(it.app)
                    .or_default()
                    .entry(it.place())
                    .or_default()
                    .push(index);
            }
            by_app
        });
        for [old, new] in by_app.base.keys().map(|app| [*app; 2]).chain(handovers) {
            for (place, removed) in by_app.base.get(&old).into_iter().flatten() {
                if let Some(added) = by_app.target.get(&new).and_then(|it| it.get(place)) {
                    self.pair_alike(Pair {
                        base: removed,
                        target: added,
                    });
                }
            }
        }
    }

    fn pair_alike(&mut self, group: Pair<&Vec<usize>>) {
        let left = Pair::from_fn(|side| {
            Vec::from_iter(
                group[side]
                    .iter()
                    .copied()
                    .filter(|it| !self.is_taken[side][*it]),
            )
        });
        if left.iter().any(Vec::is_empty) {
            return;
        }
        let loose = self.loose;
        let resources = Pair::from_fn(|side| {
            Vec::from_iter(left[side].iter().map(|it| &loose[side][*it].resource))
        });
        for [old, new] in likeness::renames(&resources.base, &resources.target) {
            self.link(Link {
                base: left.base[old],
                target: left.target[new],
            });
        }
    }
}

fn has_same_sources(old: &Compared<'_>, new: &Compared<'_>) -> bool {
    let [old, new] = [old, new].map(|app| {
        let all = app.outcome.plan.definition.objects().flat_map(sources);
        Vec::from_iter(all.map(|it| [&it["repoURL"], &it["path"], &it["chart"]]))
    });
    old == new
}

fn record(apps: &mut [Compared<'_>], pair: Pair<&Loose>, options: &CompareOptions) {
    let Pair {
        base: old,
        target: new,
    } = pair;
    let app_id =
        |it: &Loose| (old.app != new.app).then(|| apps[it.app].outcome.id().qualified_name());
    let (from, to) = (app_id(old), app_id(new));
    apps[old.app].comparison.resources[old.diff].moved_to = to;

    let comparison = &mut apps[new.app].comparison;
    let addition = &mut comparison.resources[new.diff];
    addition.moved_from = from;
    addition.replaces = (old.name != new.name).then(|| old.name.clone());
    if addition.status != ResourceStatus::Added {
        return;
    }
    let mut earlier = old.resource.clone();
    if old.name != new.name {
        earlier.value_mut()["metadata"]["name"] = new.name.clone().into();
    }
    let between = diff::compare_objects(Some(&earlier), Some(&new.resource), &options.diff);
    comparison.hidden += between.hidden;
    if let Some(diff) = between.resources.into_iter().next() {
        addition.changes = diff.changes;
    }
}
