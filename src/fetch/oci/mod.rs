//! OCI registries: the pull side of the distribution specification, and Argo CD's artifacts.

mod auth;
mod manifest;
mod registry;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::manifest::Manifest;
pub use self::manifest::has_digest;
pub use self::registry::Registry;
use super::archive::{self, Root};
use super::credentials::Access;
use super::location::Location;
use super::{Fetched, Fetcher, failure};
use crate::argocd::{Project, Source};
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::git::Snapshot;
use crate::once::OnceMap;
use crate::versions::{self, Constraint};

#[derive(Default)]
pub struct Memo {
    sessions: OnceMap<Key, Arc<auth::Session>>,
    tags: OnceMap<Key, Result<Arc<[String]>>>,
    manifests: OnceMap<Key, Result<Arc<Manifest>>>,
}

impl Fetcher {
    pub(super) fn fetch_artifact(&self, source: &Source, project: &Project) -> Result<Fetched> {
        let location = Location::parse(&source.repo_url)?;
        // In `1.0.0@sha256:…`, the digest alone counts.
        let revision = match source.target_revision.split_once('@') {
            Some((_, digest)) if manifest::is_digest(digest) => digest,
            _ => &source.target_revision,
        };
        let pinned = [revision];
        self.with_access(
            &location,
            manifest::is_digest(revision).then_some(&pinned),
            |mode| self.credentials.for_source(mode, &location, project),
            |access| {
                let registry = Registry::new(self, access, &location.path)?;
                let manifest = registry.manifest(&resolve_reference(&registry, revision)?)?;
                Ok(Fetched {
                    snapshot: self.unpack_artifact(&registry, access, &manifest)?,
                    revision: manifest.digest.clone(),
                    repo_url: access.repo_url.clone(),
                })
            },
        )
    }

    fn unpack_artifact(
        &self,
        registry: &Registry,
        access: &Access,
        manifest: &Manifest,
    ) -> Result<Snapshot> {
        let layer = manifest.content_layer(&self.oci_layer_types)?;
        let root = if layer.is_chart() {
            Root::OnlyFolder
        } else {
            Root::Top
        };
        let key = access.key("layer", &[&layer.media_type, &layer.digest]);
        self.unpacked.get_or_compute(key, || {
            archive::unpack(&self.stored(&key, || registry.blob(layer))?, root)
        })
    }
}

/// A revision is a digest, a tag or a constraint over tags. A tag such as `1.x` is both.
fn resolve_reference(registry: &Registry, revision: &str) -> Result<String> {
    if revision.is_empty() {
        return Err(Error::new("an OCI source needs a targetRevision")
            .with_hint("set it to a tag, a digest or a version constraint"));
    }
    if !versions::is_constraint(revision) {
        return Ok(revision.to_owned());
    }
    let versions = registry.versions()?;
    if versions.iter().any(|tag| tag == revision) {
        return Ok(revision.to_owned());
    }
    let constraint = Constraint::parse(revision)?;
    match versions::highest_matching(&constraint, versions.iter().map(String::as_str)) {
        Some(version) => Ok(version.to_owned()),
        None => Err(failure::missing(format!(
            "none of the {} tags meets the constraint",
            versions.len()
        ))),
    }
}
