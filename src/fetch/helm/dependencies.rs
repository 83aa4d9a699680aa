//! The downloads of `helm dependency build`, made without helm so that each happens once.

use std::collections::HashSet;

use serde_json::Value;

use super::charts::{ChartArchive, Charts};
use super::lock::{Dependency, Lock};
use super::repository::Wanted;
use crate::error::{Context, Error, Result};
use crate::fetch::credentials::{Access, RepoCreds};
use crate::fetch::location::{Location, Scheme};
use crate::fetch::source::Scope;
use crate::parallel;

/// A dependency that lives in a repository.
struct Remote<'a> {
    dependency: &'a Dependency,
    location: Location,
    /// Argo CD tells helm about a plain HTTP repository only when a Secret's name stands for it.
    is_registered: bool,
}

impl Charts {
    pub fn dependencies(
        &self,
        declared: &[Value],
        lock: Option<&Value>,
        scope: Scope,
    ) -> Result<Vec<ChartArchive>> {
        let declared: Vec<_> = declared.iter().map(Dependency::new).collect();
        let resolved = self.resolve_aliases(&declared, scope)?;
        let lock = lock.map(Lock::new);
        if lock
            .as_ref()
            .is_some_and(|lock| !lock.belongs_to(&declared, &resolved))
        {
            return Err(Error::new(
                "the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml)",
            )
            .with_hint("run `helm dependency update` in the chart, and commit its lock file"));
        }
        let aliased: Vec<_> = std::iter::zip(&declared, &resolved)
            .filter(|(declared, _)| alias(&declared.repository).is_some())
            .map(|(_, resolved)| resolved.repository.as_str())
            .collect();
        let wanted = lock.as_ref().map_or(&resolved, |lock| &lock.dependencies);
        let remotes = remotes(wanted, &aliased, lock.is_some())?;

        let pull = |remote| self.pull_dependency(remote, &remotes, scope);
        let pulled = parallel::map(&remotes, parallel::WAITING, pull);
        let mut archives = pulled.into_iter().collect::<Result<Vec<_>>>()?;
        // One chart under two aliases is one file.
        let mut seen = HashSet::new();
        archives.retain(|archive| seen.insert(archive.digest.clone()));
        Ok(archives)
    }

    fn resolve_aliases(&self, declared: &[Dependency], scope: Scope) -> Result<Vec<Dependency>> {
        let mut resolved = declared.to_vec();
        for dependency in &mut resolved {
            if let Some(name) = alias(&dependency.repository) {
                dependency.repository = self
                    .client
                    .credentials
                    .url_of_alias(name, scope)
                    .with_context(|| format!("dependency {}", dependency.name))?;
            }
        }
        Ok(resolved)
    }

    fn pull_dependency(
        &self,
        remote: &Remote,
        all: &[Remote],
        scope: Scope,
    ) -> Result<ChartArchive> {
        let Dependency { name, version, .. } = remote.dependency;
        let wanted = Wanted {
            name,
            version,
            strict_tags: true,
        };
        let look_up = |mode| self.access_to_dependency(mode, remote, all, scope);
        let (archive, _) = self
            .pull(&remote.location, wanted, look_up)
            .with_context(|| {
                format!(
                    "cannot fetch dependency {name} {version} from {}",
                    remote.location
                )
            })?;
        Ok(archive)
    }

    fn access_to_dependency(
        &self,
        mode: RepoCreds,
        remote: &Remote,
        all: &[Remote],
        scope: Scope,
    ) -> Access {
        let location = &remote.location;
        let credentials = &self.client.credentials;
        if !remote.is_registered && mode == RepoCreds::Cluster {
            let mut access = Access::anonymous(mode, location);
            access.advice.reason = "Argo CD sends no credential to an http:// dependency".into();
            access.advice.hint = "use https://, or name the repository as @alias".into();
            return access;
        }
        let mut access = credentials.for_dependency(mode, location, scope);
        // Helm logs in to a registry as a whole, so one dependency's login serves its neighbours.
        if location.scheme == Scheme::Oci && !access.has_credential() {
            let neighbour = all
                .iter()
                .filter(|other| other.location.scheme == Scheme::Oci)
                .filter(|other| other.location.is_same_server(location))
                .map(|other| credentials.for_dependency(mode, &other.location, scope))
                .find(Access::has_credential);
            access = neighbour.map_or(access, |neighbour| neighbour.lent_to(location));
        }
        match Location::parse(&scope.source.repo_url) {
            Ok(source) => access.under(&credentials.for_source(mode, &source, scope.project)),
            Err(_) => access,
        }
    }
}

fn alias(repository: &str) -> Option<&str> {
    repository
        .strip_prefix('@')
        .or_else(|| repository.strip_prefix("alias:"))
}

fn remotes<'a>(
    wanted: &'a [Dependency],
    aliased: &[&str],
    is_locked: bool,
) -> Result<Vec<Remote<'a>>> {
    let is_local = |url: &str| url.is_empty() || url.starts_with("file://");
    wanted
        .iter()
        .filter(|dependency| !is_local(&dependency.repository))
        .map(|dependency| {
            let is_aliased = aliased.contains(&dependency.repository.as_str());
            Remote::new(dependency, is_aliased, is_locked)
                .with_context(|| format!("dependency {}", dependency.name))
        })
        .collect()
}

impl<'a> Remote<'a> {
    fn new(dependency: &'a Dependency, is_aliased: bool, is_locked: bool) -> Result<Self> {
        let location = Location::parse(&dependency.repository)?;
        if !is_aliased && !dependency.repository.contains("://") {
            return Err(
                Error::new(format!("no repository definition for {}", location))
                    .with_hint("a repository is an https:// or oci:// URL, or an @alias"),
            );
        }
        let is_registered = is_aliased || location.scheme != Scheme::Http;
        if is_locked && !is_registered {
            return Err(Error::new(format!(
                "no repository definition for {}: Argo CD cannot build a locked dependency \
                 from an http:// repository",
                location
            ))
            .with_hint("use https://, name the repository as @alias, or remove the lock file"));
        }
        Ok(Self {
            dependency,
            location,
            is_registered,
        })
    }
}
