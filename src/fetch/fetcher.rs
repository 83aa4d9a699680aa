//! The entry point, which hands each source to the code for its kind.

use std::sync::Arc;

use secrecy::SecretString;
use serde_json::Value;

use super::archive::Root;
use super::client::Client;
use super::credentials::{CredentialStore, Credentials, GitHubApp, RepoCreds};
use super::git::Repositories;
use super::helm::{ChartArchive, Charts};
use super::http::{self, Http, Request, Transport};
use super::location::Endpoint;
use super::oci::{Artifacts, Registries};
use super::source::{Fetched, Scope};
use crate::argocd::{Project, Source, SourceOrigin, repo_url};
use crate::cache::Cache;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::git::{Snapshot, Submodule};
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

/// Blocking, and safe to share between threads.
pub struct Fetcher {
    client: Arc<Client>,
    charts: Charts,
    artifacts: Artifacts,
    repositories: Repositories,
    files: OnceMap<String, Result<Arc<[u8]>>>,
}

impl Fetcher {
    pub fn new(options: FetchOptions) -> Self {
        let credentials =
            Credentials::new(options.modes, options.allowed_hosts, options.control_plane);
        let client = Arc::new(Client::new(credentials, options.cache));
        let registries = Arc::new(Registries::new(Arc::clone(&client)));
        Self {
            charts: Charts::new(Arc::clone(&registries)),
            artifacts: Artifacts::new(registries, options.oci_layer_types),
            repositories: Repositories::new(Arc::clone(&client)),
            files: OnceMap::default(),
            client,
        }
    }

    /// Takes `reposerver.enable.git.submodule`, which is on unless it is turned off.
    pub fn with_submodules(mut self, are_enabled: bool) -> Self {
        self.repositories.has_submodules = are_enabled;
        self
    }

    /// The whole repository, chart or artifact that a source names. Its `path` is not applied.
    ///
    /// The project may differ between the sides. What `proposed` forbids is not fetched, and what
    /// it permits but the `merged` one does not is fetched without a credential.
    pub fn fetch_proposed(
        &self,
        source: &Source,
        merged: &Project,
        proposed: &Project,
    ) -> Result<Fetched> {
        let url = repo_url::without_credentials(&source.repo_url);
        if !self
            .client
            .credentials
            .is_permitted(&source.repo_url, proposed)
        {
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
                .repositories
                .fetch(source, merged)
                .with_context(|| format!("cannot fetch {url} at {revision}")),
            SourceOrigin::Artifact => self
                .artifacts
                .fetch(source, merged)
                .with_context(|| format!("cannot fetch {url} at {revision}")),
            SourceOrigin::Chart => self.charts.fetch(source, merged).with_context(|| {
                format!("cannot fetch chart {} {revision} from {url}", source.chart)
            }),
        }
    }

    /// The repository of a Kustomize remote base. An empty `revision` is `HEAD`.
    pub fn remote_base(
        &self,
        repo_url: &str,
        revision: &str,
        submodules: bool,
        scope: Scope,
    ) -> Result<Fetched> {
        self.repositories
            .remote_base(repo_url, revision, submodules, scope)
    }

    /// Notes the submodules that this repository has before the change. As in Argo CD, they get
    /// its credential whether or not a project lists them.
    pub fn trust_submodules(&self, base: &Snapshot, repo_url: &str) {
        self.repositories.trust_submodules(base, repo_url);
    }

    /// Mounts one submodule of this repository.
    pub fn with_submodule(
        &self,
        snapshot: &Snapshot,
        submodule: &Submodule,
        repo_url: &str,
        project: &Project,
    ) -> Result<Snapshot> {
        let files = self
            .repositories
            .own_submodule(submodule, repo_url, project)?;
        snapshot.with_mount(&submodule.path, &files)
    }

    /// A chart that a kustomization inflates. An empty `version` means the latest release, or
    /// with `devel` the latest of all.
    pub fn pull_chart(
        &self,
        repository: &str,
        name: &str,
        version: &str,
        devel: bool,
        scope: Scope,
    ) -> Result<ChartArchive> {
        let version = match version {
            "" if devel => ">0.0.0-0",
            "" => "*",
            version => version,
        };
        self.charts.inflated(repository, name, version, scope)
    }

    /// The archives that belong in a chart's `charts/` folder.
    ///
    /// `declared` is the chart's whole `dependencies` list, and `lock` its lock file. Those with a
    /// `file://` repository or none take part in checking the lock, but are not returned.
    pub fn chart_dependencies(
        &self,
        declared: &[Value],
        lock: Option<&Value>,
        scope: Scope,
    ) -> Result<Vec<ChartArchive>> {
        self.charts.dependencies(declared, lock, scope)
    }

    /// The chart's files, with `Chart.yaml` at the root.
    pub fn unpack_chart(&self, chart: &ChartArchive) -> Result<Snapshot> {
        self.charts.unpack(chart, Root::OnlyFolder)
    }

    /// An installation token. `owner` finds the installation when the Secret names none.
    pub fn github_app_token(&self, app: &GitHubApp, owner: &str) -> Result<SecretString> {
        let client = &self.client;
        client
            .github_tokens
            .get(&client.http, app, owner, &Transport::default())
    }

    /// A value file or Kustomize resource given by URL. As in Argo CD, no credential is sent.
    pub fn remote_file(&self, url: &str) -> Result<Arc<[u8]>> {
        self.files.get_or_compute(url.to_owned(), || {
            let url = http::parse_url(url)?;
            let reply = self.client.http.send(&Request::get(url))?;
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
        let mut warnings = self.repositories.commits.warnings();
        warnings.extend(lock(&self.client.warnings).iter().cloned());
        warnings
    }

    #[cfg(test)]
    pub(super) fn client(&self) -> &Arc<Client> {
        &self.client
    }

    /// The client that every request goes through, for callers that speak to other APIs.
    pub fn http(&self) -> &Http {
        &self.client.http
    }

    /// Whether `--allow-host` names the URL's server.
    pub fn is_allowed_host(&self, url: &url::Url) -> bool {
        self.client.credentials.is_allowed(&Endpoint::of(url))
    }
}
