//! Manifests that no kustomization lists, no directory includes or no parent picks up.

use std::collections::BTreeSet;

use serde_json::Value;

use super::candidate::File;
use super::{Finder, Slip};
use crate::argocd::Application;
use crate::argocd::glob::Glob;
use crate::git::paths;
use crate::manifest::well_known::is_kustomization;
use crate::preview::catalog::Manager;
use crate::preview::evaluate::{Outcome, replay};
use crate::preview::select::files;
use crate::report::AppKind;
use crate::side::Side;

impl<'a> Finder<'a, '_> {
    pub(super) fn unlisted<'f>(&self, files: &[File<'f>]) -> Vec<(&'f str, Slip<'a>)> {
        let mut open = Vec::from_iter(files.iter().filter_map(|it| Some((it, it.lister()?))));
        let mut slips = Vec::new();
        for app in &self.apps {
            for checkout in self.pass.engine.change().all() {
                let is_here = |file: &File<'_>| std::ptr::eq(file.checkout, checkout);
                let listers = BTreeSet::from_iter(
                    open.iter()
                        .filter(|it| is_here(it.0))
                        .map(|it| it.1.clone()),
                );
                let object = app
                    .plan
                    .definition
                    .manifests
                    .target
                    .object()
                    .filter(|_| !listers.is_empty());
                let Some(parsed) = object.and_then(|it| Application::parse(it).ok()) else {
                    continue;
                };
                let inputs = replay::inputs(self.pass, &parsed, checkout);
                if inputs.whole_tree().is_some() || inputs.blocked().is_some() {
                    continue;
                }
                for reason in inputs.reached_by(&Vec::from_iter(listers)) {
                    let found = open
                        .extract_if(.., |it| is_here(it.0) && reason.chain.last() == Some(&it.1));
                    slips.extend(found.map(|(file, lister)| {
                        let what = if is_kustomization(file.path) {
                            "its folder"
                        } else {
                            "it"
                        };
                        (
                            file.label,
                            (
                                *app,
                                format!("{} does not list {what}", checkout.label(&lister)),
                            ),
                        )
                    }));
                }
            }
        }
        slips
    }

    /// A new manifest below the folder of an app that does not look that far.
    pub(super) fn out_of_directory(&self, file: &File<'_>) -> Option<Slip<'a>> {
        if !file.is_new || is_kustomization(file.path) || file.kustomizations().next().is_some() {
            return None;
        }
        let folder_of = |source: &Value| paths::normalize(source["path"].as_str()?);
        let holders = self
            .sources(file.checkout, |_| true)
            .filter_map(|(app, source)| Some((app, source, folder_of(source)?)));
        let holders = holders.filter(|it| paths::is_within(file.path, &it.2));
        let (app, source, folder) = holders.min_by_key(|it| std::cmp::Reverse(it.2.len()))?;
        let options = &source["directory"];
        let is_chart = file.checkout.is_below_any(file.path, &["Chart.yaml"]);
        if file.is_aside(&folder) || is_chart || !source["plugin"].is_null() || folder.is_empty() {
            return None;
        }
        let is_excluded = Glob::gobwas(options["exclude"].as_str().unwrap_or_default())
            .matches(&file.path[folder.len() + 1..]);
        let why = match options["include"].as_str().filter(|it| !it.is_empty()) {
            _ if is_excluded => return None,
            _ if options["recurse"] != true && paths::parent(file.path) != folder => {
                format!(
                    "the app reads {} without directory.recurse",
                    file.checkout.label(&folder)
                )
            }
            Some(pattern) => format!("the app includes only {pattern}"),
            None => return None,
        };
        Some((app, why))
    }

    /// A new Application in a repository whose others all have a parent.
    pub(super) fn without_parent(&self, file: &File<'_>) -> Option<Slip<'a>> {
        let (outcomes, catalog) = (&self.settled.outcomes, &self.pass.engine.catalog);
        let is_from = |it: &Outcome, test: &dyn Fn(&str) -> bool| matches!(&it.plan.definition.manager, Manager::File(path) if test(path));
        let app = outcomes
            .iter()
            .find(|it| is_from(it, &|path| path == file.label))?;
        let is_parent = |it: &Outcome| {
            !it.yields.offspring.children.is_empty() || catalog.listed_parents.contains(it.id())
        };
        let is_root = app.id().kind == AppKind::Application && is_parent(app);
        if !file.is_new || !app.plan.definition.is_added() || is_root || file.is_aside("") {
            return None;
        }
        // Its neighbours show that this is where files are applied by hand.
        let folder = paths::parent(file.path);
        let neighbours = file
            .checkout
            .snapshot(Side::Base)
            .list(folder)
            .unwrap_or_default();
        let holds_app = |name: &str| {
            file.text_of(&paths::join(folder, name))
                .is_some_and(|it| it.contains("kind: Application"))
        };
        if neighbours
            .iter()
            .any(|it| files::could_be_manifest(&it.0) && holds_app(&it.0))
        {
            return None;
        }
        let mut parents = self
            .sources(file.checkout, |_| true)
            .filter(|it| is_parent(it.0));
        let (parent, source) = parents.find(|it| it.1["path"].is_string())?;
        let why = format!(
            "no parent picks it up, as {} does those in {}",
            parent.id().name,
            source["path"].as_str()?
        );
        Some((app, why))
    }
}
