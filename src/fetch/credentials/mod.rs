//! Choosing the credential for a repository.
//!
//! Argo CD's rules pick a Secret. On top of them, a credential goes only to the server that it
//! was stored for, or to one that the user allowed.

mod access;
mod control_plane;
mod github_app;
mod local;
mod matching;
mod secret;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use self::access::{Access, Login};
use self::access::{Advice, Secrets};
pub use self::control_plane::{ControlPlane, InCluster};
pub use self::github_app::{GitHubApp, TokenMemo};
use self::local::LocalLogins;
use self::matching::{Match, RepositorySecrets};
use super::Scope;
use super::http::Transport;
use super::location::{Endpoint, Location, Scheme};
use crate::argocd::Project;
use crate::error::{Error, Result};
use crate::manifest::Resource;

const CERTIFICATES: &str = "argocd-tls-certs-cm";
const KNOWN_HOSTS: &str = "argocd-ssh-known-hosts-cm";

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

/// Reads each of its sources at most once, and only when asked for something that needs it.
pub struct Credentials {
    pub mode: RepoCreds,
    allowed_hosts: Vec<String>,
    control_plane: Option<Arc<dyn ControlPlane>>,
    secrets: OnceLock<Result<RepositorySecrets>>,
    certificates: OnceLock<Option<Resource>>,
    known_hosts: OnceLock<Option<Resource>>,
    local: LocalLogins,
}

impl Credentials {
    pub fn new(
        mode: RepoCreds,
        allowed_hosts: Vec<String>,
        control_plane: Option<Arc<dyn ControlPlane>>,
    ) -> Self {
        Self {
            mode,
            allowed_hosts,
            control_plane,
            secrets: OnceLock::new(),
            certificates: OnceLock::new(),
            known_hosts: OnceLock::new(),
            local: LocalLogins::default(),
        }
    }

    /// Access with no stored credential. A login written into the URL still applies.
    pub fn anonymous(&self, location: &Location) -> Access {
        let login = location.embedded_login.clone();
        let login = login.and_then(|(username, password)| Login::new(username, password));
        let source = login.as_ref().map_or("", |_| "login in the URL");
        Access {
            location: location.clone(),
            identity: format!("{:?}/{source}", self.mode),
            repo_url: location.written.clone(),
            secrets: Secrets {
                login,
                ..Secrets::default()
            },
            transport: Transport::default(),
            enable_oci: location.scheme == Scheme::Oci,
            plain_http: false,
            advice: Advice {
                reason: "no credential was sent, because of --repo-creds none".into(),
                hint: "if it is private, use --repo-creds cluster or --repo-creds local".into(),
                settings_unknown: true,
            },
        }
    }

    /// Access to a repository that a source names.
    pub fn for_source(&self, location: &Location, project: &Project) -> Access {
        self.choose(location, |secrets| {
            let may_receive = |stored: &str| self.may_receive(stored, location);
            secrets.for_source(location, &project.name, &may_receive)
        })
    }

    /// Access to a repository that a chart's dependency names.
    pub fn for_dependency(&self, location: &Location, scope: Scope) -> Access {
        self.choose(location, |secrets| {
            let may_receive = |stored: &str| self.may_receive(stored, location);
            secrets.for_dependency(location, scope, &may_receive)
        })
    }

    /// Access to a submodule or remote base: its own, or else that of the repository naming it.
    pub fn for_nested(&self, location: &Location, parent_url: &str, project: &Project) -> Access {
        let own = self.for_source(location, project);
        if own.has_credential() {
            return own;
        }
        Location::parse(parent_url)
            .ok()
            .filter(|parent| parent.is_same_server(location))
            .map(|parent| self.for_source(&parent, project))
            .filter(Access::has_credential)
            .map_or(own, |parent| parent.lent_to(location))
    }

    /// The URL of the Helm repository that a dependency calls `@name`.
    pub fn url_of_alias(&self, name: &str, scope: Scope) -> Result<String> {
        let unknown = || Error::new(format!("no Helm repository is named {name:?}"));
        match self.mode {
            RepoCreds::Cluster => {
                let secrets = self.secrets().map_err(|error| {
                    let hint = "use --repo-creds local to look in your own helm repositories";
                    error.context(unknown()).with_hint(hint)
                })?;
                secrets.url_of_alias(name, scope).ok_or_else(|| {
                    unknown().with_hint(
                        "add a repository Secret with that `name` and `type: helm`, \
                         whose URL the project's sourceRepos allow",
                    )
                })
            }
            RepoCreds::Local => self.local.url_of_alias(name).ok_or_else(|| {
                unknown().with_hint("add it with `helm repo add`, or use --repo-creds cluster")
            }),
            RepoCreds::None => {
                Err(unknown().with_hint("use --repo-creds cluster or --repo-creds local"))
            }
        }
    }

    /// Whether the user let this server receive credentials that were stored for another.
    pub fn is_allowed(&self, endpoint: &Endpoint) -> bool {
        self.allowed_hosts
            .iter()
            .any(|name| endpoint.is_named_by(name))
    }

    /// The cluster's certificate authorities for a host. They are no secret, so every mode has them.
    pub fn ca_bundle(&self, host: &str) -> Option<String> {
        self.config_value(&self.certificates, CERTIFICATES, host)
    }

    pub fn known_hosts(&self) -> Option<String> {
        self.config_value(&self.known_hosts, KNOWN_HOSTS, "ssh_known_hosts")
    }

    fn config_value(
        &self,
        cell: &OnceLock<Option<Resource>>,
        name: &str,
        key: &str,
    ) -> Option<String> {
        let config_map = cell.get_or_init(|| {
            // Without it a server is less trusted, never more, and that failure names the ConfigMap.
            let read = self.control_plane.as_ref()?.config_map(name);
            read.inspect_err(|error| log::info!("cannot read {name}: {error}"))
                .ok()?
        });
        Some(
            config_map.as_ref()?.value()["data"][key]
                .as_str()?
                .to_owned(),
        )
    }

    fn may_receive(&self, stored_for: &str, location: &Location) -> bool {
        Location::parse(stored_for).is_ok_and(|stored| stored.is_same_server(location))
            || self.is_allowed(&location.endpoint)
    }

    fn secrets(&self) -> Result<&RepositorySecrets> {
        let secrets = self.secrets.get_or_init(|| match &self.control_plane {
            Some(control_plane) => Ok(RepositorySecrets::new(&control_plane.repository_secrets()?)),
            None => Err(Error::new("no cluster is in use")),
        });
        secrets.as_ref().map_err(Clone::clone)
    }

    fn choose<'a>(
        &'a self,
        location: &Location,
        find: impl FnOnce(&'a RepositorySecrets) -> Match<'a>,
    ) -> Access {
        let anonymous = self.anonymous(location);
        match self.mode {
            RepoCreds::None => anonymous,
            RepoCreds::Local => self.local.apply_to(anonymous),
            RepoCreds::Cluster => match self.secrets() {
                Ok(secrets) => find(secrets).apply_to(anonymous),
                Err(error) => Access {
                    advice: Advice {
                        reason: format!(
                            "no credential was sent, because Argo CD's repository Secrets \
                             cannot be read: {error}"
                        ),
                        hint: "use --repo-creds local for your own helm, Docker and git logins, \
                               or --repo-creds none if the source is public"
                            .into(),
                        settings_unknown: true,
                    },
                    ..anonymous
                },
            },
        }
    }
}
