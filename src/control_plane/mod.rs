//! What Argo CD knows: its settings, apps, projects, clusters and repositories.
//!
//! A [`ControlPlane`] answers from a [`Kubernetes`] cluster, from Argo CD's own [`Api`], from an
//! [`Export`] of either, or from [`Files`]. A [`Setup`] is its settings, projects and clusters as
//! one side of the change would leave them.

mod api;
mod apps;
mod edits;
pub mod export;
mod files;
mod kubernetes;
pub mod objects;
mod plane;
mod served;
mod setup;

pub use api::{Api, Login, Observed};
pub use edits::Edits;
pub use export::Export;
pub use files::Files;
pub use kubernetes::Kubernetes;
pub use plane::{Access, ControlPlane, ListedApp, ListedApps, Listing};
pub use setup::{Overlay, Setup};
