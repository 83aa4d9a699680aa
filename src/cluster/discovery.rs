//! Which kinds a cluster serves, and which of its API groups are down.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResource};
use kube::core::discovery::v2::{ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscovery};
use kube::core::discovery::verbs;
use serde::Deserialize;
use serde_json::Value;

use super::error::{ApiErrorKind, ApiResult};
use super::request::Request;
use super::resource::{ApiResource, version_path};
use super::transport::Transport;
use crate::argocd::{Capabilities, ServedKind, decode};
use crate::parallel;

/// Everything that a cluster serves.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// Within a group, the preferred version comes first. Those that are down are left out.
    pub resources: Vec<ApiResource>,
    /// Each `group/version` that is registered but does not answer, as when its server is down.
    pub unavailable: Vec<String>,
    /// What the API server remembers of those.
    last_known: Vec<ApiResource>,
}

/// `/api` or `/apis`. Servers before 1.26 give `versions` or `groups`, and no resources.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Root {
    items: Option<Vec<Value>>,
    versions: Option<Vec<String>>,
    groups: Option<Vec<APIGroup>>,
}

#[derive(Deserialize)]
struct GroupVersion {
    resources: Option<Vec<APIResource>>,
}

impl Discovery {
    pub fn find(&self, group: &str, version: &str, kind: &str) -> Option<&ApiResource> {
        self.versions_of(group, kind)
            .find(|resource| resource.version == version)
    }

    /// The kind at the best version that serves it.
    pub fn preferred(&self, group: &str, kind: &str) -> Option<&ApiResource> {
        self.versions_of(group, kind).next()
    }

    pub fn is_down(&self, group: &str, version: &str) -> bool {
        self.unavailable.contains(&format!("{group}/{version}"))
    }

    /// Whether any version of the group is down, so that a kind may exist without being found.
    pub fn is_group_down(&self, group: &str) -> bool {
        let prefix = format!("{group}/");
        self.unavailable.iter().any(|it| it.starts_with(&prefix))
    }

    fn versions_of(&self, group: &str, kind: &str) -> impl Iterator<Item = &ApiResource> {
        let resources = self.resources.iter();
        resources.filter(move |resource| resource.kind == kind && resource.group == group)
    }

    pub(super) fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.down.extend(self.unavailable.iter().cloned());
        capabilities.api_versions.extend(self.forgotten().cloned());
        for resource in self.resources.iter().chain(&self.last_known) {
            if resource.watchable {
                let api_version = resource.api_version();
                let with_kind = format!("{api_version}/{}", resource.kind);
                capabilities.api_versions.extend([api_version, with_kind]);
            }
            let group = capabilities.kinds.entry(resource.group.clone());
            let kind = group.or_default().entry(resource.kind.clone());
            let served = kind.or_insert_with(|| ServedKind {
                plural: resource.plural.clone(),
                namespaced: resource.namespaced,
                versions: Vec::new(),
            });
            served.versions.push(resource.version.clone());
        }
        capabilities
    }

    /// The versions that are down and whose kinds nobody can tell. Metrics cannot be watched, so
    /// Argo CD never names them to a tool.
    fn forgotten(&self) -> impl Iterator<Item = &String> {
        self.unavailable.iter().filter(|name| {
            let mut known = self.last_known.iter();
            !name.contains("metrics.k8s.io/") && !known.any(|it| it.api_version() == **name)
        })
    }

    pub(super) fn unavailable_warning(&self, server: &str) -> Option<String> {
        if self.resources.is_empty() {
            return Some(format!(
                "{server} listed no API versions, so Helm's built-in list is assumed"
            ));
        }
        let missed = Vec::from_iter(self.forgotten().map(String::as_str)).join(", ");
        (!missed.is_empty()).then(|| {
            format!("{server} did not list the kinds of {missed}, so .Capabilities lacks them")
        })
    }

    pub(super) fn read(transport: &Transport) -> ApiResult<Self> {
        let roots = parallel::map(&["/api", "/apis"], parallel::WAITING, |path| {
            transport.json::<Root>(&Request::get(path)?.accept(ACCEPT_AGGREGATED_DISCOVERY_V2))
        });
        let mut discovery = Self::default();
        let mut unlisted = Vec::new();
        for root in roots {
            let root = root?;
            for group in root.items.iter().flatten() {
                discovery.add_aggregated(group);
            }
            unlisted.extend((root.versions.into_iter().flatten()).map(|it| (String::new(), it)));
            for APIGroup { name, versions, .. } in root.groups.into_iter().flatten() {
                unlisted.extend(versions.into_iter().map(|it| (name.clone(), it.version)));
            }
        }
        discovery.add_one_by_one(transport, &unlisted)?;
        Ok(discovery)
    }

    fn add_aggregated(&mut self, listed: &Value) {
        let name = listed["metadata"]["name"].as_str().unwrap_or_default();
        // Each group is decoded alone, so that a broken one spoils no other.
        let Ok(group) = decode::<APIGroupDiscovery>(listed, name) else {
            let versions = listed["versions"].as_array().into_iter().flatten();
            let versions = versions.filter_map(|it| it["version"].as_str());
            (self.unavailable).extend(versions.map(|version| format!("{name}/{version}")));
            return;
        };
        for listed in group.versions {
            let version = listed.version.unwrap_or_default();
            // An entry with no kind only holds subresources.
            let resources = listed.resources.into_iter().filter_map(|resource| {
                Some(ApiResource {
                    group: name.to_owned(),
                    version: version.clone(),
                    kind: (resource.response_kind?.kind).filter(|kind| !kind.is_empty())?,
                    plural: resource.resource?,
                    namespaced: resource.scope.as_deref() == Some("Namespaced"),
                    watchable: is_watchable(&resource.verbs),
                })
            });
            if listed.freshness.as_deref() == Some("Stale") {
                self.last_known.extend(resources);
                self.unavailable.push(format!("{name}/{version}"));
            } else {
                self.resources.extend(resources);
            }
        }
    }

    fn add_one_by_one(
        &mut self,
        transport: &Transport,
        versions: &[(String, String)],
    ) -> ApiResult<()> {
        let lists = parallel::map(versions, parallel::WAITING, |(group, version)| {
            let request = Request::get(&version_path(group, version))?;
            transport.json::<GroupVersion>(&request.impatient())
        });
        for ((group, version), list) in versions.iter().zip(lists) {
            let resources = match list {
                Ok(list) => list.resources.unwrap_or_default(),
                Err(error) if group.is_empty() || error.kind == ApiErrorKind::Unauthorized => {
                    return Err(error);
                }
                Err(_) => {
                    self.unavailable.push(format!("{group}/{version}"));
                    continue;
                }
            };
            let whole_objects = resources.into_iter().filter(|it| !it.name.contains('/'));
            self.resources
                .extend(whole_objects.map(|resource| ApiResource {
                    group: group.clone(),
                    version: version.clone(),
                    kind: resource.kind,
                    plural: resource.name,
                    namespaced: resource.namespaced,
                    watchable: is_watchable(&resource.verbs),
                }));
        }
        Ok(())
    }
}

