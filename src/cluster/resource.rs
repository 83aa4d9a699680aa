//! A kind, and the paths at which it is served.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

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

    /// Builds requests for the objects in one namespace, or with `None` in all.
    pub(super) fn requests(&self, namespace: Option<&str>) -> kube::core::Request {
        let root = version_path(&self.group, &self.version);
        let plural = segment(&self.plural);
        let namespace = namespace.filter(|name| self.namespaced && !name.is_empty());
        kube::core::Request::new(match namespace {
            Some(namespace) => format!("{root}/namespaces/{}/{plural}", segment(namespace)),
            None => format!("{root}/{plural}"),
        })
    }
}

pub(super) fn version_path(group: &str, version: &str) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_to_another_path() {
        let requests = ApiResource::config_maps().requests(Some(".."));
        let get = |name| requests.get(name, &Default::default());
        assert_eq!(
            get("a?watch=1").unwrap().uri(),
            "/api/v1/namespaces/%252E%252E/configmaps/a%3Fwatch=1"
        );
        assert!(get("../secrets/a").is_err());
    }
}
