//! Choosing a chart's version in one repository, and downloading it.

use std::borrow::Cow;
use std::sync::Arc;

use reqwest::header::{ACCEPT, ACCEPT_ENCODING};
use url::Url;

use super::index::Index;
use super::revalidation::current_index;
use crate::cache::Key;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::client::Client;
use crate::fetch::credentials::{Access, Login};
use crate::fetch::failure;
use crate::fetch::http::{self, Request};
use crate::fetch::location::{Endpoint, Location};
use crate::fetch::oci::{Registries, Registry, has_digest};
use crate::once::OnceMap;
use crate::spelling;
use crate::versions::{self, Constraint, Version};

/// What helm asks for. Without it, GitHub answers a release asset's address with JSON.
const ARCHIVE_TYPES: &str = "application/gzip,application/octet-stream";

#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub name: &'a str,
    /// A version or a constraint.
    pub version: &'a str,
    /// Helm passes over OCI tags such as `v1.2`, which Argo CD's own resolver accepts.
    pub strict_tags: bool,
}

pub type Indexes = OnceMap<Key, Result<Arc<Index>>>;

/// A Helm repository with an index, or a path in an OCI registry.
pub struct Repository<'a> {
    client: &'a Client,
    registries: &'a Registries,
    indexes: &'a Indexes,
    access: &'a Access,
    /// Ends in a slash. `None` for a registry.
    base: Option<Url>,
}

impl<'a> Repository<'a> {
    pub fn new(
        registries: &'a Registries,
        indexes: &'a Indexes,
        access: &'a Access,
    ) -> Result<Self> {
        let mut base = None;
        if !access.enable_oci {
            let mut url = http::parse_url(&access.location.url)?;
            url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
            base = Some(url);
        }
        Ok(Self {
            client: &registries.client,
            registries,
            indexes,
            access,
            base,
        })
    }

    /// The published version that `wanted` selects.
    pub fn resolve(&self, wanted: Wanted) -> Result<String> {
        if let Some(base) = &self.base {
            let index = self.index(base)?;
            let releases = index
                .releases(wanted.name)
                .ok_or_else(|| no_chart(&index, wanted.name))?;
            let published: Vec<_> = releases.map(|release| release.version.as_str()).collect();
            return select(&published, wanted.version).map(str::to_owned);
        }
        if Version::parse_loose(wanted.version).is_ok() {
            return Ok(wanted.version.to_owned());
        }
        let tags = self.registry(wanted.name)?.versions()?;
        let mut published: Vec<_> = tags.iter().map(String::as_str).collect();
        published.retain(|tag| !wanted.strict_tags || semver::Version::parse(tag).is_ok());
        select(&published, wanted.version).map(str::to_owned)
    }

