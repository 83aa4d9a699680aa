//! GitLab's REST API.

use serde::Deserialize;

use super::api::{Answer, Api, not_found};
use super::provider::{Branch, Provider, PullRequest, Repository};
use crate::appset::warnings::Warnings;
use crate::error::Result;

/// The fields of both generators.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    project: String,
    labels: Vec<String>,
    pull_request_state: String,
    group: String,
    topic: String,
    all_branches: bool,
    include_subgroups: bool,
    include_shared_projects: Option<bool>,
    include_archived_repos: bool,
}

pub struct GitLab<'a> {
    warnings: &'a Warnings,
    api: Api<'a>,
    spec: Spec,
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: i64,
    title: String,
    author: Option<Author>,
    source_branch: String,
    target_branch: String,
    sha: Option<String>,
    labels: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Author {
    username: String,
}

#[derive(Deserialize)]
struct Project {
    id: i64,
    path: String,
    namespace: Namespace,
    #[serde(default)]
    ssh_url_to_repo: String,
    #[serde(default)]
    http_url_to_repo: String,
    default_branch: Option<String>,
    topics: Option<Vec<String>>,
    /// What older servers call topics.
    tag_list: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Namespace {
    full_path: String,
}

impl<'a> GitLab<'a> {
    pub fn new(warnings: &'a Warnings, api: Api<'a>, spec: Spec) -> Self {
        Self {
            warnings,
            api,
            spec,
        }
    }

    /// Argo CD goes by the number of pages, which GitLab does not count beyond 10,000 projects.
    fn reads_projects_after(&self, page: &Answer) -> bool {
        if !page.has_page_count {
            let group = &self.spec.group;
            self.warnings.warn(format!(
                "GitLab does not count the pages of {group}, so Argo CD reads only the first"
            ));
        }
        page.has_page_count
    }
}

impl Provider for GitLab<'_> {
    fn subject(&self) -> String {
        self.spec.project.clone()
    }

    fn pull_requests(&self) -> Result<Option<Vec<PullRequest>>> {
        let labels = self.spec.labels.join(",");
        // With no state, closed and merged requests count too.
        let mut query = vec![
            ("labels", labels.as_str()),
            ("state", &self.spec.pull_request_state),
        ];
        query.retain(|(_, value)| !value.is_empty());
        let requests = self
            .api
            .list(&["projects", &self.spec.project, "merge_requests"], &query)?;
        let convert = |request: MergeRequest| PullRequest {
            number: request.iid,
            title: request.title,
            author: request
                .author
                .map(|author| author.username)
                .unwrap_or_default(),
            branch: request.source_branch,
            target_branch: request.target_branch,
            head_sha: request.sha.unwrap_or_default(),
            labels: request.labels,
        };
        Ok(requests.map(|requests| requests.into_iter().map(convert).collect()))
    }

    fn repositories(&self) -> Result<Vec<Repository>> {
        let Spec { group, topic, .. } = &self.spec;
        let subgroups = self.spec.include_subgroups.to_string();
        let shared = self
            .spec
            .include_shared_projects
            .unwrap_or(true)
            .to_string();
        let mut query = vec![
            ("include_subgroups", subgroups.as_str()),
            ("with_shared", &shared),
            ("topic", topic),
        ];
        if self.spec.include_archived_repos {
            query.push(("archived", "true"));
        }
        let path = ["groups", group, "projects"];
        let projects = self
            .api
            .list_while(&path, &query, |page| self.reads_projects_after(page))?;
        let projects: Vec<Project> = projects.ok_or_else(|| {
            not_found(format!("the group {group} was not found"))
                .with_hint("check its path, and that the token may read it")
        })?;
        let repositories = projects.into_iter().map(|project| Repository {
            id: project.id,
            organization: project.namespace.full_path,
            name: project.path,
            ssh_url: project.ssh_url_to_repo,
            https_url: project.http_url_to_repo,
            default_branch: project.default_branch.unwrap_or_default(),
            labels: project
                .topics
                .filter(|topics| !topics.is_empty())
                .or(project.tag_list)
                .unwrap_or_default(),
        });
        Ok(repositories.collect())
    }

    fn branches(&self, repository: &Repository) -> Result<Vec<Branch>> {
        let id = repository.id.to_string();
        let path = ["projects", &id, "repository", "branches"];
        match repository.default_branch.as_str() {
            _ if self.spec.all_branches => Ok(self.api.list(&path, &[])?.unwrap_or_default()),
            "" => Ok(Vec::new()),
            branch => Ok(Vec::from_iter(
                self.api
                    .get(&[&path[..], &[branch]].concat(), &[])?
                    .found()?,
            )),
        }
    }

    fn has_path(&self, repository: &Repository, branch: &str, path: &str) -> Result<bool> {
        let id = repository.id.to_string();
        let file = ["projects", &id, "repository", "files", path];
        let folder = ["projects", &id, "repository", "tree"];
        Ok(self.api.get(&file, &[("ref", branch)])?.exists()
            || self
                .api
                .get(&folder, &[("path", path), ("ref", branch)])?
                .exists())
    }
}
