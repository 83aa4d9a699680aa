//! Which kinds a cluster serves, and where.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::error::{ApiErrorKind, ApiResult};
use super::transport::{Request, Transport};
use crate::argocd::{Capabilities, ServedKind};
use crate::parallel;

/// Servers before 1.26 ignore the first two types and answer in the older format.
const ACCEPT_AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
     application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,\
     application/json";

/// Names come from manifests, so none may add a segment or a query to a URL.
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// One kind at one version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApiResource {
    /// Empty for the core group.
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    /// Whether it can be listed and watched. Argo CD knows of no other kinds.
    pub watchable: bool,
}

impl ApiResource {
    /// A well-known namespaced kind, for which discovery need not be asked.
    pub fn namespaced(api_version: &str, kind: &str, plural: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self {
            group: group.to_owned(),
            version: version.to_owned(),
            kind: kind.to_owned(),
            plural: plural.to_owned(),
            namespaced: true,
            watchable: true,
        }
    }

    pub(super) fn config_maps() -> Self {
        Self::namespaced("v1", "ConfigMap", "configmaps")
    }

    pub fn api_version(&self) -> String {
        match self.group.as_str() {
            "" => self.version.clone(),
            group => format!("{group}/{}", self.version),
        }
    }

    /// The collection's path: in one namespace, or with `None` in all.
    pub(super) fn path(&self, namespace: Option<&str>) -> String {
        let root = version_path(&self.group, &self.version);
        let plural = segment(&self.plural);
        match namespace.filter(|name| self.namespaced && !name.is_empty()) {
            Some(namespace) => format!("{root}/namespaces/{}/{plural}", segment(namespace)),
            None => format!("{root}/{plural}"),
        }
    }

    pub(super) fn object_path(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.path(Some(namespace)), segment(name))
    }
}

fn version_path(group: &str, version: &str) -> String {
    match group {
        "" => format!("/api/{}", segment(version)),
        group => format!("/apis/{}/{}", segment(group), segment(version)),
    }
}

fn segment(text: &str) -> String {
    match text {
        // Escaped twice, since servers decode a path before they resolve its dots.
        "." | ".." => text.replace('.', "%252E"),
        _ => utf8_percent_encode(text, SEGMENT).to_string(),
    }
}