fn is_watchable(offered: &[String]) -> bool {
    let has = |wanted| offered.iter().any(|verb| verb == wanted);
    has(verbs::LIST) && has(verbs::WATCH)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn discovered(name: &str, versions: Value) -> Discovery {
        let mut discovery = Discovery::default();
        discovery.add_aggregated(&json!({"metadata": {"name": name}, "versions": versions}));
        discovery
    }

    fn jobs() -> Value {
        json!({"resource": "jobs", "responseKind": {"kind": "Job"}, "verbs": ["list", "watch"]})
    }

    #[test]
    fn tools_are_told_only_of_kinds_that_can_be_watched() {
        let resources = json!([
            jobs(),
            {"resource": "reviews", "responseKind": {"kind": "Review"}, "verbs": ["create"]},
            {"resource": "holders", "verbs": null},
        ]);
        let versions = json!([{"version": "v1", "resources": resources}]);
        let capabilities = discovered("a.test", versions).capabilities();
        assert!(capabilities.served_kind("a.test", "Review").is_some());
        let told = Vec::from_iter(capabilities.api_versions);
        assert_eq!(told, ["a.test/v1", "a.test/v1/Job"]);
    }

    #[test]
    fn a_version_that_is_down_keeps_what_is_known_of_it() {
        let versions = json!([
            {"version": "v2", "freshness": "Stale"},
            {"version": "v1", "freshness": "Stale", "resources": [jobs()]},
        ]);
        let discovery = discovered("a.test", versions);
        assert!(discovery.is_down("a.test", "v2") && !discovery.is_down("a.test", "v3"));
        assert!(discovery.is_group_down("a.test") && !discovery.is_group_down("a"));
        assert_eq!(discovery.preferred("a.test", "Job"), None);

        let capabilities = discovery.capabilities();
        assert!(capabilities.is_down("a.test", "v1") && capabilities.is_group_down("a.test"));
        let told = Vec::from_iter(capabilities.api_versions);
        assert_eq!(told, ["a.test/v1", "a.test/v1/Job", "a.test/v2"]);
    }

    #[test]
    fn a_group_that_cannot_be_read_is_down() {
        let discovery = discovered("a.test", json!([{"version": "v1", "resources": 7}]));
        assert_eq!(discovery.unavailable, ["a.test/v1"]);
    }
}
