//! What the checks find, and what they pass over.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::at::At;
use crate::sops;

/// What a plugin replaces, which may be one that Argo CD discovers by itself.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\$\{|\$[A-Z_]|<[\w:/.#|+ -]+>|^ref\+";
    Regex::new(pattern).expect("the pattern is valid")
});

/// It quotes only values that are meant to be one of a few words, or a quantity.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// Otherwise the server only drops the field.
    pub is_refused: bool,
    pub path: String,
    /// Reads on from the path, as in `is missing`.
    pub problem: String,
    /// The path without positions in lists.
    place: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Mistyped,
    UnknownField,
    /// A release later than that of the built-in schemas has the field or the value.
    OfLaterRelease,
    /// No fault if the live object has what is missing.
    Incomplete,
    Invalid,
}

impl Fault {
    /// Equal for the same fault on two sides, even if its item has moved in a list.
    pub fn identity(&self) -> (String, String, bool) {
        (self.place.clone(), self.problem.clone(), self.is_refused)
    }

    /// Whether the manifest lacks a main part, as one does that only patches a live object.
    pub fn suggests_patch(&self) -> bool {
        self.kind == FaultKind::Incomplete
            && (matches!(&*self.place, "spec" | "roleRef" | "provisioner")
                || (self.place.strip_prefix("spec.")).is_some_and(|rest| !rest.contains('.')))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = if self.path.is_empty() {
            "it"
        } else {
            &self.path
        };
        write!(f, "{subject} {}", self.problem)
    }
}

#[derive(Default)]
pub struct Faults(Vec<Fault>);

impl Faults {
    /// Of a value of another type, nothing more is said.
    pub fn into_vec(mut self) -> Vec<Fault> {
        let mistyped = self.0.iter().filter(|it| it.kind == FaultKind::Mistyped);
        let mistyped = HashSet::<_>::from_iter(mistyped.map(|it| it.path.clone()));
        (self.0).retain(|it| it.kind == FaultKind::Mistyped || !mistyped.contains(&it.path));
        self.0
    }

    pub fn invalid(&mut self, at: &At, problem: impl Into<String>) {
        self.add(FaultKind::Invalid, at, problem.into());
    }

    pub fn incomplete(&mut self, at: &At, problem: impl Into<String>) {
        self.add(FaultKind::Incomplete, at, problem.into());
    }

    /// Says whether it is there.
    pub fn require(&mut self, at: &At) -> bool {
        if at.is_unset() {
            self.incomplete(at, "is missing");
        }
        !at.is_unset()
    }

    pub fn add(&mut self, kind: FaultKind, at: &At, problem: String) {
        if !is_placeholder(at.value) {
            self.push(kind, kind != FaultKind::OfLaterRelease, at, problem);
        }
    }

    /// For a fault that does not depend on the value.
    pub fn push(&mut self, kind: FaultKind, is_refused: bool, at: &At, problem: String) {
        self.0.push(Fault {
            kind,
            is_refused,
            path: at.path(true),
            problem,
            place: at.path(false),
        });
    }
}

/// Whether the real value is one that was not seen.
pub fn is_placeholder(value: &Value) -> bool {
    let is_encrypted = |text: &str| sops::encrypted_ranges(text).next().is_some();
    match value {
        // Go's templates write these for a value that is not set.
        Value::String(text) if text.contains("<nil>") || text.contains("<no value>") => false,
        Value::String(text) => PLACEHOLDER.is_match(text) || is_encrypted(text),
        Value::Number(number) => is_encrypted(&number.to_string()),
        _ => false,
    }
}
