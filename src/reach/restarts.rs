//! `pod-restart` and `stale-config`: who restarts though their template stays, and who does not.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::app::{App, Edit, first_shown, mention};
use super::inventory::{Entry, Inventory};
use super::links::{self, Holder, Reference, Wanted};
use super::objects::{self, at, text};
use super::reloaders;
use crate::argocd::hooks;
use crate::manifest::Resource;
use crate::report::{Finding, FindingCode};
use crate::side::Pair;
use crate::wording::{count, some_of};

/// A ConfigMap or Secret whose data changes.
struct Config<'a> {
    entry: Entry<'a>,
    keys: BTreeSet<String>,
}

/// A workload that has pods on both sides.
struct Workload<'a> {
    entry: Entry<'a>,
    template: &'a Value,
    references: Vec<Reference<'a>>,
    is_restarted_by_sync: bool,
}

/// How a workload comes by a changed value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Uptake {
    Reloader,
    Wave,
    NewTemplate,
    /// Variables and `subPath` mounts are set when a container starts.
    Never,
    /// The kubelet rewrites the files.
    Files,
}

/// What the app's own edits do, beyond changing a workload's template.
pub fn within(app: &App) -> Vec<Finding> {
    let finding = |edit: &Edit| {
        let (old, new) = (edit.old?, edit.new?);
        if !objects::is_long_running(new) || hooks::is_hook(new.value()) {
            return None;
        }
        let [before, after] = [old, new].map(|it| &it.value()["spec"]);
        let lends = |it: &&Resource| {
            objects::borrowed_deployment(it) == Some(new.name())
                && new.kind() == "Deployment"
                && it.namespace() == new.namespace()
        };
        let (about, message) = match app.resources.target.iter().find(lends) {
            Some(rollout) if before["template"] != after["template"] && has_pods(rollout) => {
                let (rollout_name, source) = (mention(rollout), mention(new));
                let message =
                    format!("the pods of {rollout_name} restart with the new template of {source}");
                (rollout, message)
            }
            Some(_) => return None,
            None if has_pods(old) && !has_pods(new) => {
                let name = mention(new);
                (
                    new,
                    format!("{name} goes to zero replicas, so all its pods stop"),
                )
            }
            None if after["restartAt"].is_string() && before["restartAt"] != after["restartAt"] => {
                let name = mention(new);
                (
                    new,
                    format!("the pods of {name} restart at its new restartAt"),
                )
            }
            None => return None,
        };
        let id = about.id();
        (!app.restarted.contains(&id))
            .then(|| Finding::new(FindingCode::PodRestart, message).about(&id))
    };
    app.edits().iter().filter_map(finding).collect()
}

fn has_pods(workload: &Resource) -> bool {
    workload.value()["spec"]["replicas"] != 0
}

pub fn of_changed_config<'a>(
    apps: &[App<'a>],
    sides: &Pair<Inventory<'a>>,
) -> Vec<(usize, Finding)> {
    let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
    let members = BTreeSet::from_iter(sides.target.applied.iter().map(|it| it.app));
    for app in members {
        for edit in apps[app].edits() {
            let keys = objects::changed_keys(edit.diff);
            if let Some(resource) = edit.new.filter(|_| !keys.is_empty()) {
                let entry = Entry { app, resource };
                let configs = by_namespace.entry(resource.namespace()).or_default();
                configs.push(Config { entry, keys });
            }
        }
    }
    let mut findings = Vec::new();
    let mut running = HashMap::<_, Vec<_>>::new();
    for &entry in sides
        .target
        .applied
        .iter()
        .filter(|it| objects::is_long_running(it.resource))
    {
        running
            .entry(entry.resource.namespace())
            .or_default()
            .push(entry);
    }
    for (namespace, configs) in by_namespace {
        let workloads = workloads(running.remove(namespace).unwrap_or_default(), apps, sides);
        for config in configs {
            let user = |it: &Workload<'a>| Some((it.uptake(&config)?, it.entry));
            let users = Vec::from_iter(workloads.iter().filter_map(user));
            let candidates = users.iter().map(|(_, entry)| entry.app);
            if let Some(app) = first_shown(apps, [config.entry.app].into_iter().chain(candidates)) {
                let found = describe(config.entry.resource, &users, apps, app);
                findings.extend(found.into_iter().map(|it| (app, it)));
            }
        }
    }
    findings
}

/// `all` are those of one namespace.
fn workloads<'a>(
    all: Vec<Entry<'a>>,
    apps: &[App],
    sides: &Pair<Inventory<'a>>,
) -> Vec<Workload<'a>> {
    let borrowed = all
        .iter()
        .map(|it| objects::borrowed_deployment(it.resource));
    let lent = HashSet::<_>::from_iter(borrowed.flatten());
    let workload = |entry: Entry<'a>| {
        let resource = entry.resource;
        let is_lent = resource.kind() == "Deployment" && lent.contains(resource.name());
        if is_lent || !has_pods(resource) || !has_pods(sides.base.counterpart(resource)?) {
            return None;
        }
        let mut is_restarted_by_sync = apps[entry.app].restarted.contains(&resource.id());
        let mut source = resource;
        if let Some(name) = objects::borrowed_deployment(resource) {
            let lenders = sides.target.get("Deployment", resource.namespace(), name);
            source = lenders.first()?.resource;
            let earlier = sides.base.counterpart(source);
            is_restarted_by_sync |=
                earlier.and_then(objects::pod_template) != objects::pod_template(source);
        }
        Some(Workload {
            entry,
            template: objects::pod_template(source)?,
            references: links::of(source),
            is_restarted_by_sync,
        })
    };
    all.into_iter().filter_map(workload).collect()
}

