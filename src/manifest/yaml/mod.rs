//! YAML as Kubernetes reads it: YAML 1.1 converted to JSON.
//!
//! Errors give a line and a column but never quote the text, which may be a secret.

mod build;
mod scalar;
mod stream;
mod syntax;
#[cfg(test)]
mod tests;

use serde_json::Value;

use crate::error::Result;

pub use scalar::normalize_numbers;
pub use stream::documents;
pub use syntax::paste_hint;

/// Reads a stream of manifests, in YAML or JSON. Empty and null documents are left out.
pub fn parse_documents(text: &str) -> Result<Vec<Value>> {
    documents(text)
        .map(|document| Ok(document?.value))
        .collect()
}

/// Reads the first document and ignores the rest, as Argo CD does for settings and value files.
/// An empty text is null.
pub fn parse_first(text: &str) -> Result<Value> {
    syntax::parse(text, 1, &mut build::AliasBudget::default())
}

/// Writes one document that ends in a newline and reads back as the same value.
pub fn to_string(value: &Value) -> String {
    let mut options = serde_saphyr::SerializerOptions::default();
    // A folded line would move words between lines, which spoils line diffs.
    options.folded_wrap_chars = usize::MAX;
    serde_saphyr::to_string_with_options(value, options)
        .ok()
        // Kubernetes takes any line that starts so, such as a key `---a`, for a separator.
        .filter(|text| !text.starts_with("---") && !text.contains("\n---"))
        // JSON is YAML too, so there is always an answer.
        .unwrap_or_else(|| format!("{value}\n"))
}
