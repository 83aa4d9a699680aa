//! How one repository is reached, once its credential has been chosen.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};

use super::github_app::GitHubApp;
use crate::cache::Key;
use crate::error::Error;
use crate::fetch::failure;
use crate::fetch::http::Transport;
use crate::fetch::location::{Location, Scheme};

/// Where repository credentials come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RepoCreds {
    /// Argo CD's repository Secrets and credential templates.
    #[default]
    Cluster,
    /// The user's own helm, Docker and git logins.
    Local,
    None,
}

#[derive(Clone)]
pub struct Login {
    pub username: String,
    pub password: SecretString,
}

impl Login {
    /// `None` when both are empty.
    pub fn new(username: impl Into<String>, password: impl Into<String>) -> Option<Self> {
        let (username, password): (String, String) = (username.into(), password.into());
        (!username.is_empty() || !password.is_empty()).then(|| Self {
            username,
            password: password.into(),
        })
    }

    /// The value of an `Authorization` header.
    pub fn basic(&self) -> String {
        let pair = format!("{}:{}", self.username, self.password.expose_secret());
        format!("Basic {}", STANDARD.encode(pair))
    }
}

/// Every kind of secret that a repository can have. Each protocol uses those it knows.
#[derive(Clone, Default)]
pub struct Secrets {
    pub login: Option<Login>,
    pub bearer_token: Option<SecretString>,
    /// What `docker login` keeps in place of a password.
    pub refresh_token: Option<SecretString>,
    pub ssh_key: Option<SecretString>,
    pub github_app: Option<GitHubApp>,
}

/// What to tell the user when the repository turns us away.
#[derive(Clone, Default)]
pub struct Advice {
    /// Which credential was sent, or why none was.
    pub reason: String,
    pub hint: String,
    /// A Secret that we did not see might also set a proxy or relax TLS.
    pub settings_unknown: bool,
}

#[derive(Clone)]
pub struct Access {
    pub location: Location,
    pub mode: RepoCreds,
    /// Names where the credential came from, and holds nothing secret. Part of every cache key,
    /// so that what one credential fetched is never served to a run that lacks it.
    pub identity: String,
    /// The URL as the repository's Secret spells it.
    pub repo_url: String,
    pub secrets: Secrets,
    pub transport: Transport,
    /// The chart repository is an OCI registry, whatever its URL looks like.
    pub enable_oci: bool,
    /// The OCI registry has no TLS.
    pub plain_http: bool,
    /// `None` when Argo CD's setting is not known.
    pub enable_lfs: Option<bool>,
    pub advice: Advice,
}

impl Access {
    /// Access with no stored credential. A login written into the URL still applies.
    pub fn anonymous(mode: RepoCreds, location: &Location) -> Self {
        let login = location.embedded_login.clone();
        let login = login.and_then(|(username, password)| Login::new(username, password));
        let source = login.as_ref().map_or("", |_| "login in the URL");
        Self {
            location: location.clone(),
            mode,
            identity: format!("{mode:?}/{source}"),
            repo_url: location.written.clone(),
            secrets: Secrets {
                login,
                ..Secrets::default()
            },
            transport: Transport::default(),
            enable_oci: location.scheme == Scheme::Oci,
            plain_http: false,
            enable_lfs: None,
            advice: Advice {
                reason: "no credential was sent, because of --repo-creds none".into(),
                hint: "if it is private, use --repo-creds cluster or --repo-creds local".into(),
                settings_unknown: true,
            },
        }
    }

    /// The same way to the server, with nothing that proves who asks.
    pub fn without_credential(self, advice: Advice) -> Self {
        let transport = Transport {
            client_identity: String::new(),
            ..self.transport
        };
        Self {
            identity: format!("{} withheld", self.identity),
            transport,
            enable_oci: self.enable_oci,
            plain_http: self.plain_http,
            advice,
            ..Self::anonymous(RepoCreds::None, &self.location)
        }
    }

    /// A key for something fetched from this repository with this credential.
    pub fn key(&self, kind: &str, parts: &[&str]) -> Key {
        let url = self.location.url.trim_end_matches('/');
        let url = url.strip_suffix(".git").unwrap_or(url);
        Key::builder("fetch")
            .add(kind)
            .add(&self.identity)
            .add(url.strip_prefix("oci://").unwrap_or(url))
            .add_all(parts)
            .finish()
    }

    /// The same credential for another repository. The caller has checked the server.
    pub fn lent_to(&self, location: &Location) -> Self {
        Self {
            location: location.clone(),
            repo_url: location.written.clone(),
            enable_lfs: None,
            ..self.clone()
        }
    }

    /// Takes on the proxy and `insecure` of the repository that led here, but no credential.
    pub fn under(mut self, source: &Self) -> Self {
        let (own, inherited) = (&mut self.transport, &source.transport);
        let before = own.clone();
        own.insecure |= inherited.insecure;
        if own.proxy.is_empty() {
            own.proxy = inherited.proxy.clone();
            own.no_proxy = inherited.no_proxy.clone();
        }
        if *own != before {
            self.identity = format!("{} under {}", self.identity, source.identity);
        }
        self
    }

    pub fn has_credential(&self) -> bool {
        let secrets = &self.secrets;
        secrets.login.is_some()
            || secrets.bearer_token.is_some()
            || secrets.refresh_token.is_some()
            || secrets.ssh_key.is_some()
            || secrets.github_app.is_some()
            || !self.transport.client_identity.is_empty()
    }

    /// Adds the advice to an error that another credential might mend.
    pub fn explain(&self, error: Error) -> Error {
        let Advice {
            reason,
            hint,
            settings_unknown,
        } = &self.advice;
        let hint = if failure::is_refusal(&error) {
            hint.clone()
        } else if *settings_unknown && failure::is_connection_fault(&error) {
            let first = error.hint.iter().map(|first| format!("{first}; or "));
            first.chain([hint.clone()]).collect()
        } else {
            return error;
        };
        let message = format!("{} ({reason})", error.message);
        Error::new(message).with_kind(error.kind).with_hint(hint)
    }
}
