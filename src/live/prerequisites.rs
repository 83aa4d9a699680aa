//! A dry run fails while its namespace or CRD does not exist. That is no refusal if some app's sync
//! provides it, which is known only once all have been compared.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, Warning, WarningCode};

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

    pub fn definition_of(id: &ResourceId) -> Self {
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

/// What one app's dry runs met, and what its sync puts in place.
#[derive(Default)]
pub struct DryRunResults {
    pub(super) cluster: String,
    pub(super) provided: Vec<Prerequisite>,
    /// Each with what would lift it.
    pub(super) refusals: Vec<(Finding, Option<Prerequisite>)>,
}

/// What all compared apps put in place, by cluster.
pub struct Provided(HashSet<(String, Prerequisite)>);

impl Provided {
    pub fn by<'a>(apps: impl IntoIterator<Item = &'a DryRunResults>) -> Self {
        let of_app = |app: &'a DryRunResults| {
            (app.provided.iter()).map(|provided| (app.cluster.clone(), provided.clone()))
        };
        Self(apps.into_iter().flat_map(of_app).collect())
    }
}

impl DryRunResults {
    /// The refusals that stand, and warnings in place of the others.
    pub fn settle(&self, provided: &Provided) -> (Vec<Finding>, Vec<Warning>) {
        let (mut findings, mut warnings) = (Vec::new(), BTreeSet::new());
        for (finding, unless) in &self.refusals {
            let is_provided =
                |it: &&Prerequisite| provided.0.contains(&(self.cluster.clone(), (*it).clone()));
            match unless.as_ref().filter(is_provided) {
                None => findings.push(finding.clone()),
                Some(awaited) => drop(warnings.insert(format!(
                    "what depends on {awaited}, which the sync has yet to apply, could not be dry-run"
                ))),
            }
        }
        let warning = |message| Warning::new(WarningCode::Prediction, message);
        (findings, warnings.into_iter().map(warning).collect())
    }
}
