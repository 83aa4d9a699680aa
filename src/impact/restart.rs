//! `pod-restart`: a workload whose pods are replaced.

use serde_json::Value;

use super::app::{App, Update};
use super::phrases;
use super::stored::essence;
use crate::report::{Finding, FindingCode};

const WORKLOADS: [(&str, &str); 5] = [
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("apps", "DaemonSet"),
    ("argoproj.io", "Rollout"),
    ("apps.openshift.io", "DeploymentConfig"),
];

/// Leaves out the workloads whose update is refused according to `earlier` findings.
pub fn findings(app: &App, earlier: &[Finding]) -> Vec<Finding> {
    let automated = app.syncs_by_itself();
    let finding = |update: Update| {
        let id = update.diff.id();
        let message = format!(
            "the pods of {} restart {}",
            phrases::resource(&id),
            phrases::sync_time(automated)
        );
        Finding::new(FindingCode::PodRestart, message).about(&id)
    };
    let is_refused = |restart: &Finding| {
        earlier.iter().any(|other| {
            other.code == FindingCode::ImmutableField && other.resource == restart.resource
        })
    };
    let restarts = app.updates().filter(restarts_pods).map(finding);
    restarts.filter(|restart| !is_refused(restart)).collect()
}

fn restarts_pods(update: &Update) -> bool {
    let (old, new) = (&update.old["spec"], &update.new["spec"]);
    WORKLOADS.contains(&(update.diff.group.as_str(), update.diff.kind.as_str()))
        && old["replicas"] != 0
        && rolls_out(new)
        && essence(&old["template"]) != essence(&new["template"])
}

fn rolls_out(spec: &Value) -> bool {
    spec["replicas"] != 0 && spec["paused"] != true && spec["updateStrategy"]["type"] != "OnDelete"
}
