//! What a cluster serves, as far as its list of API versions tells.

use std::sync::Arc;

use super::plane::Access;
use crate::argocd::{Capabilities, ServedKind};
use crate::cluster::Served;
use crate::error::Error;

/// `api_versions` holds both `group/version` and `group/version/Kind`.
pub fn capabilities(
    kube_version: Option<String>,
    api_versions: &[String],
    is_namespaced: impl Fn(&str, &str) -> bool,
) -> Capabilities {
    let mut capabilities = Capabilities {
        kube_version,
        api_versions: api_versions.iter().cloned().collect(),
        ..Capabilities::default()
    };
    let kinds = api_versions.iter().filter_map(|it| it.rsplit_once('/'));
    for (api_version, kind) in kinds.filter(|(_, kind)| kind.starts_with(char::is_uppercase)) {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let in_group = capabilities.kinds.entry(group.to_owned()).or_default();
        let served = in_group
            .entry(kind.to_owned())
            .or_insert_with(|| ServedKind {
                namespaced: is_namespaced(group, kind),
                ..ServedKind::default()
            });
        served.versions.push(version.to_owned());
    }
    capabilities
}

/// For a cluster that is known by hearsay. If not even `default` is known, none was asked.
pub fn access(
    told: Option<&Arc<Capabilities>>,
    default: &Capabilities,
    unknown: impl FnOnce() -> Error,
) -> Access {
    match told {
        Some(capabilities) => {
            let served = Served {
                capabilities: Arc::clone(capabilities),
                warnings: Vec::new(),
            };
            Access::Reached(None, served)
        }
        None if default.kube_version.is_none() => Access::NotAsked,
        None => Access::OutOfReach(unknown()),
    }
}
