//! Works out what a sync makes of the resources that already exist.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::desired::Stamper;
use super::destination::Destination;
use super::dry_run::DryRuns;
use crate::argocd::overrides::Overrides;
use crate::diff::argocd_ignore::{Jq, KnownTypes, Rules};
use crate::diff::predict::{Apply, Case, Schemas, States, Type};
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::parallel;
use crate::report::Origin;

/// A resource that the target renders and the cluster has.
pub struct Existing<'a> {
    pub live: &'a Resource,
    pub target: &'a Resource,
    pub base: Option<&'a Resource>,
}

impl Existing<'_> {
    /// The origin of every difference, where the base has no prediction of its own.
    pub fn origin(&self) -> Origin {
        match self.base == Some(self.target) {
            true => Origin::Drift,
            false => Origin::Change,
        }
    }
}

/// The types of the kinds that one app uses.
pub struct Types(HashMap<String, Arc<Schemas>>);

impl Types {
    pub fn load<'a>(
        destination: &Destination,
        resources: impl Iterator<Item = &'a Resource>,
        overrides: &Overrides,
    ) -> Result<Self> {
        let mut versions = HashSet::new();
        for resource in resources {
            versions.insert(resource.api_version());
            if !KnownTypes::of(&resource.id(), overrides).is_empty() {
                versions.insert("v1");
            }
        }
        destination.schemas(versions).map(Self)
    }

    pub fn of(&self, resource: &Resource) -> Type<'_> {
        let schemas = self.0.get(resource.api_version());
        schemas.map_or_else(Type::unknown, |schemas| {
            schemas.kind(resource.group(), resource.kind())
        })
    }
}

pub struct Predictor<'a> {
    pub stamper: &'a Stamper<'a>,
    pub types: &'a Types,
    pub rules: &'a Rules<'a>,
    pub overrides: &'a Overrides,
    pub jq: &'a dyn Jq,
}

impl<'a> Predictor<'a> {
    /// The states of each resource, in order, and warnings about skipped ignore rules.
    ///
    /// As in Argo CD, ignored fields go before our own merge, but after a dry run.
    pub fn predict(
        &self,
        existing: &[Existing<'a>],
        dry_runs: Option<&DryRuns>,
    ) -> Result<(Vec<States>, Vec<String>)> {
        let threads = dry_runs.map_or_else(parallel::cpus, |_| parallel::WAITING);
        let prepare = |existing: &Existing<'a>| {
            let mut case = self.case(existing)?;
            let managers = self.rules.managers(&case.id);
            if let Some(dry_runs) = dry_runs {
                case.normalize();
                dry_runs.update(&mut case);
                case.trust_managers(&managers);
            } else {
                case.trust_managers(&managers);
                case.normalize();
            }
            Ok(case)
        };
        let mut cases = parallel::map(existing, threads, prepare)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let warnings = self.ignore(&mut cases)?;
        let finish = |mut case: Case| {
            if dry_runs.is_none() {
                case.advance(|case, desired, _| case.predict(desired));
            }
            case.finish()
        };
        Ok((cases.into_iter().map(finish).collect(), warnings))
    }

    /// What a sync that heeds no ignore rule makes of one resource.
    pub fn predict_unruled(&self, existing: &Existing<'a>) -> Result<States> {
        let mut case = self.case(existing)?;
        case.base = None;
        Ok(self.predict_one(case))
    }

    /// The same for a sync that deletes every field which the change drops.
    pub fn predict_thorough(&self, existing: &Existing<'a>) -> Result<States> {
        let mut case = self.case(existing)?;
        case.assume_base_applied();
        Ok(self.predict_one(case))
    }

    fn predict_one(&self, mut case: Case) -> States {
        case.normalize();
        self.normalize_known_types(&mut case);
        case.advance(|case, desired, _| case.predict(desired));
        case.finish()
    }

    fn case(&self, existing: &Existing<'a>) -> Result<Case<'a>> {
        let Existing { live, target, base } = *existing;
        let desired = |resource| {
            self.stamper
                .desired(self.stamper.stamped(resource, Some(live)))
        };
        // A base at another API version has another shape, which would all look like drift.
        let base =
            base.filter(|base| *base != target && base.api_version() == target.api_version());
        let ty = self.types.of(live);
        let mut case = Case::new(
            target.id(),
            live.value(),
            desired(target),
            base.map(desired),
            ty,
        );
        if case.target.apply == Apply::ServerSide && !ty.is_known() {
            let message = format!(
                "the cluster publishes no schema for {}, which a server-side apply needs",
                live.kind()
            );
            return Err(Error::new(message).with_hint("check that its CRD is established"));
        }
        self.stamper
            .tracking
            .align(&mut case.live, &case.target.object);
        if let Some(base) = &mut case.base {
            self.stamper
                .tracking
                .align(&mut base.object, &case.target.object);
        }
        Ok(case)
    }

    fn ignore(&self, cases: &mut [Case]) -> Result<Vec<String>> {
        let ids: Vec<_> = cases.iter().map(|case| case.id.clone()).collect();
        let mut objects = Vec::new();
        for (id, case) in ids.iter().zip(&mut *cases) {
            objects.extend(case.objects_mut().map(|object| (id, object)));
        }
        let warnings = self.rules.remove(&mut objects, self.jq)?;
        for case in cases {
            self.normalize_known_types(case);
        }
        Ok(warnings)
    }

    fn normalize_known_types(&self, case: &mut Case) {
        let known = KnownTypes::of(&case.id, self.overrides);
        if let Some(core) = self.types.0.get("v1") {
            case.objects_mut()
                .for_each(|object| known.normalize(object, core));
        }
    }
}
