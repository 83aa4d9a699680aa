//! Prepares the states of each existing resource for comparing, as Argo CD does.

use serde_json::{Map, Value};

use super::known_types::KnownTypes;
use super::origin::States;
use super::prediction::{Case, Prediction, Types};
use crate::argocd::overrides::Overrides;
use crate::argocd::tracking::Tracking;
use crate::error::Result;
use crate::sync::{Ignoring, canonicalize};

pub struct Normalizer<'a> {
    pub ignoring: Ignoring<'a>,
    pub overrides: &'a Overrides,
    pub tracking: &'a Tracking,
    pub types: &'a Types<'a>,
}

/// A resource that a sync changes in some way.
pub struct Changed<'a> {
    pub case: &'a Case<'a>,
    /// Without the ignored fields.
    pub compared: States,
    /// The live and the synced object with them, where any rule applies.
    pub whole: Option<[Value; 2]>,
}

impl Normalizer<'_> {
    /// Also returns warnings about skipped ignore rules.
    pub fn changed<'a>(
        &self,
        cases: &'a [Case<'a>],
        predictions: &mut [Prediction],
    ) -> Result<(Vec<Changed<'a>>, Vec<String>)> {
        let pairs = cases.iter().zip(predictions);
        let mut changed = Vec::from_iter(pairs.filter_map(|(case, it)| self.start(case, it)));
        let ruled = changed
            .iter_mut()
            .filter_map(|Changed { case, compared, .. }| {
                Some((case.existing(&case.target)?, compared.iter_mut().collect()))
            });
        let warnings = self.ignoring.strip(ruled.collect())?;
        for Changed { case, compared, .. } in &mut changed {
            compared.iter_mut().for_each(|object| tidy(object, case));
        }
        Ok((changed, warnings))
    }

    fn start<'a>(&self, case: &'a Case<'a>, prediction: &mut Prediction) -> Option<Changed<'a>> {
        let live = &case.live.as_ref()?.object;
        let target = prediction.target.take().filter(|target| target != live)?;
        let mut compared = States {
            live: live.clone(),
            target,
            base: prediction.base.take(),
        };
        let known = KnownTypes::of(&case.id, self.overrides);
        for object in compared.iter_mut() {
            self.tracking.align(object, &case.target);
            if let Some(core) = self.types.served("v1") {
                known.normalize(object, core);
            }
        }
        let whole = (self.ignoring.rules.may_ignore(&case.id))
            .then(|| [compared.live.clone(), compared.target.clone()]);
        Some(Changed {
            case,
            compared,
            whole,
        })
    }
}

/// The ignore rules may leave empty maps, or take a name away.
fn tidy(object: &mut Value, case: &Case) {
    let copy = |fields: &mut Map<String, Value>, source: &Value, names: [&str; 2]| {
        for name in names.into_iter().filter(|name| !source[name].is_null()) {
            fields.entry(name).or_insert_with(|| source[name].clone());
        }
    };
    if let Value::Object(fields) = object {
        copy(fields, &case.target, ["apiVersion", "kind"]);
        let metadata = fields
            .entry("metadata")
            .or_insert_with(|| Map::new().into());
        if let Value::Object(metadata) = metadata {
            copy(metadata, &case.target["metadata"], ["name", "namespace"]);
        }
    }
    canonicalize(object, case.ty);
}
