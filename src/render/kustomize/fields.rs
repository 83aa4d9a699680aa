//! Every place where a kustomization, or the configuration of a built-in plugin, names a path.

use std::collections::HashSet;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::render::helm;

/// What a named path is used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    File,
    /// A file whose content becomes a Secret's.
    SecretFile,
    /// A file, or the text that it would hold.
    FileOrInline,
    /// A file of manifests, a folder with a kustomization, or a remote base.
    Resource,
    /// Like a resource, or inline, but what it yields configures plugins.
    PluginConfig,
}

/// May replace the path that it is shown.
pub type Visitor<'a> = &'a mut dyn FnMut(Role, &mut String);

/// A chart that kustomize inflates. Its value files are visited like any other file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HelmChart {
    pub home: String,
    pub name: String,
    pub repo: String,
    pub version: String,
    pub devel: bool,
    release_name: String,
    name_template: String,
}

impl HelmChart {
    /// Kustomize hands these fields to helm as they are, and names a file after the chart.
    pub fn check(&self) -> Result<()> {
        let words = [&self.name, &self.release_name, &self.version, &self.repo];
        let is_unsafe = |word: &&&String| word.starts_with('-') || word.contains("../");
        if let Some(word) = words.iter().find(is_unsafe) {
            return Err(
                Error::new(format!("helm would take {word} for an option or a path"))
                    .with_hint("correct the entry in helmCharts; chartHome says where a chart is"),
            );
        }
        helm::check_release_name(&self.name_template)
    }
}

const FIELDS_WITHOUT_PATHS: [&str; 17] = [
    "apiversion",
    "buildmetadata",
    "commonannotations",
    "commonlabels",
    "generatoroptions",
    "helmglobals",
    "images",
    "imagetags",
    "kind",
    "labels",
    "metadata",
    "nameprefix",
    "namespace",
    "namesuffix",
    "replicas",
    "sortoptions",
    "vars",
];

const BUILTINS_WITHOUT_PATHS: [&str; 12] = [
    "AnnotationsTransformer",
    "HashTransformer",
    "IAMPolicyGenerator",
    "ImageTagTransformer",
    "LabelTransformer",
    "LegacyOrderTransformer",
    "NamespaceTransformer",
    "PrefixSuffixTransformer",
    "PrefixTransformer",
    "ReplicaCountTransformer",
    "SortOrderTransformer",
    "SuffixTransformer",
];

/// Visits each path of a kustomization, and returns the fields that are not known.
pub fn visit_kustomization(kustomization: &mut Value, visit: Visitor<'_>) -> Vec<String> {
    let mut unknown = Vec::new();
    for (name, value) in kustomization.as_object_mut().into_iter().flatten() {
        match folded(name).as_str() {
            "resources" | "bases" | "components" => each_string(value, Role::Resource, visit),
            "generators" | "transformers" | "validators" => {
                each_string(value, Role::PluginConfig, visit)
            }
            "crds" | "configurations" => each_string(value, Role::File, visit),
            "patchesstrategicmerge" => each_string(value, Role::FileOrInline, visit),
            "patches" | "patchesjson6902" | "replacements" | "openapi" => {
                each_field(value, "path", Role::File, visit);
            }
            "configmapgenerator" => visit_generator(value, Role::File, visit),
            "secretgenerator" => visit_generator(value, Role::SecretFile, visit),
            "helmcharts" | "helmchartinflationgenerator" => visit_chart(value, visit),
            other if FIELDS_WITHOUT_PATHS.contains(&other) => {}
            _ => unknown.push(name.clone()),
        }
    }
    unknown
}

/// Visits each path of a built-in plugin's configuration. False for any other plugin.
pub fn visit_builtin(config: &mut Value, visit: Visitor<'_>) -> bool {
    let kind = config["kind"].as_str().unwrap_or_default().to_owned();
    match kind.as_str() {
        _ if config["apiVersion"] != "builtin" => return false,
        "ConfigMapGenerator" => visit_generator(config, Role::File, visit),
        "SecretGenerator" => visit_generator(config, Role::SecretFile, visit),
        "HelmChartInflationGenerator" => visit_chart(config, visit),
        "PatchTransformer" | "PatchJson6902Transformer" => {
            each_field(config, "path", Role::File, visit)
        }
        "PatchStrategicMergeTransformer" => each_field(config, "paths", Role::FileOrInline, visit),
        "ValueAddTransformer" => each_field(config, "targetfilepath", Role::File, visit),
        "ReplacementTransformer" => {
            for replacements in fields_mut(config, "replacements") {
                each_field(replacements, "path", Role::File, visit);
            }
        }
        other => return BUILTINS_WITHOUT_PATHS.contains(&other),
    }
    true
}

/// Whether a kustomization can change more of its resources than their names and labels.
pub fn rewrites_resources(kustomization: &Value) -> bool {
    let harmless = [
        "apiversion",
        "bases",
        "commonlabels",
        "kind",
        "metadata",
        "nameprefix",
        "namespace",
        "namesuffix",
        "resources",
    ];
    let mut fields = kustomization.as_object().into_iter().flatten();
    fields.any(|(name, _)| !harmless.contains(&folded(name).as_str()))
}

