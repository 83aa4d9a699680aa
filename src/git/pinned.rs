//! The revisions that apps pin in this repository, as its remote has them now.

use gix::ObjectId;

use super::remote::{self, Listing};
use super::repository::Repository;
use super::snapshot::Snapshot;
use super::transfer::{Transfer, Wanted};
use crate::error::Result;
use crate::report::{Warning, WarningCode};

/// The shortest abbreviation that Argo CD takes for a commit.
const MIN_COMMIT_LENGTH: usize = 7;

/// Whose branches and tags to go by.
#[derive(Clone, Copy)]
pub enum RefSource<'a> {
    /// The clone's, which takes no network.
    Local,
    /// Those of the remote with this URL. Without its answer the clone's stand in, with a warning.
    Remote(&'a str),
}

impl Repository {
    /// The commit and files that a `targetRevision` names, if this clone has or can fetch them.
    pub fn revision(
        &self,
        refs: RefSource<'_>,
        revision: &str,
    ) -> Result<Option<(String, Snapshot)>> {
        let remote = self.remote_of(refs);
        let key = (remote.map(str::to_owned), revision.to_owned());
        self.memo().revisions.get_or_compute(key, || {
            let commit = self.find_revision(remote, revision)?;
            let with_files = |commit: ObjectId| Ok((commit.to_string(), self.snapshot(commit)?));
            commit.map(with_files).transpose()
        })
    }

    pub fn tags(&self, refs: RefSource<'_>) -> Result<Vec<String>> {
        let Some(Ok(listing)) = self
            .remote_of(refs)
            .map(|name| remote::list(self.root(), name))
        else {
            return self.refs().names("refs/tags/");
        };
        let tags = listing
            .commits
            .keys()
            .filter_map(|name| name.strip_prefix("refs/tags/"));
        Ok(tags.map(str::to_owned).collect())
    }

    fn remote_of(&self, refs: RefSource<'_>) -> Option<&str> {
        match refs {
            RefSource::Local => None,
            RefSource::Remote(url) => self.remote_for(url),
        }
    }

    fn find_revision(&self, remote: Option<&str>, revision: &str) -> Result<Option<ObjectId>> {
        if let Ok(commit) = ObjectId::from_hex(revision.as_bytes()) {
            return self.refs().parse(&commit.to_string());
        }
        let Some(remote) = remote else {
            return self
                .local_ref(revision)?
                .map_or_else(|| self.abbreviated(revision), |it| Ok(Some(it)));
        };
        match remote::list(self.root(), remote) {
            Ok(listing) => match remote_ref(&listing, revision) {
                Some((name, commit)) => {
                    Ok(self.has_or_fetches(remote, name, commit).then_some(commit))
                }
                None => self.abbreviated(revision),
            },
            // Git's words are left out of the report, since they can hold the remote's token.
            Err(_) => match self.local_ref(revision)? {
                Some(commit) => {
                    self.store().warn(possibly_stale(remote, revision));
                    Ok(Some(commit))
                }
                None => self.abbreviated(revision),
            },
        }
    }

    fn has_or_fetches(&self, remote: &str, name: &str, commit: ObjectId) -> bool {
        let store = self.store();
        let fetch = || -> Result<()> {
            log::info!("fetching {name} from {remote}, since this clone's copy is out of date");
            let transfer = store.with_repository(|it| Ok(Transfer::new(it, remote)))?;
            for (kind, data) in transfer.fetch(Wanted::Reference(name))? {
                store.write(kind, data)?;
            }
            Ok(())
        };
        store.contains(commit) || (fetch().is_ok() && store.contains(commit))
    }

    /// Argo CD reads the remote, so a remote-tracking branch wins over a tag or a local branch.
    fn local_ref(&self, revision: &str) -> Result<Option<ObjectId>> {
        let branch_tip = |name: &str| Ok(self.branch(name)?.map(|(_, commit)| commit));
        if matches!(revision, "" | "HEAD") {
            return self.default_branch()?.map_or(Ok(None), |b| branch_tip(&b));
        }
        if let Some(branch) = revision.strip_prefix("refs/heads/") {
            return branch_tip(branch);
        }
        if revision.starts_with("refs/") {
            return self.refs().commit(revision);
        }
        let tag = format!("refs/tags/{revision}");
        let remote_branches =
            (self.remotes().iter()).map(|r| format!("refs/remotes/{r}/{revision}"));
        for name in remote_branches.chain([tag, format!("refs/heads/{revision}")]) {
            if let Some(commit) = self.refs().commit(&name)? {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    fn abbreviated(&self, revision: &str) -> Result<Option<ObjectId>> {
        if revision.len() >= MIN_COMMIT_LENGTH && revision.bytes().all(|b| b.is_ascii_hexdigit()) {
            return self.refs().parse(revision);
        }
        Ok(None)
    }
}

fn remote_ref<'a>(listing: &'a Listing, revision: &str) -> Option<(&'a str, ObjectId)> {
    let revision = if revision.is_empty() {
        "HEAD"
    } else {
        revision
    };
    let find = |folder| {
        listing
            .commits
            .get_key_value(&format!("{folder}{revision}"))
    };
    let (name, commit) = ["", "refs/heads/", "refs/tags/", "refs/"]
        .into_iter()
        .find_map(find)?;
    Some((name, *commit))
}

fn possibly_stale(remote: &str, revision: &str) -> Warning {
    let revision = if revision.is_empty() {
        "HEAD"
    } else {
        revision
    };
    let message = format!(
        "{revision} was read from this clone and may be out of date, because {remote} could not be asked"
    );
    Warning::new(WarningCode::StaleRevision, message).with_hint(format!(
        "check that `git ls-remote {remote}` works without a prompt"
    ))
}
