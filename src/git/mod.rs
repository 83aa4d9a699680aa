//! Read-only views of a git repository.
//!
//! Start with [`Repository::discover`], then [`Sides::resolve`]. Each side is a [`Snapshot`]: an
//! immutable tree, whether it comes from a commit, the working tree or a merge. Whatever has to be
//! created for that lives in memory; nothing is written to the checkout or to `.git`.
//!
//! gix does the work. The git binary is started only for reftable, a sparse index, and the objects
//! that a partial clone lacks.

mod binary;
mod edit;
mod entry;
mod export;
mod lfs;
mod merge;
mod names;
mod partial;
pub mod paths;
mod refs;
mod repository;
mod sides;
mod snapshot;
mod status;
mod store;
mod submodules;
mod symlinks;
#[cfg(test)]
mod tests;
mod tree;
mod worktree;

pub use entry::{ContentId, Entry, EntryKind};
pub use repository::Repository;
pub use sides::{Side, Sides};
pub use snapshot::Snapshot;
pub use submodules::{Submodule, not_available as submodule_not_available};
