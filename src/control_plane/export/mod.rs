//! A folder that holds what a preview needs from a running Argo CD, without any secret.
//!
//! Its files are JSON, but are not named so: neither Argo CD nor a search for apps may take a
//! committed export for manifests.

mod format;
mod read;
mod write;

pub use format::{INDEX, is_at};
pub use read::Export;
pub use write::{Written, write};
