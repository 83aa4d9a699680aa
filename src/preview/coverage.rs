//! Checks that "no changes" would not just mean "wrong cluster", "wrong fork" or "wrong name".

use std::collections::{BTreeMap, BTreeSet};

use super::catalog::repo_references;
use super::control_plane::edited_settings_warning;
use super::definition::Definer;
use super::engine::{Engine, Scope, Settled};
use super::outcome::{Outcome, Plan};
use super::registry;
use super::this_repo::ThisRepo;
use crate::argocd::glob::Glob;
use crate::argocd::repo_url;
use crate::error::{Error, Result};
use crate::report::AppKind;
use crate::side::Side;
use crate::wording::{count, some_of};

const URLS_NAMED: usize = 10;

/// Fails where the answer would mislead, and otherwise returns all that weakens it.
pub fn check(engine: &Engine, settled: &Settled) -> Result<Vec<String>> {
    let outcomes = &settled.outcomes;
    engine
        .options
        .filter
        .check_names(outcomes.iter().map(|outcome| &outcome.plan.id))?;
    let mut warnings = settled.warnings.clone();
    if engine.options.scope != Scope::All || outcomes.is_empty() {
        warnings.extend(check_repo(engine, outcomes)?);
    }
    if engine.options.filter.has_conditions() && !outcomes.iter().any(|outcome| outcome.plan.wanted)
    {
        warnings.push("no known app matches --selector and --project".to_owned());
    }
    if !engine
        .repo
        .snapshot(Side::Target)
        .out_of_bounds_symlinks()?
        .is_empty()
        && !engine.refused_links.is_empty()
    {
        let links = some_of(&engine.refused_links);
        warnings.push(format!("Argo CD refuses a whole repository in which a symlink leads outside it, as {links} does"));
    }
    warnings.extend(unlisted_parents(engine));
    warnings.extend(passed_over(engine, outcomes));
    warnings.extend(unused_settings(engine, outcomes));
    warnings.extend(
        outcomes
            .iter()
            .flat_map(|outcome| outcome.warnings.iter().cloned()),
    );
    warnings.extend(skipped_for_plugins(outcomes));
    warnings.extend(outcomes.iter().filter_map(|it| unwatched(engine, it)));
    warnings.extend(outcomes.iter().flat_map(edited_settings));
    warnings.extend(
        engine
            .repo
            .snapshot(Side::Target)
            .warnings()
            .iter()
            .map(ToString::to_string),
    );
    // A search of the whole repository for apps did go without them.
    if engine.cluster.is_some() || !engine.options.app_paths.is_empty() {
        engine.fetched_submodules.drop_warnings(&mut warnings);
    }
    Ok(warnings)
}

fn references<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> BTreeSet<(&'a str, &'a str)> {
    let manifests = outcomes.flat_map(|outcome| outcome.plan.definition.manifests.iter().flatten());
    manifests.flat_map(repo_references).collect()
}

fn check_repo(engine: &Engine, outcomes: &[Outcome]) -> Result<Option<String>> {
    let repo = &engine.repo;
    // A new file cannot vouch that this is the right cluster.
    let is_presumed = |outcome: &&Outcome| {
        engine.cluster.is_some()
            && outcome.plan.listed.is_none()
            && outcome.plan.definition.is_edited()
    };
    let seen = references(outcomes.iter().filter(|outcome| !is_presumed(outcome)));
    if seen.iter().any(|(url, _)| repo.is_named_by(url)) {
        return Ok(unfollowed(repo, &seen));
    }
    let error = unknown_repo(engine, &seen);
    // A repository may hold nothing but Applications of published charts.
    let edits_app = |outcome: &Outcome| {
        matches!(outcome.plan.definition.definer, Definer::File(_))
            && outcome.plan.definition.is_edited()
    };
    match outcomes.iter().any(edits_app) {
        true if seen.is_empty()
            || engine
                .repo
                .changed
                .iter()
                .all(|path| engine.apps_by_file.contains_key(path)) =>
        {
            Ok(None)
        }
        true => Ok(Some(error.message)),
        false => Err(error),
    }
}

/// Says so if the apps that name this repository all follow something other than the change.
pub fn unfollowed(repo: &ThisRepo, seen: &BTreeSet<(&str, &str)>) -> Option<String> {
    let ours = seen.iter().filter(|(url, _)| repo.is_named_by(url));
    let revisions: BTreeSet<&str> = ours
        .map(|&(_, revision)| {
            if revision.is_empty() {
                "HEAD"
            } else {
                revision
            }
        })
        .collect();
    if revisions
        .iter()
        .any(|revision| repo.tracks(revision) || revision.contains("{{"))
    {
        return None;
    }
    Some(format!(
        "no app follows {}: the apps of this repository follow {}; name another with --base or --track",
        repo.tracked().collect::<Vec<_>>().join(" or "),
        some_of(&Vec::from_iter(revisions)),
    ))
}

