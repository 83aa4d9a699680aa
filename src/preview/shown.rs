//! Which outcomes the user sees, and which failures are only warnings.

use std::collections::{BTreeMap, BTreeSet};

use super::coverage;
use super::engine::{Engine, Settled};
use super::outcome::Outcome;
use crate::error::Result;
use crate::report::AppId;

pub struct Shown<'a> {
    pub outcomes: Vec<&'a Outcome>,
    pub warnings: Vec<String>,
    family: Family<'a>,
}

struct Family<'a>(BTreeMap<&'a AppId, &'a Outcome>);

impl<'a> Shown<'a> {
    pub fn of(engine: &Engine, settled: &'a Settled) -> Result<Self> {
        let mut warnings = coverage::check(engine, settled)?;
        let family = Family(
            settled
                .outcomes
                .iter()
                .map(|outcome| (&outcome.plan.id, outcome))
                .collect(),
        );
        let wanted = settled
            .outcomes
            .iter()
            .filter(|outcome| outcome.plan.wanted);
        let ancestors: BTreeSet<_> = wanted
            .flat_map(|outcome| family.line(outcome))
            .map(|one| &one.plan.id)
            .collect();
        let mut outcomes = Vec::new();
        for outcome in &settled.outcomes {
            let id = &outcome.plan.id;
            match outcome.error() {
                // It could have rewritten the spec of an app that was asked for.
                Some(_) if outcome.is_selected() && ancestors.contains(id) => {
                    outcomes.push(outcome)
                }
                Some(error) => warnings.push(format!(
                    "the apps that {id} yields may be missing, since it failed: {error}"
                )),
                None if outcome.plan.wanted
                    && (outcome.is_selected() || !outcome.findings.is_empty()) =>
                {
                    outcomes.push(outcome)
                }
                None => {}
            }
        }
        Ok(Self {
            outcomes,
            warnings,
            family,
        })
    }

    /// Whether the node comes from a new file that may be only an example, or meant for another cluster.
    pub fn is_presumed(&self, engine: &Engine, outcome: &'a Outcome) -> bool {
        let mut files = self
            .family
            .line(outcome)
            .filter(|one| one.plan.listed.is_none())
            .filter_map(|one| one.plan.definition.file());
        files.any(|path| engine.catalog.presumed.contains(path))
    }
}

impl<'a> Family<'a> {
    /// The node, then its ancestors. Apps can be each other's parents, so each comes once.
    fn line(&self, outcome: &'a Outcome) -> impl Iterator<Item = &'a Outcome> {
        let mut seen = BTreeSet::new();
        let parent = |child: &&'a Outcome| self.0.get(child.plan.parent.as_ref()?).copied();
        std::iter::successors(Some(outcome), parent)
            .take_while(move |one| seen.insert(&one.plan.id))
    }
}

/// Keeps the first of equal warnings.
pub fn without_repeats(mut warnings: Vec<String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}
