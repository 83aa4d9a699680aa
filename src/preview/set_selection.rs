//! Whether the change reaches an ApplicationSet, by what its generators read.

use std::collections::BTreeSet;

use super::engine::Engine;
use super::evaluate::Pass;
use super::outcome::{Outcome, Reason};
use crate::appset::{ApplicationSet, GitRead, Reads};
use crate::error::Result;
use crate::report::{Finding, FindingCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

pub struct Selection {
    /// Its generators may yield other things on each side.
    pub may_differ: bool,
    /// The change adds or removes projects or clusters, which its apps may name.
    pub validity_may_differ: bool,
}

/// Adds to the outcome's reasons and findings.
pub fn select(
    pass: Pass<'_>,
    sets: &Pair<Option<Result<ApplicationSet>>>,
    outcome: &mut Outcome,
) -> Selection {
    let Pair { base, target } = pass.registries;
    let other_clusters = base.has_other_clusters_than(target);
    let other_projects = base.has_other_projects_than(target);
    let is_edited = outcome.plan.definition.is_edited();
    let sides = sets.iter().rev().take(if is_edited { 2 } else { 1 });
    let reads: Vec<_> = sides.flatten().flatten().map(Reads::of).collect();

    let mut files = BTreeSet::new();
    for git in reads.iter().flat_map(|reads| &reads.git) {
        files.extend(followed_files(pass.engine, git, outcome));
    }
    let mut reasons: Vec<_> = files
        .into_iter()
        .map(|path| Reason::Files(vec![path]))
        .collect();
    if other_clusters && reads.iter().any(|reads| reads.clusters) {
        reasons.push(Reason::Other("a cluster Secret changed".to_owned()));
    }
    let may_differ = is_edited || !reasons.is_empty();
    reasons.retain(|reason| !outcome.reasons.contains(reason));
    outcome.reasons.append(&mut reasons);
    // Asking a git host's API on the mere chance would slow every such change down.
    let is_at_hand = outcome.is_selected() || reads.iter().all(|reads| !reads.apis);
    Selection {
        may_differ,
        validity_may_differ: (other_clusters || other_projects) && is_at_hand,
    }
}

/// The changed files that a git generator sees change. Those that it reads pinned are a finding.
fn followed_files(engine: &Engine, git: &GitRead, outcome: &mut Outcome) -> Vec<String> {
    let repo = &engine.repo;
    if repo.changed.is_empty() || git.repo_url().is_some_and(|url| !repo.is_named_by(url)) {
        return Vec::new();
    }
    let trees = [repo.snapshot(Side::Base), repo.snapshot(Side::Target)];
    let reached = git.reached_by(&repo.changed, trees, &engine.settings);
    // When in doubt, select: expanding the set then reports what is wrong.
    let files = reached.map_or_else(|_| repo.changed.clone(), Vec::from_iter);
    let Some(revision) = git.revision().filter(|revision| !repo.tracks(revision)) else {
        return files;
    };
    if !files.is_empty() && git.repo_url().is_some() {
        let revision = if revision.is_empty() {
            "HEAD"
        } else {
            revision
        };
        let message = format!(
            "its git generator reads {} at {revision}, which this change does not move",
            some_of(&files)
        );
        outcome
            .findings
            .push(Finding::new(FindingCode::Pinned, message));
    }
    Vec::new()
}
