//! The three ways in which a manifest is merged into a live object.

pub mod json;
pub mod strategic;
pub mod structured;
