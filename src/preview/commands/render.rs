//! The target side's manifests, as Argo CD would apply them.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::mask::{Maskable, Masked, Scrubber};
use crate::preview::evaluate::{Engine, Outcome, State, desired, settle};
use crate::preview::report::Shown;
use crate::preview::select::Goal;
use crate::report::{AppId, Caveats, ErrorSide};
use crate::side::Side;
use crate::{diff, parallel};

pub struct Manifests {
    pub apps: Vec<AppManifests>,
    pub caveats: Caveats,
}

pub struct AppManifests {
    pub id: AppId,
    pub objects: Vec<Value>,
    pub errors: Vec<Error>,
}

impl Manifests {
    pub fn has_failed(&self) -> bool {
        self.apps.iter().any(|app| !app.errors.is_empty())
    }
}

impl Maskable for Manifests {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        let Self { apps, caveats } = self;
        caveats.mask(scrubber);
        for AppManifests {
            id,
            objects,
            errors,
        } in apps
        {
            id.mask(scrubber);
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
            objects,
            errors,
        }
    }
}

pub(super) fn masking(engine: &Engine, show_secrets: bool) -> diff::Options {
    let options = diff::Options {
        show_secrets,
        ..diff::Options::default()
    };
    options.with_settings(engine.settings())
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
    let settled = settle(engine, Goal::Target);
    let mut shown = Shown::of(engine, &settled)?;
    shown
        .outcomes
        .retain(|it| it.is_selected() && !matches!(it.outputs.target, State::Absent));
    let masking = masking(engine, show_secrets);
    learn_decrypted(&settled.outcomes, &masking);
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
            &masking,
        )
    };
    let apps = parallel::map(&shown.outcomes, engine.options.concurrency, manifests);
    for outcome in std::mem::take(&mut shown.outcomes) {
        let warnings = outcome
            .latest_render()
            .map(|it| it.rendered.warnings.clone());
        shown
            .warnings
            .add_about(outcome.id(), warnings.unwrap_or_default());
    }
    let (caveats, _) = shown.finish();
    Ok(masking.masker().finish(Manifests { apps, caveats }))
}
