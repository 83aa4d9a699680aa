//! Asks the model, and under `--server-side` the API server, what a sync makes of each resource.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::desired::Stamper;
use super::destination::Destination;
use super::dry_run::DryRuns;
use super::refusal::Refusal;
use crate::diff::{self, Effect};
use crate::error::{Error, Result};
use crate::manifest::{Resource, ResourceId};
use crate::parallel;
use crate::report::Finding;
use crate::sops;
use crate::sync::{self, Definitions, Ignoring, Method, Schemas, Stored, Synced, Type};

/// The types of the kinds that one app uses.
pub struct Types<'a> {
    served: HashMap<String, Arc<Schemas>>,
    definitions: &'a Definitions,
}

impl<'a> Types<'a> {
    pub fn load(
        destination: &dyn Destination,
        api_versions: HashSet<&str>,
        definitions: &'a Definitions,
    ) -> Result<Self> {
        let load = |&version: &&str| Ok((version.to_owned(), destination.schemas(version)?));
        let served = parallel::map(&Vec::from_iter(api_versions), parallel::WAITING, load);
        Ok(Self {
            served: served.into_iter().collect::<Result<_>>()?,
            definitions,
        })
    }

    pub fn of(&self, resource: &Resource) -> Type<'_> {
        self.definitions
            .type_of(resource, self.served(resource.api_version()))
    }

    pub fn served(&self, api_version: &str) -> Option<&Schemas> {
        self.served.get(api_version).map(Arc::as_ref)
    }
}

/// A resource that the target renders, with its manifests as a sync sends them.
pub struct Case<'a> {
    pub id: ResourceId,
    pub ty: Type<'a>,
    pub live: Option<Stored>,
    pub target: Value,
    /// Only where the base wants something else of an existing object.
    pub base: Option<Value>,
    /// The lists whose edits `RespectIgnoreDifferences` holds back.
    frozen_lists: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(
        [base, live]: [Option<&Resource>; 2],
        target: &Resource,
        stamper: &Stamper,
        ty: Type<'a>,
    ) -> Self {
        let mut stored = live.map(|live| Stored::read(live.value(), ty));
        if let Some(Stored { object, .. }) = &mut stored {
            // The cluster has the real values where the renders have stand-ins.
            let said = |resource: &Resource| Stored::read(resource.value(), ty).object;
            let edited = base.filter(|base| *base != target).map(said);
            let target = said(target);
            let base = base.map_or(&Value::Null, |_| edited.as_ref().unwrap_or(&target));
            sops::cover(object, base, &target);
        }
        // A base at another API version has another shape, which would all look like drift.
        let base =
            base.filter(|base| *base != target && base.api_version() == target.api_version());
        let stamped = |resource| stamper.stamped(resource, live).into_value();
        Self {
            id: diff::identity(target),
            ty,
            live: stored,
            target: stamped(target),
            base: base.filter(|_| live.is_some()).map(stamped),
            frozen_lists: Vec::new(),
        }
    }

    pub fn existing<'s>(&'s self, manifest: &'s Value) -> Option<sync::Existing<'s>> {
        Some(sync::Existing {
            id: &self.id,
            live: self.live.as_ref()?,
            manifest,
            ty: self.ty,
        })
    }
}

/// Gives the manifests the live values of their ignored fields, as `RespectIgnoreDifferences` does.
pub fn respect(cases: &mut [Case], ignoring: Ignoring) -> Result<()> {
    let manifests = cases.iter().flat_map(|case| {
        let sides = std::iter::once(&case.target).chain(&case.base);
        sides.filter_map(|manifest| case.existing(manifest))
    });
    let mut respected = ignoring
        .with_live_values(&Vec::from_iter(manifests))?
        .into_iter();
    for case in cases.iter_mut().filter(|case| case.live.is_some()) {
        if let Some(target) = respected.next().flatten() {
            (case.target, case.frozen_lists) = (target.manifest, target.frozen_lists);
        }
        if let Some(base) = &mut case.base
            && let Some(respected) = respected.next().flatten()
        {
            *base = respected.manifest;
        }
    }
    Ok(())
}

/// What becomes of one case.
pub struct Prediction {
    /// The object after a sync of the target. For a new one, only if the server has answered.
    pub target: Option<Value>,
    /// Only where the base wants something else, and there is a difference to explain.
    pub base: Option<Value>,
    pub effect: Option<Effect>,
    pub surprises: Vec<Finding>,
    pub dry_run_refusal: Option<Refusal>,
}

pub struct Predictor<'a> {
    pub stamper: &'a Stamper<'a>,
    pub dry_runs: Option<DryRuns<'a>>,
}

impl Predictor<'_> {
    pub fn predict_all(&self, cases: &[Case]) -> Result<Vec<Prediction>> {
        let threads = match self.dry_runs {
            Some(_) => parallel::WAITING,
            None => parallel::cpus(),
        };
        let predictions = parallel::map(cases, threads, |case| self.predict(case));
        predictions.into_iter().collect()
    }

    fn predict(&self, case: &Case) -> Result<Prediction> {
        let mut prediction =
            self.sync(case, &case.target, |synced, target, refusal| Prediction {
                effect: sync::effect::of(
                    &case.id,
                    synced,
                    matches!(refusal, Some(Refusal::Real { .. })),
                ),
                surprises: synced.surprises(&case.id, &case.frozen_lists),
                target,
                base: None,
                dry_run_refusal: refusal,
            })?;
        let live = case.live.as_ref().map(|live| &live.object);
        if let Some(base) = case
            .base
            .as_ref()
            .filter(|_| prediction.target.as_ref() != live)
        {
            // The base only serves to tell origins, so its refusal is no news.
            prediction.base = self.sync(case, base, |_, object, _| object)?;
        }
        Ok(prediction)
    }

    /// Where the server gives no answer, the model's stands.
    fn sync<T>(
        &self,
        case: &Case,
        manifest: &Value,
        finish: impl FnOnce(&Synced, Option<Value>, Option<Refusal>) -> T,
    ) -> Result<T> {
        let (live, ty) = (case.live.as_ref(), case.ty);
        let options = sync::options_for(self.stamper.app, live, manifest, ty);
        if options.method == Method::ServerSideApply && live.is_some() && !ty.is_known() {
            let kind = &case.id.kind;
            let message = format!(
                "the cluster publishes no schema for {kind}, which a server-side apply needs"
            );
            return Err(Error::new(message).with_hint("check that its CRD is established"));
        }
        let synced = Synced {
            live,
            base: case.base.as_ref(),
            manifest,
            options,
            outcome: &sync::sync(live, manifest, options, ty),
            ty,
        };
        let modelled = || live.map(|_| synced.outcome.stored.object.clone());
        let answer = self.dry_runs.as_ref().map(|dry_runs| dry_runs.ask(&synced));
        Ok(match answer.transpose()? {
            Some(Ok(mut answered)) => {
                let modelled = &synced.outcome.stored.object;
                sops::cover(&mut answered, modelled, modelled);
                finish(&synced, Some(answered), None)
            }
            Some(Err(refusal)) => finish(&synced, modelled(), Some(refusal)),
            None => finish(&synced, modelled(), None),
        })
    }
}
