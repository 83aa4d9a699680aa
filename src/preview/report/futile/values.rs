//! `unused-value` and `overridden-value`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::argocd::Source;
use crate::diff::path::Position;
use crate::explain::layers::{self, KeyPath, Layer, Unread};
use crate::git::paths::file_name;
use crate::once::OnceMap;
use crate::parallel;
use crate::preview::evaluate::{Outcome, Pass, Settled, replay};
use crate::preview::select::Reason;
use crate::render::{ChartInUse, Detail};
use crate::report::{AppId, AppKind, Finding, FindingCode};
use crate::side::{Pair, Side};
use crate::template::Keys;
use crate::wording::{count, list};

/// More keys of one layer than this make one finding together.
const MOST_FINDINGS: usize = 5;
/// How many of a new app's siblings are compared with it.
const MOST_SIBLINGS: usize = 20;

/// A layer that several apps can have: a file, or a field that a parent gives its children.
type Shared<'a> = (Option<&'a AppId>, String);

struct Checker<'a> {
    pass: Pass<'a>,
    settled: &'a Settled,
    /// By the folders and versions of an app's sources.
    keeps_keys: OnceMap<Vec<[String; 4]>, bool>,
}

/// What one app's charts make of its values.
#[derive(Default)]
struct Checked<'a> {
    overridden: Vec<Finding>,
    unused: Vec<Unused<'a>>,
    /// Each layer that it has, with what its chart can read.
    readers: Vec<(Shared<'a>, Layer, Option<Arc<Keys>>)>,
}

struct Unused<'a> {
    shared: Shared<'a>,
    layer: Layer,
    chart: String,
    keys: Vec<Unread>,
    /// The keys are as they were, and the chart has changed.
    is_dropped: bool,
}

