//! The ApplicationSet resource.

use serde::Deserialize;
use serde_json::Value;

use crate::argocd::decode;
use crate::error::Result;
use crate::manifest::Resource;

pub struct ApplicationSet {
    pub(super) object: Resource,
    pub(super) spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub go_template: bool,
    pub go_template_options: Vec<String>,
    /// Decoded only when they run, since a matrix first renders its second child as a template.
    pub generators: Vec<Value>,
    pub template: Value,
    pub template_patch: Option<String>,
    pub sync_policy: SyncPolicy,
    pub strategy: Strategy,
    pub preserved_fields: PreservedFields,
    pub ignore_application_differences: Vec<IgnoreRule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncPolicy {
    pub preserve_resources_on_deletion: bool,
    pub applications_sync: Option<Policy>,
}

/// What the controller may do to an Application that exists. It may always create one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    #[default]
    Sync,
    CreateOnly,
    CreateUpdate,
    CreateDelete,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Strategy {
    r#type: String,
    rolling_sync: RollingSync,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RollingSync {
    steps: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PreservedFields {
    pub annotations: Vec<String>,
    pub labels: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IgnoreRule {
    /// The one Application that it applies to; empty for all.
    pub name: String,
    pub json_pointers: Vec<String>,
    pub jq_path_expressions: Vec<String>,
}

impl ApplicationSet {
    pub fn parse(object: &Resource) -> Result<Self> {
        Ok(Self {
            spec: decode(&object.value()["spec"], "spec")?,
            object: object.clone(),
        })
    }

    /// The project whose credentials a git generator uses. It is unknown while it is a template.
    pub(super) fn project(&self) -> Option<&str> {
        let project = self.spec.template["spec"]["project"].as_str();
        Some(project.unwrap_or_default()).filter(|project| !project.contains("{{"))
    }
}

impl Policy {
    pub fn allows_update(self) -> bool {
        matches!(self, Self::Sync | Self::CreateUpdate)
    }

    pub fn allows_delete(self) -> bool {
        matches!(self, Self::Sync | Self::CreateDelete)
    }
}

impl Strategy {
    pub fn is_rolling_sync(&self) -> bool {
        self.r#type == "RollingSync" && !self.rolling_sync.steps.is_empty()
    }
}
