//! What names an Application or an ApplicationSet.

use std::fmt;

use serde::Serialize;

use crate::argocd;
use crate::manifest::{Resource, ResourceId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub enum AppKind {
    Application,
    ApplicationSet,
}

impl fmt::Display for AppKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Application => "Application",
            Self::ApplicationSet => "ApplicationSet",
        })
    }
}

/// Names an Application or ApplicationSet. Sorts by namespace, then name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct AppId {
    pub kind: AppKind,
    pub namespace: String,
    pub name: String,
}

impl Ord for AppId {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (&self.namespace, &self.name, self.kind).cmp(&(&other.namespace, &other.name, other.kind))
    }
}

impl PartialOrd for AppId {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for AppId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

impl AppKind {
    pub fn of(group: &str, kind: &str) -> Option<Self> {
        match (group, kind) {
            (argocd::GROUP, "Application") => Some(Self::Application),
            (argocd::GROUP, "ApplicationSet") => Some(Self::ApplicationSet),
            _ => None,
        }
    }
}

impl AppId {
    /// `None` for any other kind of object, and for one without a name.
    pub fn of(object: &Resource) -> Option<Self> {
        Self::new(
            AppKind::of(object.group(), object.kind())?,
            object.namespace(),
            object.name(),
        )
    }

    pub fn qualified_name(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    pub fn of_id(id: &ResourceId) -> Option<Self> {
        Self::new(AppKind::of(&id.group, &id.kind)?, &id.namespace, &id.name)
    }

    pub fn new(kind: AppKind, namespace: &str, name: &str) -> Option<Self> {
        (!name.is_empty()).then(|| Self {
            kind,
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        })
    }
}
