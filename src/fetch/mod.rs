//! Brings charts, OCI artifacts, other git repositories and remote files to this machine.
//!
//! [`Fetcher`] is the entry point. It does each piece of work once per run, so a floating
//! reference has the same answer on both sides. Content is kept in the cache by its digest or
//! commit, under the credential that fetched it.
//!
//! Every URL here may come from a stranger's branch: [`location`] decides which are acceptable,
//! and [`credentials`] which secret, if any, may go there.

mod archive;
mod credentials;
mod failure;
mod git;
mod helm;
pub mod http;
mod location;
mod oci;
#[cfg(test)]
mod testing;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use self::credentials::{Access, Credentials};
pub use self::credentials::{
    CredentialStore, CredentialStore as ControlPlane, GitHubApp, InCluster, RepoCreds,
    RepositorySecret, github_api_root,
};
pub use self::helm::ChartArchive;
use self::http::{Http, Request};
use self::location::Location;
use crate::argocd::{Project, Source, SourceOrigin, repo_url};
use crate::cache::{Cache, Key};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::git::Snapshot;
use crate::once::{OnceMap, lock};
use crate::report::Warning;

/// How a run reaches remote sources.
pub struct FetchOptions {
    /// Tried in order.
    pub modes: Vec<RepoCreds>,
    pub cache: Cache,
    /// Hosts (`name` or `name:port`) that may receive a credential stored for another host.
    pub allowed_hosts: Vec<String>,
    /// `reposerver.oci.layer.media.types`; empty for Argo CD's default.
    pub oci_layer_types: Vec<String>,
    /// Asked for nothing until something must be fetched.
    pub control_plane: Option<Arc<dyn CredentialStore>>,
}

#[cfg(test)]
impl FetchOptions {
    /// No credentials, no cluster and no cache.
    pub fn anonymous() -> Self {
        Self {
            modes: vec![RepoCreds::None],
            cache: Cache::disabled(),
            allowed_hosts: Vec::new(),
            oci_layer_types: Vec::new(),
            control_plane: None,
        }
    }
}

/// The files of a remote source. For a chart, the root is the chart's own folder.
#[derive(Clone)]
pub struct Fetched {
    pub snapshot: Snapshot,
    /// The commit, chart version or digest that the revision resolved to.
    pub revision: String,
    /// The URL as the matching repository Secret spells it, or else as it was asked for.
    pub repo_url: String,
}

/// The source being rendered, and its project: they decide which credentials are on offer.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// As it is before the change, so that a branch cannot widen it.
    pub project: &'a Project,
    pub source: &'a Source,
}

/// Blocking, and safe to share between threads.
pub struct Fetcher {
    cache: Cache,
    credentials: Arc<Credentials>,
    http: Http,
    oci_layer_types: Vec<String>,
    charts: helm::Memo,
    registries: oci::Memo,
    repositories: git::Memo,
    unpacked: OnceMap<Key, Result<Snapshot>>,
    files: OnceMap<String, Result<Arc<[u8]>>>,
    github_tokens: credentials::TokenMemo,
    warnings: Mutex<BTreeSet<Warning>>,
}

impl Fetcher {
    pub fn new(options: FetchOptions) -> Self {
        let credentials = Arc::new(Credentials::new(
            options.modes,
            options.allowed_hosts,
            options.control_plane,
        ));
        let authorities = Arc::clone(&credentials);
        Self {
            cache: options.cache,
            credentials,
            http: Http::new(move |host| authorities.ca_bundle(host)),
            oci_layer_types: options.oci_layer_types,
            charts: helm::Memo::default(),
            registries: oci::Memo::default(),
            repositories: git::Memo::default(),
            unpacked: OnceMap::default(),
            files: OnceMap::default(),
            github_tokens: OnceMap::default(),
            warnings: Mutex::default(),
        }
    }

    /// The whole repository, chart or artifact that a source names. Its `path` is not applied.
    pub fn fetch(&self, source: &Source, project: &Project) -> Result<Fetched> {
        self.fetch_proposed(source, project, project)
    }

