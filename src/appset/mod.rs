//! ApplicationSets, expanded as Argo CD's controller would.
//!
//! [`expand`] runs a set's generators and fills in its template. [`Controller`] then works out
//! which of those Applications are really written, given the ones that exist. [`Reads`] tells
//! whether a change can reach a set without running anything.
//!
//! A generator that cannot be evaluated is an error, never an empty list, which would read as
//! "everything is deleted".

mod budget;
mod controller;
mod expansion;
mod generators;
mod names;
mod params;
mod patch;
mod patterns;
mod reads;
mod remote;
mod render;
mod scope;
mod selector;
mod set;
mod template;
#[cfg(test)]
mod tests;
mod validate;
mod warnings;

pub use controller::{Controller, Existing, Reconciled};
pub use expansion::{Expansion, expand};
pub use reads::{GitRead, Reads};
pub use remote::Remote;
pub use scope::World;
pub use set::ApplicationSet;
