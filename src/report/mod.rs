//! The report: the one value that every format prints. Its JSON form is a public contract.

mod app_id;
mod cause;
mod caveats;
mod drift;
mod environment;
mod finding;
mod placement;
mod resource;
mod shared;
mod warning;

use serde::Serialize;

pub use app_id::{AppId, AppKind};
pub use cause::Cause;
pub use caveats::{Caveats, Gap, Warnings};
pub use drift::{Drift, UndoneBy};
pub use environment::{Environment, EnvironmentError, EnvironmentStatus};
pub use finding::{Finding, FindingCode, Severity};
pub use placement::{Destination, Placement};
pub use resource::{Change, ChangeKind, Origin, Prune, ResourceDiff, ResourceStatus};
pub use shared::Shared;
pub use warning::{Hides, Warning, WarningCode};

use crate::error::Error;
use crate::side::Pair;

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub schema_version: u32,
    pub mode: Mode,
    pub base: Revision,
    pub target: Revision,
    /// No app failed, and there is no gap.
    pub complete: bool,
    /// In the order of the config file. Empty if it has none, or they were not used.
    pub environments: Vec<Environment>,
    /// Every selected app, changed or not.
    pub applications: Vec<AppReport>,
    /// What weakens the whole answer.
    #[serde(flatten)]
    pub caveats: Caveats,
    pub summary: Summary,
    /// Where nothing differs: what the changed files were, and why they had no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_effect: Option<String>,
}

impl Report {
    /// `known` counts every app that was considered, selected or not.
    pub fn new(
        mode: Mode,
        sides: Pair<Revision>,
        applications: Vec<AppReport>,
        caveats: Caveats,
        known: usize,
    ) -> Self {
        let summary = Summary::of(&applications, known);
        Self {
            schema_version: SCHEMA_VERSION,
            mode,
            base: sides.base,
            target: sides.target,
            complete: summary.applications.failed == 0 && caveats.gaps.is_empty(),
            summary,
            environments: Vec::new(),
            applications,
            caveats,
            no_effect: None,
        }
    }

    pub fn has_differences(&self) -> bool {
        self.summary.applications.changed > 0
    }

    /// What follows the app's name, where that alone could mean another app.
    pub fn qualifier(&self, app: &AppReport) -> Option<String> {
        app.placement.distinction(self.environments.len())
    }

    /// One of its apps as a report of its own, in which it goes by the same name.
    pub fn alone(&self, app: &AppReport) -> Self {
        let (base, target) = (self.base.clone(), self.target.clone());
        let mut only = app.clone();
        only.placement.qualifier = self.qualifier(app);
        Self::new(
            self.mode,
            Pair { base, target },
            vec![only],
            self.caveats.clone(),
            1,
        )
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.applications.iter().flat_map(|app| &app.findings)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    #[default]
    Git,
    Live,
    ServerSide,
    /// The cluster against the base side.
    Drift,
    /// Two apps of the target side.
    Against,
}

impl Mode {
    /// Whether the old objects are the cluster's.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Live | Self::ServerSide | Self::Drift)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Revision {
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AppReport {
    #[serde(flatten)]
    pub id: AppId,
    #[serde(flatten)]
    pub placement: Placement,
    pub parent: Option<AppId>,
    pub status: AppStatus,
    /// The changed files that reach the app, or what else selected it.
    pub reasons: Vec<String>,
    pub spec_changes: Vec<Change>,
    pub errors: Vec<AppError>,
    pub findings: Vec<Finding>,
    /// Changed ones only.
    pub resources: Vec<ResourceDiff>,
    /// Whether Argo CD syncs the app by itself once the change is merged.
    pub auto_sync: bool,
    /// Changes left out of `resources` by `--ignore` rules, or because they vary on every render.
    pub hidden_changes: usize,
}

impl AppReport {
    pub fn new(id: AppId, status: AppStatus) -> Self {
        Self {
            id,
            placement: Placement::default(),
            parent: None,
            status,
            reasons: Vec::new(),
            spec_changes: Vec::new(),
            errors: Vec::new(),
            findings: Vec::new(),
            resources: Vec::new(),
            auto_sync: false,
            hidden_changes: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AppStatus {
    Added,
    Removed,
    Modified,
    Unchanged,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ErrorSide {
    Base,
    Target,
    Live,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AppError {
    pub side: ErrorSide,
    pub message: String,
    pub hint: Option<String>,
}

impl AppError {
    pub fn new(side: ErrorSide, error: Error) -> Self {
        Self {
            side,
            message: error.message,
            hint: error.hint,
        }
    }
}

impl From<AppError> for Error {
    fn from(error: AppError) -> Self {
        Self {
            hint: error.hint,
            ..Self::new(error.message)
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub applications: AppCounts,
    pub resources: ResourceCounts,
    pub hidden_changes: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct AppCounts {
    pub known: usize,
    pub selected: usize,
    pub changed: usize,
    pub failed: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ResourceCounts {
    pub added: usize,
    pub removed: usize,
    pub modified: usize,
}

impl ResourceCounts {
    pub fn of<'a>(resources: impl IntoIterator<Item = &'a ResourceDiff>) -> Self {
        let mut counts = Self::default();
        for resource in resources {
            match resource.status {
                ResourceStatus::Added => counts.added += 1,
                ResourceStatus::Removed => counts.removed += 1,
                ResourceStatus::Modified => counts.modified += 1,
            }
        }
        counts
    }
}

impl Summary {
    fn of(apps: &[AppReport], known: usize) -> Self {
        let with_status = |statuses: &[AppStatus]| {
            apps.iter()
                .filter(|app| statuses.contains(&app.status))
                .count()
        };
        Self {
            applications: AppCounts {
                known,
                selected: apps.len(),
                changed: with_status(&[AppStatus::Added, AppStatus::Removed, AppStatus::Modified]),
                failed: with_status(&[AppStatus::Error]),
            },
            resources: ResourceCounts::of(apps.iter().flat_map(|app| &app.resources)),
            hidden_changes: apps.iter().map(|app| app.hidden_changes).sum(),
        }
    }
}
