//! The apps of a report, in the order of their tree.

use std::collections::HashMap;

use super::groups::group_by;
use super::sign::Tally;
use crate::report::{AppId, AppKind, AppReport, AppStatus, Report, ResourceDiff};

pub struct App<'a> {
    pub report: &'a AppReport,
    /// As short as it can be while it names one app.
    pub label: String,
    /// The same within its environment.
    pub local_label: String,
    pub depth: usize,
    /// An index into the same list, where the parent is in the report.
    pub parent: Option<usize>,
}

impl<'a> App<'a> {
    /// One that moves is shown in the app to which it goes.
    pub fn resources(&self) -> impl Iterator<Item = &'a ResourceDiff> + use<'a> {
        let resources = self.report.resources.iter();
        resources.filter(|resource| resource.moved_to.is_none())
    }

    pub fn tally(&self) -> Tally {
        Tally::of(self.resources())
    }

    pub fn is_named_in(&self, names: &[String]) -> bool {
        names.contains(&self.report.id.name)
    }

    /// Whether its spec changes are printed anyway, as a resource of its parent.
    pub fn parent_shows_spec(&self, apps: &[App]) -> bool {
        let id = &self.report.id;
        let Some(parent) = self.parent.filter(|_| !self.report.spec_changes.is_empty()) else {
            return false;
        };
        apps[parent].report.resources.iter().any(|resource| {
            resource.name == id.name
                && resource.namespace == id.namespace
                && resource.kind == id.kind.to_string()
        })
    }

    pub fn is_changed(&self) -> bool {
        !matches!(self.report.status, AppStatus::Unchanged | AppStatus::Error)
    }

    pub fn status(&self) -> &'static str {
        match self.report.status {
            AppStatus::Added => "added",
            AppStatus::Removed => "removed",
            AppStatus::Modified => "modified",
            AppStatus::Unchanged => "unchanged",
            AppStatus::Error => "failed",
        }
    }
}

/// Parents come before their children. Apps that are each other's ancestors come last.
pub fn tree(report: &Report) -> Vec<App<'_>> {
    let all = &report.applications;
    let places = all.iter().map(|app| (&app.placement.environment, &app.id));
    let positions: HashMap<_, usize> = places.zip(0..).collect();
    let mut children = vec![Vec::new(); all.len()];
    let mut roots = Vec::new();
    for (position, app) in all.iter().enumerate() {
        let position_of = |parent| positions.get(&(&app.placement.environment, parent));
        match app.parent.as_ref().and_then(position_of) {
            Some(&parent) if parent != position => children[parent].push(position),
            _ => roots.push(position),
        }
    }

    // Children of a parent that is not in the report still belong together.
    roots.sort_by_key(|position| {
        let app = &all[*position];
        let mut environments = report.environments.iter();
        let environment =
            environments.position(|it| app.placement.environment.as_ref() == Some(&it.name));
        (environment, &app.parent)
    });

    let names = names(all);
    let mut apps = Vec::new();
    let mut listed = vec![false; all.len()];
    for root in roots.into_iter().chain(0..all.len()) {
        let mut pending = vec![(root, 0, None)];
        while let Some((position, depth, parent)) = pending.pop() {
            if std::mem::replace(&mut listed[position], true) {
                continue;
            }
            let index = Some(apps.len());
            pending.extend(
                children[position]
                    .iter()
                    .rev()
                    .map(|child| (*child, depth + 1, index)),
            );
            let (app, name) = (&all[position], &names[position]);
            apps.push(App {
                report: app,
                label: label(name, report.qualifier(app).as_ref()),
                local_label: label(name, app.placement.qualifier.as_ref()),
                depth,
                parent,
            });
        }
    }
    apps
}

fn label(name: &str, qualifier: Option<&String>) -> String {
    qualifier.map_or_else(
        || name.to_owned(),
        |qualifier| format!("{name} ({qualifier})"),
    )
}

fn names(apps: &[AppReport]) -> Vec<String> {
    let mut labels = vec![String::new(); apps.len()];
    for namesakes in group_by(apps.iter().enumerate(), |(_, app)| &app.id.name) {
        for (position, app) in &namesakes {
            let AppId {
                kind,
                namespace,
                name,
            } = &app.id;
            let label = &mut labels[*position];
            if namesakes
                .iter()
                .filter(|(_, other)| other.placement.environment == app.placement.environment)
                .any(|(_, other)| other.id.namespace != *namespace)
            {
                *label = format!("{namespace}/");
            }
            label.push_str(name);
            if *kind == AppKind::ApplicationSet {
                label.push_str(" (set)");
            }
        }
    }
    labels
}
