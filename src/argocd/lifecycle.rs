//! Which releases of Kubernetes serve each of its own APIs.

use std::fmt;
use std::sync::LazyLock;

use super::capabilities::{Capabilities, ServedKind};

/// A minor release of Kubernetes 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32);

/// One of Kubernetes' own kinds, in one version.
#[derive(Debug, PartialEq)]
pub struct Api {
    pub api_version: &'static str,
    pub kind: &'static str,
    is_namespaced: bool,
    /// Alpha APIs and the later betas are served only where someone has switched them on.
    pub is_on_by_default: bool,
    pub introduced: Release,
    /// The first release that does not serve it.
    pub removed: Option<Release>,
    /// The group that has the kind's later versions.
    next_group: &'static str,
}

struct Table {
    newest: Release,
    /// In the order of API version and kind.
    apis: Vec<Api>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut lines = (include_str!("lifecycle.txt").lines()).filter(|line| !line.starts_with('#'));
    let newest = lines
        .next()
        .and_then(|it| it.strip_prefix("newest ")?.parse().ok());
    let apis: Option<_> = lines.map(Api::parse).collect();
    let (newest, apis) = newest.zip(apis).expect("a test parses this file");
    Table {
        newest: Release(newest),
        apis,
    }
});

impl Release {
    /// Reads `1.32`, `v1.32.1` or `v1.30.2-eks-1`.
    pub fn parse(version: &str) -> Option<Self> {
        let rest = (version.strip_prefix('v').unwrap_or(version)).strip_prefix("1.")?;
        rest.split(['.', '-', '+']).next()?.parse().ok().map(Self)
    }

    /// The last one whose definitions were read. Of later ones, only planned removals are known.
    pub fn newest_known() -> Self {
        TABLE.newest
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

impl Api {
    fn parse(line: &'static str) -> Option<Self> {
        let words = Vec::from_iter(line.split(' '));
        let [api_version, kind, scope, default, introduced, removed, next] = words[..] else {
            return None;
        };
        Some(Self {
            api_version,
            kind,
            is_namespaced: scope == "namespaced",
            is_on_by_default: default == "on",
            introduced: Release(introduced.parse().ok()?),
            removed: removed.parse().ok().map(Release),
            next_group: match next {
                "-" => split(api_version).0,
                group => group,
            },
        })
    }

    pub fn find(api_version: &str, kind: &str) -> Option<&'static Self> {
        let key = |it: &Self| (it.api_version, it.kind);
        let index = (TABLE.apis).binary_search_by(|it| key(it).cmp(&(api_version, kind)));
        index.ok().map(|index| &TABLE.apis[index])
    }

    /// Whether the release has it, if only to be switched on.
    pub fn exists_in(&self, release: Release) -> bool {
        self.introduced <= release && self.removed.is_none_or(|removed| release < removed)
    }

    /// The version of its kind to write for this release: the one that will last longest.
    pub fn replacement(&self, release: Release) -> Option<&'static Self> {
        let end = |api: &Self| api.removed.unwrap_or(Release(u32::MAX));
        let others = TABLE.apis.iter().filter(|it| {
            (it.kind, split(it.api_version).0) == (self.kind, self.next_group)
                && it.is_on_by_default
                && it.exists_in(release)
                && (end(it) > end(self) || !self.exists_in(release))
        });
        others.max_by_key(|it| (end(it), it.introduced))
    }
}

/// Whether Kubernetes has such a kind outside namespaces, in any release.
pub(super) fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    let mut named = TABLE.apis.iter().filter(|it| it.kind == kind);
    named.any(|it| !it.is_namespaced && split(it.api_version).0 == group)
}

