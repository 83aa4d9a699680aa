//! Compares an app's render with its destination cluster: what will the next sync do?
//!
//! [`differ::Differ::compare`] reads the live objects through a [`Destination`], and asks the model
//! of a sync, or under `--server-side` the API server. The base's render tells the branch's changes
//! from drift.

pub mod audit;
mod comparison;
mod desired;
mod destination;
pub mod differ;
mod differences;
mod dry_run;
mod ignored;
mod known_types;
mod kubernetes;
mod origin;
mod ownership;
mod prediction;
mod prerequisites;
mod refusal;
mod request;
mod states;
mod survey;

pub use destination::{Destination, Search, Wanted, Write};
pub use differences::compare_replaced;
pub use prerequisites::{DryRunResults, Provided};
