//! The target side's manifests, as Argo CD would apply them.

use serde_json::Value;

use super::environments::{self, Environments};
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::mask::{Maskable, Masked, Scrubber};
use crate::preview::evaluate::{Engine, Outcome, Settled, State, desired, settle};
use crate::preview::report::{Shown, placements};
use crate::preview::select::Goal;
use crate::report::{AppId, Caveats, ErrorSide, Placement, WarningCode};
use crate::side::Side;
use crate::{diff, parallel};

pub struct Manifests {
    pub apps: Vec<AppManifests>,
    pub caveats: Caveats,
}

pub struct AppManifests {
    pub id: AppId,
    pub placement: Placement,
    pub objects: Vec<Value>,
    pub errors: Vec<Error>,
}

impl Manifests {
    pub fn has_failed(&self) -> bool {
        let mut gaps = self.caveats.gaps.iter();
        self.apps.iter().any(|app| !app.errors.is_empty())
            || gaps.any(|it| it.code == WarningCode::EnvironmentFailed)
    }
}

impl Maskable for Manifests {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self { apps, caveats } = self;
        caveats.mask(scrubber);
        for AppManifests {
            id,
            placement,
            objects,
            errors,
        } in apps
        {
            id.mask(scrubber);
            placement.mask(scrubber);
            objects.mask(scrubber);
            errors.mask(scrubber);
        }
    }
}

impl AppManifests {
    pub(super) fn new(
        id: &AppId,
        objects: &[Resource],
        errors: Vec<Error>,
        masking: &diff::Options,
    ) -> Self {
        let objects = objects
            .iter()
            .map(|it| masking.masker().object(it.value()))
            .collect();
        Self {
            id: id.clone(),
            placement: Placement::default(),
            objects,
            errors,
        }
    }
}

pub(super) fn masking(show_secrets: bool) -> diff::Options {
    diff::Options {
        show_secrets,
        ..diff::Options::default()
    }
}

/// Tells the masker what the real sops or ksops has decrypted for these apps.
pub(super) fn learn_decrypted(outcomes: &[Outcome], options: &diff::Options) {
    let sides = outcomes
        .iter()
        .flat_map(|it| [it.render(Side::Base), it.render(Side::Target)]);
    let values = sides
        .flatten()
        .flat_map(|it| it.rendered.encrypted.plaintexts());
    options.masker().learn_values(values);
}

pub fn render(engine: &Engine, show_secrets: bool) -> Result<Masked<Manifests>> {
    let masking = masking(show_secrets).with_settings(engine.settings());
    let manifests = manifests(engine, &settle(engine, Goal::Target), &masking)?;
    Ok(masking.masker().finish(manifests))
}

impl Environments {
    pub fn render(&mut self, show_secrets: bool) -> Result<Masked<Manifests>> {
        let common = masking(show_secrets);
        let results = self.map(Goal::Target, |_, engine, settled| {
            manifests(
                engine,
                settled,
                &common.clone().with_settings(engine.settings()),
            )
        })?;
        let caveats = environments::caveats(&results, |it| &it.caveats);
        let mut apps = Vec::new();
        for (name, result) in results {
            for mut app in result.into_iter().flat_map(|it| it.apps) {
                app.placement.environment = Some(name.clone());
                apps.push(app);
            }
        }
        Ok(common.masker().finish(Manifests { apps, caveats }))
    }
}

fn manifests(engine: &Engine, settled: &Settled, masking: &diff::Options) -> Result<Manifests> {
    let mut shown = Shown::of(engine, settled)?;
    shown
        .outcomes
        .retain(|it| it.is_selected() && !matches!(it.outputs.target, State::Absent));
    let masking = &masking
        .clone()
        .with_settings(settled.setups.target.settings());
    learn_decrypted(&settled.outcomes, masking);
    let manifests = |outcome: &&Outcome| {
        masking.masker().learn(outcome.plan.definition.objects());
        let desired = outcome
            .outputs
            .target
            .and_then(|output| desired::of(engine, output));
        let partial = outcome
            .notes
            .errors
            .iter()
            .filter(|it| it.side == ErrorSide::Target);
        let errors = partial
            .cloned()
            .map(Error::from)
            .chain(desired.error().cloned())
            .collect();
        AppManifests::new(
            outcome.id(),
            desired.ready().map_or(&[], |it| &it.managed),
            errors,
            masking,
        )
    };
    let mut apps = parallel::map(&shown.outcomes, engine.options.concurrency, manifests);
    for (app, placement) in apps.iter_mut().zip(placements(settled, &shown.outcomes)) {
        app.placement = placement;
    }
    for outcome in std::mem::take(&mut shown.outcomes) {
        let warnings = outcome
            .latest_render()
            .map(|it| it.rendered.warnings.clone());
        shown
            .warnings
            .add_about(outcome.id(), warnings.unwrap_or_default());
    }
    let (caveats, _) = shown.finish();
    Ok(Manifests { apps, caveats })
}
