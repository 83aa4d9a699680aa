//! Argo CD's types, settings and matching rules.

mod application;
#[cfg(test)]
mod application_crd;
pub mod bundled;
mod capabilities;
mod clusters;
mod decode;
pub mod glob;
pub mod hooks;
mod label_selector;
pub mod lifecycle;
pub mod overrides;
mod project;
pub mod repo_url;
mod resource_filter;
pub mod schema;
mod settings;
mod source;
pub mod sync_options;
pub mod tracking;

pub use application::*;
pub use capabilities::{Capabilities, ServedKind};
pub use clusters::{Clusters, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, RegisteredCluster};
pub use decode::{decode, secret_field, string_map};
pub use label_selector::{LabelSelector, Operator};
pub use project::{Project, ProjectCluster};
pub use resource_filter::ResourceFilter;
pub use settings::Settings;
pub use source::*;

/// The API group of Applications, ApplicationSets and AppProjects.
pub const GROUP: &str = "argoproj.io";

/// The label whose value says what an Argo CD Secret holds.
pub const SECRET_TYPE_LABEL: &str = "argocd.argoproj.io/secret-type";

pub const CONFIG_MAP: &str = "argocd-cm";
pub const PARAMS_CONFIG_MAP: &str = "argocd-cmd-params-cm";

/// Installers put a release name in front of a component's name.
pub const REPO_SERVER: &str = "repo-server";

/// The finalizer by which an app's deletion takes its resources along.
pub const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
