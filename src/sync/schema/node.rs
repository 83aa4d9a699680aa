//! One schema, as OpenAPI writes it.

use foldhash::HashMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct GroupVersionKind {
    pub group: String,
    pub version: String,
    pub kind: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    /// The name of the type that it refers to.
    #[serde(rename = "$ref", deserialize_with = "referred_name")]
    pub reference: Option<String>,
    pub all_of: Vec<Node>,
    #[serde(rename = "type")]
    pub json_type: String,
    pub format: String,
    pub nullable: bool,
    pub default: Option<Value>,
    pub required: Vec<String>,
    #[serde(rename = "enum")]
    pub choices: Vec<Value>,
    pub pattern: Option<String>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub min_length: Option<f64>,
    pub max_length: Option<f64>,
    pub min_items: Option<f64>,
    pub max_items: Option<f64>,
    #[serde(rename = "x-kubernetes-int-or-string")]
    pub is_int_or_string: bool,
    pub properties: HashMap<String, Node>,
    pub additional_properties: Option<Child>,
    pub items: Option<Child>,
    #[serde(rename = "x-kubernetes-group-version-kind")]
    pub kinds: Vec<GroupVersionKind>,
    #[serde(rename = "x-kubernetes-patch-strategy")]
    pub patch_strategy: String,
    #[serde(rename = "x-kubernetes-patch-merge-key")]
    pub merge_key: Option<String>,
    #[serde(rename = "x-kubernetes-list-type")]
    pub list_type: String,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    pub list_map_keys: Vec<String>,
    #[serde(rename = "x-kubernetes-map-type")]
    pub map_type: String,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    pub preserves_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    pub is_embedded_resource: bool,
    #[serde(rename = "x-kubernetes-validations")]
    pub validations: Vec<Validation>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Validation {
    pub rule: String,
}

/// Where OpenAPI allows a boolean in place of a schema.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Child {
    Typed(Box<Node>),
    Untyped(IgnoredAny),
}

impl GroupVersionKind {
    /// The name under which the server publishes a CRD's type.
    pub fn custom_name(&self) -> String {
        let parts = self.group.rsplit('.').chain([&*self.version, &*self.kind]);
        Vec::from_iter(parts).join(".")
    }
}

fn referred_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let path = Option::<String>::deserialize(deserializer)?;
    let name = path.as_deref().and_then(|path| path.rsplit('/').next());
    // In a CRD's own schema, these unions nearly always hold their first member.
    Ok(name.map(|name| {
        name.trim_end_matches("OrArray")
            .trim_end_matches("OrBool")
            .to_owned()
    }))
}
