//! What weakens an answer: a guess, or something that was not looked at.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::app_id::AppId;
use crate::wording::some_of;

/// Warnings that differ only in their apps have one cause, and are said once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    pub code: WarningCode,
    /// Leaves out the apps, whose names are put in front of it.
    pub message: String,
    pub hint: Option<String>,
    pub hides: Hides,
    /// The file or folder of this repository that it is about.
    pub path: Option<String>,
    pub apps: BTreeSet<AppId>,
}

/// Whether a warning is a gap: something that could hide a difference that the change makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hides {
    Nothing,
    /// A gap only if the change holds a file that an app could read, and none is known to.
    UnreadFiles,
    /// Some apps are out of sight. It is a gap if the change holds a file that an app could read.
    Apps,
    /// The change is known to reach what was not looked at.
    Differences,
}

/// The kind of cause. The report gives it for gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningCode {
    /// The two sides are not quite what a merge would give.
    Sides,
    DefaultBranch,
    StaleRevision,
    Submodule,
    LfsPointer,
    /// A file or folder of the checkout could not be read as Argo CD will see it.
    UnreadableFile,
    /// A right is missing.
    Forbidden,
    /// A server, or one of its API groups, did not answer.
    ApiUnavailable,
    /// A default stood in for a setting that could not be found.
    AssumedSettings,
    ToolVersion,
    UnknownArgocdVersion,
    /// A server was out of reach, and what it gave earlier stood in.
    CachedCopy,
    StandIn,
    /// Ciphertext changed, and what that does cannot be seen.
    Encrypted,
    /// An ApplicationSet may yield other apps than those shown.
    Generator,
    /// What a sync will do had to be guessed.
    Prediction,
    IgnoreRule,
    /// The change edits `.argocd-diff.yaml`.
    ConfigEdited,
    SettingsEdited,
    ProjectEdited,
    ClusterEdited,
    BrokenAppFile,
    RepeatedApp,
    /// An app that this Argo CD does not have, or may ignore.
    UnknownApp,
    /// The apps name another repository or revision.
    UnknownRepository,
    UnknownOption,
    UnlistedParent,
    ParentFailed,
    NewAppFailed,
    BaseBroken,
    DepthLimit,
    Unsettled,
    PluginNotRun,
    NotChecked,
    EnvironmentFailed,
    /// The checkout, or the base, is older than what the cluster has.
    BehindCluster,
    /// A changed app is degraded already, or its last sync failed.
    Unhealthy,
}

impl WarningCode {
    /// Whether one circumstance, such as being offline, can raise it in other words for each app.
    pub fn is_repetitive(self) -> bool {
        use WarningCode::*;
        matches!(
            self,
            ParentFailed
                | NotChecked
                | PluginNotRun
                | StandIn
                | Encrypted
                | Generator
                | StaleRevision
                | CachedCopy
                | UnknownOption
                | BrokenAppFile
                | RepeatedApp
                | UnknownApp
                | NewAppFailed
                | Submodule
                | LfsPointer
                | Unhealthy
        )
    }

    /// Whether it matters even for a change that no app could read.
    pub fn is_about_the_change(self) -> bool {
        matches!(self, Self::Sides | Self::DefaultBranch | Self::ConfigEdited)
    }
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: None,
            hides: Hides::Nothing,
            path: None,
            apps: BTreeSet::new(),
        }
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn hiding(mut self, hides: Hides) -> Self {
        self.hides = hides;
        self
    }

    pub fn at(mut self, path: impl Into<String>) -> Self {
        self.path = Some(path.into());
        self
    }

    pub fn about(mut self, app: &AppId) -> Self {
        self.apps.insert(app.clone());
        self
    }

    /// The message behind the names of its apps.
    pub fn summary(&self) -> String {
        let names = Vec::from_iter(self.apps.iter().map(|app| &app.name));
        match (self.apps.first(), names.len()) {
            (None, _) => self.message.clone(),
            (Some(only), 1) => format!("{only}: {}", self.message),
            (_, count) => format!("{count} apps ({}): {}", some_of(&names), self.message),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}
