//! What an app wants in the cluster, as Argo CD's controller sees it.

use std::collections::BTreeMap;

use crate::argocd::tracking::Tracking;
use crate::argocd::{Application, Settings, hooks, sync_options};
use crate::diff;
use crate::manifest::{Resource, ResourceId};

/// Hooks and skipped resources have no sync status.
pub fn is_compared(resource: &Resource) -> bool {
    !hooks::is_hook(resource.value()) && !hooks::is_skipped(resource.value())
}

/// The resources that are compared with live state. A `generateName` stands in for a missing name.
pub fn compared(resources: &[Resource]) -> BTreeMap<ResourceId, &Resource> {
    let compared = resources.iter().filter(|resource| is_compared(resource));
    compared
        .map(|resource| (diff::identity(resource), resource))
        .collect()
}

pub fn has_compare_option(app: &Application, option: &str) -> bool {
    sync_options::has_compare_option(app.object.value(), option)
}

/// Whether Argo CD's own comparison of this app is a dry run.
pub fn has_server_side_diff(app: &Application, settings: &Settings) -> bool {
    let by_default = settings.param_flag("controller.diff.server.side") == Some(true);
    (by_default || has_compare_option(app, "ServerSideDiff=true"))
        && !has_compare_option(app, "ServerSideDiff=false")
}

/// Whether this is the destination namespace of an app that manages its metadata. Argo CD counts it
/// as desired, though nothing renders it.
pub fn is_managed_namespace(object: &Resource, app: &Application) -> bool {
    object.is("", "Namespace")
        && object.name() == app.spec.destination.namespace
        && app.spec.sync_policy.managed_namespace_metadata.is_some()
}

/// Prepares one app's resources for a sync.
pub struct Stamper<'a> {
    pub app: &'a Application,
    pub instance: String,
    pub tracking: &'a Tracking,
    /// The namespace that only `managedNamespaceMetadata` defines. It gets no mark.
    pub unmarked: Option<Resource>,
}

impl Stamper<'_> {
    pub fn owns(&self, live: &Resource) -> bool {
        self.tracking.owner(live) == Some(&self.instance)
    }

    /// Argo CD marks a CRD only if its manifest names a namespace. That is gone by now, so the live
    /// object has to tell.
    pub fn stamped(&self, resource: &Resource, live: Option<&Resource>) -> Resource {
        let mut stamped = resource.clone();
        let is_crd = resource.is_crd();
        let is_unmarked = (self.unmarked.as_ref()).is_some_and(|it| it.id() == resource.id());
        if !is_unmarked && (!is_crd || live.is_some_and(|live| self.owns(live))) {
            self.tracking.stamp(
                &mut stamped,
                &self.instance,
                &self.app.spec.destination.namespace,
            );
        }
        stamped
    }
}
