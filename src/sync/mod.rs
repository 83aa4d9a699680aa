//! The one model of a sync. It is pure: no process, socket or file.
//!
//! [`sync`] takes a live object, a manifest and the sync options, and says what the cluster will
//! hold, or that it refuses. Live diffs, findings between branches and a child's spec all ask it.

mod admitted;
pub mod answer;
mod between;
mod cause;
mod children;
mod definitions;
pub mod effect;
mod field_set;
mod ignoring;
mod merge;
mod model;
mod options;
mod outcome;
pub mod prune;
pub mod quantity;
mod rbac;
mod schema;
mod server;
mod stored;
mod surprise;
#[cfg(test)]
mod tests;
mod unsendable;
pub mod validation;
mod walk;

pub use between::{Between, Rendered};
pub use children::{LiveChildren, Parent, children};
pub use definitions::Definitions;
pub use ignoring::{Existing, Ignoring};
pub use merge::json::patch as merge_patch;
pub use model::{options_for, sync};
pub use options::{Method, Options};
pub use outcome::{Action, Outcome};
pub use schema::{BUILT_IN_RELEASE, Schemas, Type};
pub use server::canonical::canonicalize;
pub use stored::{ARGOCD_MANAGER, Stored, without_bookkeeping};
pub use surprise::Synced;
