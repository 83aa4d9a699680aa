//! Sources whose `repoURL` starts with `oci://`.

use std::sync::Arc;

use super::manifest::{self, Manifest};
use super::registry::{Registries, Registry};
use crate::argocd::{Project, Source};
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::fetch::archive::{self, Root};
use crate::fetch::credentials::Access;
use crate::fetch::failure;
use crate::fetch::location::Location;
use crate::fetch::source::Fetched;
use crate::git::Snapshot;
use crate::once::OnceMap;
use crate::versions::{self, Constraint};

pub struct Artifacts {
    registries: Arc<Registries>,
    layer_types: Vec<String>,
    unpacked: OnceMap<Key, Result<Snapshot>>,
}

impl Artifacts {
    pub fn new(registries: Arc<Registries>, layer_types: Vec<String>) -> Self {
        Self {
            registries,
            layer_types,
            unpacked: OnceMap::default(),
        }
    }

    pub fn fetch(&self, source: &Source, project: &Project) -> Result<Fetched> {
        let client = &self.registries.client;
        let location = Location::parse(&source.repo_url)?;
        // In `1.0.0@sha256:…`, the digest alone counts.
        let revision = match source.target_revision.split_once('@') {
            Some((_, digest)) if manifest::is_digest(digest) => digest,
            _ => &source.target_revision,
        };
        let pinned = [revision];
        client.with_access(
            &location,
            manifest::is_digest(revision).then_some(&pinned),
            |mode| client.credentials.for_source(mode, &location, project),
            |access| {
                let registry = Registry::new(&self.registries, access, &location.path)?;
                let manifest = registry.manifest(&resolve_reference(&registry, revision)?)?;
                Ok(Fetched {
                    snapshot: self.unpack(&registry, access, &manifest)?,
                    revision: manifest.digest.clone(),
                    repo_url: access.repo_url.clone(),
                })
            },
        )
    }

    fn unpack(
        &self,
        registry: &Registry,
        access: &Access,
        manifest: &Manifest,
    ) -> Result<Snapshot> {
        let layer = manifest.content_layer(&self.layer_types)?;
        let root = if layer.is_chart() {
            Root::OnlyFolder
        } else {
            Root::Top
        };
        let key = access.key("layer", &[&layer.media_type, &layer.digest]);
        self.unpacked.get_or_compute(key, || {
            archive::unpack(
                &self
                    .registries
                    .client
                    .stored(&key, || registry.blob(layer))?,
                root,
            )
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
