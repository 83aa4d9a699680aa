//! The two trees to compare, chosen to answer "what happens if I merge this now?".

use std::sync::Arc;

use gix::ObjectId;

use super::entry::EntryKind;
use super::merge::Merge;
use super::mount::Contents;
use super::repository::Repository;
use super::snapshot::{Change, Snapshot};
use super::submodules::HOW_TO_GET;
use crate::error::{Context, Error, Result};
use crate::report::{Hides, Warning, WarningCode};
use crate::wording;

const WORKING_TREE: &str = "working tree";
const CONFLICTS_NAMED: usize = 5;

/// One end of the comparison, with its files.
#[derive(Clone, Debug)]
pub struct Tip {
    /// What the report calls it: `origin/main`, `working tree`, or the revision as typed.
    pub label: String,
    /// `None` for the working tree.
    pub commit: Option<String>,
    pub snapshot: Snapshot,
}

#[derive(Clone, Debug)]
pub struct Sides {
    pub base: Tip,
    pub target: Tip,
    /// The branch that the base names, without its remote; `None` for a commit or tag.
    pub base_branch: Option<String>,
    /// The `--target` branch, or else the one that is checked out.
    pub target_branch: Option<String>,
    /// What weakens the comparison. Reads may add more: see [`Snapshot::warnings`].
    pub warnings: Vec<Warning>,
}

/// One end of the comparison as the user named it, before merging and mounting.
struct Named {
    label: String,
    branch: Option<String>,
    /// For the working tree, HEAD.
    commit: Option<ObjectId>,
    tree: Snapshot,
    contents: Contents,
}

impl Tip {
    /// The base's files as they are committed, without looking at the target. `None` is
    /// the default branch.
    pub fn base(repository: &Repository, revision: Option<&str>) -> Result<Self> {
        let base = Named::base(repository, revision)?;
        Ok(Self {
            label: base.label,
            commit: base.commit.map(|commit| commit.to_string()),
            snapshot: base.tree,
        })
    }

    /// The target by itself, for commands that need no base. `None` is the working tree.
    pub fn target(repository: &Repository, revision: Option<&str>) -> Result<Self> {
        Named::target(repository, revision)?.into_tip(repository)
    }
}

impl Sides {
    /// `base` defaults to the default branch, and `target` to the working tree.
    ///
    /// A target that is behind the base is merged with it in memory. On a conflict, or with
    /// `no_merge`, the base side is their merge base instead.
    pub fn resolve(
        repository: &Repository,
        base: Option<&str>,
        target: Option<&str>,
        no_merge: bool,
    ) -> Result<Self> {
        let is_base_named = base.is_some();
        let mut base = Named::base(repository, base)?;
        let mut target = Named::target(repository, target)?;
        let mut warnings = Vec::from_iter(reconcile(repository, &mut base, &mut target, no_merge)?);

        let (base_branch, target_branch) = (base.branch.take(), target.branch.take());
        if !is_base_named || base_branch.is_some() {
            warnings.extend(
                repository.doubt_of_default(base_branch.as_deref().filter(|_| is_base_named))?,
            );
        }
        base.tree = base.tree.within_limits()?;
        target.tree.baseline = Some(Arc::new(base.tree.clone()));
        let (mut base, mut target) = (base.into_tip(repository)?, target.into_tip(repository)?);
        let changes = base.snapshot.changes(&target.snapshot)?;
        warnings.extend(changes.iter().filter_map(unseen_submodule_change));
        base.snapshot = base.snapshot.doubting_filters(&changes)?;
        target.snapshot = target.snapshot.doubting_filters(&changes)?;
        Ok(Self {
            base,
            target,
            base_branch,
            target_branch,
            warnings,
        })
    }
}

