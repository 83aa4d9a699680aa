//! `unknown-api`: a kind or version that the destination does not serve.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::app::{App, Apps};
use super::phrases;
use crate::argocd::{Capabilities, sync_options};
use crate::diff;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

/// The APIs that the selected apps themselves bring to each cluster.
#[derive(Default)]
pub struct AddedApis<'a> {
    /// A CRD's versions, by cluster, group and kind.
    custom: HashMap<[&'a str; 3], &'a [Value]>,
    /// Cluster, group and version of each APIService, whose kinds cannot be known.
    aggregated: HashSet<[&'a str; 3]>,
}

impl<'a> AddedApis<'a> {
    pub fn new(apps: &'a Apps) -> Self {
        let text = |value: &'a Value| value.as_str().unwrap_or_default();
        let mut added = Self::default();
        for target in apps.iter().filter_map(|app| app.target.as_ref()) {
            for resource in target.state.resources.unwrap_or_default() {
                let spec = &resource.value()["spec"];
                let (cluster, group) = (target.cluster.as_str(), text(&spec["group"]));
                if resource.is("apiextensions.k8s.io", "CustomResourceDefinition") {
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
        added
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
    let Some(served) = target
        .state
        .served
        .filter(|served| !served.kinds.is_empty())
    else {
        return Vec::new();
    };
    let mut unknown: BTreeMap<String, Vec<ResourceId>> = BTreeMap::new();
    for resource in app.touched() {
        let versions = added.served_versions(&target.cluster, resource, served);
        // The author expects something else, such as an operator, to add the kind in time.
        let awaited =
            sync_options::value(resource.value(), application, "SkipDryRunOnMissingResource")
                == Some("true");
        let problem = match versions.is_empty() {
            _ if versions.iter().any(|version| version == resource.version()) => continue,
            _ if served.is_down(resource.group(), resource.version()) => continue,
            true if awaited || served.is_group_down(resource.group()) => continue,
            true => "and the change adds no CRD for it".to_owned(),
            false => format!("only {}", some_of(&versions)),
        };
        let api = format!(
            "{} in \"{}\", {problem}",
            resource.kind(),
            resource.api_version()
        );
        unknown
            .entry(api)
            .or_default()
            .push(diff::identity(resource));
    }
    let finding = |(api, ids): (String, Vec<ResourceId>)| {
        phrases::about_all(FindingCode::UnknownApi, &ids, |names| {
            format!("the sync will fail on {names}: the destination does not serve {api}")
        })
    };
    unknown.into_iter().map(finding).collect()
}
