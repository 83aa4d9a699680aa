//! What a failed dry run means: a refusal that the sync will meet too, or only a limit of ours.

use super::prerequisites::Prerequisite;
use crate::cluster::{ApiError, ApiErrorKind};
use crate::diff;
use crate::error::{Error, Result};
use crate::manifest::well_known::RBAC_GROUP;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, FindingCode};
use crate::sync::{Action, Options, Outcome};
use crate::wording::some_of;

pub enum Refusal {
    /// It stands unless the change provides the prerequisite.
    Real {
        finding: Finding,
        unless: Option<Prerequisite>,
    },
    /// It says nothing about the sync, for this reason.
    Inconclusive(&'static str),
}

/// The server's words for an unknown or mistyped field, a broken webhook and a repeated node port.
const REFUSED_WITH_500: [&str; 3] = ["failed to create typed", "webhook", "duplicate nodePort"];

const ESCALATION: &str = "it may grant rights that you do not hold yourself";
const RECREATED: &str = "Force=true deletes it and creates it anew";
const REBOUND: &str = "the sync deletes it and creates it anew";
const NAMELESS: &str = "each sync creates it under a new name";

impl Refusal {
    /// What the model knows, where no dry run could tell.
    pub fn foreseen(resource: &Resource, outcome: &Outcome) -> Option<Self> {
        if let Some(diff::Refusal::Unsendable { reason, remedy }) = &outcome.refusal {
            let message = format!("the sync will fail: {reason}; {remedy}");
            let finding = Finding::new(FindingCode::DryRunRejected, message);
            return Some(Self::Real {
                finding: finding.about(&diff::identity(resource)),
                unless: None,
            });
        }
        match outcome.action {
            Action::Recreate if resource.group() == RBAC_GROUP => Some(Self::Inconclusive(REBOUND)),
            Action::Recreate => Some(Self::Inconclusive(RECREATED)),
            _ => resource
                .name()
                .is_empty()
                .then_some(Self::Inconclusive(NAMELESS)),
        }
    }

    /// A failure that is not about the resource is an error.
    pub fn classify(resource: &Resource, options: Options, error: ApiError) -> Result<Self> {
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
            ApiErrorKind::Rejected if options.force && is_about_a_change(&error) => {
                return Ok(Self::Inconclusive(RECREATED));
            }
            ApiErrorKind::NotFound if error.message.starts_with("namespaces ") => {
                Prerequisite::Namespace(id.namespace.clone())
            }
            // The check for escalation looks for a binding's role, which may not exist yet.
            ApiErrorKind::NotFound if id.group == RBAC_GROUP => {
                return Ok(Self::Inconclusive(ESCALATION));
            }
            ApiErrorKind::Forbidden | ApiErrorKind::NotFound | ApiErrorKind::Rejected => {
                Prerequisite::definition_of(&id)
            }
            ApiErrorKind::ServerFault if REFUSED_WITH_500.into_iter().any(says) => {
                Prerequisite::definition_of(&id)
            }
            _ => return Err(failure(resource, error)),
        };
        let words = match &unless {
            Prerequisite::Namespace(name) => format!("namespaces \"{name}\" not found"),
            _ if resource.is("", "Secret") => withheld(&error),
            _ => without_quoted_object(&error.message).to_owned(),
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
        Self::Real {
            finding,
            unless: Some(unless),
        }
    }
}

fn is_about_a_change(error: &ApiError) -> bool {
    let words = [
        "immutable",
        "Forbidden: ",
        "may not change",
        "cannot change",
    ];
    words.iter().any(|word| error.message.contains(word))
}

/// The server quotes the whole of a patched object that it cannot decode, live values and all.
fn without_quoted_object(message: &str) -> &str {
    match message.contains("patch: Invalid value: \"{") {
        true => message.rsplit("}\": ").next().unwrap_or_default(),
        false => message,
    }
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