/// Takes the base's own progress out of the comparison, by moving one tip. Returns a warning.
fn reconcile(
    repository: &Repository,
    base: &mut Named,
    target: &mut Named,
    no_merge: bool,
) -> Result<Option<Warning>> {
    let (Some(base_commit), Some(target_commit)) = (base.commit, target.commit) else {
        return Err(no_commits());
    };
    let mut heads = vec![target_commit];
    if target.contents == Contents::CheckedOut {
        heads.extend(repository.merge_heads());
    }
    let merge_bases = repository.merge_bases(base_commit, &heads)?;
    let Some(&merge_base) = merge_bases.first() else {
        return Err(no_merge_base(repository, base, target));
    };
    if merge_bases.contains(&base_commit) {
        return Ok(None);
    }

    let mut warning = None;
    if !no_merge {
        let merge = repository
            .merge(&merge_bases, &base.tree, &target.tree)
            .with_context(|| format!("cannot merge {} into {}", target.label, base.label))
            .map_err(|error| error.or_hint("pass --no-merge to compare with the merge base"))?;
        match merge {
            Merge::Clean(merged) => {
                log::info!("merged {} into {} in memory", target.label, base.label);
                target.tree = merged;
                return Ok(None);
            }
            Merge::Conflict(paths) => warning = Some(conflict_warning(base, target, &paths)),
        }
    }
    base.commit = Some(merge_base);
    base.tree = repository.tree(merge_base)?;
    Ok(warning)
}

impl Named {
    fn base(repository: &Repository, revision: Option<&str>) -> Result<Self> {
        if let Some(revision) = revision {
            return Self::parse(repository, revision, "--base");
        }
        if let Some(name) = repository.default_branch()? {
            let Some((label, commit)) = repository.branch(&name)? else {
                let fetch = fetch_command(repository, &name);
                return Err(Error::new(format!(
                    "the default branch, {name}, is not in this clone"
                ))
                .with_hint(format!("run `{fetch}`, or name another base with --base")));
            };
            return Self::at(repository, label, Some(name), commit);
        }
        if repository.refs().head()?.is_none() {
            return Err(no_commits());
        }
        Err(Error::new(
            "cannot tell which branch to compare with: this clone has no default branch, main or master",
        )
        .with_hint(format!(
            "name it with --base; if it is not fetched yet, run `{}`",
            fetch_command(repository, "BRANCH")
        )))
    }

    fn target(repository: &Repository, revision: Option<&str>) -> Result<Self> {
        if let Some(revision) = revision {
            return Self::parse(repository, revision, "--target");
        }
        let head = repository.refs().head()?;
        Ok(Self {
            label: WORKING_TREE.to_owned(),
            branch: repository.current_branch()?,
            commit: head,
            tree: repository.working_tree(head)?,
            contents: Contents::CheckedOut,
        })
    }

    fn parse(repository: &Repository, revision: &str, flag: &str) -> Result<Self> {
        if let Some(commit) = repository.refs().parse(revision)? {
            let branch = branch_named_by(repository, revision)?;
            return Self::at(repository, revision.to_owned(), branch, commit);
        }
        // A CI checkout has `origin/main` but no `main`.
        let name = revision.strip_prefix("refs/heads/").unwrap_or(revision);
        if let Some((label, commit)) = repository.branch(name)? {
            return Self::at(repository, label, Some(name.to_owned()), commit);
        }
        if repository.refs().head()?.is_none() {
            return Err(no_commits());
        }
        let fetch = fetch_command(repository, without_remote(repository, name).unwrap_or(name));
        let (place, remedy) = if repository.is_shallow() {
            ("this shallow clone", "deepen the clone")
        } else {
            ("this clone", "fetch it")
        };
        Err(Error::new(format!(
            "{flag} {revision} is not a branch, tag or commit in {place}"
        ))
        .with_hint(format!("check the spelling, or {remedy}: `{fetch}`")))
    }

    fn at(
        repository: &Repository,
        label: String,
        branch: Option<String>,
        commit: ObjectId,
    ) -> Result<Self> {
        Ok(Self {
            label,
            branch,
            commit: Some(commit),
            tree: repository.tree(commit)?,
            contents: Contents::Committed,
        })
    }

