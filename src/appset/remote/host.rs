//! The git hosts that generators can ask, and how each is addressed.

use reqwest::header::{AUTHORIZATION, HeaderName};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::api::Token;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{github_api_root, http};

const UNSUPPORTED: [&str; 5] = [
    "bitbucket",
    "bitbucketServer",
    "azuredevops",
    "azureDevOps",
    "awsCodeCommit",
];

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
    pub ca_ref: Option<ConfigMapRef>,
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
pub struct ConfigMapRef {
    pub config_map_name: String,
    pub key: String,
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
