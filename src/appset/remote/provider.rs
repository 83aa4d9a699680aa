//! What the pull request and SCM provider generators need of a git host.

use serde::Deserialize;

use crate::error::Result;

pub trait Provider: Sync {
    /// The repository whose pull requests are listed, for messages.
    fn subject(&self) -> String;

    /// Those with all the wanted labels; `None` if there is no such repository.
    fn pull_requests(&self) -> Result<Option<Vec<PullRequest>>>;

    fn repositories(&self) -> Result<Vec<Repository>>;

    /// The default branch, or with `allBranches` all of them.
    fn branches(&self, repository: &Repository) -> Result<Vec<Branch>>;

    fn has_path(&self, repository: &Repository, branch: &str, path: &str) -> Result<bool>;
}

pub struct PullRequest {
    pub number: i64,
    pub title: String,
    pub author: String,
    pub branch: String,
    pub target_branch: String,
    pub head_sha: String,
    /// `None` is Go's nil list, which `toJson` writes as `null` rather than `[]`.
    pub labels: Option<Vec<String>>,
}

pub struct Repository {
    pub id: i64,
    pub organization: String,
    pub name: String,
    pub ssh_url: String,
    pub https_url: String,
    pub default_branch: String,
    pub labels: Vec<String>,
}

#[derive(Deserialize)]
pub struct Branch {
    pub name: String,
    #[serde(rename = "commit", deserialize_with = "commit_id")]
    pub sha: String,
}

/// GitHub calls it `sha`, and the others `id`.
fn commit_id<'de, D: serde::Deserializer<'de>>(commit: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    struct Commit {
        #[serde(alias = "sha")]
        id: String,
    }
    Commit::deserialize(commit).map(|commit| commit.id)
}
