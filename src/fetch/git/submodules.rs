//! Submodules, each fetched as a repository of its own so that it gets only its own credential.

use super::refs::Naming;
use crate::argocd::Project;
use crate::argocd::repo_url::identity;
use crate::error::{Context, Error, Result};
use crate::fetch::credentials::Parent;
use crate::fetch::location::Location;
use crate::fetch::{Fetcher, failure};
use crate::git::{Snapshot, Submodule};
use crate::once::lock;

const MAX_DEPTH: usize = 10;

impl Fetcher {
    /// Mounts the submodules that a snapshot of another repository lacks.
    pub(super) fn with_submodules(
        &self,
        snapshot: Snapshot,
        location: &Location,
        project: &Project,
    ) -> Result<Snapshot> {
        let parent = Parent {
            url: &location.written,
            project,
            vouches: self.credentials.may_log_in(location, project),
        };
        self.mount_submodules(snapshot, parent.url, parent, 0)
    }

    /// Notes the submodules that this repository has before the change. As in Argo CD, they get
    /// its credential whether or not a project lists them.
    pub fn trust_submodules(&self, base: &Snapshot, repo_url: &str) {
        // One that is not noted is only trusted less, and that failure says so.
        let submodules = base.submodules().unwrap_or_default();
        let urls = submodules
            .iter()
            .map(|it| identity(&absolute_url(repo_url, &it.url)));
        lock(&self.repositories.merged_submodules).extend(urls);
    }

    /// Mounts one submodule of this repository.
    pub fn with_submodule(
        &self,
        snapshot: &Snapshot,
        submodule: &Submodule,
        repo_url: &str,
        project: &Project,
    ) -> Result<Snapshot> {
        let name = identity(&absolute_url(repo_url, &submodule.url));
        let parent = Parent {
            url: repo_url,
            project,
            vouches: lock(&self.repositories.merged_submodules).contains(&name),
        };
        let files = self.submodule_files(submodule, repo_url, parent, 0)?;
        snapshot.with_mount(&submodule.path, &files)
    }

    /// `outermost` is the repository whose credential may serve a submodule on the same server.
    fn mount_submodules(
        &self,
        mut snapshot: Snapshot,
        repo_url: &str,
        outermost: Parent,
        depth: usize,
    ) -> Result<Snapshot> {
        for submodule in snapshot.submodules()? {
            let files = self.submodule_files(&submodule, repo_url, outermost, depth)?;
            snapshot = snapshot.with_mount(&submodule.path, &files)?;
        }
        Ok(snapshot)
    }

    fn submodule_files(
        &self,
        submodule: &Submodule,
        repo_url: &str,
        mut outermost: Parent,
        depth: usize,
    ) -> Result<Snapshot> {
        if depth == MAX_DEPTH {
            let message = format!("submodules nest more than {MAX_DEPTH} deep");
            return Err(failure::past_limit(Error::new(message)));
        }
        let doing = || format!("submodule {}", submodule.path);
        let url = absolute_url(repo_url, &submodule.url);
        let location = Location::parse_git(&url).with_context(doing)?;
        outermost.vouches =
            outermost.vouches || self.credentials.may_log_in(&location, outermost.project);
        let look_up = |mode| self.credentials.for_nested(mode, &location, outermost);
        self.fetch_revision(&location, &submodule.commit, Naming::Git, look_up)
            .and_then(|inner| self.mount_submodules(inner.snapshot, &url, outermost, depth + 1))
            .with_context(doing)
    }
}

/// Git reads `./` and `../` in `.gitmodules` as relative to the parent's URL taken as a folder.
pub(super) fn absolute_url(parent: &str, url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.to_owned();
    }
    let path_start = match parent.find("://") {
        Some(scheme) => parent[scheme + 3..]
            .find('/')
            .map(|slash| scheme + 3 + slash),
        None => parent.find(':'),
    };
    let (server, path) = parent.split_at(path_start.map_or(parent.len(), |start| start + 1));
    let mut segments: Vec<_> = path.trim_end_matches('/').split('/').collect();
    for segment in url.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    format!("{server}{}", segments.join("/"))
}
