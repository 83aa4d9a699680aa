//! Read-only views of a git repository.
//!
//! Start with [`Repository::discover`], then [`Sides::resolve`]. Each side is a [`Snapshot`]: an
//! immutable tree, whether it comes from a commit, the working tree or a merge. Whatever has to be
//! created for that lives in memory; nothing is written to the checkout or to `.git`.
//!
//! gix does the work. The git binary is started only where gix falls short (reftable, files that
//! git is told to overlook, another user's checkout) and to talk to a remote.
//!
//! Each file uses only those in the rows below its own, or before it in its row.
//!
//! | Files | Job |
//! |---|---|
//! | `status`, `worktree`, `mount`, `merge`, `ancestry`, `pinned`, `sides` | From a clone to the trees to compare |
//! | `refs`, `repository`, `remote`, `default_branch` | The clone and its remote |
//! | `oversize`, `attributes`, `checkout` | A tree as Argo CD's checkout has it |
//! | `snapshot`, `content`, `symlinks`, `inventory`, `edit`, `variant`, `folder`, `submodules`, `read`, `export` | Trees |
//! | `names`, `paths`, `entry`, `tree`, `binary`, `open`, `transfer`, `lfs`, `stand_in`, `store` | Objects |

mod ancestry;
mod attributes;
mod binary;
mod checkout;
mod content;
mod default_branch;
mod edit;
mod entry;
mod export;
mod folder;
mod inventory;
mod lfs;
mod merge;
mod mount;
mod names;
mod open;
mod oversize;
pub mod paths;
mod pinned;
mod read;
mod refs;
mod remote;
mod repository;
mod sides;
mod snapshot;
mod stand_in;
mod status;
mod store;
mod submodules;
mod symlinks;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;
mod variant;
mod worktree;

pub use ancestry::Ancestry;
pub use checkout::CheckoutSettings;
pub use entry::{ContentId, Entry, EntryKind};
pub use pinned::RefSource;
pub use repository::Repository;
pub use sides::{Sides, Tip};
pub use snapshot::Snapshot;
pub use submodules::{Submodule, not_available as submodule_not_available};
pub use variant::Replacement;
