//! Why a sync differs from its manifests, and the usual remedy.

use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    RepeatedKey,
    FrozenList,
    HelmNull,
    Replaced,
    DroppedParent,
    StringData,
    Restored,
    NotOwned,
}

impl Cause {
    /// `fields` are paths, never values. What merely stays is `orphaned`.
    pub fn finding(self, id: &ResourceId, fields: &[String]) -> Finding {
        let fields = some_of(fields);
        let message = match self {
            Self::RepeatedKey => format!(
                "after the sync it will lack {fields} as git has it: a client-side apply merges ports \
                 by number and variables by name, and mixes up those that share one; sync it once \
                 with Replace=true, and use ServerSideApply=true for ports"
            ),
            Self::FrozenList => format!(
                "the sync will not apply git's edits to the list {fields}: it holds an ignored field, \
                 so RespectIgnoreDifferences=true keeps all of it; take that field out of git"
            ),
            Self::HelmNull => format!(
                "the null at {fields} will not reach Helm, since a client-side apply takes it for a \
                 deletion; write it in `values` or a value file, or set ServerSideApply=true"
            ),
            Self::Replaced => format!(
                "the sync writes it anew, and so drops {fields}, which others have set; put that in \
                 git to keep it"
            ),
            Self::DroppedParent => format!(
                "the sync will also delete {fields}, which others have set: a client-side apply \
                 deletes the whole map or list that git drops; leave an empty one in git"
            ),
            Self::StringData => format!(
                "this change drops {fields}, but the sync keeps the live value: it cannot delete a key \
                 that was written under stringData; sync it once with Replace=true"
            ),
            Self::Restored => format!(
                "this change drops {fields}, but the API server restores the live value; write the \
                 value that you want instead"
            ),
            Self::NotOwned => format!(
                "this change drops {fields}, but the sync keeps the live value: Argo CD deletes only \
                 what it alone has applied"
            ),
        };
        let code = match self {
            Self::StringData | Self::Restored | Self::NotOwned => FindingCode::Orphaned,
            _ => FindingCode::SyncDiffers,
        };
        Finding::new(code, message).about(id)
    }
}
