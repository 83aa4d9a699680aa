//! One of the Argo CDs that a run previews.

use serde::Serialize;

use super::{Mode, Revision, Summary};

#[derive(Clone, Debug, Serialize)]
pub struct Environment {
    pub name: String,
    pub status: EnvironmentStatus,
    pub complete: bool,
    pub mode: Mode,
    /// Its own, which need not be the report's. `None` if it was not previewed.
    pub base: Option<Revision>,
    /// Why it was not previewed at all.
    pub error: Option<EnvironmentError>,
    pub summary: Summary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EnvironmentStatus {
    Changed,
    Unchanged,
    /// Nothing is seen to differ, but there is a gap.
    Incomplete,
    /// It could not be previewed, or one of its apps could not.
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct EnvironmentError {
    pub message: String,
    pub hint: Option<String>,
}
