//! Which of the files that hold apps are rendered by another app, and so not applied by hand.

use super::engine::Engine;
use super::outcome::Outcome;
use super::selection::Selection;
use crate::report::AppId;

/// Reading a file is not enough: a chart at the repository's root reads them all.
pub fn of(
    engine: &Engine,
    selection: &Selection,
    outcome: &Outcome,
) -> Vec<(String, Option<AppId>)> {
    let failed = outcome.products.iter().flatten().any(Result::is_err);
    let is_parent = !outcome.children.is_empty() || outcome.plan.has_listed_children;
    if !is_parent && !failed && !outcome.is_selected() && selection.pinned_inputs.is_none() {
        return Vec::new();
    }
    let inputs = selection
        .inputs
        .iter()
        .flatten()
        .chain(&selection.pinned_inputs);
    let mut rendered = Vec::new();
    for reason in inputs.flat_map(|inputs| inputs.reached_by(&engine.app_file_paths)) {
        let Some((path, earlier)) = reason.chain.split_last() else {
            continue;
        };
        let apps = engine.apps_by_file.get(path).into_iter().flatten();
        let certain = !reason.assumed
            && (earlier
                .last()
                .is_some_and(|file| file.to_lowercase().contains("kustomization"))
                || (!in_chart(engine, path)
                    && (is_parent || failed || selection.pinned_inputs.is_some())));
        // Kustomize and Helm add to names, so the child's holds the file's.
        let yielded = |app: &AppId| {
            outcome
                .children
                .keys()
                .any(|child| child.kind == app.kind && child.name.contains(&app.name))
        };
        let apps = apps.filter(|app| {
            certain || outcome.children.contains_key(app) || (!reason.assumed && yielded(app))
        });
        rendered.extend(apps.map(|app| (path.clone(), Some(app.clone()))));
        if certain || (is_parent && !reason.assumed) {
            rendered.push((path.clone(), None));
        }
    }
    rendered
}

fn in_chart(engine: &Engine, path: &str) -> bool {
    let folders = path.match_indices('/').map(|(index, _)| &path[..=index]);
    std::iter::once("").chain(folders).any(|folder| {
        let chart_file = format!("{folder}Chart.yaml");
        engine.repo.sides.iter().any(|side| {
            side.snapshot
                .entry(&chart_file)
                .is_ok_and(|entry| entry.is_some())
        })
    })
}
