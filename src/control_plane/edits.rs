//! What a change does to Argo CD's settings, and how much of that a preview takes on.

use std::collections::{BTreeMap, BTreeSet};

use super::objects;
use crate::argocd::bundled::{Bundled, release_of};
use crate::argocd::{CONFIG_MAP, PARAMS_CONFIG_MAP, Settings, string_map};
use crate::manifest::Resource;
use crate::render::without_new_programs;
use crate::report::{Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// How the keys start that are about logins, the web page, logs, health and load, and so reach no
/// manifest.
const HARMLESS: [&str; 36] = [
    "accounts.",
    "additionalUrls",
    "admin.",
    "application.allowedNodeLabels",
    "application.links",
    "controller.operation.processors",
    "controller.repo.server.",
    "controller.self.heal.",
    "controller.sharding.",
    "controller.status.processors",
    "dex.",
    "dexserver.",
    "exec.",
    "extension.",
    "ga.",
    "help.",
    "notificationscontroller.",
    "oidc.",
    "otlp.",
    "passwordPattern",
    "project.links",
    "redis.",
    "reposerver.parallelism.limit",
    "resource.customLabels",
    "resource.customizations.actions.",
    "resource.customizations.health.",
    "resource.customizations.ignoreResourceUpdates.",
    "resource.customizations.useOpenLibs.",
    "resource.ignoreResourceUpdatesEnabled",
    "resource.links",
    "server.",
    "statusbadge.",
    "timeout.",
    "ui.",
    "url",
    "users.",
];

/// How the keys start that each side has its own value of. Those that say where a token may go or
/// what may be read outside the repository are not among them, since a branch must not set those.
const PREVIEWED: [&str; 25] = [
    "application.instanceLabelKey",
    "application.resourceTrackingMethod",
    "applicationsetcontroller.enable.new.git.file.globbing",
    "applicationsetcontroller.enable.policy.override",
    "applicationsetcontroller.enable.progressive.syncs",
    "applicationsetcontroller.global.preserved.",
    "applicationsetcontroller.policy",
    "cluster.inClusterEnabled",
    "globalProjects",
    "helm.enable",
    "helm.valuesFileSchemes",
    "installationID",
    "jsonnet.enable",
    "kustomize.buildOptions",
    "kustomize.enable",
    "kustomize.path.",
    "kustomize.version.",
    "reposerver.include.hidden.directories",
    "resource.compareoptions",
    "resource.customizations.ignoreDifferences.",
    "resource.customizations.knownTypeFields.",
    "resource.exclusions",
    "resource.inclusions",
    "resource.sensitive.mask.annotations",
    COMBINED_CUSTOMIZATIONS,
];
/// Not a prefix: the keys below it are each of their own kind.
const COMBINED_CUSTOMIZATIONS: &str = "resource.customizations";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    /// The name of a ConfigMap, and a key of it.
    Key(&'static str, String),
    /// Argo CD's own version, or its image where that tells none.
    Version,
}

/// The settings that a change edits, each with its value on both sides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(BTreeMap<Setting, Pair<Option<String>>>);

impl Edits {
    /// Of several copies on a side, the last counts.
    pub fn between(objects: Pair<Vec<&Resource>>) -> Self {
        let values = objects.map(|objects| values_in(&objects));
        let settings = BTreeSet::from_iter(values.iter().flat_map(BTreeMap::keys));
        let edits = settings.into_iter().filter_map(|setting| {
            let values = Pair::from_fn(|side| values[side].get(setting).cloned());
            let is_edit = match setting {
                Setting::Key(_, key) => !is_harmless(key),
                Setting::Version => values.target.is_some(),
            };
            (is_edit && values.base != values.target).then(|| (setting.clone(), values))
        });
        Self(edits.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The values of a key of `argocd-cm`, if it is edited. One that is not set is empty.
    pub fn of_config(&self, key: &str) -> Option<Pair<&str>> {
        let values = self.0.get(&Setting::Key(CONFIG_MAP, key.to_owned()))?;
        Some(Pair::from_fn(|side| {
            values[side].as_deref().unwrap_or_default()
        }))
    }

    /// Takes on the edits to settings that have none yet.
    pub fn add(&mut self, other: Self) {
        for (setting, values) in other.0 {
            self.0.entry(setting).or_insert(values);
        }
    }

    /// Without the settings that `all` leaves as they are, as when a file is only moved.
    pub fn among(mut self, all: &Self) -> Self {
        self.0
            .retain(|it, values| values.iter().all(Option::is_some) || all.0.contains_key(it));
        self
    }

    /// Whether both set the same setting to different values.
    pub fn contradict(&self, other: &Self) -> bool {
        let mut own = self.0.iter();
        own.any(|(it, values)| other.0.get(it).is_some_and(|it| it.target != values.target))
    }

    /// Whether they start from, or have led to, what this Argo CD has. If not, they are another's.
    /// Where only files tell of it, a value that is missing says nothing.
    pub fn fit(&self, known: &Settings, is_running: bool) -> bool {
        self.0.iter().all(|(setting, values)| {
            let own = setting.value_in(known);
            let is_unknown = match setting {
                Setting::Key(..) => !is_running && (own.is_none() || values.base.is_none()),
                Setting::Version => own.is_none(),
            };
            is_unknown || values.iter().any(|it| it.as_deref().map(str::trim) == own)
        })
    }

    /// As `argocd-cm (a.b, c.d)`.
    pub fn summary(&self) -> String {
        summary(self.0.keys())
    }

    /// Each side's settings, and a warning about each edit that they leave out.
    pub fn apply(&self, known: &Settings) -> (Pair<Settings>, Vec<Warning>) {
        let (mut sides, mut warnings) = (Pair::both(known.clone()), Vec::new());
        let mut left_out = Vec::new();
        for (setting, values) in &self.0 {
            let is_known = values.target.as_deref().map(str::trim) == setting.value_in(known);
            match setting {
                // Git takes over what Argo CD already has.
                _ if values.base.is_none() && is_known => {}
                Setting::Version => warnings.extend(upgrade(values, &mut sides)),
                Setting::Key(_, key) if !is_previewed(key) => left_out.push(setting),
                Setting::Key(name, key) => {
                    warnings.extend(set(name, key, values, &mut sides));
                    // The paths are those of Argo CD's own container.
                    let names_binary =
                        key.starts_with("kustomize.path.") || key.starts_with("kustomize.version.");
                    let is_swap = names_binary && values.iter().all(Option::is_some);
                    left_out.extend(is_swap.then_some(setting));
                }
            }
        }
        if !left_out.is_empty() {
            let message = format!(
                "the change edits {}; what that does to other apps is not shown",
                summary(left_out.into_iter())
            );
            warnings.push(
                Warning::new(WarningCode::SettingsEdited, message).hiding(Hides::Differences),
            );
        }
        (sides, warnings)
    }
}

impl Setting {
    fn value_in<'a>(&self, settings: &'a Settings) -> Option<&'a str> {
        let value = match self {
            Self::Key(CONFIG_MAP, key) => settings.config.get(key),
            Self::Key(_, key) => settings.params.get(key),
            Self::Version => settings.version.as_ref(),
        };
        value.map(|it| it.trim())
    }
}

fn is_harmless(key: &str) -> bool {
    // A customization's key holds an API group, which may have any word in it.
    (key.contains(".log.") && !is_previewed(key)) || HARMLESS.iter().any(|it| key.starts_with(it))
}

fn is_previewed(key: &str) -> bool {
    let starts = |it: &&str| *it != COMBINED_CUSTOMIZATIONS && key.starts_with(it);
    key == COMBINED_CUSTOMIZATIONS || PREVIEWED.iter().any(starts)
}

fn values_in(objects: &[&Resource]) -> BTreeMap<Setting, String> {
    let mut values = BTreeMap::new();
    for object in objects {
        values.extend(objects::argocd_version(object).map(|it| (Setting::Version, it)));
        for name in [CONFIG_MAP, PARAMS_CONFIG_MAP] {
            if objects::is_config_map(object) && object.name() == name {
                let data = string_map(&object.value()["data"]).into_iter();
                values.extend(data.map(|(key, value)| (Setting::Key(name, key), value)));
            }
        }
    }
    values
}

fn summary<'a>(settings: impl Iterator<Item = &'a Setting>) -> String {
    let (mut parts, mut keys) = (Vec::new(), BTreeMap::<&str, Vec<&str>>::new());
    for setting in settings {
        match setting {
            Setting::Key(name, key) => keys.entry(name).or_default().push(key),
            Setting::Version => parts.push("Argo CD's version".to_owned()),
        }
    }
    parts.extend((keys.iter()).map(|(name, keys)| format!("{name} ({})", some_of(keys))));
    parts.join(" and ")
}

