//! Which credential serves a source, a dependency or a nested repository, in each mode.

use std::sync::{Arc, OnceLock};

use super::access::{Access, Advice, RepoCreds};
use super::local::LocalLogins;
use super::matching::{Match, RepositorySecrets};
use super::store::CredentialStore;
use crate::argocd::Project;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::failure;
use crate::fetch::location::{Endpoint, Location};
use crate::fetch::source::Scope;
use crate::manifest::Resource;

const CERTIFICATES: &str = "argocd-tls-certs-cm";
const KNOWN_HOSTS: &str = "argocd-ssh-known-hosts-cm";

/// The repository that names a submodule or a remote base.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub url: &'a str,
    pub project: &'a Project,
    /// The name stands in a file that the branch cannot have written.
    pub vouches: bool,
}

/// Reads each of its sources at most once, and only when asked for something that needs it.
pub struct Credentials {
    /// Tried in order.
    pub modes: Vec<RepoCreds>,
    allowed_hosts: Vec<String>,
    store: Option<Arc<dyn CredentialStore>>,
    secrets: OnceLock<Result<RepositorySecrets>>,
    certificates: OnceLock<Option<Resource>>,
    known_hosts: OnceLock<Option<Resource>>,
    local: LocalLogins,
}

impl Credentials {
    pub fn new(
        modes: Vec<RepoCreds>,
        allowed_hosts: Vec<String>,
        store: Option<Arc<dyn CredentialStore>>,
    ) -> Self {
        Self {
            modes,
            allowed_hosts,
            store,
            secrets: OnceLock::new(),
            certificates: OnceLock::new(),
            known_hosts: OnceLock::new(),
            local: LocalLogins::default(),
        }
    }

    /// Whether the project lists the repository. One whose own repositories cannot be read may.
    pub fn is_permitted(&self, url: &str, project: &Project) -> bool {
        project.permits_source(url)
            || self.secrets().map_or(true, |secrets| {
                let scoped = secrets.scoped_to(&project.name);
                project
                    .clone()
                    .with_repositories(scoped)
                    .permits_source(url)
            })
    }

    /// Whether a credential may be used to read this repository for an app of the project.
    pub fn may_log_in(&self, location: &Location, project: &Project) -> bool {
        let bare = location.written.trim_start_matches("oci://");
        self.is_allowed(&location.endpoint)
            || project.permits_source(bare)
            || self.is_permitted(&location.written, project)
    }

    /// Access to a repository that a source names.
    pub fn for_source(&self, mode: RepoCreds, location: &Location, project: &Project) -> Access {
        self.within(project, self.stored_for(mode, location, project))
    }

    /// Access to a repository that a chart's dependency names.
    pub fn for_dependency(&self, mode: RepoCreds, location: &Location, scope: Scope) -> Access {
        let access = self.choose(mode, location, |secrets| {
            let may_receive = |stored: &str| self.may_receive(stored, location);
            secrets.for_dependency(location, scope, &may_receive)
        });
        match mode {
            // Argo CD's rule has asked the project already.
            RepoCreds::Cluster => access,
            _ => self.within(scope.project, access),
        }
    }

    /// Access to a submodule or remote base: its own, or else that of the repository naming it.
    pub fn for_nested(&self, mode: RepoCreds, location: &Location, parent: Parent) -> Access {
        let project = parent.project;
        let own = self.for_source(mode, location, project);
        if own.has_credential() || !(parent.vouches || self.may_log_in(location, project)) {
            return own;
        }
        if mode == RepoCreds::Local {
            return self.stored_for(mode, location, project);
        }
        Location::parse(parent.url)
            .ok()
            .filter(|parent| parent.is_same_server(location))
            .map(|parent| self.for_source(mode, &parent, project))
            .filter(Access::has_credential)
            .map_or(own, |parent| parent.lent_to(location))
    }

    fn stored_for(&self, mode: RepoCreds, location: &Location, project: &Project) -> Access {
        self.choose(mode, location, |secrets| {
            let may_receive = |stored: &str| self.may_receive(stored, location);
            secrets.for_source(location, &project.name, &may_receive)
        })
    }

    /// Keeps a branch from reading, in the report, a repository that its project does not list.
    fn within(&self, project: &Project, access: Access) -> Access {
        if access.mode == RepoCreds::None || self.may_log_in(&access.location, project) {
            return access;
        }
        let (name, server) = (&project.name, access.location.endpoint.to_string());
        access.without_credential(Advice {
            reason: format!(
                "no credential was sent: the project {name}, as it is before this change, does \
                 not list the repository"
            ),
            hint: format!(
                "add it to the project's sourceRepos and merge that first; or, if you trust this \
                 branch, pass --allow-host {server}"
            ),
            settings_unknown: false,
        })
    }

    /// The URL of the Helm repository that a dependency calls `@name`.
    pub fn url_of_alias(&self, name: &str, scope: Scope) -> Result<String> {
        failure::first_success(&self.modes, |mode| self.alias_in(mode, name, scope))
    }

    fn alias_in(&self, mode: RepoCreds, name: &str, scope: Scope) -> Result<String> {
        let unknown = || Error::new(format!("no Helm repository is named {name:?}"));
        match mode {
            RepoCreds::Cluster => {
                let secrets = self.secrets().map_err(|error| {
                    let hint = "use --repo-creds local to look in your own helm repositories";
                    error.context(unknown()).with_hint(hint)
                })?;
                let kind = match self.modes.contains(&RepoCreds::Local) {
                    true => ErrorKind::Unavailable,
                    false => ErrorKind::Invalid,
                };
                secrets.url_of_alias(name, scope).ok_or_else(|| {
                    unknown().with_kind(kind).with_hint(
                        "add a repository Secret with that `name` and `type: helm`, \
                         whose URL the project's sourceRepos allow",
                    )
                })
            }
            RepoCreds::Local => self.local.url_of_alias(name).ok_or_else(|| {
                failure::here(unknown())
                    .with_hint("add it with `helm repo add`, or use --repo-creds cluster")
            }),
            RepoCreds::None => Err(failure::here(unknown())
                .with_hint("use --repo-creds cluster or --repo-creds local")),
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
            let read = self.store.as_ref()?.config_map(name);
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
        let secrets = self.secrets.get_or_init(|| match &self.store {
            Some(store) => Ok(RepositorySecrets::new(store.repositories()?)),
            None => Err(failure::here(Error::new("no cluster is in use"))),
        });
        secrets.as_ref().map_err(Clone::clone)
    }

    fn choose<'a>(
        &'a self,
        mode: RepoCreds,
        location: &Location,
        find: impl FnOnce(&'a RepositorySecrets) -> Match<'a>,
    ) -> Access {
        let anonymous = Access::anonymous(mode, location);
        match mode {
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
