//! Argo CD's rules for which Secret serves a URL.

use super::access::{Access, Advice};
use super::secret::RepositorySecret;
use crate::argocd::{SourceOrigin, repo_url};
use crate::fetch::location::{Location, Scheme};
use crate::fetch::source::Scope;

const ADD_SOURCE_SECRET: &str = "if it is private, add a repository Secret for this URL that is \
     unscoped or in the app's project, or use --repo-creds local";
const ADD_DEPENDENCY_SECRET: &str = "if it is private, add a repository Secret for this exact URL \
     with `type: helm` and a `name`, or a template with `type: helm`; the project's sourceRepos \
     must allow it. Or use --repo-creds local";

/// Given the URL that a Secret was stored for, whether it may go to the one being fetched.
type MayReceive<'a> = &'a dyn Fn(&str) -> bool;

pub struct RepositorySecrets {
    repositories: Vec<RepositorySecret>,
    templates: Vec<RepositorySecret>,
}

#[derive(Default)]
pub struct Match<'a> {
    repository: Option<&'a RepositorySecret>,
    /// Supplies the credential when the repository has none.
    template: Option<&'a RepositorySecret>,
    /// Argo CD would use this one, though it was stored for another server.
    withheld: Option<&'a RepositorySecret>,
    /// What to do when there is no Secret at all.
    missing_hint: &'static str,
}

impl RepositorySecrets {
    pub fn new(mut secrets: Vec<RepositorySecret>) -> Self {
        secrets.sort_by(|left, right| left.name().cmp(right.name()));
        let (templates, repositories) = secrets.into_iter().partition(|it| it.is_template);
        Self {
            repositories,
            templates,
        }
    }

    /// The project's own Secret beats an unscoped one. Other projects' are never used.
    pub fn for_source(
        &self,
        location: &Location,
        project: &str,
        may_receive: MayReceive,
    ) -> Match<'_> {
        let url = repo_url::normalize(&location.written);
        let in_project = |project: &str| {
            self.repositories.iter().find(|secret| {
                secret.project == project
                    && repo_url::normalize(&secret.url) == url
                    && may_receive(&secret.url)
            })
        };
        let repository = in_project(project).or_else(|| in_project(""));
        Match {
            missing_hint: ADD_SOURCE_SECRET,
            ..self.with_template(repository, &location.written, may_receive)
        }
    }

    /// Fills in the template with the longest prefix, if the repository has no credential.
    fn with_template<'a>(
        &'a self,
        repository: Option<&'a RepositorySecret>,
        url: &str,
        may_receive: MayReceive,
    ) -> Match<'a> {
        let mut found = Match {
            repository,
            ..Match::default()
        };
        if !repository.is_some_and(RepositorySecret::has_credentials) {
            let url = repo_url::normalize(url);
            let prefix = |template: &RepositorySecret| repo_url::normalize(&template.url);
            let mut templates: Vec<_> = self.templates.iter().collect();
            templates.retain(|template| url.starts_with(&prefix(template)));
            templates.sort_by_cached_key(|template| std::cmp::Reverse(prefix(template).len()));
            found.take_first(templates, may_receive);
        }
        found
    }

    /// Dependencies have rules of their own: URLs are compared as written, and a Secret's project
    /// does not matter.
    pub fn for_dependency(
        &self,
        location: &Location,
        scope: Scope,
        may_receive: MayReceive,
    ) -> Match<'_> {
        let url = without_oci(&location.written);
        let offered = || self.offered_repositories(scope);
        let mut found = match offered().rfind(|secret| without_oci(&secret.url) == url) {
            Some(exact) => self.with_template(Some(exact), &exact.url, may_receive),
            None => {
                let mut found = Match::default();
                let templates = self.templates.iter().filter(|template| {
                    is_offered(template, scope) && url.starts_with(without_oci(&template.url))
                });
                found.take_first(templates, may_receive);
                found
            }
        };
        if found.repository.or(found.template).is_none() && location.scheme == Scheme::Oci {
            let neighbour = offered().find(|secret| {
                let stored = without_oci(&secret.url);
                (secret.flag("enableOCI") || secret.kind == "oci")
                    && (url.starts_with(stored) || stored.starts_with(url))
                    && may_receive(&secret.url)
            });
            if let Some(neighbour) = neighbour {
                found = self.with_template(Some(neighbour), &neighbour.url, may_receive);
            }
        }
        Match {
            missing_hint: ADD_DEPENDENCY_SECRET,
            ..found
        }
    }

    /// A project's own repositories count among its `sourceRepos`.
    pub fn scoped_to(&self, project: &str) -> Vec<String> {
        let scoped = self.repositories.iter().filter(|it| it.project == project);
        scoped.map(|secret| secret.url.clone()).collect()
    }

    pub fn url_of_alias(&self, name: &str, scope: Scope) -> Option<String> {
        let secret = self
            .offered_repositories(scope)
            .rfind(|secret| secret.alias == name)?;
        Some(secret.url.clone())
    }

    fn offered_repositories(
        &self,
        scope: Scope,
    ) -> impl DoubleEndedIterator<Item = &RepositorySecret> {
        self.repositories.iter().filter(move |secret| {
            is_offered(secret, scope) && (secret.kind == "oci" || !secret.alias.is_empty())
        })
    }
}

