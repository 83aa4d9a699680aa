//! The rules that need no tool. Those that do are tested through the binary.

mod directories;
pub mod fixture;
mod refusals;
mod selection;
