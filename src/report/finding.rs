//! What a reviewer should know about a change, beyond its diff.

use serde::{Serialize, Serializer};

use crate::manifest::ResourceId;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    pub message: String,
    /// Where the finding is about one resource.
    pub resource: Option<ResourceId>,
    /// It already holds on the base side.
    pub existing: bool,
}

impl Finding {
    pub fn new(code: FindingCode, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: message.into(),
            resource: None,
            existing: false,
        }
    }

    pub fn about(mut self, resource: &ResourceId) -> Self {
        self.resource = Some(resource.clone());
        self
    }
}

/// Ordered from least to most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Info];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Keeps each code's variant, spelling and severity on one line.
macro_rules! finding_codes {
    ($($variant:ident => $name:literal, $severity:ident;)*) => {
        /// Ordered as reports list them: dangers first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum FindingCode {
            $($variant,)*
        }

        impl FindingCode {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

finding_codes! {
    ImmutableField => "immutable-field", Error;
    ProjectDenied => "project-denied", Error;
    UnknownApi => "unknown-api", Error;
    DryRunRejected => "dry-run-rejected", Error;
    InvalidManifest => "invalid-manifest", Error;
    DataLoss => "data-loss", Warning;
    CascadeDelete => "cascade-delete", Warning;
    SyncDiffers => "sync-differs", Warning;
    BrokenReference => "broken-reference", Warning;
    UnusedValue => "unused-value", Warning;
    UnreadFile => "unread-file", Warning;
    DeprecatedApi => "deprecated-api", Warning;
    LastingDrift => "lasting-drift", Warning;
    SharedResource => "shared-resource", Warning;
    RepeatedResource => "repeated-resource", Warning;
    Conflict => "conflict", Warning;
    Lint => "lint", Warning;
    UndeclaredPath => "undeclared-path", Warning;
    ToolVersion => "tool-version", Warning;
    AssumedCapabilities => "assumed-capabilities", Warning;
    Lookup => "lookup", Warning;
    NoApplications => "no-applications", Warning;
    PodRestart => "pod-restart", Info;
    StaleConfig => "stale-config", Info;
    SyncOrder => "sync-order", Info;
    OverriddenValue => "overridden-value", Info;
    Orphaned => "orphaned", Info;
    Drift => "drift", Info;
    Volatile => "volatile", Info;
    IgnoredByArgocd => "ignored-by-argocd", Info;
    StandIn => "stand-in", Info;
    Encrypted => "encrypted", Info;
    Pinned => "pinned", Info;
    BaseBroken => "base-broken", Info;
    Unmanaged => "unmanaged", Info;
}

impl Serialize for FindingCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
