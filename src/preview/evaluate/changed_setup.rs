//! The projects, clusters and settings of each side, as the apps and the changed files leave them.

use super::engine::Engine;
use super::outcome::Outcome;
use crate::control_plane::{Edits, Overlay, Setup, objects};
use crate::preview::catalog::setup_edits;
use crate::preview::select::Reason;
use crate::report::Warning;
use crate::side::{Pair, Side};

/// What a pass has found, for the next one to run under.
#[derive(Default, PartialEq)]
pub struct ChangedSetup {
    rendered: Pair<Overlay>,
    /// The cluster Secrets that someone will apply.
    by_hand: Overlay,
    edits: Edits,
}

impl ChangedSetup {
    /// Also says what was taken on trust, or left out.
    pub fn after(&self, engine: &Engine, outcomes: &[Outcome]) -> (Self, Vec<Warning>) {
        let rendered =
            |side: Side| Vec::from_iter(outcomes.iter().flat_map(|it| &it.yields.settings[side]));
        let rendered = Pair::from_fn(rendered);
        let (known, is_running) = (&engine.setup.sides.base, engine.plane.apps().is_some());
        let readers = |path: &str| {
            let names = |it: &Reason| matches!(it, Reason::Files(_)) && it.summary() == path;
            Vec::from_iter(outcomes.iter().filter(|it| it.reasons.iter().any(names)))
        };
        let mut files = Vec::from_iter(engine.setup.files.by_file());
        files.retain(|(_, it)| it.iter().copied().flatten().any(objects::is_setting));

        let (by_hand, mut warnings) = match is_running {
            true => {
                let unread = files.iter().filter(|(path, _)| readers(path).is_empty());
                setup_edits::clusters(&Vec::from_iter(unread.copied()), known)
            }
            false => Default::default(),
        };
        files.retain(|(path, _)| !readers(path).into_iter().any(speaks_for_its_files));
        let elsewhere = |path: &str| {
            let is_rendered = |it: &&Outcome| it.render(Side::Target).is_some();
            is_running && readers(path).iter().any(is_rendered)
        };
        let (in_files, doubts) = setup_edits::settings(&files, &elsewhere, known, is_running);
        warnings.extend(doubts);

        // An edit stays even if it goes on to break the app that made it.
        let mut edits = self.edits.clone();
        edits.add(Edits::between(rendered.clone()));
        edits.add(in_files);
        warnings.extend(edits.apply(engine.settings()).1);
        let found = Self {
            rendered: Overlay::of_sides(&rendered),
            by_hand,
            edits,
        };
        (found, warnings)
    }

    pub fn sides(&self, engine: &Engine) -> Pair<Setup> {
        let (settings, _) = self.edits.apply(engine.settings());
        let Pair { base, target } = &engine.setup.sides;
        let sides = Pair {
            base: base.with(&self.rendered.base),
            target: target.with(&self.by_hand).with(&self.rendered.target),
        };
        Pair::from_fn(|side| sides[side].with_settings(&settings[side]))
    }
}

/// Whether the app's output says what its files do to the settings. If it is broken, Argo CD
/// applies none of them.
fn speaks_for_its_files(app: &Outcome) -> bool {
    let mut settings = app.yields.settings.iter().flatten();
    let is_broken = (app.outputs.target.error()).is_some_and(|it| !it.is_unavailable());
    is_broken || (app.render(Side::Target).is_some() && settings.any(objects::sets_up_argocd))
}