fn is_offered(secret: &RepositorySecret, scope: Scope) -> bool {
    let is_artifact = scope.source.origin() == SourceOrigin::Artifact;
    // A project's own repositories count among its sourceRepos.
    let is_permitted =
        secret.project == scope.project.name || scope.project.permits_source(&secret.url);
    is_permitted && (secret.kind == "helm" || (secret.kind == "oci" && is_artifact))
}

fn without_oci(url: &str) -> &str {
    url.strip_prefix("oci://").unwrap_or(url)
}

impl<'a> Match<'a> {
    fn take_first(
        &mut self,
        templates: impl IntoIterator<Item = &'a RepositorySecret>,
        may_receive: MayReceive,
    ) {
        let (usable, withheld): (Vec<_>, Vec<_>) = templates
            .into_iter()
            .partition(|template| may_receive(&template.url));
        self.template = usable.first().copied();
        self.withheld = withheld.first().copied();
    }

    pub fn apply_to(self, mut access: Access) -> Access {
        if let Some(repository) = self.repository {
            repository.apply_own_settings(&mut access);
        }
        for secret in [self.repository, self.template].into_iter().flatten() {
            secret.apply_shared_settings(&mut access);
            access.identity.push_str(&secret.identity());
        }
        access.enable_lfs = Some(self.repository.is_some_and(|it| it.flag("enableLfs")));
        // A template overwrites these two, even with false.
        if let Some(secret) = self.template.or(self.repository) {
            access.enable_oci |= secret.flag("enableOCI");
            access.plain_http = secret.flag("insecureOCIForceHttp");
        }
        access.advice = self.advice(&access);
        access
    }

    fn advice(&self, access: &Access) -> Advice {
        let used = self.template.or(self.repository);
        let unsupported = used.and_then(RepositorySecret::unsupported_credential);
        let (reason, hint) = match (used, unsupported, self.withheld) {
            (Some(secret), _, _) if access.has_credential() => (
                format!("with the credential in Secret {}", secret.name()),
                "check the name and version, and that the Secret is valid and may read them".into(),
            ),
            (Some(secret), Some(kind), _) => (
                format!(
                    "Secret {} uses {kind}, which is not supported",
                    secret.name()
                ),
                "log in yourself and use --repo-creds local".into(),
            ),
            (_, _, Some(secret)) => (
                format!(
                    "Secret {} was not sent: it is for another host",
                    secret.name()
                ),
                format!(
                    "if you trust this host with it, pass --allow-host {}",
                    access.location.endpoint
                ),
            ),
            _ => (
                "no credential was sent: no Secret of Argo CD's has one for it".into(),
                self.missing_hint.into(),
            ),
        };
        Advice {
            reason,
            hint,
            settings_unknown: false,
        }
    }
}
