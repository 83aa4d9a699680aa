//! What Argo CD knows: its settings, apps, projects, clusters and repositories.
//!
//! A [`ControlPlane`] answers from a [`Kubernetes`] cluster or from [`Files`]. A [`Setup`] is its
//! projects and clusters as one side of the change would leave them.

mod files;
mod kubernetes;
pub mod objects;
mod plane;
mod setup;

pub use files::Files;
pub use kubernetes::Kubernetes;
pub use plane::{Access, ControlPlane, ListedApp, ListedApps, Listing};
pub use setup::{Overlay, Setup};
