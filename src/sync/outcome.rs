//! What a sync makes of one resource.

use serde_json::Value;

use super::stored::Stored;
use crate::diff::Refusal;

#[derive(Clone, Debug)]
pub struct Outcome {
    /// What the cluster will hold. After a refusal, what it would have held.
    pub stored: Stored,
    pub action: Action,
    pub refusal: Option<Refusal>,
    /// The object after the merge, before the server prunes, respells and completes it.
    pub merged: Value,
    /// Whether a client-side merge met a key that names several items of a list.
    pub has_repeated_keys: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    /// A server-side apply that takes over what client-side applies had set, and so deletes more
    /// than a plain one. The two orders are kubectl's and Argo CD's own.
    ApplyThenMigrate,
    MigrateThenApply,
    /// It is deleted first.
    Recreate,
}
