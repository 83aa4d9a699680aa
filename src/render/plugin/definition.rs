//! A config management plugin, as its sidecar's `plugin.yaml` defines it.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::argocd::{decode, string_map};
use crate::error::{Context, Error, Result};
use crate::manifest::{Resource, decode_text, yaml};
use crate::render::ConsentRequest;

const KIND: &str = "ConfigManagementPlugin";

#[derive(Clone, Debug)]
pub struct Plugin {
    /// As an app names it: with its version, if it has one.
    pub(super) name: String,
    pub(super) spec: Spec,
    /// Whether the user named its file, which allows it to run.
    pub(super) is_given: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    version: Value,
    pub init: Step,
    pub generate: Step,
    discover: Discover,
    pub preserve_file_mode: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Step {
    command: Vec<String>,
    args: Vec<String>,
    /// Only under `discover.find`.
    glob: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Discover {
    file_name: String,
    find: Step,
}

/// How a plugin recognises its apps.
pub enum Discovery<'a> {
    /// It serves only apps that name it.
    None,
    /// A pattern in doublestar's syntax, from the app's folder.
    Glob(String),
    Command(&'a Step),
}

impl Step {
    /// The program and its arguments. Nothing for a step that is not defined.
    pub fn split(&self) -> Option<(&String, impl Iterator<Item = &String>)> {
        let (program, rest) = self.command.split_first()?;
        Some((program, rest.iter().chain(&self.args)))
    }
}

impl Plugin {
    /// A definition that the user named, and thereby allowed.
    pub fn from_file(path: &Path) -> Result<Self> {
        let read = || Self::parse(&decode_text(&std::fs::read(path)?)?, true);
        read().with_context(|| format!("cannot use the plugin in {}", path.display()))
    }

    /// The definitions among a ConfigMap's values. These run only with permission.
    pub fn in_config_map(config_map: &Resource) -> Vec<Self> {
        let values = string_map(&config_map.value()["data"]).into_values();
        let candidates = values.filter(|text| text.contains(KIND));
        candidates
            .filter_map(|text| Self::parse(&text, false).ok())
            .collect()
    }

    fn parse(text: &str, is_given: bool) -> Result<Self> {
        let document = yaml::parse_first(text)?;
        let invalid = |problem: &str| {
            Error::new(problem).with_hint("give the plugin.yaml that the repo server's sidecar has")
        };
        if document["kind"] != KIND {
            return Err(invalid("its kind is not ConfigManagementPlugin"));
        }
        let name = document["metadata"]["name"]
            .as_str()
            .filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| invalid("it has no metadata.name"))?;
        let spec: Spec = decode(&document["spec"], "spec")?;
        if spec.generate.command.is_empty() {
            return Err(invalid("it has no spec.generate.command"));
        }
        let name = match &spec.version {
            Value::String(version) if !version.is_empty() => format!("{name}-{version}"),
            Value::Number(version) => format!("{name}-{version}"),
            _ => name.to_owned(),
        };
        Ok(Self {
            name,
            spec,
            is_given,
        })
    }

    /// Only the first rule that is configured counts.
    pub(super) fn discovery(&self) -> Discovery<'_> {
        let Discover { file_name, find } = &self.spec.discover;
        if !file_name.is_empty() {
            // This one is a plain glob, in which `**` and braces have no meaning of their own.
            Discovery::Glob(file_name.replace("**", "*").replace('{', "\\{"))
        } else if !find.glob.is_empty() {
            Discovery::Glob(find.glob.clone())
        } else if !find.command.is_empty() {
            Discovery::Command(find)
        } else {
            Discovery::None
        }
    }

    pub(super) fn generate_script(&self) -> String {
        let Step { command, args, .. } = &self.spec.generate;
        [command.as_slice(), args].concat().join(" ")
    }

    pub(super) fn consent_request(&self) -> ConsentRequest {
        let steps = [
            &self.spec.discover.find,
            &self.spec.init,
            &self.spec.generate,
        ];
        let defined = steps.into_iter().filter(|step| !step.command.is_empty());
        let commands = defined.map(|step| shell_words::join(step.command.iter().chain(&step.args)));
        ConsentRequest {
            subject: subject(&self.name),
            commands: commands.collect(),
        }
    }
}

/// What messages call the plugin of this name, which may be empty.
pub fn subject(name: &str) -> String {
    match name {
        "" => "a plugin".to_owned(),
        name => format!("the plugin {name}"),
    }
}

/// Argo CD tries plugins in the order of their sockets' names. One that the user gave replaces
/// the cluster's of the same name.
pub fn sort_for_discovery(plugins: &mut Vec<Plugin>) {
    plugins.sort_by_key(|plugin| (format!("{}.sock", plugin.name), !plugin.is_given));
    plugins.dedup_by(|later, earlier| later.name == earlier.name);
}
