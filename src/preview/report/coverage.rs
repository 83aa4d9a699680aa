//! Checks that "no changes" would not just mean "wrong cluster", "wrong fork" or "wrong branch".

use std::collections::BTreeSet;

use crate::argocd::glob::Glob;
use crate::argocd::repo_url;
use crate::error::{Error, ErrorKind, Result};
use crate::preview::catalog::{Change, Manager, ThisRepo, repo_references};
use crate::preview::evaluate::{Engine, Outcome, Scope, Settled};
use crate::preview::graph::Plan;
use crate::report::{AppKind, Hides, Warning, WarningCode};
use crate::side::Side;
use crate::wording::some_of;

const URLS_NAMED: usize = 10;

/// Pairs of a URL and a revision.
type References<'a> = BTreeSet<(&'a str, &'a str)>;

pub(super) fn check(engine: &Engine, settled: &Settled) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    if engine.options.scope != Scope::All || settled.outcomes.is_empty() {
        warnings.extend(check_repo(engine, settled)?);
    }
    warnings.extend(
        engine
            .change()
            .linked
            .iter()
            .filter_map(|it| check_linked(engine, it, settled)),
    );
    let links = &engine.setup.decisive_links;
    if let Some(link) = links.first()
        && !engine
            .change()
            .locate(link)
            .0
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

fn check_repo(engine: &Engine, settled: &Settled) -> Result<Option<Warning>> {
    let outcomes = &settled.outcomes;
    let plans = || {
        outcomes
            .iter()
            .map(|it| &it.plan)
            .filter(|it| !it.definition.is_bootstrap())
    };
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
    let (change, unread) = (engine.change(), settled.unread_files(engine));
    let has_unread_files = unread
        .iter()
        .any(|it| std::ptr::eq(change.locate(it).0, change));
    if !has_unread_files && seen.iter().any(|(url, _)| change.named_by(url).is_some()) {
        return Ok(None);
    }
    let error = unknown_repo(engine, &seen);
    // A repository may hold nothing but Applications of other repositories and published charts.
    let defines_apps = plans()
        .any(|it| it.definition.is_edited() && it.definition.manager != Manager::Cluster)
        || (engine.searched_repo() && !seen.is_empty() && !has_unread_files);
    // Its failure is the gap.
    let may_define_apps =
        |it: &Outcome| it.plan.definition.is_bootstrap() && !it.errors().is_empty();
    if !defines_apps && !outcomes.iter().any(may_define_apps) {
        return Err(error);
    }
    let warning =
        Warning::new(WarningCode::UnknownRepository, error.message).hiding(Hides::UnreadFiles);
    Ok((has_unread_files && !seen.is_empty()).then_some(Warning {
        hint: error.hint,
        ..warning
    }))
}

/// Says so if a checkout that `--with-repo` names can add nothing to the preview.
fn check_linked(engine: &Engine, change: &Change, settled: &Settled) -> Option<Warning> {
    let name = change.name();
    if change.files.is_empty() {
        let message = format!("{name} has no change against {}", change.sides.base.label);
        return Some(Warning::new(WarningCode::Sides, message));
    }
    let manifests = settled
        .outcomes
        .iter()
        .flat_map(|it| it.plan.definition.objects());
    let seen = References::from_iter(manifests.flat_map(repo_references));
    let url = change.urls.first()?;
    if seen.iter().any(|(url, _)| change.is_named_by(url)) {
        let mut warning = unfollowed(engine.repo.of(url), &seen)?;
        warning.message = format!("{name}: {}", warning.message);
        return Some(warning.with_hint("name another with --track"));
    }
    let unread = settled.unread_manifests(engine);
    let is_unread = unread
        .iter()
        .any(|it| std::ptr::eq(engine.change().locate(it).0, change));
    let url = repo_url::without_credentials(url);
    let message =
        format!("no Application or ApplicationSet names the repository in {name} ({url})");
    let warning = Warning::new(WarningCode::UnknownRepository, message)
        .with_hint("if apps know it by another URL, add that there with `git remote add`");
    is_unread.then(|| warning.hiding(Hides::Differences))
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
    let place = match (engine.lists_apps(), engine.searched_repo()) {
        (true, _) => engine.plane.name(),
        (false, true) => "its YAML and JSON files, charts or kustomizations",
        (false, false) => "the files that --apps names",
    };
    let found = match seen.is_empty() {
        true => "there are none".to_owned(),
        false => format!("they name:{lines}"),
    };
    let error = Error::new(format!(
        "no Application or ApplicationSet in {place} names this repository ({own}); {found}"
    ));
    let error = error.with_hint(next_step(engine, seen));
    match seen.is_empty() {
        true => error.with_kind(ErrorKind::NotFound),
        false => error,
    }
}

/// The one thing that is most likely to help.
fn next_step(engine: &Engine, seen: &References<'_>) -> String {
    let urls = seen
        .iter()
        .map(|(url, _)| *url)
        .filter(|url| !url.contains("{{"));
    let likeness = |url: &&str| {
        let ours = engine
            .change()
            .identities()
            .map(|it| strsim::levenshtein(it, &repo_url::identity(url)));
        ours.min()
    };
    match (
        urls.min_by_key(likeness).map(repo_url::without_credentials),
        engine.lists_apps(),
    ) {
        (Some(url), true) => format!(
            "choose another cluster with --context, or if this is a copy of theirs, pass --repo-url {url}"
        ),
        (Some(url), false) => format!("if this is a copy of theirs, pass --repo-url {url}"),
        (None, true) => {
            "choose another cluster with --context, or take the apps from git with --no-cluster"
                .to_owned()
        }
        (None, false) => {
            "leave out --no-cluster and --apps, to take the apps from your cluster".to_owned()
        }
    }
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
