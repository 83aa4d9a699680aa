//! Sums up what a sync does to a resource beyond its diff.

use serde_json::Value;

use super::outcome::Action;
use super::schema::{Schemas, Type};
use super::server::{canonical, defaults};
use super::surprise::Synced;
use crate::diff::{Effect, Refusal};
use crate::manifest::ResourceId;

const WORKLOADS: [(&str, &str); 5] = [
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("apps", "DaemonSet"),
    ("argoproj.io", "Rollout"),
    ("apps.openshift.io", "DeploymentConfig"),
];

/// `None` if there is nothing to say. A refusal that `is_reported` by a dry run is not repeated,
/// unless it is one that `immutable-field` stands for.
pub fn of(id: &ResourceId, synced: &Synced, is_reported: bool) -> Option<Effect> {
    let Synced { live, outcome, .. } = synced;
    let succeeds = outcome.refusal.is_none() && !is_reported;
    let is_recreated = succeeds && outcome.action == Action::Recreate;
    let restarts = |old: &Value| {
        old["replicas"] != 0
            && (is_recreated || rolls_out(old, &outcome.stored.object["spec"], synced.ty))
    };
    let restarts_pods = succeeds
        && WORKLOADS.contains(&(id.group.as_str(), id.kind.as_str()))
        && live.is_some_and(|live| restarts(&live.object["spec"]));
    let is_news =
        |it: &Refusal| !is_reported || matches!(it, Refusal::Immutable(_) | Refusal::Clash(_));
    let refusal = outcome.refusal.clone().filter(is_news);
    (refusal.is_some() || is_recreated || restarts_pods).then(|| Effect {
        id: id.clone(),
        refusal,
        is_recreated,
        restarts_pods,
    })
}

fn rolls_out(old: &Value, new: &Value, ty: Type) -> bool {
    let is_held = new["paused"] == true || new["updateStrategy"]["type"] == "OnDelete";
    new["replicas"] != 0
        && !is_held
        && old["template"] != new["template"]
        && (ty.go_name().is_some() || pod_template(old) != pod_template(new))
}

/// A custom workload stores its template as it is written, but its pods are made of this.
fn pod_template(spec: &Value) -> Value {
    let ty = Schemas::built_in().named("io.k8s.api.core.v1.PodTemplateSpec");
    let mut template = spec["template"].clone();
    canonical::canonicalize(&mut template, ty);
    defaults::fill(&mut template, ty);
    template
}
