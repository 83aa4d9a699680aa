//! Counts the known apps that follow this repository, and says what would settle the guesses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::argocd::Application;
use crate::cluster::USUAL_NAMESPACE;
use crate::error::Result;
use crate::manifest::Resource;
use crate::preview::catalog::repo_references;
use crate::preview::evaluate::{Engine, settle_once};
use crate::preview::report::coverage;
use crate::preview::select::Goal;
use crate::render;
use crate::report::{AppId, Warning};
use crate::side::Side;

pub struct AppCount {
    pub known: usize,
    pub following: usize,
    /// Why none does, when apps do name this repository.
    pub warning: Option<Warning>,
    /// The keys of `.argocd-diff.yaml` that say what was guessed.
    pub guesses: Map<String, Value>,
}

/// Fails, as a preview would, when no app names this repository.
pub fn count_apps(engine: &Engine) -> Result<AppCount> {
    let repo = &engine.repo;
    let apps = match engine.lists_apps() {
        true => Vec::from_iter(engine.catalog.manifests().cloned()),
        false => {
            let definitions = settle_once(engine, Goal::Select)
                .outcomes
                .into_iter()
                .map(|it| it.plan.definition);
            definitions
                .filter(|it| !it.is_bootstrap())
                .filter_map(|it| it.objects().last().cloned())
                .collect()
        }
    };
    let seen = BTreeSet::from_iter(apps.iter().flat_map(repo_references));
    if !seen.iter().any(|(url, _)| repo.change.is_named_by(url)) {
        return Err(coverage::unknown_repo(engine, &seen));
    }
    let follows = |app: &&Resource| {
        let mut references = repo_references(app).into_iter();
        references.any(|(url, revision)| repo.change.is_named_by(url) && repo.tracks(revision))
    };
    Ok(AppCount {
        known: BTreeSet::from_iter(apps.iter().filter_map(AppId::of)).len(),
        following: BTreeSet::from_iter(apps.iter().filter(follows).filter_map(AppId::of)).len(),
        warning: coverage::unfollowed(repo, &seen),
        guesses: guesses(engine, &apps),
    })
}

fn guesses(engine: &Engine, apps: &[Resource]) -> Map<String, Value> {
    let mut guesses = Map::new();
    let namespace = &engine.settings().namespace;
    if engine.plane.apps().is_none()
        && engine.options.argocd_namespace.is_none()
        && namespace != USUAL_NAMESPACE
    {
        guesses.insert("argocd-namespace".to_owned(), json!(namespace));
    }
    for (key, values) in [
        ("repo-url", engine.change().mirrors.clone()),
        ("plugin-as", plugin_tools(engine, apps)),
    ] {
        guesses.extend((!values.is_empty()).then(|| (key.to_owned(), json!(values))));
    }
    guesses
}

/// `NAME=TOOL` for each plugin whose apps' folders all show the same tool.
fn plugin_tools(engine: &Engine, apps: &[Resource]) -> Vec<String> {
    let apps = Vec::from_iter(apps.iter().filter_map(|it| Application::parse(it).ok()));
    let mut tools = BTreeMap::<&str, BTreeSet<&str>>::new();
    for source in apps
        .iter()
        .flat_map(Application::sources)
        .filter(|it| engine.repo.is_followed_by(it))
    {
        if let Some(plugin) = source.plugin.as_ref().filter(|it| !it.name.is_empty()) {
            let files = engine
                .change()
                .snapshot(Side::Target)
                .list(&source.path)
                .unwrap_or_default();
            tools
                .entry(&plugin.name)
                .or_default()
                .insert(render::source_type_of_files(
                    files.iter().map(|(name, _)| name.as_str()),
                ));
        }
    }
    let options = &engine.options.render;
    tools.retain(|name, tools| tools.len() == 1 && !options.plugin_as.contains_key(*name));
    tools
        .into_iter()
        .flat_map(|(name, tools)| tools.into_iter().map(move |tool| format!("{name}={tool}")))
        .collect()
}
