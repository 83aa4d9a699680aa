//! `unknown-api` and `deprecated-api`: what the destination does not serve, or will not for long.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::app::{App, AppState, Apps};
use super::phrases;
use crate::argocd::lifecycle::{Api, Release};
use crate::argocd::{Application, Capabilities, sync_options};
use crate::diff;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

/// The APIs that the selected apps themselves bring to each cluster, and the old ones in use there.
#[derive(Default)]
pub struct AddedApis<'a> {
    /// A CRD's versions, by cluster, group and kind.
    custom: HashMap<[&'a str; 3], &'a [Value]>,
    /// Cluster, group and version of each APIService, whose kinds cannot be known.
    aggregated: HashSet<[&'a str; 3]>,
    /// Cluster, API version and identity of each resource of the base whose API is on its way out.
    deprecated: HashSet<(&'a str, &'a str, ResourceId)>,
}

impl<'a> AddedApis<'a> {
    pub fn new(apps: &'a Apps) -> Self {
        let text = |value: &'a Value| value.as_str().unwrap_or_default();
        let mut added = Self::default();
        for target in apps.iter().filter_map(|app| app.target.as_ref()) {
            for resource in target.state.resources.unwrap_or_default() {
                let spec = &resource.value()["spec"];
                let (cluster, group) = (target.cluster.as_str(), text(&spec["group"]));
                if resource.is_crd() {
                    let versions = spec["versions"].as_array().map_or(&[][..], Vec::as_slice);
                    added
                        .custom
                        .insert([cluster, group, text(&spec["names"]["kind"])], versions);
                } else if resource.is("apiregistration.k8s.io", "APIService") {
                    added
                        .aggregated
                        .insert([cluster, group, text(&spec["version"])]);
                }
            }
        }
        for base in apps.iter().filter_map(|app| app.base.as_ref()) {
            let is_deprecated =
                |it: &&Resource| api_of(it).is_some_and(|api| api.removed.is_some());
            let key = |it: &'a Resource| (&*base.cluster, it.api_version(), diff::identity(it));
            added
                .deprecated
                .extend(base.applied().filter(is_deprecated).map(key));
        }
        added
    }

    fn has_deprecated(&self, cluster: &str, resource: &Resource) -> bool {
        let deprecated: &HashSet<(&str, &str, ResourceId)> = &self.deprecated;
        deprecated.contains(&(cluster, resource.api_version(), diff::identity(resource)))
    }

    /// The entries of `spec.versions` in the CRD of a kind.
    fn versions(&self, cluster: &str, group: &str, kind: &str) -> Option<&[Value]> {
        let custom: &HashMap<[&str; 3], &[Value]> = &self.custom;
        custom.get(&[cluster, group, kind]).copied()
    }

    /// The versions in which the resource's kind is served once the change is synced.
    fn served_versions(
        &self,
        cluster: &str,
        resource: &Resource,
        served: &Capabilities,
    ) -> Vec<String> {
        let (group, kind) = (resource.group(), resource.kind());
        if let Some(versions) = self.versions(cluster, group, kind) {
            let versions = versions.iter().filter(|version| version["served"] != false);
            return versions
                .filter_map(|version| Some(version["name"].as_str()?.to_owned()))
                .collect();
        }
        match served.served_kind(group, kind) {
            _ if self
                .aggregated
                .contains(&[cluster, group, resource.version()]) =>
            {
                vec![resource.version().to_owned()]
            }
            Some(kind) => kind.versions.clone(),
            None => Vec::new(),
        }
    }
}

pub fn findings(app: &App, added: &AddedApis) -> Vec<Finding> {
    let (Some(target), Some(application)) = (&app.target, app.application()) else {
        return Vec::new();
    };
    let is_upgrade = (app.base.as_ref()).is_some_and(|it| it.state.release != target.state.release);
    let touched = app.touched();
    let mut found: BTreeMap<(FindingCode, String), Vec<ResourceId>> = BTreeMap::new();
    let mut add = |code, problem, resource| {
        let ids = found.entry((code, problem)).or_default();
        ids.push(diff::identity(resource));
    };
    let checked = match is_upgrade {
        true => target.applied().collect(),
        false => touched.clone(),
    };
    for resource in checked {
        let is_touched = || !is_upgrade || touched.iter().any(|it| std::ptr::eq(*it, resource));
        let api = api_of(resource);
        let unserved = match (api, release_to_judge_by(target)) {
            (Some(api), Some(release)) => not_in_release(api, release),
            _ => not_served(resource, target, application, added).filter(|_| is_touched()),
        };
        if let Some(problem) = unserved {
            add(FindingCode::UnknownApi, problem, resource);
        } else if let Some(problem) = api.and_then(|api| deprecation(api, target))
            && !added.has_deprecated(&target.cluster, resource)
        {
            add(FindingCode::DeprecatedApi, problem, resource);
        }
    }
    let finding = |((code, problem), ids): ((FindingCode, String), Vec<ResourceId>)| {
        phrases::about_all(code, &ids, |names| match code {
            FindingCode::UnknownApi => format!("the sync will fail on {names}: {problem}"),
            _ => format!("{names}: {problem}"),
        })
    };
    found.into_iter().map(finding).collect()
}

fn api_of(resource: &Resource) -> Option<&'static Api> {
    Api::find(resource.api_version(), resource.kind())
}

