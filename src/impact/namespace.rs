//! `invalid-manifest`: a namespaced resource for which neither it nor its app names a namespace.

use super::app::App;
use super::phrases;
use crate::argocd::{Capabilities, hooks};
use crate::manifest::Resource;
use crate::report::{Finding, FindingCode};

pub fn findings(app: &App) -> Option<Finding> {
    let target = app.target.as_ref().filter(|_| !app.diffs.is_empty())?;
    let destination = &target.application.as_ref()?.spec.destination;
    if !destination.namespace.is_empty() {
        return None;
    }
    let built_in = Capabilities::default();
    let served = target.state.served.unwrap_or(&built_in);
    // A custom kind that no cluster was asked about may well be cluster-scoped.
    let is_known = |it: &Resource| {
        matches!(it.group(), "" | "apps" | "batch" | "autoscaling" | "policy")
            || served.served_kind(it.group(), it.kind()).is_some()
    };
    let lacking = target.applied().filter(|it| {
        it.namespace().is_empty()
            && !hooks::is_hook(it.value())
            && is_known(it)
            && served.is_namespaced(it.group(), it.kind())
    });
    let ids = Vec::from_iter(lacking.map(Resource::id));
    let message = |names| {
        format!("Argo CD will find no namespace for {names}; set the app's destination.namespace")
    };
    (!ids.is_empty()).then(|| phrases::about_all(FindingCode::InvalidManifest, &ids, message))
}
