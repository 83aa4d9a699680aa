//! The engine: finds the apps that a change reaches, renders both sides, and compares them.
//!
//! Applications and ApplicationSets turn inputs into resources, some of which are apps again.
//! From the bottom up: `catalog` holds what is known beforehand, `graph` says which apps there
//! are, `select` decides on each, `evaluate` renders it, and `report` compares and accounts.

mod catalog;
mod commands;
mod evaluate;
mod graph;
mod report;
mod select;

pub use catalog::Change;
pub use commands::{
    Affected, AppCount, AppManifests, Environments, Manifests, affected, against, count_apps, diff,
    generate, render, start,
};
pub use evaluate::{CapabilityOptions, Engine, Options, Progress, Scope};
pub use graph::Filter;
pub use report::CompareOptions;
