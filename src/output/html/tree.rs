//! The list from which an app, a parent or an environment is chosen.

use super::addresses::Addresses;
use crate::output::view::{App, View};
use crate::report::{AppStatus, Mode};

pub struct Branch<'a> {
    pub address: String,
    pub label: &'a str,
    pub depth: usize,
    /// Absent for an environment, and for a parent that is not in the report.
    pub app: Option<(usize, &'a App<'a>)>,
    /// What its heading says, once it is chosen.
    pub note: Option<&'static str>,
    pub has_failed: bool,
}

/// `apps` holds the address of each of the view's apps.
pub fn branches<'a>(view: &'a View, apps: &[String], addresses: &mut Addresses) -> Vec<Branch<'a>> {
    let environments = &view.report.environments;
    let indexed = || view.apps.iter().enumerate();
    if environments.len() < 2 {
        return subtree(view, indexed(), 0, apps, addresses);
    }
    let mut branches = Vec::new();
    for environment in environments {
        let has_failed = environment.error.is_some();
        branches.push(Branch {
            address: addresses.take(&["environment", &environment.name]),
            label: &environment.name,
            depth: 0,
            app: None,
            note: has_failed.then_some("It could not be previewed, so its changes are unknown."),
            has_failed,
        });
        let name = Some(&environment.name);
        let own = indexed().filter(|(_, app)| app.report.placement.environment.as_ref() == name);
        branches.extend(subtree(view, own, 1, apps, addresses));
    }
    branches
}

fn subtree<'a>(
    view: &View,
    members: impl Iterator<Item = (usize, &'a App<'a>)>,
    depth: usize,
    apps: &[String],
    addresses: &mut Addresses,
) -> Vec<Branch<'a>> {
    let mut branches = Vec::new();
    let mut outside_parent = None;
    for (index, app) in members {
        let parent = app.report.parent.as_ref();
        if app.depth == 0 && parent != outside_parent {
            outside_parent = parent;
            branches.extend(parent.map(|parent| Branch {
                address: addresses.take(&["app", &parent.name]),
                label: &parent.name,
                depth,
                app: None,
                note: Some("It was not selected, but these of its children were."),
                has_failed: false,
            }));
        }
        branches.push(Branch {
            address: apps[index].clone(),
            label: &app.local_label,
            depth: depth + app.depth + usize::from(outside_parent.is_some()),
            app: Some((index, app)),
            note: note(app, view.report.mode),
            has_failed: app.report.status == AppStatus::Error,
        });
    }
    branches
}

fn note(app: &App, mode: Mode) -> Option<&'static str> {
    Some(match app.report.status {
        AppStatus::Error if app.report.resources.is_empty() => {
            "It failed, so its changes are unknown."
        }
        AppStatus::Error => "It failed, so it may have more changes than these.",
        AppStatus::Unchanged if mode == Mode::Drift => "Nothing in it was found to have drifted.",
        AppStatus::Unchanged => "Nothing in it was found to differ.",
        _ => return None,
    })
}

impl Branch<'_> {
    pub fn title(&self) -> &str {
        self.app.map_or(self.label, |(_, app)| &app.label)
    }

    /// Its project, cluster and namespace.
    pub fn whereabouts(&self) -> Option<String> {
        let placement = &self.app?.1.report.placement;
        let destination = placement.destination.as_ref()?;
        let facts = [
            ("project", placement.project.as_deref()),
            ("cluster", destination.cluster()),
            ("namespace", destination.namespace.as_deref()),
        ];
        let known = facts
            .iter()
            .filter_map(|(what, name)| Some(format!("{what} {}", (*name)?)));
        Some(Vec::from_iter(known).join(" · "))
    }
}
