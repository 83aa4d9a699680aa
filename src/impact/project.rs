//! `project-denied`: a source, destination, kind or namespace that the AppProject forbids,
//! or that the cluster's Secret leaves out.

use std::collections::{BTreeMap, BTreeSet};

use super::app::{App, AppState};
use super::phrases;
use super::subject::Surroundings;
use crate::argocd::{Application, Capabilities, Project, ProjectCluster, repo_url};
use crate::diff;
use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

/// A denial that the base has too is reported only if it holds up a change to the app.
pub fn findings(app: &App, surroundings: &Surroundings) -> Vec<Finding> {
    let of = |side: &Option<AppState>| side.as_ref().and_then(|side| denials(side, surroundings));
    let mut findings = of(&app.target).unwrap_or_default();
    if !findings.is_empty() && app.diffs.is_empty() {
        let known = of(&app.base).unwrap_or_default();
        findings.retain(|finding| !known.contains(finding));
    }
    findings
}

fn denials(side: &AppState, surroundings: &Surroundings) -> Option<Vec<Finding>> {
    let application = side.application.as_ref()?;
    let name = application.project();
    let Some(project) = side.state.project else {
        let message = format!("project {name} does not exist");
        return Some(vec![Finding::new(FindingCode::ProjectDenied, message)]);
    };
    let cluster = ProjectCluster::of(&application.spec.destination, side.state.clusters);
    let mut denied = denied_sources(project, application, surroundings);
    if !project.permits_app_namespace(application.namespace(), surroundings.settings) {
        denied.push(format!(
            "Applications in namespace {}",
            application.namespace()
        ));
    }
    let namespace = &application.spec.destination.namespace;
    if !project.permits_destination(cluster, namespace) {
        denied.push(format!(
            "the destination {}, namespace \"{namespace}\"",
            side.cluster
        ));
    }
    let finding = |what| {
        Finding::new(
            FindingCode::ProjectDenied,
            format!("project {name} does not permit {what}"),
        )
    };
    let mut findings: Vec<_> = denied.into_iter().map(finding).collect();
    for (what, ids) in denied_resources(project, side, cluster, namespace) {
        findings.push(phrases::about_all(
            FindingCode::ProjectDenied,
            &ids,
            |names| {
                format!("project {name} does not permit {what}, so the sync will fail on {names}")
            },
        ));
    }
    findings.extend(beyond_cluster_scope(side, application));
    Some(findings)
}

/// One such resource keeps Argo CD from comparing the app at all.
fn beyond_cluster_scope(side: &AppState, application: &Application) -> Option<Finding> {
    let cluster = side
        .state
        .clusters
        .find(&application.spec.destination)
        .ok()?;
    let ids = side.state.resources?.iter().map(diff::identity);
    let beyond: Vec<_> = ids.filter(|id| !cluster.manages(&id.namespace)).collect();
    let message = |names| {
        format!(
            "Argo CD manages only {} on the cluster {}, so the app will fail on {names}",
            some_of(&cluster.namespaces),
            side.cluster
        )
    };
    (!beyond.is_empty()).then(|| phrases::about_all(FindingCode::ProjectDenied, &beyond, message))
}

fn denied_sources(
    project: &Project,
    application: &Application,
    surroundings: &Surroundings,
) -> Vec<String> {
    let mut urls: BTreeSet<&str> = application
        .sources()
        .iter()
        .map(|source| source.repo_url.as_str())
        .collect();
    urls.retain(|url| !project.permits_source(url));
    if !urls.is_empty() {
        // A Secret that may not be read could permit any of them.
        let Some(scoped) = (surroundings.project_repositories)(&project.name) else {
            return Vec::new();
        };
        let extended = project.clone().with_repositories(scoped);
        urls.retain(|url| !extended.permits_source(url));
    }
    let describe = |url| format!("the repository {}", repo_url::without_credentials(url));
    urls.into_iter().map(describe).collect()
}

/// The resources that the project forbids, by what it forbids about them.
fn denied_resources(
    project: &Project,
    side: &AppState,
    cluster: ProjectCluster,
    app_namespace: &str,
) -> BTreeMap<String, Vec<ResourceId>> {
    let built_in = Capabilities::default();
    let served = side.state.served.unwrap_or(&built_in);
    let mut denied: BTreeMap<String, Vec<ResourceId>> = BTreeMap::new();
    let managed_namespace = side
        .application
        .as_ref()
        .and_then(Application::managed_namespace);
    let mut ids: Vec<_> = side.applied().map(diff::identity).collect();
    ids.extend(
        managed_namespace
            .map(|it| it.id())
            .filter(|id| !ids.contains(id)),
    );
    for id in ids {
        let namespaced = !id.namespace.is_empty()
            || app_namespace.is_empty() && served.is_namespaced(&id.group, &id.kind);
        let what = if !project.permits_resource(&id, namespaced) {
            let scope = if namespaced { "" } else { "cluster-scoped " };
            format!(
                "the {scope}kind {}",
                format!("{}/{}", id.group, id.kind).trim_start_matches('/')
            )
        } else if namespaced
            && id.namespace != app_namespace
            && !project.permits_destination(cluster, &id.namespace)
        {
            format!("the namespace {}", id.namespace)
        } else {
            continue;
        };
        denied.entry(what).or_default().push(id);
    }
    denied
}
