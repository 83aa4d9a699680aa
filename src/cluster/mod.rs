//! Every request to a Kubernetes API server. All of them block, and none changes anything.
//!
//! [`Cluster::connect`] opens the kubeconfig's cluster, [`Installation::read`] reads Argo CD from
//! it, and [`Destinations`] reaches the clusters that its apps deploy to.

mod applications;
mod client;
mod components;
mod connector;
mod destinations;
mod discovery;
mod error;
mod exec_plugin;
mod installation;
mod json;
mod kubeconfig;
mod kubeconfig_file;
mod lanes;
mod list;
mod login;
mod request;
mod resource;
mod stored_credentials;
mod transport;

pub use applications::{AppState, Detail, ListedApplication};
pub use client::{Access, Cluster, Served};
pub use components::Components;
pub use destinations::{DestinationOptions, Destinations};
pub use discovery::Discovery;
pub use error::{ApiError, ApiErrorKind, ApiResult};
pub use installation::{Found, Installation, InstallationOptions, USUAL_NAMESPACE};
pub use kubeconfig::{ConnectOptions, chosen_context, contexts, lacks_context};
pub use list::ListOptions;
pub use resource::ApiResource;
