//! The repository that is previewed, and which sources follow its change.

use std::collections::BTreeSet;

use crate::argocd::{Source, SourceOrigin, repo_url};
use crate::error::Result;
use crate::git::{self, Repository, Sides, Snapshot};
use crate::once::OnceMap;
use crate::render::Checkout;
use crate::report::Revision;
use crate::side::{Pair, Side};
use crate::versions::{Constraint, highest_matching};

/// What the user says about the repository beyond what git knows.
#[derive(Clone, Debug, Default)]
pub struct RepoOptions {
    pub urls: Vec<String>,
    pub tracked: Vec<String>,
}

/// A commit's id and its files.
type Commit = (String, Snapshot);

pub struct ThisRepo {
    /// `None` outside a checkout, where `generate` can still read a file.
    pub repository: Option<Repository>,
    pub sides: Pair<git::Side>,
    /// The files that differ between the sides, sorted.
    pub changed: Vec<String>,
    pub warnings: Vec<String>,
    pub urls: Vec<String>,
    identities: BTreeSet<String>,
    /// The commit that each side's sources resolve to. For the working tree it is HEAD.
    commits: Pair<String>,
    base_branch: Option<String>,
    default_branch: Option<String>,
    tracked: BTreeSet<String>,
    /// By revision and tag prefix.
    pinned: OnceMap<(String, String), Result<Option<Commit>>>,
}

impl ThisRepo {
    pub fn new(
        repository: Option<Repository>,
        sides: Sides,
        options: &RepoOptions,
    ) -> Result<Self> {
        let mut urls = options.urls.clone();
        let (mut default_branch, mut head) = (None, None);
        if let Some(repository) = &repository {
            urls.extend(repository.remote_urls());
            default_branch = repository.default_branch()?;
            head = repository.head_commit()?;
        }
        let named = options
            .tracked
            .iter()
            .chain(&sides.base_branch)
            .chain(&sides.target_branch);
        let commit = |side: &git::Side| side.commit.clone().or(head.clone()).unwrap_or_default();
        Ok(Self {
            repository,
            changed: sides.base.snapshot.changed_paths(&sides.target.snapshot)?,
            identities: urls.iter().map(|url| repo_url::identity(url)).collect(),
            urls,
            commits: Pair {
                base: commit(&sides.base),
                target: commit(&sides.target),
            },
            tracked: named
                .map(|revision| branch_name(revision).to_owned())
                .collect(),
            base_branch: sides.base_branch,
            default_branch,
            sides: Pair {
                base: sides.base,
                target: sides.target,
            },
            warnings: sides.warnings.iter().map(ToString::to_string).collect(),
            pinned: OnceMap::default(),
        })
    }

    /// Stands in outside a checkout: it has no files, and no URL names it.
    pub fn absent() -> Result<Self> {
        let side = git::Side {
            label: String::new(),
            commit: None,
            snapshot: Snapshot::from_files(std::iter::empty::<(&str, &str)>())?,
        };
        let sides = Sides {
            base: side.clone(),
            target: side,
            base_branch: None,
            target_branch: None,
            warnings: Vec::new(),
        };
        Self::new(None, sides, &RepoOptions::default())
    }

    /// Lets the default branch stand in for a base that is a commit, or a branch that none of the
    /// known `(URL, revision)` pairs follows, as in a stacked pull request.
    pub fn settle_base<'a>(&mut self, mut known: impl Iterator<Item = (&'a str, &'a str)>) {
        let base = self.base_branch.as_deref();
        let followed = base.is_some()
            && known.any(|(url, revision)| {
                Some(self.branch(revision)) == base && self.is_named_by(url)
            });
        if !followed {
            self.tracked.insert(self.branch("HEAD").to_owned());
        }
    }

    pub fn snapshot(&self, side: Side) -> &Snapshot {
        &self.sides[side].snapshot
    }

    pub fn revision(&self, side: Side) -> Revision {
        Revision {
            reference: self.sides[side].label.clone(),
            commit: self.sides[side].commit.clone(),
        }
    }

    pub fn is_named_by(&self, url: &str) -> bool {
        self.identities.contains(&repo_url::identity(url))
    }

    pub fn tracks(&self, revision: &str) -> bool {
        self.tracked.contains(self.branch(revision)) || self.tracked.contains(revision)
    }

    pub fn tracked(&self) -> impl Iterator<Item = &str> {
        self.tracked.iter().map(String::as_str)
    }

    pub fn holds(&self, source: &Source) -> bool {
        source.origin() == SourceOrigin::Git && self.is_named_by(&source.repo_url)
    }

    pub fn is_followed_by(&self, source: &Source) -> bool {
        self.tracks(&source.target_revision) && self.holds(source)
    }

    /// The out-of-bounds symlinks of one side, where the other side has none.
    pub fn decisive_links(&self) -> Result<Vec<String>> {
        let links = |side| self.snapshot(side).out_of_bounds_symlinks();
        let (base, target) = (links(Side::Base)?, links(Side::Target)?);
        Ok(match (base.is_empty(), target.is_empty()) {
            (true, _) => target,
            (false, true) => base,
            (false, false) => Vec::new(),
        })
    }

    /// The source's files if this clone has them: a side, or the revision that it is pinned to.
    pub fn checkout(&self, source: &Source, side: Side) -> Result<Option<Checkout>> {
        if !self.holds(source) {
            return Ok(None);
        }
        let found = match self.tracks(&source.target_revision) {
            true => Some((self.commits[side].clone(), self.snapshot(side).clone())),
            false => {
                let key = (source.target_revision.clone(), source.tag_prefix.clone());
                self.pinned
                    .get_or_compute(key, || self.pinned_revision(source))?
            }
        };
        Ok(found.map(|(revision, snapshot)| Checkout {
            snapshot,
            revision,
            repo_url: source.repo_url.clone(),
        }))
    }

    fn pinned_revision(&self, source: &Source) -> Result<Option<Commit>> {
        let Some(repository) = &self.repository else {
            return Ok(None);
        };
        if let Some(found) = repository.revision(&source.target_revision)? {
            return Ok(Some(found));
        }
        let prefix = source.tag_prefix.as_str();
        let range = source
            .target_revision
            .strip_prefix(prefix)
            .unwrap_or(&source.target_revision);
        let Ok(constraint) = Constraint::parse(range) else {
            return Ok(None);
        };
        let tags = repository.tags()?;
        match highest_matching(
            &constraint,
            tags.iter().filter_map(|tag| tag.strip_prefix(prefix)),
        ) {
            Some(version) => repository.revision(&format!("{prefix}{version}")),
            None => Ok(None),
        }
    }

    /// The branch that a `targetRevision` names.
    fn branch<'a>(&'a self, revision: &'a str) -> &'a str {
        match revision {
            "" | "HEAD" => self
                .default_branch
                .as_deref()
                .or(self.base_branch.as_deref())
                .unwrap_or("HEAD"),
            named => branch_name(named),
        }
    }
}

fn branch_name(revision: &str) -> &str {
    revision.strip_prefix("refs/heads/").unwrap_or(revision)
}
