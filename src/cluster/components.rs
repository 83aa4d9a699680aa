//! What Argo CD's own containers tell: its version, and settings that no ConfigMap holds.
//!
//! Argo CD reads `argocd-cmd-params-cm` only through its containers' variables. Its operator
//! sets flags instead, and a flag beats a variable.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::argocd::{REPO_SERVER, string_map};
use crate::manifest::Resource;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Text,
    List,
    Boolean,
}

/// A key of `argocd-cmd-params-cm`, and the flag and the variable that it stands for.
type Param = (&'static str, &'static str, &'static str, Takes);

const APPLICATION_NAMESPACES: Param = (
    "application.namespaces",
    "application-namespaces",
    "ARGOCD_APPLICATION_NAMESPACES",
    Takes::List,
);

/// Those that a preview reads, by component. A later one wins.
#[rustfmt::skip]
const PARAMS: [(&str, &[Param]); 4] = [
    // It has the controller's namespaces, and its Deployment is more often readable.
    ("server", &[APPLICATION_NAMESPACES]),
    ("application-controller", &[
        APPLICATION_NAMESPACES,
        ("controller.diff.server.side", "server-side-diff-enabled", "ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF", Takes::Boolean),
        ("controller.ignore.normalizer.jq.timeout", "ignore-normalizer-jq-execution-timeout-seconds", "ARGOCD_IGNORE_NORMALIZER_JQ_TIMEOUT", Takes::Text),
    ]),
    (REPO_SERVER, &[
        ("reposerver.allow.oob.symlinks", "allow-oob-symlinks", "ARGOCD_REPO_SERVER_ALLOW_OUT_OF_BOUNDS_SYMLINKS", Takes::Boolean),
        ("reposerver.enable.git.submodule", "", "ARGOCD_GIT_MODULES_ENABLED", Takes::Boolean),
        ("reposerver.include.hidden.directories", "include-hidden-directories", "ARGOCD_REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES", Takes::Boolean),
        ("reposerver.max.combined.directory.manifests.size", "max-combined-directory-manifests-size", "ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE", Takes::Text),
        ("reposerver.oci.layer.media.types", "oci-layer-media-types", "ARGOCD_REPO_SERVER_OCI_LAYER_MEDIA_TYPES", Takes::List),
    ]),
    ("applicationset-controller", &[
        ("applicationsetcontroller.allowed.scm.providers", "allowed-scm-providers", "ARGOCD_APPLICATIONSET_CONTROLLER_ALLOWED_SCM_PROVIDERS", Takes::List),
        ("applicationsetcontroller.enable.git.submodule", "", "ARGOCD_GIT_MODULES_ENABLED", Takes::Boolean),
        ("applicationsetcontroller.enable.new.git.file.globbing", "enable-new-git-file-globbing", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING", Takes::Boolean),
        ("applicationsetcontroller.enable.policy.override", "enable-policy-override", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE", Takes::Boolean),
        ("applicationsetcontroller.enable.progressive.syncs", "enable-progressive-syncs", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS", Takes::Boolean),
        ("applicationsetcontroller.enable.scm.providers", "enable-scm-providers", "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_SCM_PROVIDERS", Takes::Boolean),
        ("applicationsetcontroller.enable.tokenref.strict.mode", "token-ref-strict-mode", "ARGOCD_APPLICATIONSET_CONTROLLER_TOKENREF_STRICT_MODE", Takes::Boolean),
        ("applicationsetcontroller.global.preserved.annotations", "preserved-annotations", "ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_ANNOTATIONS", Takes::List),
        ("applicationsetcontroller.global.preserved.labels", "preserved-labels", "ARGOCD_APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_LABELS", Takes::List),
        ("applicationsetcontroller.namespaces", "applicationset-namespaces", "ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES", Takes::List),
        ("applicationsetcontroller.policy", "policy", "ARGOCD_APPLICATIONSET_CONTROLLER_POLICY", Takes::Text),
    ]),
];

/// The Deployments and StatefulSets in Argo CD's namespace.
pub struct Components(pub Vec<Value>);

impl Components {
    /// A version such as `v3.5.1`, or `None` if no repo server shows one.
    pub fn version(&self) -> Option<String> {
        self.named(REPO_SERVER).find_map(|(workload, container)| {
            let image = container["image"].as_str()?;
            let tag = image.split('@').next()?.rsplit(':').next()?;
            // An image that is pinned by digest, or rebuilt under another tag, leaves the label.
            let label = &workload["metadata"]["labels"]["app.kubernetes.io/version"];
            release(tag).or_else(|| release(label.as_str()?))
        })
    }

    /// What the containers set, under the keys of `argocd-cmd-params-cm`.
    pub fn params(&self, config_maps: &[Resource]) -> BTreeMap<String, String> {
        let mut found = BTreeMap::new();
        for (component, params) in PARAMS {
            for (_, container) in self.named(component) {
                let variables = variables(container, config_maps);
                let words = command_line(container, &variables);
                for &(key, flag, variable, takes) in params {
                    let variable = variables.get(variable).filter(|it| !it.is_empty());
                    let value = flag_value(&words, flag, takes).or_else(|| variable.cloned());
                    found.extend(value.map(|value| (key.to_owned(), value)));
                }
            }
        }
        found
    }

    /// Each workload of a component, with its main container.
    fn named(&self, component: &str) -> impl Iterator<Item = (&Value, &Value)> {
        let is_it = move |name: &Value| name.as_str().is_some_and(|it| it.ends_with(component));
        self.0.iter().filter_map(move |workload| {
            let metadata = &workload["metadata"];
            let label = &metadata["labels"]["app.kubernetes.io/component"];
            let containers = workload["spec"]["template"]["spec"]["containers"].as_array()?;
            let main = containers.iter().find(|it| is_it(&it["name"]));
            (is_it(&metadata["name"]) || is_it(label))
                .then_some((workload, main.or(containers.first())?))
        })
    }
}

/// Whether Argo CD's operator made this workload.
pub fn is_operators(workload: &Value) -> bool {
    items(&workload["metadata"]["ownerReferences"]).any(|owner| owner["kind"] == "ArgoCD")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Those that are written out or come from a ConfigMap.
fn variables(container: &Value, config_maps: &[Resource]) -> BTreeMap<String, String> {
    let data_of = |reference: &Value| {
        let found = config_maps.iter().find(|it| reference["name"] == it.name());
        found.map_or(&Value::Null, |it| &it.value()["data"])
    };
    let mut variables = BTreeMap::new();
    for source in items(&container["envFrom"]) {
        let prefix = source["prefix"].as_str().unwrap_or_default();
        let data = string_map(data_of(&source["configMapRef"])).into_iter();
        variables.extend(data.map(|(name, value)| (format!("{prefix}{name}"), value)));
    }
    variables.extend(items(&container["env"]).filter_map(|entry| {
        let reference = &entry["valueFrom"]["configMapKeyRef"];
        let referred = || data_of(reference)[reference["key"].as_str()?].as_str();
        let value = entry["value"].as_str().or_else(referred)?;
        Some((entry["name"].as_str()?.to_owned(), value.to_owned()))
    }));
    variables
}

/// With `$(NAME)` expanded as Kubernetes does, and the script of a `sh -c` split into words.
fn command_line(container: &Value, variables: &BTreeMap<String, String>) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in items(&container["command"]).chain(items(&container["args"])) {
        let written = word.as_str().unwrap_or_default().to_owned();
        let word = variables.iter().fold(written, |word, (name, value)| {
            word.replace(&format!("$({name})"), value)
        });
        match words.last().is_some_and(|last| last == "-c") {
            true => words.extend(shell_words::split(&word).unwrap_or_default()),
            false => words.push(word),
        }
    }
    words
}

/// A flag that is given again adds to a list, and replaces anything else.
fn flag_value(words: &[String], flag: &str, takes: Takes) -> Option<String> {
    let values = words.iter().enumerate().filter_map(|(index, word)| {
        match word.strip_prefix("--")?.strip_prefix(flag)? {
            _ if flag.is_empty() => None,
            "" if takes == Takes::Boolean => Some("true"),
            "" => words.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        }
    });
    let values = Vec::from_iter(values);
    let last = values.last()?;
    Some(match takes {
        Takes::List => values.join(","),
        _ => (*last).to_owned(),
    })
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

    fn with_container(name: &str, mut container: Value) -> Components {
        container["name"] = name.into();
        Components(vec![json!({
            "metadata": {"name": name, "labels": {"app.kubernetes.io/version": "v3.0.0"}},
            "spec": {"template": {"spec": {"containers": [
                {"name": "plugin", "image": "example.test/plugin:v4.0.0"},
                container,
            ]}}},
        })])
    }

    #[test]
    fn the_tag_wins_and_the_label_stands_in_for_it() {
        let version_from = |name, image| with_container(name, json!({"image": image})).version();
        for (image, version) in [
            ("quay.io/argoproj/argocd:v3.5.1", "v3.5.1"),
            ("mirror.test:5000/argocd:v3.4.2@sha256:0a1b", "v3.4.2"),
            ("bitnami/argo-cd:2.14.3-debian-12-r0", "v2.14.3"),
            ("mirror.test:5000/argocd@sha256:0a1b", "v3.0.0"),
            ("example.test/our-argocd:1.0.7", "v3.0.0"),
        ] {
            assert_eq!(version_from("cd-repo-server", image).unwrap(), version);
        }
        assert_eq!(version_from("argocd-redis", "redis:7.2.0"), None);
    }

    #[test]
    fn a_flag_beats_a_variable_however_either_is_written() {
        let variable = |name: &str| format!("ARGOCD_APPLICATIONSET_CONTROLLER_{name}");
        let container = json!({
            "command": ["sh", "-c", "entrypoint.sh controller --applicationset-namespaces 'a,b-*'"],
            "args": [
                "--applicationset-namespaces=$(MORE)", "--enable-scm-providers=false",
                "--enable-progressive-syncs", "--policy-file", "x",
            ],
            "envFrom": [{"configMapRef": {"name": "own"}}],
            "env": [
                {"name": variable("NAMESPACES"), "value": "unused"},
                {"name": variable("POLICY"), "valueFrom": {"configMapKeyRef": {"name": "own", "key": "p"}}},
                {"name": variable("GLOBAL_PRESERVED_LABELS"), "value": ""},
            ],
        });
        let own = json!({"metadata": {"name": "own"}, "data": {"MORE": "c", "p": "create-only"}});
        let components = with_container("cd-applicationset-controller", container);
        let expected = json!({
            "applicationsetcontroller.namespaces": "a,b-*,c",
            "applicationsetcontroller.enable.scm.providers": "false",
            "applicationsetcontroller.enable.progressive.syncs": "true",
            "applicationsetcontroller.policy": "create-only",
        });
        assert_eq!(json!(components.params(&[Resource::new(own)])), expected);
    }
}
