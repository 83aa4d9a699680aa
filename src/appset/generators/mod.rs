//! The generators. Each turns its own spec into sets of parameters, and has one row in [`table`].

mod children;
mod cluster_decision;
mod clusters;
mod condition;
pub mod git;
mod list;
mod matrix;
mod merge;
mod plugin;
mod pull_request;
mod scm_provider;
mod table;
mod values;

pub use table::{Generator, Input, leaves};