pub fn charts_of_kustomization(kustomization: &Value) -> Vec<HelmChart> {
    let old_style: Vec<_> = field(kustomization, "helmchartinflationgenerator")
        .map_or(&[][..], items)
        .iter()
        .collect();
    let homes = field(kustomization, "helmglobals")
        .into_iter()
        .chain(old_style.iter().copied());
    let home = homes
        .map(|holder| text(holder, "charthome"))
        .rfind(|home| !home.is_empty());
    let charts = field(kustomization, "helmcharts")
        .map_or(&[][..], items)
        .iter()
        .map(chart);
    let old_charts = old_style.into_iter().map(|entry| HelmChart {
        name: text(entry, "chartname"),
        repo: text(entry, "chartrepourl"),
        version: text(entry, "chartversion"),
        ..chart(entry)
    });
    let at_home = |chart| HelmChart {
        home: home.clone().unwrap_or_default(),
        ..chart
    };
    charts.chain(old_charts).map(at_home).collect()
}

pub fn chart_of_builtin(config: &Value) -> Option<HelmChart> {
    (config["kind"] == "HelmChartInflationGenerator").then(|| chart(config))
}

fn chart(entry: &Value) -> HelmChart {
    HelmChart {
        home: text(entry, "charthome"),
        name: text(entry, "name"),
        repo: text(entry, "repo"),
        version: text(entry, "version"),
        release_name: text(entry, "releasename"),
        name_template: text(entry, "nametemplate"),
        devel: field(entry, "devel").is_some_and(|devel| devel == true),
    }
}

/// A name that two fields of one object share once case is ignored. Which of them kustomize
/// takes would be a guess.
pub fn ambiguous_field(document: &Value) -> Option<String> {
    let nested = ["helmglobals", "helmcharts", "helmchartinflationgenerator"];
    let nested = nested
        .iter()
        .filter_map(|name| field(document, name))
        .flat_map(items);
    [document]
        .into_iter()
        .chain(nested)
        .filter_map(Value::as_object)
        .find_map(|fields| {
            let mut seen = HashSet::new();
            fields
                .keys()
                .find(|name| !seen.insert(folded(name)))
                .cloned()
        })
}

/// A list of the kustomization, however it spells the name. It is added if it is not there.
pub fn list_mut<'a>(kustomization: &'a mut Value, name: &str) -> &'a mut Vec<Value> {
    if !kustomization.is_object() {
        *kustomization = Value::Object(Default::default());
    }
    let mut keys = kustomization
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys());
    let key = keys.find(|key| folded(key) == folded(name)).cloned();
    let list = &mut kustomization[key.as_deref().unwrap_or(name)];
    if !list.is_array() {
        *list = Value::Array(Vec::new());
    }
    list.as_array_mut().expect("it was just made a list")
}

fn visit_chart(charts: &mut Value, visit: Visitor<'_>) {
    for name in ["valuesfile", "additionalvaluesfiles", "values"] {
        each_field(charts, name, Role::File, visit);
    }
}

fn visit_generator(generators: &mut Value, role: Role, visit: Visitor<'_>) {
    each_field(generators, "envs", role, visit);
    each_field(generators, "env", role, visit);
    each_field(
        generators,
        "files",
        role,
        &mut |role, source| match source.split_once('=') {
            Some((key, path)) => {
                let mut path = path.to_owned();
                visit(role, &mut path);
                *source = format!("{key}={path}");
            }
            None => visit(role, source),
        },
    );
}

/// Visits a field of one object, or of each in a list.
fn each_field(holders: &mut Value, name: &str, role: Role, visit: Visitor<'_>) {
    for holder in items_mut(holders) {
        for value in fields_mut(holder, name) {
            each_string(value, role, visit);
        }
    }
}

fn each_string(values: &mut Value, role: Role, visit: Visitor<'_>) {
    for value in items_mut(values) {
        if let Value::String(path) = value
            && !path.is_empty()
        {
            visit(role, path);
        }
    }
}

/// Go's JSON decoder, which kustomize uses, matches field names in any case.
fn folded(name: &str) -> String {
    name.to_lowercase().replace('ſ', "s")
}

fn field<'a>(holder: &'a Value, name: &str) -> Option<&'a Value> {
    let mut fields = holder.as_object()?.iter();
    fields.find_map(|(key, value)| (folded(key) == name).then_some(value))
}

fn fields_mut<'a>(holder: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> {
    let fields = holder.as_object_mut().into_iter().flatten();
    fields.filter_map(move |(key, value)| (folded(key) == name).then_some(value))
}

fn text(holder: &Value, name: &str) -> String {
    match field(holder, name) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => String::new(),
    }
}

fn items(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn items_mut(value: &mut Value) -> &mut [Value] {
    match value {
        Value::Array(items) => items,
        single => std::slice::from_mut(single),
    }
}
