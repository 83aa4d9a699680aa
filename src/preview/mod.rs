//! The engine: finds the apps that a change reaches, renders both sides, and compares them.
//!
//! Applications and ApplicationSets are nodes that turn inputs into resources, some of which are
//! nodes again. [`Engine::new`] gathers what is known beforehand; [`Engine::report`],
//! [`Engine::affected`] and [`Engine::manifests`] each work through the graph for one command.

mod affected;
mod app_files;
mod application;
mod application_set;
mod assemble;
mod catalog;
mod census;
mod cluster_edits;
mod compare;
mod control_plane;
mod coverage;
mod dangers;
mod definition;
mod desired;
mod discovery;
mod engine;
mod evaluate;
mod filter;
mod generate;
mod graph;
mod lint;
mod manifests;
mod marks;
mod notes;
mod outcome;
mod place;
mod progress;
mod project_edits;
mod queue;
mod registry;
mod rendered_files;
mod scan;
mod selection;
mod set_selection;
mod set_world;
mod shown;
mod signs;
mod submodules;
mod this_repo;
mod versus_live;

pub use affected::Affected;
pub use census::Census;
pub use compare::CompareOptions;
pub use control_plane::Connection;
pub use engine::{Engine, Options, Scope};
pub use filter::Filter;
pub use manifests::AppManifests;
pub use place::CapabilityOptions;
pub use progress::Progress;
pub use this_repo::{RepoOptions, ThisRepo};
