//! Submodules, each fetched as a repository of its own so that it gets only its own credential.

use super::refs::Naming;
use crate::argocd::Project;
use crate::error::{Context, Error, Result};
use crate::fetch::Fetcher;
use crate::fetch::location::Location;
use crate::git::{Snapshot, Submodule};

const MAX_DEPTH: usize = 10;

impl Fetcher {
    /// Mounts the submodules that a snapshot of the repository at `repo_url` lacks.
    pub(super) fn with_submodules(
        &self,
        snapshot: Snapshot,
        repo_url: &str,
        project: &Project,
    ) -> Result<Snapshot> {
        self.mount_submodules(snapshot, repo_url, repo_url, project, 0)
    }

    /// Mounts one of them.
    pub fn with_submodule(
        &self,
        snapshot: &Snapshot,
        submodule: &Submodule,
        repo_url: &str,
        project: &Project,
    ) -> Result<Snapshot> {
        let files = self.submodule_files(submodule, repo_url, repo_url, project, 0)?;
        snapshot.with_mount(&submodule.path, &files)
    }

    /// `lender` is the repository whose credential may serve a submodule on the same server.
    fn mount_submodules(
        &self,
        mut snapshot: Snapshot,
        repo_url: &str,
        lender: &str,
        project: &Project,
        depth: usize,
    ) -> Result<Snapshot> {
        for submodule in snapshot.submodules()? {
            let files = self.submodule_files(&submodule, repo_url, lender, project, depth)?;
            snapshot = snapshot.with_mount(&submodule.path, &files)?;
        }
        Ok(snapshot)
    }

    fn submodule_files(
        &self,
        submodule: &Submodule,
        repo_url: &str,
        lender: &str,
        project: &Project,
        depth: usize,
    ) -> Result<Snapshot> {
        if depth == MAX_DEPTH {
            return Err(Error::new(format!(
                "submodules nest more than {MAX_DEPTH} deep"
            )));
        }
        let doing = || format!("submodule {}", submodule.path);
        let url = absolute_url(repo_url, &submodule.url);
        let location = Location::parse_git(&url).with_context(doing)?;
        let look_up = || self.credentials.for_nested(&location, lender, project);
        self.fetch_revision(&location, &submodule.commit, Naming::Git, look_up)
            .and_then(|inner| {
                self.mount_submodules(inner.snapshot, &url, lender, project, depth + 1)
            })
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
