//! OCI registries: the pull side of the distribution specification, and Argo CD's artifacts.

mod artifacts;
mod auth;
mod manifest;
mod registry;
#[cfg(test)]
mod tests;

pub use artifacts::Artifacts;
pub use manifest::has_digest;
pub use registry::{Registries, Registry};