    fn into_tip(self, repository: &Repository) -> Result<Tip> {
        let commit = self.commit.filter(|_| self.contents == Contents::Committed);
        Ok(Tip {
            label: self.label,
            commit: commit.map(|commit| commit.to_string()),
            snapshot: repository.check_out(&self.tree, self.contents)?,
        })
    }
}

fn branch_named_by(repository: &Repository, revision: &str) -> Result<Option<String>> {
    if matches!(revision, "HEAD" | "@") {
        return repository.current_branch();
    }
    let refs = repository.refs();
    let short = revision.strip_prefix("refs/").unwrap_or(revision);
    let local = short.strip_prefix("heads/").unwrap_or(short);
    if refs.commit(&format!("refs/heads/{local}"))?.is_some() {
        return Ok(Some(local.to_owned()));
    }
    let remote = short.strip_prefix("remotes/").unwrap_or(short);
    let name = without_remote(repository, remote);
    if name == Some("HEAD") || repository.remotes().iter().any(|known| known == remote) {
        return repository.default_branch();
    }
    let exists = refs.commit(&format!("refs/remotes/{remote}"))?.is_some();
    let name = name.or_else(|| Some(remote.split_once('/')?.1));
    Ok(name.filter(|_| exists).map(str::to_owned))
}

fn without_remote<'a>(repository: &Repository, name: &'a str) -> Option<&'a str> {
    let mut remotes = repository.remotes().iter();
    remotes.find_map(|remote| name.strip_prefix(remote.as_str())?.strip_prefix('/'))
}

fn unseen_submodule_change(change: &Change) -> Option<Warning> {
    let mut versions = [change.old, change.new].into_iter().flatten();
    versions.find(|entry| entry.kind == EntryKind::Submodule)?;
    let path = &change.path;
    let message = format!("the submodule {path} changes, but its commit is not in this clone");
    let warning = Warning::new(WarningCode::Submodule, message).with_hint(HOW_TO_GET);
    Some(warning.hiding(Hides::Differences).at(path))
}

fn conflict_warning(base: &Named, target: &Named, paths: &[String]) -> Warning {
    let named = wording::list(paths, CONFLICTS_NAMED);
    let (base, target) = (&base.label, &target.label);
    let message = format!(
        "{target} conflicts with {base} in {named}, so it is compared with their merge base"
    );
    Warning::new(WarningCode::Sides, message).with_hint(format!(
        "merge or rebase on {base} to see what will really change"
    ))
}

fn no_commits() -> Error {
    Error::new("the current branch has no commits yet, so there is nothing to compare with")
        .with_hint("commit the starting point first, or use `render` to see the manifests")
}

fn no_merge_base(repository: &Repository, base: &Named, target: &Named) -> Error {
    let message = format!("{} and {} have no merge base", base.label, target.label);
    if repository.is_shallow() {
        Error::new(format!("{message} in this shallow clone")).with_hint(format!(
            "deepen it with `git fetch --unshallow {}` (in GitHub Actions, set `fetch-depth: 0`)",
            repository.main_remote()
        ))
    } else {
        Error::new(format!("{message}: their histories are unrelated"))
            .with_hint("name the branch that this change will be merged into with --base")
    }
}

/// Spells out the refspec, since a single-branch clone would not keep the branch otherwise.
fn fetch_command(repository: &Repository, revision: &str) -> String {
    let remote = repository.main_remote();
    let deepen = if repository.is_shallow() {
        " --unshallow"
    } else {
        ""
    };
    let is_commit = revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_commit || gix::refs::PartialName::try_from(revision).is_err() {
        return format!("git fetch{deepen} {remote}");
    }
    format!("git fetch{deepen} {remote} {revision}:refs/remotes/{remote}/{revision}")
}
