//! Checks that "no changes" would not just mean "wrong cluster", "wrong fork" or "wrong branch".

use std::collections::BTreeSet;

use crate::argocd::glob::Glob;
use crate::argocd::repo_url;
use crate::error::{Error, Result};
use crate::preview::catalog::{Manager, ThisRepo, repo_references};
use crate::preview::evaluate::{Engine, Outcome, Scope};
use crate::preview::graph::Plan;
use crate::report::{AppKind, Hides, Warning, WarningCode};
use crate::side::Side;
use crate::wording::some_of;

const URLS_NAMED: usize = 10;

/// Pairs of a URL and a revision.
type References<'a> = BTreeSet<(&'a str, &'a str)>;

pub(super) fn check(engine: &Engine, outcomes: &[Outcome]) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    if engine.options.scope != Scope::All || outcomes.is_empty() {
        warnings.extend(check_repo(engine, outcomes)?);
    }
    let links = &engine.setup.decisive_links;
    if !links.is_empty()
        && !engine
            .change()
            .snapshot(Side::Target)
            .out_of_bounds_symlinks()?
            .is_empty()
    {
        let message = format!(
            "Argo CD refuses a whole repository in which a symlink leads outside it, as {} does",
            some_of(links)
        );
        warnings.push(Warning::new(WarningCode::Sides, message));
    }
    Ok(warnings)
}

fn check_repo(engine: &Engine, outcomes: &[Outcome]) -> Result<Option<Warning>> {
    let plans = || outcomes.iter().map(|it| &it.plan);
    // A new file cannot vouch that this is the right cluster.
    let vouches = |plan: &&Plan| {
        engine
            .plane
            .apps()
            .is_none_or(|listed| listed.contains_key(&plan.id) || !plan.definition.is_edited())
    };
    let seen = References::from_iter(
        plans()
            .filter(vouches)
            .flat_map(|it| it.definition.objects())
            .flat_map(repo_references),
    );
    if seen.iter().any(|(url, _)| engine.change().is_named_by(url)) {
        return Ok(unfollowed(&engine.repo, &seen));
    }
    let error = unknown_repo(engine, &seen);
    // A repository may hold nothing but Applications of published charts.
    if !plans().any(|it| it.definition.manager.file().is_some() && it.definition.is_edited()) {
        return Err(error);
    }
    let warning =
        Warning::new(WarningCode::UnknownRepository, error.message).hiding(Hides::UnreadFiles);
    let has_other_files = engine
        .change()
        .files
        .iter()
        .any(|path| !engine.catalog.apps_by_file.contains_key(path));
    Ok((has_other_files && !seen.is_empty()).then_some(Warning {
        hint: error.hint,
        ..warning
    }))
}

/// Says so if the apps that name this repository all follow something other than the change.
pub fn unfollowed(repo: &ThisRepo, seen: &References<'_>) -> Option<Warning> {
    let ours = seen.iter().filter(|(url, _)| repo.change.is_named_by(url));
    let revisions = Vec::from_iter(BTreeSet::from_iter(ours.map(|(_, revision)| *revision)));
    if revisions
        .iter()
        .any(|it| repo.tracks(it) || it.contains("{{"))
    {
        return None;
    }
    let tracked = Vec::from_iter(repo.tracked()).join(" or ");
    let message = format!(
        "no app follows {tracked}: the apps of this repository follow {}",
        some_of(&revisions)
    );
    Some(
        Warning::new(WarningCode::UnknownRepository, message)
            .with_hint("name another with --base or --track"),
    )
}

pub fn unknown_repo(engine: &Engine, seen: &References<'_>) -> Error {
    let own = BTreeSet::from_iter(
        engine
            .change()
            .urls
            .iter()
            .map(|url| repo_url::without_credentials(url)),
    );
    let own = match own.is_empty() {
        true => "it has no remote".to_owned(),
        false => Vec::from_iter(own).join(", "),
    };
    let line = |(url, revision): &(&str, &str)| {
        format!("\n  {} at {revision}", repo_url::without_credentials(url))
    };
    let mut lines = String::from_iter(seen.iter().take(URLS_NAMED).map(line));
    if seen.len() > URLS_NAMED {
        lines += &format!("\n  and {} more", seen.len() - URLS_NAMED);
    }
    let (place, remedy) = match engine.lists_apps() {
        true => (engine.plane.name(), "choose another cluster with --context"),
        false => ("the files", "name the root apps with --apps"),
    };
    let seen = match seen.is_empty() {
        true => "there are none".to_owned(),
        false => format!("they name:{lines}"),
    };
    Error::new(format!(
        "no Application or ApplicationSet in {place} names this repository ({own}); {seen}"
    ))
    .with_hint(format!(
        "{remedy}, or give the URL that the apps use with --repo-url"
    ))
}

/// A new Application outside Argo CD's namespace does nothing, unless its own is enabled.
pub(super) fn unwatched(engine: &Engine, plan: &Plan) -> Option<Warning> {
    let (id, settings) = (&plan.id, engine.settings());
    let enables = |entry: &String| Glob::namespace(entry).matches(&id.namespace);
    let is_unwatched = plan.is_wanted
        && plan.definition.is_added()
        && !matches!(plan.definition.manager, Manager::RemoteParent(_))
        && id.kind == AppKind::Application
        && id.namespace != settings.namespace
        && !settings.application_namespaces().iter().any(enables)
        && engine
            .plane
            .apps()?
            .keys()
            .all(|other| other.namespace != id.namespace);
    is_unwatched.then(|| {
        let message = format!(
            "it is outside Argo CD's namespace {}, and application.namespaces does not enable its own, so Argo CD may ignore it",
            settings.namespace
        );
        Warning::new(WarningCode::UnknownApp, message)
    })
}
