//! What is known before anything is rendered: the change, and the apps in the cluster and in files.

mod app_files;
mod change;
mod definition;
mod known_apps;
mod scan;
pub mod setup_edits;
mod this_repo;

pub use app_files::AppFiles;
pub use change::Change;
pub use definition::{Definition, Manager, Manifest, repo_references, sources};
pub use known_apps::{Catalog, Sources};
pub use this_repo::ThisRepo;
