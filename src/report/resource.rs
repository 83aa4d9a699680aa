//! How one resource differs between the sides.

use serde::Serialize;
use serde_json::Value;

use super::cause::Cause;
use super::drift::Drift;
use super::shared::Shared;
use crate::manifest::ResourceId;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceDiff {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub status: ResourceStatus,
    /// The old name of a rename that counts as one modification.
    pub renamed_from: Option<String>,
    /// For an addition: the name of the removal that it is a renamed copy of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    /// For a resource that only changes app: the other app, as `namespace/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// With `--explain`, the edits behind an addition or a removal. Empty means unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causes: Option<Vec<Cause>>,
    /// With `--drift`, for a resource that the cluster lacks, or has in addition.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Box<Drift>>,
    /// The sync phases of a hook; empty for any other resource.
    pub hook_phases: Vec<String>,
    /// What becomes of a live object that is removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prune: Option<Prune>,
    /// Whole objects, normalised and masked.
    pub old: Option<Shared<Value>>,
    pub new: Option<Shared<Value>>,
    pub changes: Shared<Vec<Change>>,
    /// Where the addition or removal as a whole comes from. Fields carry their own origin.
    pub origin: Origin,
}

impl ResourceDiff {
    /// Identifies the objects and their changes, if other apps may have the very same ones.
    pub fn shared_addresses(&self) -> Option<[Option<usize>; 3]> {
        let [old, new] = [&self.old, &self.new].map(|side| side.as_ref().map(Shared::address));
        let changes = &self.changes;
        changes
            .has_clones()
            .then(|| [old, new, Some(changes.address())])
    }

    pub fn id(&self) -> ResourceId {
        ResourceId {
            group: self.group.clone(),
            kind: self.kind.clone(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ResourceStatus {
    Added,
    Removed,
    Modified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Prune {
    /// Argo CD deletes it by itself.
    Automatic,
    /// It is deleted once someone confirms that.
    Confirm,
    /// It is deleted once someone syncs with pruning, or deletes the app.
    Manual,
    Never,
}

/// One changed field. An added or removed subtree or list item is one change.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// For people, such as `spec.containers[name=web].image`.
    pub path: String,
    /// A JSON pointer into the new object, or into the old one for a removal.
    pub pointer: String,
    pub kind: ChangeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
    pub origin: Origin,
    /// With `--explain`. Empty means unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causes: Option<Vec<Cause>>,
    /// With `--drift`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Box<Drift>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Removed,
    Modified,
    /// The value has another JSON type, such as `"1"` for `1`.
    TypeChanged,
    /// The items that both lists hold are in another order.
    Reordered,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// This branch does it. Between git sides there is no other origin.
    #[default]
    Change,
    /// The cluster already differed from the base.
    Drift,
    /// Both, so the sync will overwrite someone's edit.
    Conflict,
}

impl Origin {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Change => "change",
            Self::Drift => "drift",
            Self::Conflict => "conflict",
        }
    }
}
