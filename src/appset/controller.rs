//! What the controller really does with generated Applications, given those that exist.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::expansion::Expansion;
use super::set::{ApplicationSet, Policy};
use crate::argocd::{Settings, decode, schema};
use crate::diff::argocd_ignore::{Jq, remove_fields};
use crate::error::{Context, Result};
use crate::manifest::Resource;

const ALWAYS_PRESERVED_ANNOTATIONS: [&str; 3] = [
    "notified.notifications.argoproj.io",
    "argocd.argoproj.io/refresh",
    "argocd.argoproj.io/hydrate",
];
const PRESERVED_FINALIZERS: [&str; 2] = [
    "pre-delete-finalizer.argocd.argoproj.io",
    "post-delete-finalizer.argocd.argoproj.io",
];

pub struct Controller<'a> {
    pub settings: &'a Settings,
    pub jq: &'a dyn Jq,
}

/// The Applications that there are before the controller acts.
pub struct Existing<'a> {
    /// Those that the set owns.
    pub owned: &'a [Resource],
    /// The cluster's copy of an app that the set owns or may adopt, by its name.
    pub live: &'a dyn Fn(&str) -> Option<Resource>,
}

#[derive(Default)]
pub struct Reconciled {
    /// What the set owns afterwards, in name order.
    pub apps: Vec<Resource>,
    /// The apps that the sync policy keeps from being updated or deleted.
    pub held_by_policy: Vec<String>,
    /// The apps in which a preserved or ignored field keeps another value than the template's.
    pub partly_updated: Vec<String>,
    pub warnings: Vec<String>,
}

/// An app that exists, and what the controller wants it to be.
struct Update {
    current: Resource,
    generated: Resource,
    wanted: Resource,
}

impl Controller<'_> {
    pub fn reconcile(
        &self,
        set: &ApplicationSet,
        expansion: &Expansion,
        existing: &Existing,
    ) -> Result<Reconciled> {
        let policy = self.policy(set)?;
        let mut owned: BTreeMap<_, _> =
            existing.owned.iter().map(|app| (app.name(), app)).collect();
        let mut result = Reconciled::default();
        let mut updates = Vec::new();
        let preserved = Preserved::new(set, self.settings);
        for app in &expansion.apps {
            let generated = self.with_rollout(set, app);
            let own = owned.remove(app.name());
            if let Some(own) = own.filter(|_| !policy.allows_update()) {
                let kept = as_written(own);
                result
                    .held_by_policy
                    .extend((kept != generated).then(|| app.name().to_owned()));
                result.apps.push(kept);
            } else if let Some(current) = (existing.live)(app.name()).or(own.cloned()) {
                let wanted = preserved.carry_over(&current, &generated);
                updates.push(Update {
                    current,
                    generated,
                    wanted,
                });
            } else {
                result.apps.push(generated);
            }
        }
        result.warnings = self
            .ignore_differences(set, &mut updates)
            .context("ignoreApplicationDifferences")?;
        for Update {
            generated, wanted, ..
        } in updates
        {
            if overrides_template(&wanted, &generated) {
                result.partly_updated.push(wanted.name().to_owned());
            }
            result.apps.push(wanted);
        }
        let invalid: BTreeSet<_> = expansion
            .invalid
            .iter()
            .map(|app| app.name.as_str())
            .collect();
        for (name, app) in owned {
            if !invalid.contains(name) {
                if policy.allows_delete() {
                    continue;
                }
                result.held_by_policy.push(name.to_owned());
            }
            result.apps.push(as_written(app));
        }
        result.apps.sort_by(|a, b| a.name().cmp(b.name()));
        Ok(result)
    }

    /// Kubernetes deletes a set's apps with it, unless a finalizer lets the controller disown them.
    pub fn keeps_apps_of_deleted(&self, set: &ApplicationSet) -> bool {
        set.object.finalizers().next().is_some()
            && self.policy(set).is_ok_and(|policy| !policy.allows_delete())
    }

    fn policy(&self, set: &ApplicationSet) -> Result<Policy> {
        let key = "applicationsetcontroller.policy";
        let global = self.settings.param(key);
        let may_override = self
            .settings
            .param_flag("applicationsetcontroller.enable.policy.override");
        match set.spec.sync_policy.applications_sync {
            Some(own) if may_override.unwrap_or(global.is_empty()) => Ok(own),
            _ if global.is_empty() => Ok(Policy::Sync),
            _ => decode(&global.into(), key),
        }
    }

    /// A rolling sync starts each sync itself, so the apps must not.
    fn with_rollout(&self, set: &ApplicationSet, app: &Resource) -> Resource {
        let mut app = app.clone();
        if set.spec.strategy.is_rolling_sync()
            && self
                .settings
                .param_flag("applicationsetcontroller.enable.progressive.syncs")
                == Some(true)
            && let Some(automated) = app.value_mut().pointer_mut("/spec/syncPolicy/automated")
        {
            automated["enabled"] = false.into();
        }
        app
    }

    /// Strips the ignored fields from both copies, and changes only what still differs.
    fn ignore_differences(
        &self,
        set: &ApplicationSet,
        updates: &mut [Update],
    ) -> Result<Vec<String>> {
        let rules = &set.spec.ignore_application_differences;
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let copies = |update: &Update| {
            [as_written(&update.current), update.wanted.clone()].map(Resource::into_value)
        };
        let mut stripped: Vec<[Value; 2]> = updates.iter().map(copies).collect();
        let mut warnings = Vec::new();
        for rule in rules {
            let applies =
                |update: &Update| rule.name.is_empty() || rule.name == update.wanted.name();
            let pairs = updates.iter().zip(&mut stripped);
            let pairs =
                pairs.filter(|(update, [current, wanted])| applies(update) && current != wanted);
            let mut objects: Vec<_> = pairs.flat_map(|(_, pair)| pair).collect();
            warnings.extend(remove_fields(
                &rule.json_pointers,
                &rule.jq_path_expressions,
                &mut objects,
                self.jq,
            )?);
        }
        for (update, [mut from, mut to]) in updates.iter_mut().zip(stripped) {
            schema::conform(&mut from)?;
            schema::conform(&mut to)?;
            update.wanted = as_written(&update.current);
            apply_difference(update.wanted.value_mut(), &from, &to);
        }
        Ok(warnings)
    }
}

