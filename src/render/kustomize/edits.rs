//! An app's Kustomize options, which Argo CD applies by editing its kustomization in place.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::layout;
use crate::argocd::{KustomizeOptions, KustomizeReplicas};
use crate::error::{Error, Result};
use crate::render::located::LocatedSource;
use crate::render::paths;
use crate::render::reader::Reader;
use crate::render::reads::Reads;

/// In the order in which they are made.
#[derive(Serialize)]
pub struct Edits {
    /// The arguments of each `kustomize edit`. Values follow `--`, so none is an option.
    pub commands: Vec<Vec<String>>,
    pub patches: Vec<Value>,
    components: Vec<String>,
}

impl Edits {
    /// Records the components that were looked for.
    pub fn new(
        located: &LocatedSource<'_>,
        options: &KustomizeOptions,
        reads: &mut Reads,
    ) -> Result<Self> {
        let components = components(located, options, reads)?;
        let one = |value: &String| Vec::from_iter((!value.is_empty()).then(|| value.clone()));
        let images = options
            .images
            .iter()
            .map(|image| located.env.substitute(image));
        let replicas = options
            .replicas
            .iter()
            .map(replica_count)
            .collect::<Result<_>>()?;
        let label_flags = [
            (options.force_common_labels, "--force"),
            (options.label_without_selector, "--without-selector"),
            (options.label_include_templates, "--include-templates"),
        ];
        let labels = pairs(located, &options.common_labels, true);
        let annotation_flags = [(options.force_common_annotations, "--force")];
        let annotations = pairs(
            located,
            &options.common_annotations,
            options.common_annotations_envsubst,
        );
        let commands = [
            command("set nameprefix", &[], one(&options.name_prefix)),
            command("set namesuffix", &[], one(&options.name_suffix)),
            command("set image", &[], images.collect()),
            command("set replicas", &[], replicas),
            command("add label", &label_flags, labels),
            command("add annotation", &annotation_flags, annotations),
            command("set namespace", &[], one(&options.namespace)),
        ];
        Ok(Self {
            commands: commands.into_iter().flatten().collect(),
            patches: options.patches.clone(),
            components,
        })
    }

    /// The edits that name paths, in the form of a kustomization.
    pub fn additions(&self) -> Option<Value> {
        (!self.patches.is_empty() || !self.components.is_empty())
            .then(|| json!({"patches": self.patches, "components": self.components}))
    }

    pub fn replace_urls(&mut self, replacements: &BTreeMap<String, String>) -> Result<()> {
        if let Some(mut additions) = self.additions() {
            layout::replace_urls(&mut additions, replacements);
            self.patches = serde_json::from_value(additions["patches"].take())?;
            self.components = serde_json::from_value(additions["components"].take())?;
        }
        Ok(())
    }

    /// The last edit, which follows the patches.
    pub fn component_command(&self) -> Option<Vec<String>> {
        command("add component", &[], self.components.clone())
    }

    pub fn need_kustomize_edit(&self) -> bool {
        !self.commands.is_empty() || !self.components.is_empty()
    }

    pub fn append_patches(&self, kustomization: &mut Value) -> Result<()> {
        let fields = kustomization.as_object_mut();
        let patches = fields.map(|fields| fields.entry("patches").or_insert(json!([])));
        let patches = patches.and_then(Value::as_array_mut).ok_or_else(|| {
            Error::new(
                "the app's patches cannot be added: `patches` in the kustomization is not a list",
            )
            .with_hint("make it a list, or remove it")
        })?;
        patches.extend(self.patches.iter().cloned());
        Ok(())
    }
}

fn command(words: &str, flags: &[(bool, &str)], values: Vec<String>) -> Option<Vec<String>> {
    let flags = flags
        .iter()
        .filter(|(is_on, _)| *is_on)
        .map(|(_, flag)| *flag);
    let start = ["edit"]
        .into_iter()
        .chain(words.split(' '))
        .chain(flags)
        .chain(["--"]);
    (!values.is_empty()).then(|| start.map(str::to_owned).chain(values).collect())
}

fn pairs(
    located: &LocatedSource<'_>,
    entries: &BTreeMap<String, String>,
    substitute: bool,
) -> Vec<String> {
    let pair = |(name, value): (&String, &String)| match substitute {
        true => format!("{name}:{}", located.env.substitute(value)),
        false => format!("{name}:{value}"),
    };
    entries.iter().map(pair).collect()
}

fn replica_count(KustomizeReplicas { name, count }: &KustomizeReplicas) -> Result<String> {
    let number = match count {
        Value::Null => Some(0),
        Value::String(text) => text.parse().ok(),
        other => other.as_i64(),
    };
    let number = number.ok_or_else(|| {
        Error::new(format!(
            "kustomize.replicas: the count {count} of {name} is not a whole number"
        ))
    })?;
    Ok(format!("{name}={number}"))
}

/// `kustomize edit` would expand a glob itself, but then its matches would not be checked.
fn components(
    located: &LocatedSource<'_>,
    options: &KustomizeOptions,
    reads: &mut Reads,
) -> Result<Vec<String>> {
    let mut reader = Reader::new(located.snapshot(), reads);
    let mut components = Vec::new();
    for component in &options.components {
        let path = paths::join(&located.directory, component);
        if options.ignore_missing_components {
            let found = path.ok().and_then(|path| reader.find(&path).ok().flatten());
            components.extend(found.map(|_| component.clone()));
        } else if paths::has_wildcard(component)
            && !component.contains("?ref=")
            && !component.contains(':')
        {
            let up = "../".repeat(
                located
                    .directory
                    .split('/')
                    .filter(|name| !name.is_empty())
                    .count(),
            );
            let matches = reader.glob(&path?)?;
            if matches.is_empty() {
                return Err(Error::new(format!(
                    "kustomize.components: {component} has no match"
                )));
            }
            components.extend(matches.iter().map(|path| format!("{up}{path}")));
        } else {
            components.push(component.clone());
        }
    }
    Ok(components)
}
