//! The phases and waves of a sync: what it runs, and what is needed before it exists.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use super::app::{App, mention, written_name};
use super::inventory::{Entry, Inventory};
use super::links::{self, Reference, Wanted};
use crate::argocd::hooks;
use crate::manifest::Resource;
use crate::report::{Finding, FindingCode};
use crate::side::Pair;
use crate::wording::{count, list};

const PHASES: [&str; 4] = ["PreSync", "Sync", "PostSync", "SyncFail"];
const SYNC: usize = 1;
const SYNC_FAIL: usize = 3;
/// The hooks that do something. Others, such as a Job's account, only serve those.
const RUNNING_KINDS: [&str; 5] = ["Job", "Pod", "Workflow", "PipelineRun", "TaskRun"];
/// With more steps than this, neighbouring waves without hooks are counted together.
const MOST_STEPS: usize = 4;

/// Argo CD finishes one step before it starts the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// An index into [`PHASES`].
    phase: usize,
    wave: i64,
}

#[derive(Default)]
struct Work {
    hooks: Vec<String>,
    changed: Vec<String>,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.phase, self.wave) {
            (SYNC, wave) => write!(f, "wave {wave}"),
            (phase, 0) => f.write_str(PHASES[phase]),
            (phase, wave) => write!(f, "{} wave {wave}", PHASES[phase]),
        }
    }
}

/// In order. A hook can have several, and what is never applied has none.
fn steps(resource: &Resource) -> Vec<Step> {
    let wave = ["argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"]
        .iter()
        .find_map(|key| resource.annotation(key)?.parse().ok())
        .unwrap_or(0);
    let mut own = hooks::phases(resource.value());
    if own.is_empty() && hooks::is_applied(resource.value()) {
        own.push(PHASES[SYNC]);
    }
    let phases = (0..PHASES.len()).filter(|phase| own.contains(&PHASES[*phase]));
    phases.map(|phase| Step { phase, wave }).collect()
}

/// The hooks that will run, changed or not, and between them the waves that hold a change.
pub fn line(app: &App) -> Option<Finding> {
    // Hooks are not compared, so a change to them alone starts no sync.
    let mut objects = app.diffs.iter().flat_map(|it| it.old.iter().chain(&it.new));
    if objects.all(|it| hooks::is_hook(it) || hooks::is_skipped(it)) {
        return None;
    }
    let changed = app.diffs.iter();
    let changed = HashSet::<_>::from_iter(changed.map(|it| [&*it.kind, &*it.namespace, &*it.name]));
    let mut plan = BTreeMap::<Step, Work>::new();
    for resource in app.resources.target {
        let is_changed = changed.contains(&[
            resource.kind(),
            resource.namespace(),
            written_name(resource),
        ]);
        let is_hook = hooks::is_hook(resource.value());
        let counts = match is_hook {
            true => RUNNING_KINDS.contains(&resource.kind()) || resource.name().is_empty(),
            false => is_changed,
        };
        for step in counts.then(|| steps(resource)).into_iter().flatten() {
            let (work, name) = (plan.entry(step).or_default(), mention(resource));
            match (is_hook, is_changed) {
                (true, true) => work.hooks.push(name),
                (true, false) => work.hooks.push(format!("{name} (unchanged)")),
                (false, _) => work.changed.push(name),
            }
        }
    }
    let plan = Vec::from_iter(plan);
    let runs = |(step, _): &&(Step, Work)| step.phase != SYNC_FAIL;
    let mut running = plan.iter().filter(runs);
    if running.clone().count() < 2 && running.all(|(_, work)| work.hooks.is_empty()) {
        return None;
    }
    let joins = |a: &(Step, Work), b: &(Step, Work)| {
        plan.len() > MOST_STEPS && a.1.hooks.is_empty() && b.1.hooks.is_empty()
    };
    let stages = Vec::from_iter(plan.chunk_by(joins).map(describe));
    let message = format!("the sync runs {}", stages.join(", then "));
    Some(Finding::new(FindingCode::SyncOrder, message))
}

/// One step, or several waves without hooks.
fn describe(stage: &[(Step, Work)]) -> String {
    let ((first, work), (last, _)) = (&stage[0], &stage[stage.len() - 1]);
    let changed = Vec::from_iter(stage.iter().flat_map(|(_, work)| &work.changed));
    let mut parts = Vec::new();
    if !work.hooks.is_empty() {
        parts.push(list(&work.hooks, 2));
    }
    match changed[..] {
        [] => {}
        [only] => parts.push(only.clone()),
        _ => parts.push(count(changed.len(), "changed resource")),
    }
    let parts = parts.join(" and ");
    match first.phase {
        SYNC_FAIL => format!("{parts} if it fails"),
        _ if first == last => format!("{parts} in {first}"),
        _ => format!("{parts} in waves {} to {}", first.wave, last.wave),
    }
}

/// Pods that newly wait for something which their own app makes only in a later step.
pub fn needed_too_early<'a>(
    apps: &[App<'a>],
    sides: &Pair<Inventory<'a>>,
) -> Vec<(usize, Finding)> {
    let mut findings = Vec::new();
    for user in &sides.target.applied {
        let app = &apps[user.app];
        // A sync does not wait for a CronJob's pods.
        if !app.is_shown || app.diffs.is_empty() || user.resource.kind() == "CronJob" {
            continue;
        }
        let own_steps = steps(user.resource);
        let Some(own) = own_steps.first().filter(|it| it.phase != SYNC_FAIL) else {
            continue;
        };
        let references = links::of(user.resource);
        let late = references
            .iter()
            .filter_map(|it| first_made(*user, it, sides));
        let late = BTreeMap::from_iter(late.filter(|(_, step)| step > own));
        if late.is_empty() {
            continue;
        }
        let late = Vec::from_iter(late.iter().map(|(name, step)| format!("{name} ({step})")));
        let message = format!(
            "{} ({own}) needs {} before the sync creates it, so the sync will stall",
            mention(user.resource),
            list(&late, 3)
        );
        let finding = Finding::new(FindingCode::BrokenReference, message);
        findings.push((user.app, finding.about(&user.resource.id())));
    }
    findings
}

/// What a pod requires and when the sync first makes it, if the cluster cannot have it yet.
fn first_made<'a>(
    user: Entry<'a>,
    reference: &Reference<'a>,
    sides: &Pair<Inventory<'a>>,
) -> Option<(String, Step)> {
    let target = &reference.target;
    let Wanted::Named { kind, name } = target.object else {
        return None;
    };
    if reference.is_optional() || !reference.is_from_pod() || sides.base.find(target).holds() {
        return None;
    }
    // What pods needed before, they had from somewhere.
    let earlier = sides.base.counterpart(user.resource).map(links::of);
    let makers = sides.target.get(kind, target.namespace, name);
    if reference.is_among(&earlier.unwrap_or_default())
        || makers.iter().any(|it| it.app != user.app)
        || !sides.target.find(target).holds()
    {
        return None;
    }
    let step = makers.iter().flat_map(|it| steps(it.resource)).min()?;
    let exists = !sides.base.get(kind, target.namespace, name).is_empty();
    let name = match target.part.as_ref().filter(|_| exists) {
        Some(key) => format!("the key {key} of {kind}/{name}"),
        None => format!("{kind}/{name}"),
    };
    Some((name, step))
}
