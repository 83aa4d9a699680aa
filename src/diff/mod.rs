//! Compares resources by meaning, and masks what must not be shown.
//!
//! [`compare`] pairs the resources of two sides. Each pair is normalised, cleared of what varies
//! on every render, masked, and cleared of what `--ignore` rules name, in that order.

pub mod argocd_ignore;
mod changes;
mod compare;
mod effect;
mod environments;
mod ignore;
mod lists;
pub mod normalize;
mod pairing;
pub mod path;
#[cfg(test)]
mod property_tests;
#[cfg(test)]
mod tests;
mod volatile;

pub use changes::{Difference, changes, differences};
pub use compare::{Comparison, Options, Renders, compare, compare_objects, compare_renders};
pub use effect::{Effect, Refusal};
pub use environments::compare_environments;
pub use ignore::IgnoreRule;
pub use pairing::identity;
