//! What a CI job's variables say about it.

use std::fs;

use serde_json::Value;

use super::pull_request::{PullRequest, Server, Service};
use crate::error::{Context, Result};
use crate::fetch::http::parse_url;
use crate::process::variable;

/// Empty outside CI.
#[derive(Default)]
pub struct Job {
    pub server: Option<Server>,
    pub pull_request: Option<PullRequest>,
    /// The same in every run of the job.
    pub name: Option<String>,
    pub log_url: Option<String>,
    /// The service withholds write access on purpose, as for a fork.
    pub is_untrusted: bool,
    /// The merge commit that the service made for the job, and the branch's commit in it.
    pub merge: Option<(String, String)>,
}

impl Job {
    pub fn current() -> Result<Self> {
        if variable("CI_API_V4_URL").is_some() || variable("GITLAB_CI").is_some() {
            Self::of_gitlab()
        } else if variable("GITHUB_REPOSITORY").is_some() {
            Self::of_actions()
        } else {
            Ok(Self::default())
        }
    }

    fn of_gitlab() -> Result<Self> {
        let server = server(Service::GitLab, "CI_SERVER_URL", "CI_API_V4_URL")?;
        // In a fork's pipeline, `CI_PROJECT_ID` is the fork.
        let project = variable("CI_MERGE_REQUEST_PROJECT_ID");
        let source = variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID");
        let number = variable("CI_MERGE_REQUEST_IID").and_then(|it| it.parse().ok());
        Ok(Self {
            is_untrusted: source.is_some() && source != project,
            pull_request: pull_request(server.as_ref(), project, number),
            server,
            name: variable("CI_JOB_NAME"),
            log_url: variable("CI_JOB_URL"),
            merge: variable("CI_COMMIT_SHA").zip(variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")),
        })
    }

    /// Gitea's and Forgejo's runners set GitHub's variables too.
    fn of_actions() -> Result<Self> {
        let is_gitea = ["GITEA_ACTIONS", "FORGEJO_ACTIONS", "FORGEJO_SERVER_URL"]
            .into_iter()
            .any(|name| variable(name).is_some());
        let service = if is_gitea {
            Service::Gitea
        } else {
            Service::GitHub
        };
        let server = server(service, "GITHUB_SERVER_URL", "GITHUB_API_URL")?;
        let (repository, event) = (variable("GITHUB_REPOSITORY"), event()?);
        let (head, base) = (
            &event["pull_request"]["head"],
            &event["pull_request"]["base"],
        );
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let is_fork = head.get("repo").is_some()
            && text(&head["repo"]["full_name"])
                != text(&base["repo"]["full_name"]).or(repository.clone());
        let reference = variable("GITHUB_REF").unwrap_or_default();
        let is_merge = reference.starts_with("refs/pull/") && reference.ends_with("/merge");
        let log_url = || {
            let (web, run) = (variable("GITHUB_SERVER_URL")?, variable("GITHUB_RUN_ID")?);
            // Gitea's pages go by another number.
            let url = format!("{web}/{}/actions/runs/{run}", repository.as_ref()?);
            (!is_gitea).then_some(url)
        };
        let name = ["GITHUB_WORKFLOW", "GITHUB_JOB"].map(variable);
        Ok(Self {
            log_url: log_url(),
            pull_request: pull_request(server.as_ref(), repository, number(&event, &reference)),
            server,
            name: name.into_iter().flatten().reduce(|a, b| a + " / " + &b),
            is_untrusted: is_fork || variable("GITHUB_ACTOR").as_deref() == Some("dependabot[bot]"),
            merge: variable("GITHUB_SHA")
                .zip(text(&head["sha"]))
                .filter(|_| is_merge),
        })
    }
}

/// `None` without either variable: a token is never sent to a server that was guessed.
fn server(service: Service, web: &str, api: &str) -> Result<Option<Server>> {
    let url = |name| {
        let parsed = variable(name).map(|text| parse_url(&text));
        parsed.transpose().context(name)
    };
    let (web, api) = match (url(web)?, url(api)?) {
        (Some(web), Some(api)) => (web, api),
        (Some(web), None) => (web.clone(), service.api_of(&web)),
        (None, Some(api)) => (api.clone(), api),
        (None, None) => return Ok(None),
    };
    Ok(Some(Server { service, web, api }))
}

fn pull_request(
    server: Option<&Server>,
    repository: Option<String>,
    number: Option<u64>,
) -> Option<PullRequest> {
    Some(PullRequest {
        server: server?.clone(),
        repository: repository?,
        number: number?,
    })
}

fn event() -> Result<Value> {
    let Some(path) = variable("GITHUB_EVENT_PATH") else {
        return Ok(Value::Null);
    };
    let read = || -> Result<Value> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    read()
        .with_context(|| format!("cannot read the job's event in {path}"))
        .map_err(|error| {
            error.with_hint("in a container, mount that file or unset GITHUB_EVENT_PATH")
        })
}

fn number(event: &Value, reference: &str) -> Option<u64> {
    // The event of a comment calls its pull request an issue.
    let issue = Some(&event["issue"]).filter(|issue| issue["pull_request"].is_object());
    let in_reference = || {
        let rest = reference.strip_prefix("refs/pull/")?;
        rest.split('/').next()?.parse().ok()
    };
    let number = issue.unwrap_or(&event["pull_request"])["number"].as_u64();
    number.or_else(in_reference)
}