/// The cluster's own word counts, unless the side is rendered for another release.
fn release_to_judge_by(side: &AppState) -> Option<Release> {
    let served = side.state.served.filter(|it| !it.kinds.is_empty());
    (side.state.release).filter(|release| served.is_none_or(|it| it.release() != Some(*release)))
}

fn not_in_release(api: &Api, release: Release) -> Option<String> {
    let when = match api.removed {
        _ if api.exists_in(release) => return None,
        Some(removed) if removed <= release => format!("it was removed in {removed}"),
        _ => format!("it came in {}", api.introduced),
    };
    Some(format!(
        "Kubernetes {release} does not serve {} in \"{}\" ({when}); {}",
        api.kind,
        api.api_version,
        advice(api, release)
    ))
}

fn not_served(
    resource: &Resource,
    target: &AppState,
    application: &Application,
    added: &AddedApis,
) -> Option<String> {
    let served = target.state.served.filter(|it| !it.kinds.is_empty())?;
    let versions = added.served_versions(&target.cluster, resource, served);
    if versions.iter().any(|version| version == resource.version())
        || served.is_down(resource.group(), resource.version())
    {
        return None;
    }
    // The author expects something else, such as an operator, to add the kind in time.
    let awaited = sync_options::value(resource.value(), application, "SkipDryRunOnMissingResource")
        == Some("true");
    let built_in = api_of(resource).zip(served.release());
    let problem = match (versions.is_empty(), built_in) {
        (false, None) => format!("only {}", some_of(&versions)),
        (false, Some((api, release))) => {
            format!("only {}; {}", some_of(&versions), advice(api, release))
        }
        (true, Some((api, release))) if !api.exists_in(release) => {
            return not_in_release(api, release);
        }
        (true, _) if awaited || served.is_group_down(resource.group()) => return None,
        (true, Some(_)) => "which is switched off there".to_owned(),
        (true, None) => "and the change adds no CRD for it".to_owned(),
    };
    Some(format!(
        "the destination does not serve {} in \"{}\", {problem}",
        resource.kind(),
        resource.api_version()
    ))
}

fn deprecation(api: &Api, target: &AppState) -> Option<String> {
    let release = target.state.release.unwrap_or_else(Release::newest_known);
    // Told nothing, many charts fall back on an old API that they would not choose in the cluster.
    let removed = api.removed.filter(|_| !target.state.guesses_apis)?;
    let advice = match api.replacement(release) {
        Some(_) => advice(api, release),
        None => match api.replacement(removed) {
            Some(next) => format!(
                "\"{}\" replaces it from {} on",
                next.api_version, next.introduced
            ),
            None => advice(api, removed),
        },
    };
    Some(format!(
        "Kubernetes {removed} and later do not serve {} in \"{}\"; {advice}",
        api.kind, api.api_version
    ))
}

fn advice(api: &Api, release: Release) -> String {
    match api.replacement(release) {
        Some(next) => format!("use \"{}\"", next.api_version),
        None if api.kind == "PodSecurityPolicy" => "use Pod Security Admission".to_owned(),
        None => "no other version of it is on by default".to_owned(),
    }
}
