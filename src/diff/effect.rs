//! What a sync does to a resource beyond its diff. It holds no values, so it needs no masking.

use crate::manifest::ResourceId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub id: ResourceId,
    pub refusal: Option<Refusal>,
    /// Whether it is deleted and created anew.
    pub is_recreated: bool,
    pub restarts_pods: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The paths of fields that may not change in this way.
    Immutable(Vec<String>),
    /// The manifest is sound, but not together with what stays of the live object.
    Clash(Vec<String>),
    /// kubectl refuses it, or the server does, for a reason that no dry run of ours would show.
    Unsendable {
        reason: String,
        remedy: &'static str,
    },
    /// The server cannot read the manifest, whatever is live. `sync::validation` says why.
    Invalid,
}
