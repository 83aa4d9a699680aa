//! The apps of a report, in the order of their tree.

use std::collections::HashMap;

use super::groups::group_by;
use crate::report::{AppId, AppKind, AppReport, AppStatus, Report, ResourceCounts};

pub struct App<'a> {
    pub report: &'a AppReport,
    /// As short as it can be while it names one app.
    pub label: String,
    pub depth: usize,
    /// An index into the same list, where the parent is in the report.
    pub parent: Option<usize>,
}

impl App<'_> {
    pub fn counts(&self) -> ResourceCounts {
        ResourceCounts::of(&self.report.resources)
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
    let positions: HashMap<&AppId, usize> = all.iter().map(|app| &app.id).zip(0..).collect();
    let mut children = vec![Vec::new(); all.len()];
    let mut roots = Vec::new();
    for (position, app) in all.iter().enumerate() {
        match app.parent.as_ref().and_then(|parent| positions.get(parent)) {
            Some(&parent) if parent != position => children[parent].push(position),
            _ => roots.push(position),
        }
    }

    // Children of a parent that is not in the report still belong together.
    roots.sort_by_key(|position| &all[*position].parent);

    let labels = labels(all);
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
            apps.push(App {
                report: &all[position],
                label: labels[position].clone(),
                depth,
                parent,
            });
        }
    }
    apps
}

fn labels(apps: &[AppReport]) -> Vec<String> {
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
