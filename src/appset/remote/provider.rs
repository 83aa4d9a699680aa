//! What the pull request and SCM provider generators need of a git host.

use reqwest::header::{AUTHORIZATION, HeaderName};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::api::{Api, Token};
use super::gitea::Gitea;
use super::github::GitHub;
use super::gitlab::GitLab;
use super::tokens;
use crate::appset::expansion::Scope;
use crate::argocd::{Settings, decode};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::github_api_root;
use crate::fetch::http::{self, Transport};

const UNSUPPORTED: [&str; 5] = [
    "bitbucket",
    "bitbucketServer",
    "azuredevops",
    "azureDevOps",
    "awsCodeCommit",
];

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

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    GitHub,
    GitLab,
    Gitea,
}

/// The fields that say how to reach any provider.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Connection {
    pub api: String,
    pub token_ref: Option<SecretRef>,
    pub app_secret_name: String,
    pub insecure: bool,
    ca_ref: Option<ConfigMapRef>,
    /// Whose installation of a GitHub App to use.
    #[serde(alias = "organization")]
    pub owner: String,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SecretRef {
    pub secret_name: String,
    pub key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigMapRef {
    config_map_name: String,
    key: String,
}

/// Connects to the provider that a generator's spec names.
pub fn provider<'a>(scope: &'a Scope<'a>, generator: &Value) -> Result<Box<dyn Provider + 'a>> {
    let host = Host::named_in(generator)?;
    let (key, spec) = (host.key(), &generator[host.key()]);
    let connection: Connection = decode(spec, key)?;
    check_enabled(scope.world.settings(), &connection.api)?;
    let api = connect(scope, host, &connection)?;
    Ok(match host {
        Host::GitHub => Box::new(GitHub::new(api, decode(spec, key)?)),
        Host::GitLab => Box::new(GitLab::new(scope, api, decode(spec, key)?)),
        Host::Gitea => Box::new(Gitea::connect(scope, api, decode(spec, key)?)?),
    })
}

fn check_enabled(settings: &Settings, api: &str) -> Result<()> {
    let refusal = |problem: String, key: &str| {
        Error::new(problem).with_hint(format!("see {key} in argocd-cmd-params-cm"))
    };
    let enabled_key = "applicationsetcontroller.enable.scm.providers";
    if settings.param_flag(enabled_key) == Some(false) {
        return Err(refusal(
            "Argo CD has SCM providers turned off".to_owned(),
            enabled_key,
        ));
    }
    let allowed_key = "applicationsetcontroller.allowed.scm.providers";
    let allowed = settings.param_list(allowed_key);
    if !api.is_empty() && !allowed.is_empty() && !allowed.iter().any(|url| url == api) {
        let api = http::describe(&http::parse_url(api)?);
        return Err(refusal(
            format!("Argo CD does not allow the SCM provider {api}"),
            allowed_key,
        ));
    }
    Ok(())
}

fn connect<'a>(scope: &Scope<'a>, host: Host, connection: &Connection) -> Result<Api<'a>> {
    let remote = scope.world.remote();
    let mut transport = Transport {
        insecure: connection.insecure && host != Host::GitHub,
        ..Transport::default()
    };
    if let Some(ConfigMapRef {
        config_map_name: name,
        key,
    }) = &connection.ca_ref
    {
        let bundle = remote
            .config_map(scope.set.object.namespace(), name)?
            .remove(key);
        transport.ca_bundle =
            bundle.ok_or_else(|| Error::new(format!("the ConfigMap {name} has no key {key}")))?;
    }
    let (base, token) = tokens::choose(scope, host, connection)?;
    let mut api = Api::new(remote, base, token);
    api.transport = transport;
    Ok(api)
}

impl Host {
    const ALL: [Self; 3] = [Self::GitHub, Self::GitLab, Self::Gitea];

    pub fn named_in(generator: &Value) -> Result<Self> {
        let is_named = |key: &str| !generator[key].is_null();
        let supported = Self::ALL.into_iter().find(|host| is_named(host.key()));
        supported.ok_or_else(|| {
            let error = match UNSUPPORTED.into_iter().find(|key| is_named(key)) {
                Some(key) => Error::new(format!("the {key} provider is not supported"))
                    .with_kind(ErrorKind::Unavailable),
                None => Error::new("it names no provider"),
            };
            error.with_hint("only github, gitlab and gitea can be previewed")
        })
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
            Self::Gitea => "gitea",
        }
    }

    pub fn token_variable(self) -> &'static str {
        match self {
            Self::GitHub => "GITHUB_TOKEN",
            Self::GitLab => "GITLAB_TOKEN",
            Self::Gitea => "GITEA_TOKEN",
        }
    }

    /// Where a CI job says which server its token is from.
    pub fn server_variable(self) -> &'static str {
        match self {
            Self::GitHub | Self::Gitea => "GITHUB_SERVER_URL",
            Self::GitLab => "CI_SERVER_URL",
        }
    }

    pub fn token(self, token: &str) -> Token {
        match self {
            Self::GitHub => Token::bearer(token),
            Self::GitLab => Token::new(HeaderName::from_static("private-token"), token.to_owned()),
            Self::Gitea => Token::new(AUTHORIZATION, format!("token {token}")),
        }
    }

    /// The root of the API for a generator's `api`, which is empty for the public service.
    pub fn base_url(self, api: &str) -> Result<Url> {
        let mut url = http::parse_url(match (self, api) {
            (Self::GitHub, "") => "https://api.github.com",
            (Self::GitLab, "") => "https://gitlab.com",
            (Self::Gitea, "") => {
                return Err(Error::new("gitea needs an api").with_hint("give the server's URL"));
            }
            _ => api,
        })?;
        let path = url.path().trim_end_matches('/');
        let suffix = match self {
            Self::GitHub => return Ok(github_api_root(url)),
            Self::GitLab if path.ends_with("/api/v4") => "",
            Self::GitLab => "/api/v4",
            Self::Gitea => "/api/v1",
        };
        url.set_path(&format!("{path}{suffix}"));
        Ok(url)
    }
}
