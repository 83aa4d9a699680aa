//! Whether the change reaches an app, and what must be rendered to show how. It is pure: the
//! caller gathers the facts.

pub mod access;
mod decision;
pub mod files;
#[cfg(test)]
mod tests;

pub use decision::{Action, Decision, Facts, Goal, Reason, decide};
