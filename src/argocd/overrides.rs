//! What `argocd-cm` says about comparing resources: customizations and compare options.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::tracking::predates_version_3;
use super::{IgnoreDifferences, Settings, decode};
use crate::error::{Context, Error, Result};
use crate::manifest::yaml;

const CUSTOMIZATIONS: &str = "resource.customizations";
const COMPARE_OPTIONS: &str = "resource.compareoptions";

/// The key of the override for every kind.
pub const ALL_KINDS: &str = "*/*";

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// By `group/Kind`, or `Kind` for the core group. Both parts may be globs.
    pub by_kind: BTreeMap<String, Override>,
    pub ignore_aggregated_roles: bool,
    pub ignored_status: IgnoredStatus,
}

#[derive(Clone, Debug, Default)]
pub struct Override {
    /// Only the lists are set: the key says what they apply to.
    pub ignore_differences: IgnoreDifferences,
    pub known_type_fields: Vec<KnownTypeField>,
}

/// A custom resource's field that holds a Kubernetes type, such as `core/v1/PodSpec`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct KnownTypeField {
    pub field: String,
    #[serde(rename = "type")]
    pub type_name: String,
}

/// Whose `status` is left out of comparisons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IgnoredStatus {
    #[default]
    All,
    Crds,
    None,
}

/// An entry of the combined key, in which the rules are YAML inside a string.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CombinedEntry {
    ignore_differences: String,
    known_type_fields: Vec<KnownTypeField>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompareOptions {
    ignore_aggregated_roles: bool,
    ignore_resource_status_field: Value,
}

impl Overrides {
    pub fn read(settings: &Settings) -> Result<Self> {
        let in_key = |key: &str| format!("{key} in argocd-cm");
        let options: CompareOptions =
            parse(settings.config(COMPARE_OPTIONS)).context(in_key(COMPARE_OPTIONS))?;
        let mut overrides = Self {
            by_kind: combined(settings.config(CUSTOMIZATIONS)).context(in_key(CUSTOMIZATIONS))?,
            ignore_aggregated_roles: options.ignore_aggregated_roles,
            ignored_status: match &options.ignore_resource_status_field {
                Value::Bool(false) => IgnoredStatus::None,
                value => match value.as_str() {
                    Some("crd") => IgnoredStatus::Crds,
                    Some("none" | "off" | "false") => IgnoredStatus::None,
                    None if predates_version_3(settings) => IgnoredStatus::Crds,
                    _ => IgnoredStatus::All,
                },
            },
        };
        for (key, text) in &settings.config {
            overrides.add_split_key(key, text).context(in_key(key))?;
        }
        Ok(overrides)
    }

    /// The keys of `argocd-cm` that cut the ignore rules down to those that `other` has too.
    pub fn narrowed_to(&self, other: &Self) -> Vec<(String, String)> {
        let narrowed = |(kinds, own): (&String, &Override)| {
            let own = &own.ignore_differences;
            let others = other.by_kind.get(kinds).cloned().unwrap_or_default();
            let others = &others.ignore_differences;
            let common = |list: fn(&IgnoreDifferences) -> &Vec<String>| {
                Vec::from_iter(list(own).iter().filter(|it| list(others).contains(it)))
            };
            let rules = json!({
                "jsonPointers": common(|it| &it.json_pointers),
                "jqPathExpressions": common(|it| &it.jq_path_expressions),
                "managedFieldsManagers": common(|it| &it.managed_fields_managers),
            });
            let kinds = kinds.replace(ALL_KINDS, "all").replace('/', "_");
            let key = format!("{CUSTOMIZATIONS}.ignoreDifferences.{kinds}");
            (own != others).then(|| (key, rules.to_string()))
        };
        self.by_kind.iter().filter_map(narrowed).collect()
    }