/// Everything that a cluster serves.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    /// Within a group, the preferred version comes first.
    pub resources: Vec<ApiResource>,
    /// Group versions that are registered but did not answer, as when an extension server is down.
    pub unavailable: Vec<String>,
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

    fn versions_of(&self, group: &str, kind: &str) -> impl Iterator<Item = &ApiResource> {
        let resources = self.resources.iter();
        resources.filter(move |resource| resource.kind == kind && resource.group == group)
    }

    pub(super) fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        for resource in &self.resources {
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

    pub(super) fn unavailable_warning(&self, server: &str) -> Option<String> {
        if self.resources.is_empty() {
            return Some(format!(
                "{server} listed no API versions, so Helm's built-in list is assumed"
            ));
        }
        // Metrics servers are often down, and serve nothing that an app could hold.
        let mut missed = self.unavailable.clone();
        missed.retain(|name| !name.contains("metrics.k8s.io/"));
        (!missed.is_empty()).then(|| {
            let missed = missed.join(", ");
            format!("{server} did not list the kinds of {missed}, so it is assumed to serve none")
        })
    }

    pub(super) fn read(transport: &Transport) -> ApiResult<Self> {
        let roots = parallel::map(&["/api", "/apis"], parallel::WAITING, |path| {
            transport.json::<Root>(&Request::get(*path).accept(ACCEPT_AGGREGATED))
        });
        let mut discovery = Self::default();
        let mut unlisted = Vec::new();
        for root in roots {
            let root = root?;
            unlisted.extend(root.unlisted_versions());
            for group in root.items {
                discovery.add_aggregated(group);
            }
        }
        discovery.add_one_by_one(transport, &unlisted)?;
        Ok(discovery)
    }

    fn add_aggregated(&mut self, group: AggregatedGroup) {
        let name = &group.metadata.name;
        for version in group.versions {
            if version.freshness == "Stale" {
                self.unavailable.push(format!("{name}/{}", version.version));
                continue;
            }
            // An entry with no kind only holds subresources.
            let served = version.resources.into_iter().filter_map(|resource| {
                Some(ApiResource {
                    group: name.clone(),
                    version: version.version.clone(),
                    kind: resource.response_kind?.kind,
                    plural: resource.resource,
                    namespaced: resource.scope == "Namespaced",
                    watchable: is_watchable(&resource.verbs),
                })
            });
            self.resources.extend(served);
        }
    }

    fn add_one_by_one(
        &mut self,
        transport: &Transport,
        versions: &[(String, String)],
    ) -> ApiResult<()> {
        let lists = parallel::map(versions, parallel::WAITING, |(group, version)| {
            transport.json::<LegacyResources>(&Request::get(version_path(group, version)))
        });
        for ((group, version), list) in versions.iter().zip(lists) {
            let resources = match list {
                Ok(list) => list.resources,
                Err(error) if group.is_empty() || error.kind == ApiErrorKind::Unreachable => {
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

fn is_watchable(verbs: &Option<Vec<String>>) -> bool {
    let has = |wanted| verbs.iter().flatten().any(|verb| verb == wanted);
    has("list") && has("watch")
}

/// `/api` or `/apis`, in either format.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Root {
    items: Vec<AggregatedGroup>,
    versions: Vec<String>,
    groups: Vec<LegacyGroup>,
}

impl Root {
    /// The groups and versions that the older format names without listing their resources.
    fn unlisted_versions(&self) -> Vec<(String, String)> {
        let core = self.versions.iter().map(|it| (String::new(), it.clone()));
        let named = self.groups.iter().flat_map(|group| {
            let versions = group.versions.iter();
            versions.map(|it| (group.name.clone(), it.version.clone()))
        });
        core.chain(named).collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AggregatedGroup {
    metadata: GroupName,
    versions: Vec<GroupVersion>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupName {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupVersion {
    version: String,
    freshness: String,
    resources: Vec<AggregatedResource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AggregatedResource {
    resource: String,
    response_kind: Option<ResponseKind>,
    scope: String,
    verbs: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseKind {
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LegacyGroup {
    name: String,
    versions: Vec<GroupVersion>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LegacyResources {
    resources: Vec<LegacyResource>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LegacyResource {
    name: String,
    kind: String,
    namespaced: bool,
    verbs: Option<Vec<String>>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_to_another_path() {
        let maps = ApiResource::config_maps();
        assert_eq!(
            maps.object_path("..", "../secrets/a?watch=1"),
            "/api/v1/namespaces/%252E%252E/configmaps/..%2Fsecrets%2Fa%3Fwatch%3D1"
        );
    }

    #[test]
    fn tools_are_told_only_of_kinds_that_can_be_watched() {
        let group = serde_json::json!({"metadata": {"name": "a.test"}, "versions": [
            {"version": "v2", "freshness": "Stale"},
            {"version": "v1", "resources": [
                {"resource": "jobs", "responseKind": {"kind": "Job"}, "verbs": ["list", "watch"]},
                {"resource": "reviews", "responseKind": {"kind": "Review"}, "verbs": ["create"]},
                {"resource": "holders"},
            ]},
        ]});
        let mut discovery = Discovery::default();
        discovery.add_aggregated(serde_json::from_value(group).unwrap());

        let capabilities = discovery.capabilities();
        assert!(capabilities.served_kind("a.test", "Review").is_some());
        let told = Vec::from_iter(capabilities.api_versions);
        assert_eq!(told, ["a.test/v1", "a.test/v1/Job"]);
        assert_eq!(discovery.unavailable, ["a.test/v2"]);
    }
}
