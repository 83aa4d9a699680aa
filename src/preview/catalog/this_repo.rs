//! Which sources follow the change, and the files of those that name this repository.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::change::Change;
use crate::argocd::{Source, repo_url};
use crate::control_plane::ControlPlane;
use crate::error::Result;
use crate::git::{RefSource, Snapshot};
use crate::once::OnceMap;
use crate::render::Checkout;
use crate::side::{Pair, Side};
use crate::versions;

/// A commit's id and its files.
type Commit = (String, Snapshot);

/// The URL of the remote that was asked, the revision and the tag prefix.
type Pin = (Option<String>, String, String);

pub struct ThisRepo {
    pub change: Change,
    /// Those of `change.linked`.
    linked: Vec<ThisRepo>,
    /// The commit that each side's sources resolve to. For the working tree it is HEAD.
    pub commits: Pair<String>,
    default_branch: Option<String>,
    tracked: BTreeSet<String>,
    pinned: OnceMap<Pin, Result<Option<Commit>>>,
    /// The `enableLfs` of each repository Secret, by URL and project, if they can be read.
    lfs: OnceLock<Option<BTreeMap<(String, String), bool>>>,
}

impl ThisRepo {
    /// The default branch stands in for a base that is a commit, or a branch that none of the
    /// `known` pairs of URL and revision follows, as in a stacked pull request.
    pub fn new(change: Change, tracked: &[String], known: &[(&str, &str)]) -> Result<Self> {
        let linked = change.linked.iter().cloned();
        let linked = linked
            .map(|it| Self::new(it, tracked, known))
            .collect::<Result<_>>()?;
        let (default_branch, head) = match &change.repository {
            Some(repository) => (repository.default_branch()?, repository.head_commit()?),
            None => (None, None),
        };
        let named = tracked.iter().chain(change.branches.iter().flatten());
        let mut repo = Self {
            commits: Pair::from_fn(|side| {
                change.sides[side]
                    .commit
                    .clone()
                    .or(head.clone())
                    .unwrap_or_default()
            }),
            tracked: named.map(|it| branch_name(it).to_owned()).collect(),
            change,
            linked,
            default_branch,
            pinned: OnceMap::default(),
            lfs: OnceLock::new(),
        };
        let is_followed = |base: &str| {
            known.iter().any(|(url, revision)| {
                repo.branch(revision) == base && repo.change.is_named_by(url)
            })
        };
        if !repo
            .change
            .branches
            .base
            .as_deref()
            .is_some_and(is_followed)
        {
            repo.tracked.insert(repo.branch("HEAD").to_owned());
        }
        Ok(repo)
    }

    /// This repository, then the linked ones.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.linked)
    }

    /// The linked repository that the URL names, or else this one.
    pub fn of(&self, url: &str) -> &Self {
        let mut linked = self.linked.iter();
        linked.find(|it| it.change.is_named_by(url)).unwrap_or(self)
    }

    pub fn tracks(&self, revision: &str) -> bool {
        self.tracked.contains(self.branch(revision)) || self.tracked.contains(revision)
    }

    pub fn tracked(&self) -> impl Iterator<Item = &str> {
        self.tracked.iter().map(String::as_str)
    }

    pub fn is_followed_by(&self, source: &Source) -> bool {
        self.tracks(&source.target_revision) && self.change.holds(source)
    }

    pub fn is_pinned_by(&self, source: &Source) -> bool {
        !self.tracks(&source.target_revision) && self.change.holds(source)
    }

    /// The source's files if this clone has them: a side, or the revision that it is pinned to.
    /// It takes no network, so a pinned branch or tag may be out of date.
    pub fn checkout(&self, source: &Source, side: Side) -> Result<Option<Checkout>> {
        self.find(source, side, None)
    }

    /// The same, with a pinned branch or tag as the remote has it now.
    pub fn current_checkout(&self, source: &Source, side: Side) -> Result<Option<Checkout>> {
        self.find(source, side, Some(&source.repo_url))
    }

    fn find(&self, source: &Source, side: Side, remote: Option<&str>) -> Result<Option<Checkout>> {
        if !self.change.holds(source) {
            return Ok(None);
        }
        let found = match self.tracks(&source.target_revision) {
            true => Some((
                self.commits[side].clone(),
                self.change.snapshot(side).clone(),
            )),
            false => {
                let key = (
                    remote.map(str::to_owned),
                    source.target_revision.clone(),
                    source.tag_prefix.clone(),
                );
                let refs = remote.map_or(RefSource::Local, RefSource::Remote);
                self.pinned
                    .get_or_compute(key, || self.pinned_revision(source, refs))?
            }
        };
        Ok(found.map(|(revision, snapshot)| Checkout {
            snapshot,
            revision,
            repo_url: source.repo_url.clone(),
        }))
    }

    fn pinned_revision(&self, source: &Source, refs: RefSource<'_>) -> Result<Option<Commit>> {
        let Some(repository) = &self.change.repository else {
            return Ok(None);
        };
        let revision = &source.target_revision;
        let tags = match versions::is_constraint(revision) {
            true => repository.tags(refs)?,
            false => Vec::new(),
        };
        let tag = versions::tag_for(
            revision,
            &source.tag_prefix,
            tags.iter().map(String::as_str),
        );
        repository.revision(refs, tag.as_ref().unwrap_or(revision))
    }

    /// Whether Argo CD has `enableLfs` for this URL and project, if that can be known.
    pub fn enables_lfs(&self, plane: &dyn ControlPlane, url: &str, project: &str) -> Option<bool> {
        let settings = self.lfs.get_or_init(|| {
            let secrets = plane.credentials()?.repositories().ok()?;
            // Of several for one URL and project, the first counts.
            let repositories = secrets.iter().rev().filter(|it| !it.is_template);
            let settings = repositories.map(|it| {
                (
                    (repo_url::normalize(&it.url), it.project.clone()),
                    it.flag("enableLfs"),
                )
            });
            Some(settings.collect())
        });
        let settings = settings.as_ref()?;
        let of = |project: &str| settings.get(&(repo_url::normalize(url), project.to_owned()));
        Some(of(project).or_else(|| of("")) == Some(&true))
    }

    /// The branch that a `targetRevision` names.
    fn branch<'a>(&'a self, revision: &'a str) -> &'a str {
        match revision {
            "" | "HEAD" => self
                .default_branch
                .as_deref()
                .or(self.change.branches.base.as_deref())
                .unwrap_or("HEAD"),
            named => branch_name(named),
        }
    }
}

fn branch_name(revision: &str) -> &str {
    revision.strip_prefix("refs/heads/").unwrap_or(revision)
}