/// A base that lacks the key keeps what Argo CD has, since git may only now take it over.
fn set(
    name: &str,
    key: &str,
    values: &Pair<Option<String>>,
    sides: &mut Pair<Settings>,
) -> Option<Warning> {
    let Pair { base, target } = sides;
    let [base, target] = [base, target].map(|it| match name {
        CONFIG_MAP => &mut it.config,
        _ => &mut it.params,
    });
    base.extend(values.base.clone().map(|it| (key.to_owned(), it)));
    let Some(value) = &values.target else {
        target.remove(key);
        return None;
    };
    let (value, withheld) = match key.starts_with("kustomize.buildOptions") {
        true => without_new_programs(value, base.get(key).map_or("", String::as_str)),
        false => (value.clone(), Vec::new()),
    };
    target.insert(key.to_owned(), value);
    // Without the options for plugins, a build that has one fails. Another helm would go unseen.
    let hides = match withheld.iter().any(|it| it.starts_with("--helm-command")) {
        true => Hides::Differences,
        false => Hides::Nothing,
    };
    let message = format!(
        "the change adds {} to {key}, which was left out, since a branch may not run programs",
        some_of(&withheld)
    );
    let warning = Warning::new(WarningCode::SettingsEdited, message)
        .with_hint("if you trust it, pass the new options with --kustomize-build-options");
    (!withheld.is_empty()).then(|| warning.hiding(hides))
}

