//! What an audit knows of a field that differs in the cluster.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Drift {
    /// The field manager. `None` where the field was deleted, or nobody owns it.
    pub set_by: Option<String>,
    pub set_at: Option<String>,
    pub undone_by: UndoneBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UndoneBy {
    SelfHeal,
    NextSync,
    Nothing,
}
