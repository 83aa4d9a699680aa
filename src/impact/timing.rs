//! When a change to an app reaches the cluster.

use super::subject::State;
use crate::argocd::Application;
use crate::argocd::sync_options::{SKIP_RECONCILE, is_paused};
use crate::manifest::Resource;
use crate::manifest::well_known::is_true;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    OnMerge,
    /// The report does not depend on the clock, so it does not say whether a window is open.
    InWindow,
    #[default]
    Manual,
    Paused,
}

impl Timing {
    /// `listed` is the Application as the cluster has it, where someone may have paused it.
    pub fn of(app: &Application, state: &State, listed: Option<&Resource>) -> Self {
        let cluster = state.clusters.find(&app.spec.destination).ok();
        let on_cluster = cluster.and_then(|it| it.annotations.get(SKIP_RECONCILE));
        if is_paused(&app.object)
            || listed.is_some_and(is_paused)
            || on_cluster.is_some_and(|it| is_true(it))
        {
            Self::Paused
        } else if app.automated_sync().is_none() {
            Self::Manual
        } else if state
            .project
            .is_some_and(|project| project.has_sync_window(app))
        {
            Self::InWindow
        } else {
            Self::OnMerge
        }
    }

    pub fn is_automatic(self) -> bool {
        matches!(self, Self::OnMerge | Self::InWindow)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::OnMerge => "on merge (the app syncs by itself)",
            Self::InWindow => "once the project's sync windows allow it (the app syncs by itself)",
            Self::Manual => "at the next manual sync",
            Self::Paused => "at the first sync after skip-reconcile is lifted",
        }
    }
}
