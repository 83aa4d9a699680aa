//! Tells Argo CD's version from its repo server's image.

use serde_json::Value;

use super::client::Cluster;
use super::discovery::ApiResource;
use super::error::ApiResult;
use super::list::ListOptions;

/// Installers put a release name in front of this.
const COMPONENT: &str = "repo-server";

/// A version such as `v3.5.1`, or `None` if no repo server shows one.
pub(super) fn version(cluster: &Cluster, namespace: &str) -> ApiResult<Option<String>> {
    let resource = ApiResource::namespaced("apps/v1", "Deployment", "deployments");
    let deployments = cluster.list(&resource, &ListOptions::in_namespace(namespace))?;
    Ok(deployments.iter().find_map(version_of))
}

fn version_of(deployment: &Value) -> Option<String> {
    let is_component = |name: &Value| name.as_str().is_some_and(|it| it.ends_with(COMPONENT));
    let metadata = &deployment["metadata"];
    let labels = &metadata["labels"];
    if !is_component(&metadata["name"]) && !is_component(&labels["app.kubernetes.io/component"]) {
        return None;
    }
    let containers = deployment["spec"]["template"]["spec"]["containers"].as_array()?;
    let container = containers.iter().find(|it| is_component(&it["name"]));
    let image = container.or(containers.first())?["image"].as_str()?;
    let tag = image.split('@').next()?.rsplit(':').next()?;
    // An image that is pinned by digest, or rebuilt under another tag, leaves only the label.
    release(tag).or_else(|| release(labels["app.kubernetes.io/version"].as_str()?))
}

fn release(tag: &str) -> Option<String> {
    let numbers = tag.trim_start_matches('v').split(['-', '+', '_']).next()?;
    let version = semver::Version::parse(numbers).ok()?;
    // Anything else is the numbering of someone's own image.
    (2..10)
        .contains(&version.major)
        .then(|| format!("v{version}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn version_from(name: &str, image: &str) -> Option<String> {
        version_of(&json!({
            "metadata": {"name": name, "labels": {"app.kubernetes.io/version": "v3.0.0"}},
            "spec": {"template": {"spec": {"containers": [
                {"name": "plugin", "image": "example.test/plugin:v4.0.0"},
                {"name": "repo-server", "image": image},
            ]}}},
        }))
    }

    #[test]
    fn the_tag_wins_and_the_label_stands_in_for_it() {
        for (image, version) in [
            ("quay.io/argoproj/argocd:v3.5.1", "v3.5.1"),
            ("mirror.test:5000/argocd:v3.4.2@sha256:0a1b", "v3.4.2"),
            ("bitnami/argo-cd:2.14.3-debian-12-r0", "v2.14.3"),
            ("mirror.test:5000/argocd@sha256:0a1b", "v3.0.0"),
            ("example.test/our-argocd:1.0.7", "v3.0.0"),
        ] {
            assert_eq!(version_from("cd-repo-server", image).unwrap(), version);
        }
    }

    #[test]
    fn other_deployments_say_nothing() {
        assert_eq!(version_from("argocd-redis", "redis:7.2.0"), None);
    }
}
