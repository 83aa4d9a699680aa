//! What the model of a sync says: what is refused, recreated or restarted, and what is not as written.

use std::collections::{HashMap, HashSet};

use super::app::{App, AppState, Apps};
use super::timing::Timing;
use super::{phrases, removal};
use crate::argocd::hooks;
use crate::argocd::overrides::Overrides;
use crate::diff::argocd_ignore::{Jq, Rules};
use crate::diff::{self, Effect, Refusal};
use crate::report::{Finding, FindingCode};
use crate::sync::{Between, Definitions, Ignoring, Rendered};
use crate::wording::some_of;

/// What the model needs beside an app.
pub struct Model<'a> {
    /// By cluster.
    definitions: HashMap<&'a str, Definitions>,
    rules: Option<(&'a Overrides, &'a dyn Jq)>,
}

impl<'a> Model<'a> {
    pub fn new(apps: &'a Apps, rules: Option<(&'a Overrides, &'a dyn Jq)>) -> Self {
        let mut definitions = HashMap::<_, Definitions>::new();
        for target in apps.iter().filter_map(|app| app.target.as_ref()) {
            let of_cluster = definitions.entry(target.cluster.as_str()).or_default();
            of_cluster.extend(target.state.resources.unwrap_or_default());
        }
        Self { definitions, rules }
    }

    pub fn findings(&self, app: &App) -> Vec<Finding> {
        let (effects, mut findings) = match app.live_effects {
            Some(effects) => (effects.to_vec(), Vec::new()),
            None => self.between_branches(app).unwrap_or_default(),
        };
        findings.extend(effects.iter().flat_map(|effect| of_effect(effect, app)));
        findings.extend(only_hooks(app).or_else(|| held_back(app)));
        findings
    }

    fn between_branches(&self, app: &App) -> Option<(Vec<Effect>, Vec<Finding>)> {
        fn rendered<'s>(side: &'s AppState) -> Option<Rendered<'s>> {
            Some(Rendered {
                app: side.application.as_ref()?,
                resources: side.state.resources?,
            })
        }
        let side = app.target.as_ref()?;
        let target = rendered(side)?;
        let changed: HashSet<_> = app.touched().into_iter().map(diff::identity).collect();
        if changed.is_empty() && app.diffs.is_empty() {
            return None;
        }
        let rules =
            (self.rules).map(|(it, jq)| (Rules::new(&target.app.spec.ignore_differences, it), jq));
        let between = Between {
            base: (app.base.as_ref().and_then(rendered)).filter(|_| !app.changes_cluster()),
            target,
            changed: &changed,
            definitions: self.definitions.get(side.cluster.as_str())?,
            ignoring: rules
                .as_ref()
                .map(|(rules, jq)| Ignoring { rules, jq: *jq }),
        };
        Some(between.sync())
    }
}

fn of_effect(effect: &Effect, app: &App) -> Vec<Finding> {
    let (id, when) = (&effect.id, app.timing.describe());
    let resource = phrases::resource(id);
    let mut findings = Vec::from_iter(
        effect
            .refusal
            .as_ref()
            .and_then(|it| Some(refused(it, &resource, when)?.about(id))),
    );
    if effect.is_recreated {
        let old = app
            .base
            .iter()
            .chain(&app.target)
            .flat_map(AppState::applied);
        let old = old
            .into_iter()
            .find(|it| it.name() == id.name && it.id() == *id);
        let when = format!("{when}, since Force=true creates it anew");
        findings.extend(old.and_then(|old| removal::data_loss(id, old.value(), &when)));
    }
    if effect.restarts_pods {
        let message = format!("the pods of {resource} restart {when}");
        findings.push(Finding::new(FindingCode::PodRestart, message).about(id));
    }
    findings
}

fn refused(refusal: &Refusal, resource: &str, when: &str) -> Option<Finding> {
    let (code, message) = match refusal {
        Refusal::Immutable(fields) => (
            FindingCode::ImmutableField,
            format!(
                "{} of {resource} cannot change in this way, so the sync will fail {when}",
                some_of(fields)
            ),
        ),
        Refusal::Clash(clashes) => (
            FindingCode::ImmutableField,
            format!(
                "the sync of {resource} will fail {when}: merged with the live object, {}; sync it once \
                 with Replace=true",
                some_of(clashes)
            ),
        ),
        Refusal::Unsendable { reason, remedy } => (
            FindingCode::InvalidManifest,
            format!("the sync of {resource} will fail {when}: {reason}; {remedy}"),
        ),
        // The check of manifests says this, with all else that is wrong with it.
        Refusal::Invalid => return None,
    };
    Some(Finding::new(code, message))
}

fn held_back(app: &App) -> Option<Finding> {
    let message = match app.timing {
        _ if app.diffs.is_empty() => return None,
        Timing::OnMerge | Timing::Manual => return None,
        Timing::InWindow => "its project has sync windows, so the sync waits until they allow it",
        Timing::Paused => {
            "skip-reconcile is set on the app or its cluster, so nothing is synced until that is lifted"
        }
    };
    Some(Finding::new(FindingCode::IgnoredByArgocd, message))
}

/// Argo CD leaves hooks out of its comparison, and syncs by itself only what is out of sync.
fn only_hooks(app: &App) -> Option<Finding> {
    let mut objects = app
        .diffs
        .iter()
        .flat_map(|diff| diff.old.as_deref().into_iter().chain(diff.new.as_deref()));
    if app.base.is_none() || app.changes_cluster() || !objects.all(hooks::is_hook) {
        return None;
    }
    let run = app
        .diffs
        .iter()
        .filter(|diff| diff.new.as_deref().is_some_and(hooks::is_applied));
    let ids = Vec::from_iter(run.map(|diff| diff.id()));
    let message = |names| {
        format!(
            "only hooks change, so the app stays in sync and the merge starts no sync; {names} will run with the next one"
        )
    };
    (!ids.is_empty()).then(|| phrases::about_all(FindingCode::IgnoredByArgocd, &ids, message))
}