/// Each finding with the position of its app in `shown`.
pub fn findings(pass: Pass<'_>, settled: &Settled, shown: &[&Outcome]) -> Vec<(usize, Finding)> {
    let checker = Checker {
        pass,
        settled,
        keeps_keys: OnceMap::default(),
    };
    let checked = parallel::map(shown, pass.engine.options.concurrency, |it| {
        checker.check(it)
    });
    let mut readers = HashMap::<_, Vec<_>>::new();
    for (shared, layer, keys) in checked.iter().flatten().flat_map(|it| &it.readers) {
        readers
            .entry(shared)
            .or_default()
            .push((layer, keys.as_deref()));
    }
    let is_checked = |outcome: &Outcome| {
        let mut both = std::iter::zip(shown, &checked);
        both.any(|(own, checked)| std::ptr::eq(*own, outcome) && checked.is_some())
    };
    let (mut found, mut unused, mut has_other_use) =
        (Vec::new(), BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    for (app, checked) in checked.iter().enumerate() {
        let Some(checked) = checked else { continue };
        found.extend(checked.overridden.iter().map(|it| (app, it.clone())));
        for it in &checked.unused {
            // A file that several charts share has keys for each of them.
            let is_read = |key: &&Unread| {
                let reads = |keys: &Keys| keys.first_unread(&layers::steps(&key.path)).is_none();
                readers[&it.shared]
                    .iter()
                    .any(|(layer, keys)| layer.get(&key.path).is_some() && keys.is_none_or(reads))
            };
            let mut is_used = || {
                let mut others = settled.outcomes.iter();
                let find =
                    || others.any(|other| may_use(other, &it.layer.name) && !is_checked(other));
                *has_other_use.entry(&it.layer.name).or_insert_with(find)
            };
            if it.is_dropped || !is_used() {
                let keys =
                    Vec::from_iter(it.keys.iter().filter(|key| it.is_dropped || !is_read(key)));
                for message in it.messages(&keys) {
                    unused.entry((it.shared.0, message)).or_default().push(app);
                }
            }
        }
    }
    for ((_, mut message), mut apps) in unused {
        apps.dedup();
        if apps.len() > 1 {
            message += &format!(" (the same goes for {})", count(apps.len() - 1, "more app"));
        }
        found.push((apps[0], Finding::new(FindingCode::UnusedValue, message)));
    }
    found
}

/// Whether a generator, a kustomization or a plugin may take keys of its own from the file.
fn may_use(outcome: &Outcome, file: &str) -> bool {
    let Some(reason) = outcome.reasons.iter().find(|it| it.summary() == file) else {
        return false;
    };
    let sign = match outcome.id().kind {
        AppKind::ApplicationSet => "\"files\"",
        AppKind::Application => file_name(file),
    };
    let mut objects = outcome.plan.definition.objects();
    reason.chain().len() > 1 || objects.any(|it| it.value()["spec"].to_string().contains(sign))
}

impl<'a> Checker<'a> {
    fn charts(&self, outcome: &Outcome, side: Side, detail: Detail) -> Option<Vec<ChartInUse>> {
        let change = self.pass.engine.change();
        let charts = replay::inspect(self.pass, outcome.render(side)?, |it, job| {
            it.charts_in_use(job, detail)
        });
        let mut charts = charts
            .inspect_err(|error| {
                log::info!("{}: its values are not checked: {error}", outcome.id().name)
            })
            .ok()?;
        for layer in charts.iter_mut().flat_map(|it| &mut it.layers) {
            if let Some(checkout) = layer.repository.as_ref().and_then(|it| change.named_by(it)) {
                layer.name = checkout.label(&layer.name);
            }
        }
        Some(charts).filter(|it| !it.is_empty())
    }

    /// Most edits to templates take no key away, and then no app's values need be read.
    fn keeps_keys(&self, outcome: &Outcome, sources: &[Source]) -> bool {
        let place = |it: &Source| {
            [&it.repo_url, &it.path, &it.chart, &it.target_revision].map(String::clone)
        };
        self.keeps_keys
            .get_or_compute(sources.iter().map(place).collect(), || {
                let Pair { base, target } = Pair::from_fn(|side| {
                    self.charts(outcome, side, Detail::Keys).unwrap_or_default()
                });
                let keys =
                    std::iter::zip(base, target).filter_map(|(old, new)| old.keys.zip(new.keys));
                keys.into_iter().all(|(old, new)| new.covers(&old))
            })
    }

    fn check(&self, outcome: &'a Outcome) -> Option<Checked<'a>> {
        let (definition, render) = (&outcome.plan.definition, outcome.render(Side::Target)?);
        let files = Vec::from_iter(
            outcome
                .reasons
                .iter()
                .filter(|it| matches!(it, Reason::Files(_))),
        );
        if (files.is_empty() && !definition.is_edited())
            || definition.is_bootstrap()
            || render.rendered.plain_files().is_some()
            || outcome.outputs.base.error().is_some()
        {
            return None;
        }
        let is_template = |it: &&Reason| it.summary().split('/').any(|it| it == "templates");
        if !definition.is_edited()
            && files.iter().all(is_template)
            && self.keeps_keys(outcome, render.app.sources())
        {
            return None;
        }
        let check = |detail| {
            let target = self.charts(outcome, Side::Target, detail)?;
            let base = self.charts(outcome, Side::Base, detail).unwrap_or_default();
            let mut checked = Checked::default();
            for (index, chart) in target.iter().enumerate() {
                let by_place = base.get(index).filter(|_| base.len() == target.len());
                let by_label = base.iter().find(|it| it.label == chart.label);
                let before = by_place
                    .filter(|it| it.label == chart.label)
                    .or(by_label)
                    .or(by_place);
                self.check_chart(outcome, before, chart, &mut checked);
            }
            let mut layers = target.iter().flat_map(|it| &it.layers);
            let needs_more =
                !checked.unused.is_empty() && layers.any(|it| !it.templates().is_empty());
            Some((checked, needs_more))
        };
        match check(Detail::Layers)? {
            (_, true) => Some(check(Detail::Templates)?.0),
            (checked, false) => Some(checked),
        }
    }

    /// What a parent or a set gives all of its apps is no news in a new one.
    fn is_given_to_siblings(&self, outcome: &Outcome, path: &[Position]) -> bool {
        let (parent, key) = (
            &outcome.plan.parent,
            layers::steps(path).pop().unwrap_or_default(),
        );
        let siblings = self
            .settled
            .outcomes
            .iter()
            .filter(|it| parent.is_some() && it.plan.parent == *parent);
        let specs = siblings.filter_map(|it| it.plan.definition.manifests.base.spec());
        let specs = specs.take(MOST_SIBLINGS);
        let has_key = Vec::from_iter(specs.map(|it| it.to_string().contains(key)));
        2 * has_key.iter().filter(|it| **it).count() > has_key.len()
    }

    fn check_chart(
        &self,
        outcome: &'a Outcome,
        before: Option<&ChartInUse>,
        chart: &ChartInUse,
        checked: &mut Checked<'a>,
    ) {
        let base = before.map_or(&[][..], |it| &it.layers);
        let parent = outcome.plan.parent.as_ref();
        let old_keys = before
            .and_then(|it| it.keys.as_deref())
            .filter(|it| !it.is_everything());
        for (index, layer) in chart.layers.iter().enumerate() {
            let is_file = layer.repository.is_some();
            let shared = (
                (!is_file).then(|| parent.unwrap_or(outcome.id())),
                layer.name.clone(),
            );
            checked
                .readers
                .push((shared.clone(), layer.clone(), chart.keys.clone()));
            let is_edited = !is_file || self.pass.engine.change().touches(&layer.name);
            if is_edited && before.is_some() {
                checked
                    .overridden
                    .extend(overridden(layer, &chart.layers[index + 1..], base));
            }
            let Some(keys) = chart
                .keys
                .as_deref()
                .filter(|_| layer.replaced_by.is_none())
            else {
                continue;
            };
            let edited = if is_edited {
                layer.edited(base)
            } else {
                Vec::new()
            };
            let was_read =
                |path: &KeyPath, old: &Keys| old.first_unread(&layers::steps(path)).is_none();
            let dropped = old_keys.filter(|old| !keys.covers(old)).map(|old| {
                Vec::from_iter(
                    layer
                        .all()
                        .into_iter()
                        .filter(|it| was_read(it, old) && !edited.contains(it)),
                )
            });
            for (paths, is_dropped) in [(edited, false), (dropped.unwrap_or_default(), true)] {
                let mut keys = layer.unread(&paths, keys);
                keys.retain(|it| {
                    is_file || before.is_some() || !self.is_given_to_siblings(outcome, &it.path)
                });
                checked.unused.extend((!keys.is_empty()).then(|| Unused {
                    shared: shared.clone(),
                    layer: layer.clone(),
                    chart: chart.label.clone(),
                    keys,
                    is_dropped,
                }));
            }
        }
    }
}

/// `web/prod.yaml:3`, or the field of the app.
fn place(layer: &Layer, path: &[Position]) -> String {
    match layer.repository.as_ref().and_then(|_| layer.line_of(path)) {
        Some(line) => format!("{}:{line}", layer.name),
        None => layer.name.clone(),
    }
}

/// `log.level in web/prod.yaml:3`. A parameter's name is its key.
fn key_in(layer: &Layer, path: &[Position]) -> String {
    let key = layers::display(path);
    match layer.name.ends_with(&format!(" {key}")) {
        true => layer.name.clone(),
        false => format!("{key} in {}", place(layer, path)),
    }
}

fn keys_in<'p>(layer: &Layer, paths: impl Iterator<Item = &'p KeyPath>) -> String {
    let keys = Vec::from_iter(paths.map(|it| layers::display(it)));
    format!("{} in {}", list(&keys, 2 * MOST_FINDINGS), layer.name)
}

impl Unused<'_> {
    fn messages(&self, keys: &[&Unread]) -> Vec<String> {
        let verb = if self.is_dropped {
            "no longer reads"
        } else {
            "does not read"
        };
        let start = format!("the chart {} {verb}", self.chart);
        if keys.len() > MOST_FINDINGS {
            return vec![format!(
                "{start} {}",
                keys_in(&self.layer, keys.iter().map(|it| &it.path))
            )];
        }
        let message = |key: &&Unread| {
            let nearest = key
                .nearest
                .as_ref()
                .map(|it| format!("; the nearest key that it reads is {it}"));
            format!(
                "{start} {}{}",
                key_in(&self.layer, &key.path),
                nearest.unwrap_or_default()
            )
        };
        keys.iter().map(message).collect()
    }
}

