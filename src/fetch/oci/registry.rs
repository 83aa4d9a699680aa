//! One repository in a registry: its tags, manifests and blobs.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use serde::Deserialize;
use url::Url;

use super::auth::Session;
use super::manifest::{self, Descriptor, Manifest};
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::fetch::client::Client;
use crate::fetch::credentials::Access;
use crate::fetch::failure;
use crate::fetch::http::{self, Reply, Request};
use crate::once::OnceMap;

const MAX_TAG_PAGES: usize = 2000;
/// A registry reports a manifest of any other type as missing.
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, \
     application/vnd.docker.distribution.manifest.v2+json, \
     application/vnd.oci.image.index.v1+json, \
     application/vnd.docker.distribution.manifest.list.v2+json";

// The specification's grammar. It also keeps a name from reaching another path of the server.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let segment = r"[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*";
    Regex::new(&format!("^{segment}(/{segment})*$")).expect("the pattern is valid")
});
static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^[a-zA-Z0-9_][a-zA-Z0-9._-]*$").expect("the pattern is valid"));

#[derive(Deserialize)]
struct TagPage {
    tags: Option<Vec<String>>,
}

/// What a run has learned from registries.
pub struct Registries {
    pub client: Arc<Client>,
    sessions: OnceMap<Key, Arc<Session>>,
    tags: OnceMap<Key, Result<Arc<[String]>>>,
    manifests: OnceMap<Key, Result<Arc<Manifest>>>,
}

impl Registries {
    pub fn new(client: Arc<Client>) -> Self {
        Self {
            client,
            sessions: OnceMap::default(),
            tags: OnceMap::default(),
            manifests: OnceMap::default(),
        }
    }
}

pub struct Registry<'a> {
    registries: &'a Registries,
    access: &'a Access,
    name: String,
    /// `…/v2/<name>/`
    base: Url,
    session: Arc<Session>,
}

impl<'a> Registry<'a> {
    /// The repository called `name` on the server that `access` is for.
    pub fn new(registries: &'a Registries, access: &'a Access, name: &str) -> Result<Self> {
        if !NAME.is_match(name) {
            return Err(
                Error::new(format!("{name:?} is not a valid OCI repository name"))
                    .with_hint("use lower case, and put a tag or digest in targetRevision"),
            );
        }
        let endpoint = &access.location.endpoint;
        let server = match endpoint.host.as_str() {
            "docker.io" => "registry-1.docker.io".to_owned(),
            _ => endpoint.to_string(),
        };
        let scheme = if access.plain_http { "http" } else { "https" };
        let base = http::parse_url(&format!("{scheme}://{server}/v2/{name}/"))?;
        let session = registries
            .sessions
            .get_or_compute(access.key("session", &[name]), || {
                Arc::new(Session::new(&base, name))
            });
        Ok(Self {
            registries,
            access,
            name: name.to_owned(),
            base,
            session,
        })
    }

    /// The tags, with the `+` that a tag cannot hold restored from `_`.
    pub fn versions(&self) -> Result<Arc<[String]>> {
        let tags = &self.registries.tags;
        tags.get_or_compute(self.key("tags", ""), || self.list_versions())
    }

    /// `reference` is a digest or a tag.
    pub fn manifest(&self, reference: &str) -> Result<Arc<Manifest>> {
        let key = self.key("manifest", reference);
        let download = || {
            let url = self.base.join(&format!("manifests/{reference}"))?;
            let reply = self.get(url, MANIFEST_TYPES)?;
            // A 404 can also hide a private repository, whose tags would be hidden too.
            if reply.status == StatusCode::NOT_FOUND
                && (reply.complains_of("MANIFEST_UNKNOWN") || self.versions().is_ok())
            {
                let message = format!("the registry has no {reference} in {}", self.name);
                return Err(failure::missing(message)
                    .with_hint("check the version, and that it has been pushed"));
            }
            reply.successful()
        };
        self.registries.manifests.get_or_compute(key, || {
            let bytes = if manifest::is_digest(reference) {
                self.registries.client.stored(&key, || {
                    let bytes = download()?;
                    manifest::verify(&bytes, reference)?;
                    Ok(bytes)
                })?
            } else if TAG.is_match(reference) {
                download()?
            } else {
                return Err(Error::new(format!(
                    "{reference:?} is not a tag, a digest or a version constraint"
                ))
                .with_hint("a tag holds letters, digits, `.`, `-` and `_`, which stands for `+`"));
            };
            Manifest::parse(&bytes, reference).map(Arc::new)
        })
    }

    pub fn blob(&self, layer: &Descriptor) -> Result<Vec<u8>> {
        if !manifest::is_digest(&layer.digest) {
            return Err(Error::new(
                "the manifest names a layer without a valid digest",
            ));
        }
        log::info!("downloading {} of {}", layer.digest, self.name);
        let url = self.base.join(&format!("blobs/{}", layer.digest))?;
        let bytes = self.get(url, "*/*")?.successful()?;
        manifest::verify(&bytes, &layer.digest)?;
        Ok(bytes)
    }

    /// The packaged chart that a version or digest names, which may be the `cached` one.
    pub fn chart<'c>(&self, version: &str, cached: &'c [u8]) -> Result<Cow<'c, [u8]>> {
        let named = self.manifest(&version.replace('+', "_"))?;
        let content = |layer: &Descriptor| match manifest::has_digest(cached, &layer.digest) {
            true => Ok(Cow::Borrowed(cached)),
            false => self.blob(layer).map(Cow::Owned),
        };
        // Like helm, this looks into an image index.
        for listed in &named.manifests {
            if let Ok(layer) = self.manifest(&listed.digest)?.chart_layer() {
                return content(layer);
            }
        }
        content(named.chart_layer()?)
    }

    fn key(&self, kind: &str, reference: &str) -> Key {
        self.access.key(kind, &[&self.name, reference])
    }

    fn list_versions(&self) -> Result<Arc<[String]>> {
        let mut versions = Vec::new();
        let mut seen = HashSet::new();
        let mut next = Some(self.base.join("tags/list")?);
        while let Some(url) = next {
            if !seen.insert(url.clone()) || seen.len() > MAX_TAG_PAGES {
                return Err(failure::unusable("the registry's list of tags never ends"));
            }
            let reply = self.get(url, "application/json")?;
            next = reply.next_page();
            let page: TagPage = serde_json::from_slice(&reply.successful()?)
                .map_err(|_| failure::unusable("the registry's answer is not a list of tags"))?;
            versions.extend(page.tags.iter().flatten().map(|tag| tag.replace('_', "+")));
        }
        Ok(versions.into())
    }

    fn get(&self, url: Url, accept: &'static str) -> Result<Reply> {
        let request = Request::get(self.base.clone())
            .header(ACCEPT, accept)
            .transport(&self.access.transport);
        self.session
            .send(&self.registries.client, self.access, |authorization| {
                Ok(request
                    .clone()
                    .authorization(authorization)?
                    .moved_to(url.clone()))
            })
    }
}
