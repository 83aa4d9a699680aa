//! Whether an edit to a project or a cluster Secret shuts out an app whose render stays the same.

use std::sync::Arc;

use crate::argocd::{Application, Clusters, Project, ProjectCluster, Settings};
use crate::manifest::ResourceId;
use crate::side::{Pair, Side};

/// What an app is permitted on each side.
pub struct Rules<'a> {
    pub app: &'a Application,
    pub settings: &'a Settings,
    /// `None` where it is known not to exist.
    pub projects: Pair<Option<Project>>,
    pub clusters: Pair<Arc<Clusters>>,
}

impl Rules<'_> {
    /// The edit that refuses the app's spec, or one of these resources, which the base permits.
    pub fn refusal(&self, resources: &[ResourceId]) -> Option<String> {
        let loses = |verdicts: &dyn Fn(Side) -> Vec<bool>| {
            std::iter::zip(verdicts(Side::Base), verdicts(Side::Target))
                .any(|(before, after)| before && !after)
        };
        let manages = |side: Side| {
            let cluster = self.clusters[side].find(&self.app.spec.destination);
            Vec::from_iter(
                cluster
                    .iter()
                    .flat_map(|cluster| resources.iter().map(|id| cluster.manages(&id.namespace))),
            )
        };
        if loses(&|side| self.project_verdicts(side, resources)) {
            return Some(format!("its project {} changed", self.app.project()));
        }
        (self.loses_cluster() || loses(&manages)).then(|| "its cluster's Secret changed".to_owned())
    }

    /// Whether the change unregisters the cluster that the app deploys to.
    pub fn loses_cluster(&self) -> bool {
        let has = |side: Side| self.clusters[side].find(&self.app.spec.destination).is_ok();
        has(Side::Base) && !has(Side::Target)
    }

    /// Whether some resource could be refused. If not, the app need not be rendered to find out.
    pub fn may_refuse_resources(&self) -> bool {
        let is_narrower_project = match &self.projects {
            Pair {
                base: Some(old),
                target: Some(new),
            } => !new.is_as_wide_as(old),
            _ => false,
        };
        let [old, new] = [&self.clusters.base, &self.clusters.target]
            .map(|it| it.find(&self.app.spec.destination));
        let (Ok(old), Ok(new)) = (old, new) else {
            return is_narrower_project;
        };
        let is_lost = |namespace: &str| old.manages(namespace) && !new.manages(namespace);
        is_narrower_project
            || (old.namespaces.is_empty() && !new.namespaces.is_empty())
            || is_lost("")
            || old.namespaces.iter().any(|namespace| is_lost(namespace))
    }

    /// Whether the project exists, and permits each thing that the app needs.
    fn project_verdicts(&self, side: Side, resources: &[ResourceId]) -> Vec<bool> {
        let app = self.app;
        let Some(project) = &self.projects[side] else {
            return vec![false];
        };
        let cluster = ProjectCluster::of(&app.spec.destination, &self.clusters.target);
        let mut verdicts = vec![
            true,
            project.permits_app_namespace(app.namespace(), self.settings),
            project.permits_destination(cluster, &app.spec.destination.namespace),
        ];
        verdicts.extend(
            app.sources()
                .iter()
                .map(|source| project.permits_source(&source.repo_url)),
        );
        verdicts.extend(resources.iter().map(|id| {
            let is_namespaced = !id.namespace.is_empty();
            project.permits_resource(id, is_namespaced)
                && (!is_namespaced || project.permits_destination(cluster, &id.namespace))
        }));
        verdicts
    }
}