    /// Reads `resource.customizations.<type>.<group_Kind>`, which beats the combined key.
    fn add_split_key(&mut self, key: &str, text: &str) -> Result<()> {
        let rest = key
            .strip_prefix(CUSTOMIZATIONS)
            .and_then(|rest| rest.strip_prefix('.'));
        let Some((setting, target)) = rest.and_then(|rest| rest.split_once('.')) else {
            return Ok(());
        };
        let target = match target {
            "all" => ALL_KINDS.to_owned(),
            _ if target.is_empty() || target.matches('_').count() > 1 => {
                return Err(Error::new(
                    "the key must end in `<group>_<Kind>`, `<Kind>` or `all`",
                ));
            }
            _ => target.replace('_', "/"),
        };
        let entry = self.by_kind.entry(target).or_default();
        match setting {
            "ignoreDifferences" => entry.ignore_differences = parse(text)?,
            "knownTypeFields" => entry.known_type_fields = parse(text)?,
            _ => {}
        }
        Ok(())
    }
}

/// The group and kind of an override's key.
pub fn group_and_kind(key: &str) -> (&str, &str) {
    key.split_once('/').unwrap_or(("", key))
}

fn combined(text: &str) -> Result<BTreeMap<String, Override>> {
    let entries: BTreeMap<String, CombinedEntry> = parse(text)?;
    let read = |(key, entry): (String, CombinedEntry)| {
        let parsed = Override {
            ignore_differences: parse(&entry.ignore_differences).context(&key)?,
            known_type_fields: entry.known_type_fields,
        };
        Ok((key, parsed))
    };
    entries.into_iter().map(read).collect()
}

fn parse<T: DeserializeOwned + Default>(text: &str) -> Result<T> {
    match yaml::parse_first(text)? {
        Value::Null => Ok(T::default()),
        value => decode(&value, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(config: &[(&str, &str)]) -> Result<Overrides> {
        let config = config.iter().map(|(k, v)| (k.to_string(), v.to_string()));
        Overrides::read(&Settings {
            config: config.collect(),
            ..Settings::default()
        })
    }

    #[test]
    fn a_split_key_replaces_the_same_setting_of_the_combined_key() {
        let combined = "
apps/Deployment:
  ignoreDifferences: 'jsonPointers: [/old]'
  knownTypeFields: [{field: spec.x, type: core/Quantity}]
Service:
  ignoreDifferences: 'jsonPointers: [/kept]'
";
        let overrides = read(&[
            ("resource.customizations", combined),
            (
                "resource.customizations.ignoreDifferences.apps_Deployment",
                "jsonPointers: [/new]",
            ),
            (
                "resource.customizations.ignoreDifferences.all",
                "jqPathExpressions: [.a]",
            ),
            (
                "resource.customizations.health.example.com_Thing",
                "return {",
            ),
        ]);
        let by_kind = overrides.unwrap().by_kind;
        assert_eq!(
            by_kind["apps/Deployment"].ignore_differences.json_pointers,
            ["/new"]
        );
        assert_eq!(by_kind["apps/Deployment"].known_type_fields.len(), 1);
        assert_eq!(
            by_kind["Service"].ignore_differences.json_pointers,
            ["/kept"]
        );
        assert_eq!(
            by_kind["*/*"].ignore_differences.jq_path_expressions,
            [".a"]
        );
    }

    #[test]
    fn status_is_ignored_unless_a_known_word_says_otherwise() {
        for (word, expected) in [
            ("all", IgnoredStatus::All),
            ("sometimes", IgnoredStatus::All),
            ("crd", IgnoredStatus::Crds),
            ("none", IgnoredStatus::None),
            ("off", IgnoredStatus::None),
            ("'false'", IgnoredStatus::None),
        ] {
            let options = format!("ignoreResourceStatusField: {word}");
            let overrides = read(&[("resource.compareoptions", &options)]).unwrap();
            assert_eq!(overrides.ignored_status, expected, "{word}");
        }
    }

    #[test]
    fn a_malformed_key_is_named() {
        let key = "resource.customizations.ignoreDifferences.apps_Deployment";
        let error = read(&[(key, "jsonPointers: /spec")]).unwrap_err();
        assert!(
            error.message.starts_with(&format!("{key} in argocd-cm")),
            "{error}"
        );
    }
}
