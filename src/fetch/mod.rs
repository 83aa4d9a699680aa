//! Brings charts, OCI artifacts, other git repositories and remote files to this machine.
//!
//! [`Fetcher`] is the entry point. It does each piece of work once per run, so a floating
//! reference has the same answer on both sides. Content is kept in the cache by its digest or
//! commit, under the credential that fetched it.
//!
//! Every URL here may come from a stranger's branch: [`location`] decides which are acceptable,
//! and [`credentials`] which secret, if any, may go there.

mod archive;
mod client;
mod credentials;
mod failure;
mod fetcher;
mod git;
mod helm;
pub mod http;
mod location;
mod oci;
mod source;
#[cfg(test)]
mod testing;

pub use credentials::{CredentialStore, GitHubApp, InCluster, RepoCreds, github_api_root};
pub use fetcher::{FetchOptions, Fetcher};
pub use helm::ChartArchive;
pub use source::Scope;