impl Workload<'_> {
    /// `None` if the change to this configuration is nothing to it.
    fn uptake(&self, config: &Config) -> Option<Uptake> {
        let (workload, resource) = (self.entry.resource, config.entry.resource);
        let wanted = Wanted::Named {
            kind: resource.kind(),
            name: resource.name(),
        };
        let loads = |it: &&Reference| {
            it.target.object == wanted
                && matches!(it.link.holder, Holder::Container | Holder::Volume)
        };
        let loading = Vec::from_iter(self.references.iter().filter(loads));
        let unaided = loading.iter().filter_map(|it| self.read(it, &config.keys));
        let unaided = unaided.min();
        let spec = &workload.value()["spec"];
        let rolls = spec["paused"] != true && spec["updateStrategy"]["type"] != "OnDelete";
        if self.is_restarted_by_sync {
            unaided.map(|_| Uptake::NewTemplate)
        } else if !rolls {
            unaided
        } else if reloaders::reloader_restarts(
            workload,
            self.template,
            resource,
            !loading.is_empty(),
        ) {
            Some(Uptake::Reloader)
        } else if reloaders::is_under_wave(workload) {
            unaided.map(|_| Uptake::Wave)
        } else {
            unaided
        }
    }

    /// How one reference passes on the changed keys, if it reads any.
    fn read(&self, reference: &Reference, changed: &BTreeSet<String>) -> Option<Uptake> {
        let key = reference.target.part.as_ref();
        if key.is_some_and(|key| !changed.contains(key)) {
            return None;
        }
        if reference.link.holder == Holder::Container {
            return Some(Uptake::Never);
        }
        let items = at(reference.written, "items");
        let holds_change = |sub_path: &str| match key {
            None => changed.contains(sub_path),
            Some(key) => items.iter().any(|item| {
                let below = text(&item["path"]).strip_prefix(sub_path);
                item["key"] == **key && below.is_some_and(|it| it.is_empty() || it.starts_with('/'))
            }),
        };
        let through = |mount: &Value| match text(&mount["subPath"]).trim_start_matches("./") {
            "" if text(&mount["subPathExpr"]).is_empty() => Some(Uptake::Files),
            "" => Some(Uptake::Never),
            sub_path => holds_change(sub_path).then_some(Uptake::Never),
        };
        let mounts = at(self.template, "spec.containers|initContainers.volumeMounts");
        let own = mounts.into_iter();
        own.filter(|it| it["name"] == reference.holder["name"])
            .filter_map(through)
            .min()
    }
}

/// One line counts all who load it, where a controller restarts any. Another names the stale.
fn describe(
    config: &Resource,
    users: &[(Uptake, Entry)],
    apps: &[App],
    app: usize,
) -> Vec<Finding> {
    let names = |uptakes: &[Uptake]| {
        let chosen = users.iter().filter(|(uptake, _)| uptakes.contains(uptake));
        Vec::from_iter(chosen.map(|(_, it)| apps[it.app].mention(it.resource, &apps[app])))
    };
    let (name, stale) = (mention(config), names(&[Uptake::Never]));
    let mut controllers = vec![(Uptake::Reloader, "Reloader"), (Uptake::Wave, "Wave")];
    controllers.retain(|(wanted, _)| users.iter().any(|(uptake, _)| uptake == wanted));
    let mut findings = Vec::new();
    if !controllers.is_empty() {
        let by = Vec::from_iter(controllers.iter().map(|(uptake, controller)| {
            format!("{controller} restarts {}", some_of(&names(&[*uptake])))
        }));
        let restarting = names(&[Uptake::Reloader, Uptake::Wave, Uptake::NewTemplate]).len();
        let shares = [
            (restarting, "restart", ""),
            (stale.len(), "keep", " the old value"),
            (names(&[Uptake::Files]).len(), "see", " the files change"),
        ];
        let shares = shares.iter().filter(|(number, ..)| *number > 0);
        let shares = Vec::from_iter(shares.map(|(number, verb, rest)| {
            format!(
                "{number} {verb}{}{rest}",
                if *number == 1 { "s" } else { "" }
            )
        }));
        let (by, shares) = (by.join("; "), shares.join(", "));
        let message = match users.len() {
            1 => format!("{name} changes, so {by}"),
            all => format!(
                "{name} changes, and {} load it; {shares} ({by})",
                count(all, "workload")
            ),
        };
        findings.push(Finding::new(FindingCode::PodRestart, message).about(&config.id()));
    }
    if !stale.is_empty() {
        let message = format!(
            "the pods of {} keep the old value of {name} until they restart",
            some_of(&stale)
        );
        findings.push(Finding::new(FindingCode::StaleConfig, message).about(&config.id()));
    }
    findings
}
