//! Whether an edit to a cluster Secret can shut out an app that the change does not otherwise reach.

use super::evaluate::Pass;
use crate::argocd::Application;
use crate::report::AppId;
use crate::side::Pair;

/// Judges by the app's status where it has one, so that widening a cluster renders none of its apps.
pub fn may_deny(pass: Pass<'_>, app: &Application, id: &AppId) -> bool {
    let Pair { base, target } = pass.registries;
    if !base.has_other_clusters_than(target) {
        return false;
    }
    let [old, new] = [base, target].map(|registry| registry.clusters().unwrap_or_default());
    let destination = &app.spec.destination;
    let (Ok(old), Ok(new)) = (old.find(destination), new.find(destination)) else {
        return false;
    };
    let is_lost = |namespace: &str| old.manages(namespace) && !new.manages(namespace);
    match pass.engine.catalog.resources_of(id) {
        [] if old.namespaces.is_empty() => !new.namespaces.is_empty(),
        [] => is_lost("") || old.namespaces.iter().any(|namespace| is_lost(namespace)),
        resources => resources.iter().any(|id| is_lost(&id.namespace)),
    }
}