fn overridden(layer: &Layer, later: &[Layer], base: &[Layer]) -> Vec<Finding> {
    let finding = |keys: String, why: String| {
        let message = format!("the edit to {keys} has no effect on this app, because {why}");
        Finding::new(FindingCode::OverriddenValue, message)
    };
    if let Some(other) = layer.replaced_by {
        let (edited, why) = (layer.edited(base), format!("Argo CD uses {other} instead"));
        return Vec::from_iter(
            (!edited.is_empty()).then(|| finding(keys_in(layer, edited.iter()), why)),
        );
    }
    // Encrypting a file again rewrites all of its values.
    let is_encrypted =
        |text: &Arc<[u8]>| memchr::memmem::find(text, crate::sops::MARKER.as_bytes()).is_some();
    let mut lost = layer.overridden(later, base);
    lost.retain(|_| !layer.text.as_ref().is_some_and(is_encrypted));
    lost.sort_by_key(|it| &it.1.name);
    let mut findings = Vec::new();
    for lost in lost.chunk_by(|one, other| one.1.name == other.1.name) {
        if lost.len() > MOST_FINDINGS {
            let why = format!("{} sets them too", lost[0].1.name);
            findings.push(finding(keys_in(layer, lost.iter().map(|it| &it.0)), why));
            continue;
        }
        findings.extend(lost.iter().map(|(path, winner)| {
            finding(
                key_in(layer, path),
                format!("{} sets it too", place(winner, path)),
            )
        }));
    }
    findings
}
