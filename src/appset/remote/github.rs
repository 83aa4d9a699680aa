//! GitHub's REST API.

use serde::Deserialize;

use super::api::{Api, not_found};
use super::provider::{Branch, Provider, PullRequest, Repository};
use crate::error::Result;

/// The fields of both generators.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    owner: String,
    repo: String,
    labels: Vec<String>,
    organization: String,
    all_branches: bool,
    exclude_archived_repos: bool,
}

pub struct GitHub<'a> {
    api: Api<'a>,
    spec: Spec,
}

/// Gitea has the same shape for this.
#[derive(Deserialize)]
pub struct Pull {
    number: i64,
    title: String,
    user: Option<User>,
    head: Reference,
    base: Reference,
    labels: Option<Vec<Label>>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Reference {
    r#ref: String,
    sha: String,
}

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
}

#[derive(Deserialize)]
struct Repo {
    id: i64,
    name: String,
    owner: User,
    #[serde(default)]
    ssh_url: String,
    #[serde(default)]
    clone_url: String,
    default_branch: Option<String>,
    topics: Option<Vec<String>>,
    #[serde(default)]
    archived: bool,
}

/// Those that have every one of the labels.
pub fn labelled(pulls: Vec<Pull>, wanted: &[String]) -> Vec<PullRequest> {
    let pulls = pulls.into_iter().map(|pull| PullRequest {
        number: pull.number,
        title: pull.title,
        author: pull.user.map(|user| user.login).unwrap_or_default(),
        branch: pull.head.r#ref,
        target_branch: pull.base.r#ref,
        head_sha: pull.head.sha,
        labels: pull
            .labels
            .filter(|labels| !labels.is_empty())
            .map(|labels| labels.into_iter().map(|label| label.name).collect()),
    });
    pulls
        .filter(|pull| {
            let labels = pull.labels.as_deref().unwrap_or_default();
            wanted.iter().all(|label| labels.contains(label))
        })
        .collect()
}

/// Whether a branch has a file or a folder. Gitea answers at the same address.
pub fn has_contents(api: &Api, repository: &Repository, branch: &str, path: &str) -> Result<bool> {
    let mut url = vec![
        "repos",
        &repository.organization,
        &repository.name,
        "contents",
    ];
    url.extend(path.split('/').filter(|name| !name.is_empty()));
    Ok(api.get(&url, &[("ref", branch)])?.exists())
}

impl<'a> GitHub<'a> {
    pub fn new(api: Api<'a>, spec: Spec) -> Self {
        Self { api, spec }
    }
}

impl Provider for GitHub<'_> {
    fn subject(&self) -> String {
        format!("{}/{}", self.spec.owner, self.spec.repo)
    }

    fn pull_requests(&self) -> Result<Option<Vec<PullRequest>>> {
        let pulls = self
            .api
            .list(&["repos", &self.spec.owner, &self.spec.repo, "pulls"], &[])?;
        Ok(pulls.map(|pulls| labelled(pulls, &self.spec.labels)))
    }

    fn repositories(&self) -> Result<Vec<Repository>> {
        let organization = &self.spec.organization;
        let repos: Vec<Repo> = self
            .api
            .list(&["orgs", organization, "repos"], &[])?
            .ok_or_else(|| {
                not_found(format!("the organization {organization} was not found"))
                    .with_hint("check its name; a user's own account is not an organization")
            })?;
        let wanted = repos
            .into_iter()
            .filter(|repo| !(repo.archived && self.spec.exclude_archived_repos));
        let repositories = wanted.map(|repo| Repository {
            id: repo.id,
            organization: repo.owner.login,
            name: repo.name,
            ssh_url: repo.ssh_url,
            https_url: repo.clone_url,
            default_branch: repo.default_branch.unwrap_or_default(),
            labels: repo.topics.unwrap_or_default(),
        });
        Ok(repositories.collect())
    }

    fn branches(&self, repository: &Repository) -> Result<Vec<Branch>> {
        let Repository {
            organization,
            name,
            default_branch,
            ..
        } = repository;
        if self.spec.all_branches {
            let branches = self
                .api
                .list(&["repos", organization, name, "branches"], &[])?;
            return branches.ok_or_else(|| {
                not_found(format!(
                    "the branches of {organization}/{name} were not found"
                ))
            });
        }
        // An empty repository names a default branch that does not exist.
        let branch = self.api.get(
            &["repos", organization, name, "branches", default_branch],
            &[],
        )?;
        Ok(Vec::from_iter(branch.found()?))
    }

    fn has_path(&self, repository: &Repository, branch: &str, path: &str) -> Result<bool> {
        has_contents(&self.api, repository, branch, path)
    }
}