fn upgrade(values: &Pair<Option<String>>, sides: &mut Pair<Settings>) -> Option<Warning> {
    let versions = Pair {
        base: values.base.clone().or(sides.base.version.clone())?,
        target: values.target.clone()?,
    };
    if versions.iter().all(|it| Bundled::by(it).is_some()) {
        (sides.base.version, sides.target.version) = (Some(versions.base), Some(versions.target));
        return None;
    }
    let series = |side: Side| release_of(&versions[side]).map(|it| (it.major, it.minor));
    let is_patch = series(Side::Base).is_some() && series(Side::Base) == series(Side::Target);
    let message = format!(
        "the change takes Argo CD from {} to {}, and the tools and defaults of one of them are not known, so what that does to other apps is not shown",
        versions.base, versions.target
    );
    let warning = Warning::new(WarningCode::UnknownArgocdVersion, message)
        .with_hint("name its tools with --target-helm and --target-kustomize");
    (!is_patch).then(|| warning.hiding(Hides::Differences))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn edits(name: &str, base: Value, target: Value) -> Edits {
        let [base, target] = [base, target].map(|data| {
            let metadata = json!({"name": name});
            Resource::new(
                json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}),
            )
        });
        Edits::between(Pair {
            base: vec![&base],
            target: vec![&target],
        })
    }

    #[test]
    fn a_branch_keeps_the_bases_options_for_programs_and_adds_none() {
        let edits = edits(
            CONFIG_MAP,
            json!({"kustomize.buildOptions": "--enable-alpha-plugins"}),
            json!({"kustomize.buildOptions": "--enable-alpha-plugins --enable-exec --enable-helm"}),
        );
        let (sides, warnings) = edits.apply(&Settings::default());
        assert_eq!(
            sides.target.config("kustomize.buildOptions"),
            "--enable-helm --enable-alpha-plugins"
        );
        assert!(warnings[0].message.contains("adds --enable-exec"));
    }

    #[test]
    fn a_key_that_guards_tokens_or_files_stays_as_it_is_and_is_a_gap() {
        for key in [
            "applicationsetcontroller.allowed.scm.providers",
            "reposerver.allow.oob.symlinks",
        ] {
            let edits = edits(PARAMS_CONFIG_MAP, json!({}), json!({key: "true"}));
            let (sides, warnings) = edits.apply(&Settings::default());
            assert_eq!(sides.target, Settings::default());
            assert_eq!(warnings[0].hides, Hides::Differences);
        }
    }

    #[test]
    fn an_api_group_named_log_is_no_setting_for_logs() {
        let key = "resource.customizations.ignoreDifferences.log.example.test_Config";
        assert!(!edits(CONFIG_MAP, json!({}), json!({key: "jsonPointers: [/a]"})).is_empty());
        let level = json!({"controller.log.level": "debug"});
        assert!(edits(PARAMS_CONFIG_MAP, json!({}), level).is_empty());
    }

    #[test]
    fn an_edit_fits_the_argo_cd_that_has_its_old_or_its_new_value() {
        let edits = edits(
            CONFIG_MAP,
            json!({"installationID": "old"}),
            json!({"installationID": "new"}),
        );
        let fits = |value: &str| {
            let known = Settings {
                config: [("installationID".to_owned(), value.to_owned())].into(),
                ..Settings::default()
            };
            edits.fit(&known, true)
        };
        assert_eq!(["old", "new", "other"].map(fits), [true, true, false]);
    }
}
