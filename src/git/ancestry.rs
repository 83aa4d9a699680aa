//! Whether one commit's history holds another.

use gix::ObjectId;

use super::repository::Repository;
use crate::error::Result;

/// Where a commit stands, seen from a tip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ancestry {
    /// It is the tip, or one of its ancestors.
    Held,
    /// The clone has it, but the tip's history does not.
    Beyond,
    Missing,
    /// It may be missing only because the clone is shallow.
    MissingOrCutOff,
}

impl Repository {
    /// `None` unless both are full commit ids.
    pub fn ancestry(&self, commit: &str, tip: &str) -> Result<Option<Ancestry>> {
        let [Ok(id), Ok(tip)] = [commit, tip].map(|it| ObjectId::from_hex(it.as_bytes())) else {
            return Ok(None);
        };
        let is_here = || self.store().with_repository(|it| Ok(it.has_object(id)));
        Ok(Some(match id == tip || is_here()? {
            false if self.is_shallow() => Ancestry::MissingOrCutOff,
            false => Ancestry::Missing,
            true if self.merge_bases(id, &[tip])?.contains(&id) => Ancestry::Held,
            true => Ancestry::Beyond,
        }))
    }
}
