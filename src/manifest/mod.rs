//! YAML as Kubernetes reads it; resources and their identity.

pub mod float;
pub mod names;
mod parse;
mod resource;
mod text;
pub mod well_known;
pub mod yaml;

pub use parse::{parse_resources, resources_in};
pub use resource::{Resource, ResourceId};
pub use text::{decode_lossy, decode_text, scalar_text};
