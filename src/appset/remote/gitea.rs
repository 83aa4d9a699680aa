//! Gitea's API. Argo CD reads only the first page of each of its lists, and so does this.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::api::{Api, Query, not_found};
use super::github::{self, Label};
use super::provider::{Branch, Provider, PullRequest, Repository};
use crate::appset::budget;
use crate::appset::warnings::Warnings;
use crate::error::{Context, Result};
use crate::parallel;

/// The fields of both generators.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    owner: String,
    repo: String,
    labels: Vec<String>,
    all_branches: bool,
    exclude_archived_repos: bool,
}

pub struct Gitea<'a> {
    warnings: &'a Warnings,
    api: Api<'a>,
    spec: Spec,
}

#[derive(Deserialize)]
struct Repo {
    id: i64,
    name: String,
    ssh_url: String,
    html_url: String,
    default_branch: String,
    archived: bool,
}

impl<'a> Gitea<'a> {
    /// Asks for the version first, so that a wrong address is not taken for a missing repository.
    pub fn connect(warnings: &'a Warnings, api: Api<'a>, spec: Spec) -> Result<Self> {
        api.get(&["version"], &[])?.required::<Value>()?;
        Ok(Self {
            warnings,
            api,
            spec,
        })
    }

    fn first_page<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: Query,
    ) -> Result<Option<Vec<T>>> {
        let answer = self.api.get(path, &[query, &[("page", "1")]].concat())?;
        // An empty repository's list of branches is null.
        let items = answer
            .found::<Option<Vec<T>>>()?
            .map(Option::unwrap_or_default);
        if answer.next_page.is_some() || answer.total_count > items.as_ref().map(Vec::len) {
            self.warnings.warn(format!(
                "Gitea has more than one page of {}, and Argo CD reads only the first",
                path.join("/")
            ));
        }
        Ok(items)
    }

    fn required_page<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Vec<T>> {
        self.first_page(path, &[])?.ok_or_else(|| {
            not_found(format!("Gitea has no {}", path.join("/"))).with_hint(
                "check that the owner is an organization, and that the token may read it",
            )
        })
    }
}

impl Provider for Gitea<'_> {
    fn subject(&self) -> String {
        format!("{}/{}", self.spec.owner, self.spec.repo)
    }

    fn pull_requests(&self) -> Result<Option<Vec<PullRequest>>> {
        let path = ["repos", &self.spec.owner, &self.spec.repo, "pulls"];
        let pulls = self.first_page(&path, &[("state", "open")])?;
        Ok(pulls.map(|pulls| github::labelled(pulls, &self.spec.labels)))
    }

    fn repositories(&self) -> Result<Vec<Repository>> {
        let owner = &self.spec.owner;
        let mut repos: Vec<Repo> = self.required_page(&["orgs", owner, "repos"])?;
        repos.retain(|repo| !(repo.archived && self.spec.exclude_archived_repos));
        budget::try_map(&repos, parallel::WAITING, |repo| {
            // Issue labels, where the other providers give topics.
            let labels: Vec<Label> = self.required_page(&["repos", owner, &repo.name, "labels"])?;
            Ok(Repository {
                id: repo.id,
                organization: owner.clone(),
                name: repo.name.clone(),
                ssh_url: repo.ssh_url.clone(),
                https_url: repo.html_url.clone(),
                default_branch: repo.default_branch.clone(),
                labels: labels.into_iter().map(|label| label.name).collect(),
            })
        })
    }

    fn branches(&self, repository: &Repository) -> Result<Vec<Branch>> {
        let Repository {
            organization,
            name,
            default_branch,
            ..
        } = repository;
        if self.spec.all_branches {
            return self.required_page(&["repos", organization, name, "branches"]);
        }
        let answer = self.api.get(
            &["repos", organization, name, "branches", default_branch],
            &[],
        )?;
        Ok(vec![
            answer
                .required()
                .context(format!("the default branch of {name}"))?,
        ])
    }

    fn has_path(&self, repository: &Repository, branch: &str, path: &str) -> Result<bool> {
        github::has_contents(&self.api, repository, branch, path)
    }
}
