//! YAML as Kubernetes reads it; resources and their identity.

mod resource;

pub use resource::{Resource, ResourceId};
