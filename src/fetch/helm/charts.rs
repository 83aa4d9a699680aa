//! Pulls each chart once per run, and keeps it in the cache.

use std::borrow::Cow;
use std::sync::Arc;

use super::repository::{Indexes, Repository, Wanted};
use crate::argocd::{Project, Source, repo_url};
use crate::cache::Key;
use crate::error::{Context, Result};
use crate::fetch::archive::{self, Root};
use crate::fetch::client::Client;
use crate::fetch::credentials::{Access, RepoCreds};
use crate::fetch::failure;
use crate::fetch::location::Location;
use crate::fetch::oci::Registries;
use crate::fetch::source::{Fetched, Scope};
use crate::git::Snapshot;
use crate::git::paths::file_name;
use crate::once::{OnceMap, lock};
use crate::report::{Warning, WarningCode};
use crate::versions::Version;

/// A chart as `helm pull` saves it.
#[derive(Clone)]
pub struct ChartArchive {
    /// The version that was selected.
    pub version: String,
    /// Identifies the content.
    pub digest: String,
    pub bytes: Arc<[u8]>,
}

pub struct Charts {
    pub(super) client: Arc<Client>,
    registries: Arc<Registries>,
    indexes: Indexes,
    archives: OnceMap<Key, Result<ChartArchive>>,
    unpacked: OnceMap<Key, Result<Snapshot>>,
}

impl Charts {
    pub fn new(registries: Arc<Registries>) -> Self {
        Self {
            client: Arc::clone(&registries.client),
            registries,
            indexes: OnceMap::default(),
            archives: OnceMap::default(),
            unpacked: OnceMap::default(),
        }
    }

    pub fn fetch(&self, source: &Source, project: &Project) -> Result<Fetched> {
        let location = Location::parse(&source.repo_url)?;
        let version = source.target_revision.as_str();
        let wanted = Wanted {
            name: &source.chart,
            version,
            strict_tags: false,
        };
        let look_up = |mode| self.client.credentials.for_source(mode, &location, project);
        let (archive, repo_url) = self.pull(&location, wanted, look_up)?;
        let folder = file_name(&source.chart);
        Ok(Fetched {
            snapshot: self.unpack(&archive, Root::Named(folder))?,
            // Argo CD resolves only constraints; it reports `1.2` as written, whatever helm picks.
            revision: match Version::parse_loose(version) {
                Ok(_) => version.to_owned(),
                Err(_) => archive.version,
            },
            repo_url,
        })
    }

    /// A chart that a kustomization names.
    pub fn inflated(
        &self,
        repository: &str,
        name: &str,
        version: &str,
        scope: Scope,
    ) -> Result<ChartArchive> {
        let wanted = Wanted {
            name,
            version,
            strict_tags: true,
        };
        let location = Location::parse(repository)?;
        let credentials = &self.client.credentials;
        let look_up = |mode| {
            let mut access = credentials.for_source(mode, &location, scope.project);
            if !access.has_credential() {
                let as_dependency = credentials.for_dependency(mode, &location, scope);
                access = Some(as_dependency)
                    .filter(Access::has_credential)
                    .unwrap_or(access);
            }
            if access.has_credential() {
                lock(&self.client.warnings).insert(lent_to_kustomize(&location));
            }
            access
        };
        let (archive, _) = self.pull(&location, wanted, look_up).with_context(|| {
            let url = repo_url::without_credentials(repository);
            format!("cannot fetch chart {name} {version} from {url}")
        })?;
        Ok(archive)
    }

    pub fn unpack(&self, chart: &ChartArchive, root: Root) -> Result<Snapshot> {
        let key = Key::builder("unpacked chart")
            .add(&chart.digest)
            .add(format!("{root:?}"))
            .finish();
        let unpack = || archive::unpack(&chart.bytes, root);
        self.unpacked.get_or_compute(key, unpack)
    }

    /// Gives the chart, and its repository's URL as the Secret spells it.
    pub(super) fn pull(
        &self,
        location: &Location,
        wanted: Wanted,
        look_up: impl Fn(RepoCreds) -> Access,
    ) -> Result<(ChartArchive, String)> {
        let pinned = [wanted.name, wanted.version];
        let pinned = is_pinned(wanted.version).then_some(&pinned[..]);
        self.client
            .with_access(location, pinned, look_up, |access| {
                let repository = Repository::new(&self.registries, &self.indexes, access)?;
                let version = if pinned.is_some() {
                    wanted.version.to_owned()
                } else {
                    repository.resolve(wanted)?
                };
                let archive = self.archive(&repository, access, wanted.name, &version)?;
                Ok((archive, access.repo_url.clone()))
            })
    }

    /// A version can be pushed again, so the repository is asked whether the cached one is current.
    fn archive(
        &self,
        repository: &Repository,
        access: &Access,
        name: &str,
        version: &str,
    ) -> Result<ChartArchive> {
        let key = access.key("chart", &[name, version]);
        self.archives.get_or_compute(key, || {
            let cached = self.client.cache.get(&key).unwrap_or_default();
            let bytes = match repository.download(name, version, &cached) {
                Ok(bytes) if bytes.is_empty() => {
                    return Err(failure::unusable("the server sent an empty chart"));
                }
                Ok(Cow::Borrowed(_)) => cached,
                Ok(Cow::Owned(bytes)) => {
                    archive::check(&bytes)?;
                    self.client.cache.put(&key, &bytes);
                    bytes
                }
                Err(error) if failure::is_connection_fault(&error) && !cached.is_empty() => {
                    log::info!("{error}");
                    lock(&self.client.warnings).insert(cached_copy(access));
                    cached
                }
                Err(error) => return Err(error),
            };
            Ok(ChartArchive {
                version: version.to_owned(),
                digest: Key::builder("chart").add(&bytes).finish().to_string(),
                bytes: bytes.into(),
            })
        })
    }
}

fn lent_to_kustomize(location: &Location) -> Warning {
    let message = format!(
        "a kustomization's helmCharts were fetched from {} with a credential, which Argo CD does \
         not give Kustomize; its repo server is assumed to have a login of its own",
        location
    );
    Warning::new(WarningCode::AssumedSettings, message)
}

fn cached_copy(access: &Access) -> Warning {
    let url = &access.location;
    let message = format!(
        "{url} could not be asked, so its charts come from the cache and are assumed not to have \
         been pushed again"
    );
    Warning::new(WarningCode::CachedCopy, message).with_hint("-v says why")
}

/// Only a version with all three numbers names one release: to helm, `1.2` means `1.2.x`.
fn is_pinned(version: &str) -> bool {
    let numbers = version.split(['-', '+']).next().unwrap_or_default();
    Version::parse_loose(version).is_ok() && numbers.matches('.').count() == 2
}
