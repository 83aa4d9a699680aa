//! Choosing the credential for a repository.
//!
//! Argo CD's rules pick a Secret. On top of them, a credential goes only to the server that it
//! was stored for, and only for a repository that the app's project lists, or else to a server
//! that the user allowed.

mod access;
mod choice;
mod github_app;
mod local;
mod matching;
mod secret;
mod store;
#[cfg(test)]
mod tests;

pub use access::{Access, Login, RepoCreds};
pub use choice::{Credentials, Parent};
pub use github_app::{GitHubApp, GitHubTokens, github_api_root};
#[cfg(test)]
pub use secret::RepositorySecret;
pub use store::{CredentialStore, InCluster};
