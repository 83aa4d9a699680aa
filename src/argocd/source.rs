//! An Application's source and the options of each tool.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub path: String,
    pub target_revision: String,
    pub chart: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub tag_prefix: String,
    pub helm: Option<Box<HelmOptions>>,
    pub kustomize: Option<Box<KustomizeOptions>>,
    pub directory: Option<Box<DirectoryOptions>>,
    pub plugin: Option<Box<PluginOptions>>,
}

/// Where a source's files come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceOrigin {
    Artifact,
    Chart,
    Git,
}

impl Source {
    pub fn origin(&self) -> SourceOrigin {
        if self.repo_url.starts_with("oci://") {
            SourceOrigin::Artifact
        } else if !self.chart.is_empty() {
            SourceOrigin::Chart
        } else {
            SourceOrigin::Git
        }
    }

    /// False for a source that only lends its files to others, through `ref`.
    pub fn yields_manifests(&self) -> bool {
        !self.path.is_empty() || !self.chart.is_empty()
    }

    pub(super) fn problem(&self, multi_source: bool) -> Option<&'static str> {
        let names_files = self.yields_manifests();
        if self.repo_url.is_empty() {
            Some("needs a repoURL")
        } else if !names_files && !multi_source {
            Some("needs either a path or a chart")
        } else if !names_files && self.reference.is_empty() {
            Some("needs a path, a chart or a ref")
        } else if !self.chart.is_empty() && self.target_revision.is_empty() {
            Some("names a chart, so it needs a targetRevision")
        } else {
            None
        }
    }

    /// The controller deletes these from `spec.source`, which brings type detection back.
    pub(super) fn drop_empty_options(&mut self) {
        self.helm
            .take_if(|options| **options == HelmOptions::default());
        self.kustomize.take_if(|options| options.is_empty());
        self.directory
            .take_if(|options| **options == DirectoryOptions::default());
    }
}

/// The source that a hydrator renders.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DrySource {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub path: String,
    pub target_revision: String,
    pub helm: Option<Box<HelmOptions>>,
    pub kustomize: Option<Box<KustomizeOptions>>,
    pub directory: Option<Box<DirectoryOptions>>,
    pub plugin: Option<Box<PluginOptions>>,
}

impl DrySource {
    pub(super) fn to_source(&self) -> Source {
        let dry = self.clone();
        Source {
            repo_url: dry.repo_url,
            path: if dry.path.is_empty() {
                ".".to_owned()
            } else {
                dry.path
            },
            target_revision: dry.target_revision,
            helm: dry.helm,
            kustomize: dry.kustomize,
            directory: dry.directory,
            plugin: dry.plugin,
            ..Source::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmOptions {
    pub value_files: Vec<String>,
    pub parameters: Vec<HelmParameter>,
    pub release_name: String,
    pub values: String,
    pub values_object: Option<Value>,
    pub file_parameters: Vec<HelmFileParameter>,
    pub version: String,
    pub pass_credentials: bool,
    pub ignore_missing_value_files: bool,
    pub skip_crds: bool,
    pub namespace: String,
    pub kube_version: String,
    pub api_versions: Vec<String>,
    pub skip_tests: bool,
    pub skip_schema_validation: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmParameter {
    pub name: String,
    pub value: String,
    pub force_string: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HelmFileParameter {
    pub name: String,
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KustomizeOptions {
    pub name_prefix: String,
    pub name_suffix: String,
    pub images: Vec<String>,
    pub common_labels: BTreeMap<String, String>,
    pub version: String,
    pub common_annotations: BTreeMap<String, String>,
    pub force_common_labels: bool,
    pub force_common_annotations: bool,
    pub namespace: String,
    pub common_annotations_envsubst: bool,
    pub replicas: Vec<KustomizeReplicas>,
    /// Each goes into the kustomization's own `patches` list.
    pub patches: Vec<Value>,
    pub components: Vec<String>,
    pub ignore_missing_components: bool,
    pub label_without_selector: bool,
    pub label_include_templates: bool,
    pub kube_version: String,
    pub api_versions: Vec<String>,
}

impl KustomizeOptions {
    /// To Argo CD, flags that only modify another option do not count.
    fn is_empty(&self) -> bool {
        *self
            == Self {
                force_common_labels: self.force_common_labels,
                force_common_annotations: self.force_common_annotations,
                common_annotations_envsubst: self.common_annotations_envsubst,
                label_without_selector: self.label_without_selector,
                label_include_templates: self.label_include_templates,
                ..Self::default()
            }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KustomizeReplicas {
    pub name: String,
    /// A number, or a string that holds one.
    pub count: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DirectoryOptions {
    pub recurse: bool,
    pub jsonnet: JsonnetOptions,
    pub exclude: String,
    pub include: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JsonnetOptions {
    pub ext_vars: Vec<JsonnetVariable>,
    pub tlas: Vec<JsonnetVariable>,
    pub libs: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JsonnetVariable {
    pub name: String,
    pub value: String,
    pub code: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginOptions {
    pub name: String,
    pub env: Vec<PluginVariable>,
    pub parameters: Vec<PluginParameter>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginVariable {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginParameter {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub string: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array: Option<Vec<String>>,
}
