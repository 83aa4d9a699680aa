//! Whole repositories: a source's, a Kustomize remote base's, or a submodule of this one.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::commits::Commits;
use super::refs::Naming;
use super::submodules::{self, absolute_url};
use crate::argocd::repo_url::identity;
use crate::argocd::{Project, Source};
use crate::error::{Context, Result};
use crate::fetch::client::Client;
use crate::fetch::credentials::Parent;
use crate::fetch::location::Location;
use crate::fetch::source::{Fetched, Scope};
use crate::git::{CheckoutSettings, Snapshot, Submodule};
use crate::once::lock;

pub struct Repositories {
    /// Whether Argo CD checks out a source's submodules.
    pub has_submodules: bool,
    client: Arc<Client>,
    pub(in crate::fetch) commits: Commits,
    /// The submodules that this repository has before the change.
    merged_submodules: Mutex<HashSet<String>>,
}

impl Repositories {
    pub fn new(client: Arc<Client>) -> Self {
        Self {
            has_submodules: true,
            commits: Commits::new(Arc::clone(&client)),
            merged_submodules: Mutex::default(),
            client,
        }
    }

    pub fn fetch(&self, source: &Source, project: &Project) -> Result<Fetched> {
        let location = Location::parse_git(&source.repo_url)?;
        let look_up = |mode| self.client.credentials.for_source(mode, &location, project);
        let revision = &source.target_revision;
        let fetched = self
            .commits
            .fetch(&location, revision, naming(source), look_up)?;
        self.completed(fetched, self.has_submodules, &location, project)
    }

    pub fn remote_base(
        &self,
        repo_url: &str,
        revision: &str,
        submodules: bool,
        scope: Scope,
    ) -> Result<Fetched> {
        let location = Location::parse_git(repo_url)?;
        let parent = Parent {
            url: &scope.source.repo_url,
            project: scope.project,
            vouches: false,
        };
        let look_up = |mode| self.client.credentials.for_nested(mode, &location, parent);
        self.commits
            .fetch(&location, revision, Naming::Git, look_up)
            .and_then(|fetched| self.completed(fetched, submodules, &location, scope.project))
            .with_context(|| format!("cannot fetch the remote base {location}"))
    }

    pub fn trust_submodules(&self, base: &Snapshot, repo_url: &str) {
        // One that is not noted is only trusted less, and that failure says so.
        let submodules = base.submodules().unwrap_or_default();
        let urls = submodules.iter().map(|it| absolute_url(repo_url, &it.url));
        lock(&self.merged_submodules).extend(urls.map(|url| identity(&url)));
    }

    pub fn own_submodule(
        &self,
        submodule: &Submodule,
        repo_url: &str,
        project: &Project,
    ) -> Result<Snapshot> {
        let name = identity(&absolute_url(repo_url, &submodule.url));
        let parent = Parent {
            url: repo_url,
            project,
            vouches: lock(&self.merged_submodules).contains(&name),
        };
        submodules::files(&self.commits, submodule, repo_url, parent, 0)
    }

    /// Mounts the submodules of a repository that was just fetched, if they are wanted.
    fn completed(
        &self,
        mut fetched: Fetched,
        with_submodules: bool,
        location: &Location,
        project: &Project,
    ) -> Result<Fetched> {
        if with_submodules {
            let parent = Parent {
                url: &location.written,
                project,
                vouches: self.client.credentials.may_log_in(location, project),
            };
            fetched.snapshot =
                submodules::mount(&self.commits, fetched.snapshot, parent.url, parent, 0)?;
        } else {
            let settings = CheckoutSettings {
                lfs: None,
                submodules: false,
            };
            fetched.snapshot = fetched.snapshot.with_settings(settings)?;
        }
        Ok(fetched)
    }
}

fn naming(source: &Source) -> Naming<'_> {
    let tag_prefix = &source.tag_prefix;
    Naming::ArgoCd { tag_prefix }
}
