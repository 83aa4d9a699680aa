//! Submodules, each fetched as a repository of its own so that it gets only its own credential.

use super::commits::Commits;
use super::refs::Naming;
use crate::error::{Context, Error, Result};
use crate::fetch::credentials::Parent;
use crate::fetch::failure;
use crate::fetch::location::Location;
use crate::git::{Snapshot, Submodule};

const MAX_DEPTH: usize = 10;

/// `outermost` is the repository whose credential may serve a submodule on the same server.
pub fn mount(
    commits: &Commits,
    mut snapshot: Snapshot,
    repo_url: &str,
    outermost: Parent,
    depth: usize,
) -> Result<Snapshot> {
    for submodule in snapshot.submodules()? {
        let files = files(commits, &submodule, repo_url, outermost, depth)?;
        snapshot = snapshot.with_mount(&submodule.path, &files)?;
    }
    Ok(snapshot)
}

pub fn files(
    commits: &Commits,
    submodule: &Submodule,
    repo_url: &str,
    mut outermost: Parent,
    depth: usize,
) -> Result<Snapshot> {
    if depth == MAX_DEPTH {
        let message = format!("submodules nest more than {MAX_DEPTH} deep");
        return Err(failure::past_limit(Error::new(message)));
    }
    let credentials = &commits.client.credentials;
    let doing = || format!("submodule {}", submodule.path);
    let url = absolute_url(repo_url, &submodule.url);
    let location = Location::parse_git(&url).with_context(doing)?;
    outermost.vouches = outermost.vouches || credentials.may_log_in(&location, outermost.project);
    let look_up = |mode| credentials.for_nested(mode, &location, outermost);
    commits
        .fetch(&location, &submodule.commit, Naming::Git, look_up)
        .and_then(|inner| mount(commits, inner.snapshot, &url, outermost, depth + 1))
        .with_context(doing)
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
