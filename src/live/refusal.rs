//! What a failed dry run means: a refusal that the sync will meet too, or only a limit of ours.

use std::fmt;

use crate::argocd::sync_options;
use crate::cluster::{ApiError, ApiErrorKind};
use crate::error::{Error, Result};
use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

/// What a sync may put in place before the resource that needs it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Prerequisite {
    Namespace(String),
    Definition { group: String, kind: String },
}

impl Prerequisite {
    /// What applying `resource` provides.
    pub fn provided_by(resource: &Resource) -> Option<Self> {
        let spec = &resource.value()["spec"];
        match (resource.group(), resource.kind()) {
            ("", "Namespace") => Some(Self::Namespace(resource.name().to_owned())),
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Some(Self::Definition {
                group: spec["group"].as_str()?.to_owned(),
                kind: spec["names"]["kind"].as_str()?.to_owned(),
            }),
            _ => None,
        }
    }

    fn definition_of(id: &ResourceId) -> Self {
        Self::Definition {
            group: id.group.clone(),
            kind: id.kind.clone(),
        }
    }
}

impl fmt::Display for Prerequisite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Namespace(name) => write!(f, "the namespace {name}"),
            Self::Definition { group, kind } => write!(f, "the CRD of {kind}.{group}"),
        }
    }
}

pub enum Refusal {
    /// It stands unless the change provides the prerequisite.
    Real {
        finding: Finding,
        unless: Prerequisite,
    },
    /// It says nothing about the sync, for this reason.
    Inconclusive(&'static str),
}

const ESCALATION: &str = "it may grant rights that you do not hold yourself";
const RECREATED: &str = "it cannot be updated, and Force=true recreates it instead";

impl Refusal {
    /// A failure that is not about the resource is an error.
    pub fn classify(resource: &Resource, error: ApiError) -> Result<Self> {
        let id = resource.id();
        let says = |words: &str| error.message.contains(words);
        let lacks_right = says("cannot patch resource") || says("cannot create resource");
        let is_escalation =
            says("attempting to grant RBAC permissions") || says("must have cluster-admin");
        let unless = match error.kind {
            ApiErrorKind::Forbidden if lacks_right => return Err(no_rights(&id)),
            ApiErrorKind::Forbidden if is_escalation => {
                return Ok(Self::Inconclusive(ESCALATION));
            }
            ApiErrorKind::Rejected if is_recreated(resource, &error) => {
                return Ok(Self::Inconclusive(RECREATED));
            }
            ApiErrorKind::NotFound if error.message.starts_with("namespaces ") => {
                Prerequisite::Namespace(id.namespace.clone())
            }
            // The check for escalation looks for a binding's role, which may not exist yet.
            ApiErrorKind::NotFound if id.group == "rbac.authorization.k8s.io" => {
                return Ok(Self::Inconclusive(ESCALATION));
            }
            ApiErrorKind::Forbidden | ApiErrorKind::NotFound | ApiErrorKind::Rejected => {
                Prerequisite::definition_of(&id)
            }
            // The server answers an unknown or mistyped field, and a broken webhook, with a 500.
            ApiErrorKind::ServerFault if says("failed to create typed") || says("webhook") => {
                Prerequisite::definition_of(&id)
            }
            _ => return Err(failure(resource, error)),
        };
        let words = match &unless {
            Prerequisite::Namespace(name) => format!("namespaces \"{name}\" not found"),
            _ if resource.is("", "Secret") => withheld(&error),
            _ => error.message,
        };
        Ok(Self::real(&id, &words, unless))
    }

    /// For a resource that there is no endpoint to ask about.
    pub fn unserved(resource: &Resource) -> Self {
        let words = format!(
            "it serves no {} in {}",
            resource.kind(),
            resource.api_version()
        );
        let id = resource.id();
        Self::real(&id, &words, Prerequisite::definition_of(&id))
    }

    fn real(id: &ResourceId, words: &str, unless: Prerequisite) -> Self {
        let message = format!("the API server refuses it: {words}");
        let finding = Finding::new(FindingCode::DryRunRejected, message).about(id);
        Self::Real { finding, unless }
    }
}

fn is_recreated(resource: &Resource, error: &ApiError) -> bool {
    let words = [
        "immutable",
        "Forbidden: ",
        "may not change",
        "cannot change",
    ];
    sync_options::resource_has(resource.value(), "Force=true")
        && words.iter().any(|word| error.message.contains(word))
}

fn no_rights(id: &ResourceId) -> Error {
    let message = format!(
        "you may not dry-run {} {}: that takes the `patch` right, and `create` for a new resource",
        id.kind, id.name
    );
    Error::new(message).with_hint("use --live, which needs read rights alone")
}

fn failure(resource: &Resource, mut error: ApiError) -> Error {
    if resource.is("", "Secret") && error.kind == ApiErrorKind::ServerFault {
        error.message = withheld(&error);
    }
    Error::from(error).context(format!(
        "the dry run of {} {} failed",
        resource.kind(),
        resource.name()
    ))
}

/// The server quotes a Secret's values in its errors, so only the fields' names are passed on.
fn withheld(error: &ApiError) -> String {
    let fields = error.causes.iter().map(|cause| cause.field.as_str());
    let reason = "its words are withheld, since they may quote the Secret";
    let fields: Vec<_> = fields.filter(|field| !field.is_empty()).collect();
    match fields.is_empty() {
        true => reason.to_owned(),
        false => format!("see {} ({reason})", some_of(&fields)),
    }
}
