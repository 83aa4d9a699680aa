//! The edits behind a changed field.

use serde::Serialize;

/// An edit in the change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Cause {
    pub file: String,
    /// On the target side, or on the base side for a deletion. `None` means the whole file.
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}
