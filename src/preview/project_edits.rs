//! Whether an edit to an AppProject can shut out an app that the change does not otherwise reach.

use super::evaluate::Pass;
use crate::argocd::{Application, Project, ProjectCluster};
use crate::manifest::ResourceId;
use crate::report::AppId;
use crate::side::Pair;

/// Judges by the spec and the app's status, so that widening a project renders none of its apps.
pub fn may_deny(pass: Pass<'_>, app: &Application, id: &AppId) -> bool {
    let Pair { base, target } = pass.registries;
    if !base.has_other_rules_than(target) {
        return false;
    }
    let name = app.project();
    if target.lacks_project(name) {
        return !base.lacks_project(name);
    }
    let (old, new) = (base.project(name), target.project(name));
    if old == new {
        return false;
    }
    let resources = pass.engine.catalog.resources_of(id);
    if resources.is_empty() && !old.has_same_kind_rules(&new) {
        return true;
    }
    let verdicts = |project| verdicts(pass, project, app, resources);
    std::iter::zip(verdicts(&old), verdicts(&new)).any(|(before, after)| before && !after)
}

/// Whether the project permits each thing that the app is known to need.
fn verdicts(
    pass: Pass<'_>,
    project: &Project,
    app: &Application,
    resources: &[ResourceId],
) -> Vec<bool> {
    let destination = &app.spec.destination;
    let clusters = pass.registries.target.clusters().unwrap_or_default();
    let cluster = ProjectCluster::of(destination, &clusters);
    let mut verdicts = vec![
        project.permits_app_namespace(app.namespace(), &pass.engine.settings),
        project.permits_destination(cluster, &destination.namespace),
    ];
    let sources = app.sources().iter();
    verdicts.extend(sources.map(|source| project.permits_source(&source.repo_url)));
    verdicts.extend(resources.iter().map(|id| {
        let namespaced = !id.namespace.is_empty();
        project.permits_resource(id, namespaced)
            && (!namespaced || project.permits_destination(cluster, &id.namespace))
    }));
    verdicts
}