    /// Gives back `cached` if that is what the repository has.
    pub fn download<'c>(
        &self,
        name: &str,
        version: &str,
        cached: &'c [u8],
    ) -> Result<Cow<'c, [u8]>> {
        let Some(base) = &self.base else {
            return self.registry(name)?.chart(version, cached);
        };
        let wanted = Wanted {
            name,
            version,
            strict_tags: false,
        };
        let version = self.resolve(wanted)?;
        let index = self.index(base)?;
        let release = index
            .releases(name)
            .and_then(|mut releases| releases.find(|release| release.version == version))
            .ok_or_else(|| no_chart(&index, name))?;
        if has_digest(cached, &release.digest) {
            return Ok(Cow::Borrowed(cached));
        }
        log::info!("downloading chart {name} {version}");
        match release.urls[0].as_str() {
            address if address.starts_with("oci://") => {
                self.download_from_registry(address, &version, cached)
            }
            address => self.download_file(base, address).map(Cow::Owned),
        }
    }

    fn registry(&self, chart: &str) -> Result<Registry<'a>> {
        let name = format!("{}/{chart}", self.access.location.path);
        Registry::new(self.registries, self.access, name.trim_start_matches('/'))
    }

    fn index(&self, base: &Url) -> Result<Arc<Index>> {
        let key = self.access.key("index", &[]);
        self.indexes.get_or_compute(key, || {
            let url = resolve_address(base, "index.yaml")?;
            log::info!("downloading {}", http::describe(&url));
            let request = self.request(url)?.header(ACCEPT_ENCODING, "gzip");
            current_index(&self.client.http, request, &self.client.cache, &key).map(Arc::new)
        })
    }

    fn request(&self, url: Url) -> Result<Request> {
        let login = self.access.secrets.login.as_ref().map(Login::basic);
        Request::get(url)
            .transport(&self.access.transport)
            .authorization(login.as_deref())
    }

    /// The index may point to any host. A spec's `passCredentials` is not enough to send the
    /// login there, because a branch can set it.
    fn download_file(&self, base: &Url, address: &str) -> Result<Vec<u8>> {
        let url = resolve_address(base, address)?;
        let endpoint = Endpoint::of(&url);
        let is_withheld =
            url.origin() != base.origin() && !self.client.credentials.is_allowed(&endpoint);
        let request = if is_withheld {
            self.request(base.clone())?.moved_to(url)
        } else {
            self.request(url)?
        };
        let request = request.header(ACCEPT, ARCHIVE_TYPES);
        let bytes = self.client.http.send(&request)?.successful();
        bytes.map_err(|error| self.explain_elsewhere(error, is_withheld, &endpoint))
    }

    /// Some indexes only list charts that live in a registry, as `oci://host/name:version`.
    fn download_from_registry<'c>(
        &self,
        address: &str,
        version: &str,
        cached: &'c [u8],
    ) -> Result<Cow<'c, [u8]>> {
        let location = Location::parse(address)?;
        let (name, reference) = match location.path.split_once('@') {
            Some((tagged, digest)) => (tagged.split(':').next().unwrap_or(tagged), digest),
            None => location
                .path
                .split_once(':')
                .unwrap_or((&location.path, version)),
        };
        let credentials = &self.client.credentials;
        let is_trusted = location.is_same_server(&self.access.location)
            || credentials.is_allowed(&location.endpoint);
        let access = if is_trusted {
            self.access.lent_to(&location)
        } else {
            Access::anonymous(self.access.mode, &location).under(self.access)
        };
        let bytes = Registry::new(self.registries, &access, name)?.chart(reference, cached);
        bytes.map_err(|error| self.explain_elsewhere(error, !is_trusted, &location.endpoint))
    }

    fn explain_elsewhere(&self, error: Error, is_withheld: bool, endpoint: &Endpoint) -> Error {
        if !(is_withheld && self.access.has_credential() && failure::is_refusal(&error)) {
            return error;
        }
        error.with_kind(ErrorKind::Unavailable).with_hint(format!(
            "the index points to another host; if it needs the repository's credential and you \
             trust it, pass --allow-host {endpoint}"
        ))
    }
}

/// A relative address inherits the repository's query, which may be what grants access.
fn resolve_address(base: &Url, address: &str) -> Result<Url> {
    if Url::parse(address).is_ok() {
        return http::parse_url(address);
    }
    let mut url = base.join(address)?;
    if url.origin() == base.origin() && base.query().is_some() {
        url.set_query(base.query());
    }
    Ok(url)
}

/// The version written exactly as `wanted`, or else the highest that meets it.
pub(super) fn select<'v>(published: &[&'v str], wanted: &str) -> Result<&'v str> {
    // Helm passes over a tag such as `latest`.
    let exact = published.iter().find(|version| **version == wanted);
    if let Some(exact) = exact.filter(|version| Version::parse_loose(version).is_ok()) {
        return Ok(exact);
    }
    let constraint = Constraint::parse(wanted).map_err(|_| {
        Error::new(format!(
            "{wanted:?} is neither a version of the chart nor a constraint"
        ))
        .with_hint("give a version such as 1.2.3, or a constraint such as 1.x or *")
    })?;
    versions::highest_matching(&constraint, published.iter().copied()).ok_or_else(|| {
        let error = failure::missing(format!("no published version matches {wanted:?}"));
        let latest = published
            .iter()
            .max_by_key(|version| Version::parse_loose(version).ok());
        match latest {
            Some(latest) => error.with_hint(format!("the highest is {latest}")),
            None => error,
        }
    })
}

fn no_chart(index: &Index, name: &str) -> Error {
    let error = failure::missing(format!("the repository has no chart named {name:?}"));
    match spelling::nearest(name, index.chart_names()) {
        Some(known) => error.with_hint(format!("did you mean {known:?}?")),
        None => error.with_hint("check the chart's name and the repository's URL"),
    }
}
