//! What is known before anything is rendered: the change, and the apps in the cluster and in files.

mod app_files;
mod bootstrap;
mod change;
mod definition;
mod installers;
mod known_apps;
pub mod mirrors;
mod scan;
mod scopes;
pub mod setup_edits;
mod this_repo;

pub use app_files::AppFiles;
pub use bootstrap::Bootstrap;
pub use change::Change;
pub use definition::{Definition, Manager, Manifest, repo_references, sources};
pub use known_apps::{Catalog, Sources};
pub use scan::kustomizations_in;
pub use scopes::{Kinds, Scopes, cluster_scoped_kind};
pub use this_repo::ThisRepo;
