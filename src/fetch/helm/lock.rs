//! Dependency lists, and whether a lock file still belongs to its chart.

use data_encoding::HEXLOWER;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// Serialises exactly as Helm's own type does, because a lock's digest is taken over that JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Dependency {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    pub repository: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    condition: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    enabled: bool,
    #[serde(rename = "import-values", skip_serializing_if = "Vec::is_empty")]
    import_values: Vec<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    alias: String,
}

impl Dependency {
    pub fn new(entry: &Value) -> Self {
        Self {
            name: text(&entry["name"]),
            version: text(&entry["version"]),
            repository: text(&entry["repository"]),
            condition: text(&entry["condition"]),
            tags: list(&entry["tags"]).iter().map(text).collect(),
            enabled: entry["enabled"] == true,
            import_values: list(&entry["import-values"]).to_vec(),
            alias: text(&entry["alias"]),
        }
    }
}

/// `Chart.lock`, or an older chart's `requirements.lock`.
pub struct Lock {
    pub dependencies: Vec<Dependency>,
    digest: String,
}

impl Lock {
    pub fn new(file: &Value) -> Self {
        Self {
            dependencies: list(&file["dependencies"])
                .iter()
                .map(Dependency::new)
                .collect(),
            digest: text(&file["digest"]),
        }
    }

    /// `resolved` is `declared` with each `@alias` replaced by its URL. Helm 2 hashed the former.
    pub fn belongs_to(&self, declared: &[Dependency], resolved: &[Dependency]) -> bool {
        #[derive(Serialize)]
        struct Helm2<'a> {
            dependencies: &'a [Dependency],
        }
        self.digest == digest(&[resolved, &self.dependencies])
            || self.digest
                == digest(&Helm2 {
                    dependencies: declared,
                })
    }
}

fn digest(value: &impl Serialize) -> String {
    // Go's encoder escapes what is special in HTML.
    let json = serde_json::to_string(value)
        .unwrap_or_default()
        .replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026");
    format!("sha256:{}", HEXLOWER.encode(&Sha256::digest(json)))
}

/// Helm reads a number where it expects text, and turns white space into plain spaces.
fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace(char::is_whitespace, " "),
        other => other.to_string(),
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
