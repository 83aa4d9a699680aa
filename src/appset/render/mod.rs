//! Fills parameters into text, in the legacy `{{key}}` way or as Go templates.

mod functions;
mod legacy;
mod renderer;
mod tree;

pub use renderer::{Renderer, Text};
pub use tree::Tree;
