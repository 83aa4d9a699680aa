//! The target side's manifests, as Argo CD would apply them.

use serde_json::Value;

use super::desired;
use super::engine::{Engine, Goal};
use super::outcome::Outcome;
use super::shown::{Shown, without_repeats};
use crate::error::Result;
use crate::report::AppId;
use crate::{diff, parallel};

pub struct AppManifests {
    pub id: AppId,
    /// Masked, unless the user asked to see secrets.
    pub objects: Result<Vec<Value>>,
}

impl Engine {
    /// Every selected app's manifests, and the warnings.
    pub fn manifests(&self, show_secrets: bool) -> Result<(Vec<AppManifests>, Vec<String>)> {
        let settled = self.settle(Goal::Target);
        let shown = Shown::of(self, &settled)?;
        let masking = diff::Options {
            show_secrets,
            ..diff::Options::default()
        };
        let masking = masking.with_settings(&self.settings);
        let manifests = |outcome: &&Outcome| {
            let product = outcome.products.target.clone()?;
            let desired = product.and_then(|product| desired::of(self, &product));
            let masked = |desired: desired::Desired| {
                desired
                    .managed
                    .iter()
                    .map(|object| diff::masked(object.value(), &masking))
                    .collect()
            };
            Some(AppManifests {
                id: outcome.plan.id.clone(),
                objects: desired.map(masked),
            })
        };
        let apps = parallel::map(&shown.outcomes, self.options.concurrency, manifests);
        let partial_failures = shown.outcomes.iter().flat_map(|outcome| {
            outcome.errors.iter().map(|error| AppManifests {
                id: outcome.plan.id.clone(),
                objects: Err(error.clone()),
            })
        });
        Ok((
            apps.into_iter().flatten().chain(partial_failures).collect(),
            without_repeats(shown.warnings),
        ))
    }
}
