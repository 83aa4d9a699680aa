//! What fetching any kind of source takes: credentials, HTTP and the cache.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::credentials::{Access, Credentials, GitHubTokens, RepoCreds};
use super::failure;
use super::http::Http;
use super::location::Location;
use crate::cache::{Cache, Key};
use crate::error::Result;
use crate::report::Warning;

pub struct Client {
    pub cache: Cache,
    pub credentials: Arc<Credentials>,
    pub http: Http,
    pub github_tokens: GitHubTokens,
    pub warnings: Mutex<BTreeSet<Warning>>,
}

impl Client {
    pub fn new(credentials: Credentials, cache: Cache) -> Self {
        let credentials = Arc::new(credentials);
        let authorities = Arc::clone(&credentials);
        Self {
            cache,
            credentials,
            http: Http::new(move |host| authorities.ca_bundle(host)),
            github_tokens: GitHubTokens::default(),
            warnings: Mutex::default(),
        }
    }

    /// Runs `fetch` with the access that `look_up` finds in each mode, and explains a refusal.
    ///
    /// `pinned` names one release or commit. If an earlier run fetched it with no credential, this
    /// run has no reason to read Secrets.
    pub fn with_access<T>(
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
    pub fn stored(&self, key: &Key, download: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(bytes) = self.cache.get(key) {
            return Ok(bytes);
        }
        let bytes = download()?;
        self.cache.put(key, &bytes);
        Ok(bytes)
    }
}