/// The metadata that an existing app keeps, whatever the template says.
struct Preserved {
    annotations: Vec<String>,
    labels: Vec<String>,
}

impl Preserved {
    fn new(set: &ApplicationSet, settings: &Settings) -> Self {
        let own = &set.spec.preserved_fields;
        let global = |kind| {
            settings.param_list(&format!("applicationsetcontroller.global.preserved.{kind}"))
        };
        let always = ALWAYS_PRESERVED_ANNOTATIONS.map(str::to_owned);
        Self {
            annotations: [&own.annotations[..], &global("annotations"), &always].concat(),
            labels: [&own.labels[..], &global("labels")].concat(),
        }
    }

    fn carry_over(&self, current: &Resource, generated: &Resource) -> Resource {
        let mut app = generated.clone();
        for (field, keys) in [("annotations", &self.annotations), ("labels", &self.labels)] {
            for key in keys {
                if let Some(value) = current.value()["metadata"][field].get(key) {
                    app.value_mut()["metadata"][field][key] = value.clone();
                }
            }
        }
        for prefix in PRESERVED_FINALIZERS {
            for finalizer in current.finalizers().filter(|it| it.starts_with(prefix)) {
                if app.finalizers().all(|known| known != finalizer) {
                    let all: Value = app.finalizers().chain([finalizer]).collect();
                    app.value_mut()["metadata"]["finalizers"] = all;
                }
            }
        }
        app
    }
}

/// Whether the app's spec, or a label or annotation that the template sets, is not as generated.
fn overrides_template(app: &Resource, generated: &Resource) -> bool {
    let (app, generated) = (app.value(), generated.value());
    let overrides = |field: &str| {
        let mut entries = generated["metadata"][field]
            .as_object()
            .into_iter()
            .flatten();
        entries.any(|(key, value)| app["metadata"][field][key] != *value)
    };
    app["spec"] != generated["spec"] || overrides("labels") || overrides("annotations")
}

/// An existing app in the form that generated ones have: only what the controller writes.
fn as_written(app: &Resource) -> Resource {
    let mut value = app.value().clone();
    match schema::conform(&mut value) {
        Ok(()) => schema::drop_empty_options(&mut value),
        Err(_) => return app.clone(),
    }
    Resource::new(value)
}

/// Applies the JSON merge patch between `from` and `to`. A list that differs is replaced whole.
fn apply_difference(value: &mut Value, from: &Value, to: &Value) {
    if from == to {
        return;
    }
    let (Some(fields), Some(wanted)) = (value.as_object_mut(), to.as_object()) else {
        *value = to.clone();
        return;
    };
    fields.retain(|key, _| wanted.contains_key(key) || from.get(key).is_none());
    for (key, field) in wanted {
        apply_difference(fields.entry(key).or_insert(Value::Null), &from[key], field);
    }
}
