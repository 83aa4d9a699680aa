//! The keys of `argocd-cm` and `argocd-cmd-params-cm` that follow from Argo CD's API.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::Client;
use crate::argocd::overrides::ALL_KINDS;
use crate::argocd::{CONFIG_MAP, PARAMS_CONFIG_MAP, Settings, string_map};
use crate::cluster::USUAL_NAMESPACE;
use crate::error::Result;
use crate::manifest::{Resource, yaml};
use crate::report::{Warning, WarningCode};

#[derive(Deserialize)]
struct Version {
    #[serde(rename = "Version")]
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Published {
    /// Only for someone who is logged in.
    controller_namespace: String,
    app_label_key: String,
    tracking_method: String,
    #[serde(rename = "installationID")]
    installation_id: String,
    kustomize_options: Value,
    kustomize_versions: Vec<String>,
    resource_overrides: BTreeMap<String, Value>,
    apps_in_any_namespace_enabled: bool,
}

pub fn read(client: &Client, namespace: Option<&str>) -> Result<Settings> {
    let published: Published = client.get(&["v1", "settings"], &[])?;
    let Version { version } = client.get(&["version"], &[])?;
    // Where anonymous users may read, a bad token is not refused but ignored.
    if published.controller_namespace.is_empty() && client.login.has_token() {
        return Err(client.logged_out(false));
    }
    let namespace = match published.controller_namespace.as_str() {
        "" => namespace.unwrap_or(USUAL_NAMESPACE),
        own => own,
    };
    let any_namespace = ("application.namespaces".to_owned(), "*".to_owned());
    Ok(Settings {
        namespace: namespace.to_owned(),
        config: published.config(),
        params: Vec::from_iter(
            published
                .apps_in_any_namespace_enabled
                .then_some(any_namespace),
        )
        .into_iter()
        .collect(),
        version: version.split('+').next().map(str::to_owned),
    })
}

/// Takes the whole ConfigMaps where an app manages them. Otherwise says what is assumed.
pub fn complete(settings: &mut Settings, config_maps: &[Resource]) -> Option<Warning> {
    let data = |name| {
        let found = config_maps.iter().find(|it| it.name() == name)?;
        Some(string_map(&found.value()["data"]))
    };
    let mut unseen = Vec::new();
    for (name, keys) in [
        (CONFIG_MAP, &mut settings.config),
        (PARAMS_CONFIG_MAP, &mut settings.params),
    ] {
        match data(name) {
            Some(whole) => *keys = whole,
            None => unseen.push(name),
        }
    }
    let message = format!(
        "Argo CD's API shows only part of {}, so defaults are assumed for the rest",
        unseen.join(" and ")
    );
    (!unseen.is_empty()).then(|| Warning::new(WarningCode::AssumedSettings, message))
}

impl Published {
    fn config(&self) -> BTreeMap<String, String> {
        let build_options = self.kustomize_options["BuildOptions"].as_str();
        let (customizations, ignored_status) = self.customizations();
        let compare_options = format!("ignoreResourceStatusField: {ignored_status}");
        let keys = [
            ("application.instanceLabelKey", &*self.app_label_key),
            ("application.resourceTrackingMethod", &self.tracking_method),
            ("installationID", &self.installation_id),
            ("kustomize.buildOptions", build_options.unwrap_or_default()),
            ("resource.customizations", &customizations),
            ("resource.compareoptions", &compare_options),
        ];
        let set = keys.into_iter().filter(|(_, value)| !value.is_empty());
        let versions = self.kustomize_versions.iter();
        set.map(|(key, value)| (key.to_owned(), value.to_owned()))
            .chain(versions.map(|it| (format!("kustomize.path.{it}"), String::new())))
            .collect()
    }

    /// The server has turned `ignoreResourceStatusField` into a rule, which this undoes.
    fn customizations(&self) -> (String, &'static str) {
        const CRDS: &str = "apiextensions.k8s.io/CustomResourceDefinition";
        let mut ignored_status =
            match self.resource_overrides.is_empty() && self.controller_namespace.is_empty() {
                true => "all",
                false => "none",
            };
        let mut by_kind = json!({});
        for (kind, entry) in self.resource_overrides.iter().rev() {
            let text = entry["ignoreDifferences"].as_str().unwrap_or_default();
            let mut rules = yaml::parse_first(text).unwrap_or_default();
            if let Some(Value::Array(pointers)) = rules.get_mut("jsonPointers")
                && [ALL_KINDS, CRDS].contains(&kind.as_str())
                && let Some(index) = pointers.iter().rposition(|it| *it == "/status")
            {
                pointers.remove(index);
                ignored_status = if kind == CRDS { "crd" } else { "all" };
            }
            by_kind[kind] = json!({
                "ignoreDifferences": rules.to_string(),
                "knownTypeFields": entry["knownTypeFields"],
            });
        }
        (by_kind.to_string(), ignored_status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::argocd::overrides::{IgnoredStatus, Overrides};

    fn overrides(resource_overrides: Value) -> Overrides {
        let reply =
            json!({"controllerNamespace": "argocd", "resourceOverrides": resource_overrides});
        let published: Published = serde_json::from_value(reply).unwrap();
        let settings = Settings {
            config: published.config(),
            ..Settings::default()
        };
        Overrides::read(&settings).unwrap()
    }

    #[test]
    fn the_rule_for_status_becomes_the_option_that_caused_it() {
        let status = json!({"ignoreDifferences": "jqPathExpressions: null\njsonPointers:\n- /a\n- /status\n"});
        let all = overrides(json!({"*/*": status}));
        assert_eq!(all.ignored_status, IgnoredStatus::All);
        assert_eq!(all.by_kind["*/*"].ignore_differences.json_pointers, ["/a"]);
        let crds = overrides(json!({"apiextensions.k8s.io/CustomResourceDefinition": status}));
        assert_eq!(crds.ignored_status, IgnoredStatus::Crds);
        let own = overrides(json!({"apps/Deployment": status}));
        assert_eq!(own.ignored_status, IgnoredStatus::None);
    }
}