    /// The same for a side whose project may differ from the `merged` one. What `proposed` forbids
    /// is not fetched, and what it alone permits is fetched without a credential.
    pub fn fetch_proposed(
        &self,
        source: &Source,
        merged: &Project,
        proposed: &Project,
    ) -> Result<Fetched> {
        let url = repo_url::without_credentials(&source.repo_url);
        if !self.credentials.is_permitted(&source.repo_url, proposed) {
            let name = &proposed.name;
            let message =
                format!("{url} is not permitted in the project {name}, so it was not fetched");
            return Err(Error::new(message).with_hint("add it to the project's sourceRepos"));
        }
        let revision = match source.target_revision.as_str() {
            "" => "HEAD",
            revision => revision,
        };
        match source.origin() {
            SourceOrigin::Git => self
                .fetch_repository(source, merged)
                .with_context(|| format!("cannot fetch {url} at {revision}")),
            SourceOrigin::Artifact => self
                .fetch_artifact(source, merged)
                .with_context(|| format!("cannot fetch {url} at {revision}")),
            SourceOrigin::Chart => self.fetch_chart(source, merged).with_context(|| {
                format!("cannot fetch chart {} {revision} from {url}", source.chart)
            }),
        }
    }

    /// A value file or Kustomize resource given by URL. As in Argo CD, no credential is sent.
    pub fn remote_file(&self, url: &str) -> Result<Arc<[u8]>> {
        self.files.get_or_compute(url.to_owned(), || {
            let url = http::parse_url(url)?;
            let reply = self.http.send(&Request::get(url))?;
            let is_missing = matches!(reply.status.as_u16(), 404 | 410);
            reply.successful().map(Arc::from).map_err(|error| {
                let kind = if is_missing {
                    ErrorKind::NotFound
                } else {
                    error.kind
                };
                error.with_kind(kind).with_hint(
                    "check the URL; a file given by URL is fetched without stored credentials",
                )
            })
        })
    }

    /// What had to be guessed so far.
    pub fn warnings(&self) -> Vec<Warning> {
        lock(&self.warnings).iter().cloned().collect()
    }

    /// The client that every request goes through, for callers that speak to other APIs.
    pub fn http(&self) -> &Http {
        &self.http
    }

    /// Whether `--allow-host` names the URL's server.
    pub fn is_allowed_host(&self, url: &url::Url) -> bool {
        self.credentials.is_allowed(&location::Endpoint::of(url))
    }

    /// Runs `fetch` with the access that `look_up` finds in each mode, and explains a refusal.
    ///
    /// `pinned` names one release or commit. If an earlier run fetched it with no credential, this
    /// run has no reason to read Secrets.
    fn with_access<T>(
        &self,
        location: &Location,
        pinned: Option<&[&str]>,
        look_up: impl Fn(RepoCreds) -> Access,
        fetch: impl Fn(&Access) -> Result<T>,
    ) -> Result<T> {
        failure::first_success(&self.credentials.modes, |mode| {
            let anonymous = Access::anonymous(mode, location);
            let pinned = pinned.filter(|_| mode == RepoCreds::Cluster);
            let known_public = pinned.map(|parts| anonymous.key("public", parts));
            if known_public.is_some_and(|key| self.cache.get(&key).is_some())
                && let Ok(fetched) = fetch(&anonymous)
            {
                return Ok(fetched);
            }
            let access = look_up(mode);
            let fetched = fetch(&access).map_err(|error| access.explain(error))?;
            if let Some(key) = known_public.filter(|_| access.identity == anonymous.identity) {
                self.cache.put(&key, &[]);
            }
            Ok(fetched)
        })
    }

    /// Bytes that cannot change, from the cache if they are there.
    fn stored(&self, key: &Key, download: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(bytes) = self.cache.get(key) {
            return Ok(bytes);
        }
        let bytes = download()?;
        self.cache.put(key, &bytes);
        Ok(bytes)
    }
}
