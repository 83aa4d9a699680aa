//! What generators ask of servers: the cluster, git hosts and plugins.
//!
//! Each question is asked once per run, so both sides of a comparison get the same answer.

mod api;
mod connect;
mod gitea;
mod github;
mod gitlab;
mod host;
mod pairings;
mod provider;
mod servers;
mod tokens;

pub use api::{Api, Token};
pub use connect::provider;
pub use provider::{Branch, Provider, PullRequest, Repository};
pub use servers::{Asker, Remote};