/// The group and the version.
fn split(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

impl Capabilities {
    pub fn release(&self) -> Option<Release> {
        Release::parse(self.kube_version.as_deref()?)
    }

    /// What a cluster of this version serves out of the box.
    pub fn stock(version: &str) -> Self {
        let mut stock = Self {
            kube_version: Some(version.to_owned()),
            ..Self::default()
        };
        let release = stock.release();
        let is_served = |it: &&Api| release.is_some_and(|release| it.exists_in(release));
        for api in (TABLE.apis.iter().filter(is_served)).filter(|it| it.is_on_by_default) {
            stock.insert(api, true);
        }
        stock
    }

    /// What this cluster would serve at another version. Custom kinds stay as they are.
    ///
    /// A list that is empty, since no cluster was asked, stays empty.
    pub fn at_version(&self, version: &str) -> Self {
        let mut moved = Self {
            kube_version: Some(version.to_owned()),
            ..self.clone()
        };
        let Some(to) = Release::parse(version).filter(|to| Some(*to) != self.release()) else {
            return moved;
        };
        let is_new = |api: &Api| self.release().is_some_and(|from| !api.exists_in(from));
        for api in &TABLE.apis {
            if !api.exists_in(to) {
                moved.remove(api, to);
            } else if api.is_on_by_default && is_new(api) && !self.kinds.is_empty() {
                moved.insert(api, !self.api_versions.is_empty());
            }
        }
        moved
    }

    fn insert(&mut self, api: &Api, tells_tools: bool) {
        let (group, version) = split(api.api_version);
        if tells_tools {
            let with_kind = format!("{}/{}", api.api_version, api.kind);
            (self.api_versions).extend([api.api_version.to_owned(), with_kind]);
        }
        let kinds = self.kinds.entry(group.to_owned()).or_default();
        let served = kinds.entry(api.kind.to_owned()).or_insert(ServedKind {
            namespaced: api.is_namespaced,
            ..ServedKind::default()
        });
        if !served.versions.iter().any(|it| it == version) {
            served.versions.insert(0, version.to_owned());
        }
    }

    fn remove(&mut self, api: &Api, release: Release) {
        let (group, version) = split(api.api_version);
        (self.api_versions).remove(&format!("{}/{}", api.api_version, api.kind));
        let is_left = |it: &Api| it.api_version == api.api_version && it.exists_in(release);
        if !TABLE.apis.iter().any(is_left) {
            self.api_versions.remove(api.api_version);
        }
        if let Some(kinds) = self.kinds.get_mut(group)
            && let Some(served) = kinds.get_mut(api.kind)
        {
            served.versions.retain(|it| it != version);
            if served.versions.is_empty() {
                kinds.remove(api.kind);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_read_from_any_spelling_of_a_version() {
        for version in ["1.30", "v1.30.2", "v1.30.2-eks-1", "1.30+", "1.30-0"] {
            assert_eq!(Release::parse(version), Some(Release(30)), "{version}");
        }
        for version in ["", "1", "2.1", "1.x", "latest"] {
            assert_eq!(Release::parse(version), None, "{version}");
        }
    }

    /// The facts are those of Kubernetes' migration guide.
    #[test]
    fn the_replacement_is_one_that_the_release_serves() {
        let replacement = |api_version, kind, minor| {
            let api = Api::find(api_version, kind).unwrap();
            api.replacement(Release(minor)).map(|it| it.api_version)
        };
        let ingress = |minor| replacement("extensions/v1beta1", "Ingress", minor);
        assert_eq!(ingress(22), Some("networking.k8s.io/v1"));
        let flows =
            |minor| replacement("flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", minor);
        assert_eq!(flows(26), Some("flowcontrol.apiserver.k8s.io/v1beta3"));
        assert_eq!(flows(32), Some("flowcontrol.apiserver.k8s.io/v1"));
        assert_eq!(replacement("batch/v1beta1", "CronJob", 20), None);
        assert_eq!(
            replacement("batch/v1", "CronJob", 20),
            Some("batch/v1beta1")
        );
        assert_eq!(replacement("policy/v1beta1", "PodSecurityPolicy", 25), None);
    }

    #[test]
    fn an_upgrade_drops_and_adds_apis_and_keeps_custom_ones() {
        let mut old = Capabilities::stock("v1.20.4");
        old.api_versions.insert("a.test/v1".to_owned());
        assert!(old.api_versions.contains("batch/v1beta1/CronJob"));
        let new = old.at_version("1.25");
        let has = |name| new.api_versions.contains(name);
        assert!(has("a.test/v1") && has("batch/v1/CronJob") && has("autoscaling/v2"));
        assert!(!has("batch/v1beta1") && !has("batch/v1beta1/CronJob"));
        assert_eq!(
            new.served_kind("batch", "CronJob").unwrap().versions,
            ["v1"]
        );
        assert_eq!(old.at_version("1.20.9").api_versions, old.api_versions);
    }
}
