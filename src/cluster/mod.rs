//! Every request to a Kubernetes API server. All of them block, and none changes anything.
//!
//! [`Cluster::connect`] opens the kubeconfig's cluster, [`Installation::read`] reads Argo CD from
//! it, and [`Destinations`] reaches the clusters that its apps deploy to.

mod applications;
mod client;
mod destinations;
mod discovery;
mod error;
mod exec_plugin;
mod installation;
mod json;
mod kubeconfig;
mod list;
mod login;
mod repo_server;
mod stored_credentials;
mod tls;
mod transport;

pub use applications::Detail;
pub use client::{Access, Cluster, Served};
pub use destinations::{DestinationOptions, Destinations};
pub use discovery::{ApiResource, Discovery};
pub use error::{ApiError, ApiErrorKind, ApiResult};
pub use installation::{Found, Installation, InstallationOptions, USUAL_NAMESPACE};
pub use kubeconfig::{ConnectOptions, contexts};
pub use list::ListOptions;