pub fn unknown_repo(engine: &Engine, seen: &BTreeSet<(&str, &str)>) -> Error {
    let own: BTreeSet<_> = engine
        .repo
        .urls
        .iter()
        .map(|url| repo_url::without_credentials(url))
        .collect();
    let own = match own.is_empty() {
        true => "it has no remote".to_owned(),
        false => Vec::from_iter(own).join(", "),
    };
    let mut lines: Vec<_> = seen
        .iter()
        .take(URLS_NAMED)
        .map(|(url, revision)| {
            format!(
                "\n  {} at {}",
                repo_url::without_credentials(url),
                if revision.is_empty() {
                    "HEAD"
                } else {
                    revision
                }
            )
        })
        .collect();
    lines.extend(
        seen.len()
            .checked_sub(URLS_NAMED + 1)
            .map(|rest| format!("\n  and {} more", rest + 1)),
    );
    let (place, remedy) = match &engine.cluster {
        Some(cluster) if engine.options.app_paths.is_empty() => (
            format!("in {}", cluster.context().unwrap_or(cluster.server())),
            "choose another cluster with --context",
        ),
        _ => ("in the files".to_owned(), "name the root apps with --apps"),
    };
    let seen = match lines.is_empty() {
        true => "there are none".to_owned(),
        false => format!("they name:{}", lines.concat()),
    };
    Error::new(format!(
        "no Application or ApplicationSet {place} names this repository ({own}); {seen}"
    ))
    .with_hint(format!(
        "{remedy}, or give the URL that the apps use with --repo-url"
    ))
}

fn unlisted_parents(engine: &Engine) -> Option<String> {
    let parents = engine.catalog.unlisted_parents.iter();
    let names: Vec<_> = parents.map(ToString::to_string).collect();
    (!names.is_empty()).then(|| {
        format!(
            "some apps are managed from a namespace that was not listed, by {}, so a change to \
             their specs may be missed; add it to --application-namespaces",
            some_of(&names)
        )
    })
}

fn passed_over(engine: &Engine, outcomes: &[Outcome]) -> Vec<String> {
    let rendered: BTreeSet<&String> = outcomes
        .iter()
        .flat_map(|outcome| &outcome.rendered_files)
        .map(|(path, _)| path)
        .collect();
    let notes = engine
        .catalog
        .passed_over
        .iter()
        .filter(|(path, _)| !rendered.contains(path));
    notes.map(|(_, note)| note.clone()).collect()
}

fn unused_settings(engine: &Engine, outcomes: &[Outcome]) -> Option<String> {
    let is_read = |path: &&String| {
        let mut reasons = outcomes.iter().flat_map(|outcome| &outcome.reasons);
        reasons.any(|reason| reason.summary() == *path)
    };
    let paths = engine.catalog.unused_settings.iter();
    let unread: Vec<_> = paths.filter(|path| !is_read(path)).collect();
    (!unread.is_empty()).then(|| {
        format!(
            "no app renders the projects or cluster Secrets in {}, so the cluster's copies were \
             used instead; --no-cluster uses the files",
            some_of(&unread)
        )
    })
}

/// A new Application outside Argo CD's namespace does nothing, unless its own is enabled.
fn unwatched(engine: &Engine, outcome: &Outcome) -> Option<String> {
    let Plan { id, definition, .. } = &outcome.plan;
    let is_new_here = definition.manifests.base.is_none() && !definition.is_abroad;
    let mut listed = engine.catalog.listed.keys();
    let enables = |entry: &String| Glob::namespace(entry).matches(&id.namespace);
    let is_unwatched = is_new_here
        && id.kind == AppKind::Application
        && engine.cluster.is_some()
        && id.namespace != engine.settings.namespace
        && !engine.settings.application_namespaces().iter().any(enables)
        && listed.all(|other| other.namespace != id.namespace);
    (is_unwatched && outcome.plan.wanted).then(|| {
        format!(
            "{id} is outside Argo CD's namespace {}, and application.namespaces does not enable its own, \
             so Argo CD may ignore it",
            engine.settings.namespace
        )
    })
}

fn skipped_for_plugins(outcomes: &[Outcome]) -> Vec<String> {
    let mut apps = BTreeMap::<&str, Vec<&str>>::new();
    for outcome in outcomes {
        if let Some(plugin) = &outcome.skipped_for {
            apps.entry(plugin).or_default().push(&outcome.plan.id.name);
        }
    }
    let warning = |(plugin, names): (&str, Vec<&str>)| {
        format!(
            "{plugin} can read any changed file, but may not run, so there is no preview of {}: {}; \
             allow it with --plugin FILE or --allow-exec",
            count(names.len(), "app"),
            names.join(", ")
        )
    };
    apps.into_iter().map(warning).collect()
}

fn edited_settings(outcome: &Outcome) -> Vec<String> {
    let data = |side, name| {
        let mut objects = outcome.settings[side].iter();
        objects
            .find(|object| registry::is_config_map(object) && object.name() == name)
            .map(|object| &object.value()["data"])
    };
    let names = [registry::CONFIG_MAP, registry::PARAMS_CONFIG_MAP].into_iter();
    names
        .filter(|name| data(Side::Base, *name) != data(Side::Target, *name))
        .map(edited_settings_warning)
        .collect()
}
