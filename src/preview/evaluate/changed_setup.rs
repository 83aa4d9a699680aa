//! The projects, clusters and settings of each side, as the apps and the changed files leave them.

use super::engine::Engine;
use super::outcome::Outcome;
use crate::control_plane::{Edits, Overlay, Setup, objects};
use crate::manifest::Resource;
use crate::preview::catalog::setup_edits::{self, Reading};
use crate::render::KustomizeFlags;
use crate::report::{Hides, Warning, WarningCode};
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
            let reads = |app: &&Outcome| app.read_files().any(|it| it == path);
            Vec::from_iter(outcomes.iter().filter(reads))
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
        let reading = |path: &str| match readers(path) {
            readers if readers.is_empty() => Reading::Unread,
            readers if is_running && readers.iter().any(|it| it.render(Side::Target).is_some()) => {
                Reading::Elsewhere
            }
            _ => Reading::Unknown,
        };
        let (in_files, doubts) = setup_edits::settings(&files, &reading, known, is_running);
        warnings.extend(doubts);

        // An edit stays even if it goes on to break the app that made it.
        let mut edits = self.edits.clone();
        let (kept, dropped) = without_dropped(&rendered);
        warnings.extend(dropped);
        edits.add(Edits::between(kept));
        edits.add(in_files);
        warnings.extend(overridden(&edits, &engine.options.render.kustomize));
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

/// A ConfigMap that no app renders any more may be pruned, or stay, or be applied by other means.
fn without_dropped<'a>(
    rendered: &Pair<Vec<&'a Resource>>,
) -> (Pair<Vec<&'a Resource>>, Option<Warning>) {
    let is_kept = |old: &&Resource| {
        !objects::is_config_map(old) || rendered.target.iter().any(|new| new.id() == old.id())
    };
    let (base, dropped) = rendered.base.iter().copied().partition(is_kept);
    let lost = Edits::between(Pair {
        base: dropped,
        target: Vec::new(),
    });
    let message = format!(
        "no app renders {} any more; what that does to other apps is not shown",
        lost.summary()
    );
    let warning = Warning::new(WarningCode::SettingsEdited, message).hiding(Hides::Differences);
    let target = rendered.target.clone();
    (Pair { base, target }, (!lost.is_empty()).then_some(warning))
}

/// The user's build options hold for both sides, and so can cover up an edit to Argo CD's.
fn overridden(edits: &Edits, flags: &KustomizeFlags) -> Option<Warning> {
    let Pair { base, target } = edits.of_config("kustomize.buildOptions")?;
    let drops = |option: &str| base.contains(option) && !target.contains(option);
    let flag = match &flags.build_options {
        Some(given) if given.split_whitespace().eq(target.split_whitespace()) => return None,
        Some(_) => "--kustomize-build-options",
        None if flags.enable_helm && drops("--enable-helm") => "--kustomize-enable-helm",
        None if flags.load_restrictor.is_some() && drops("None") => "--kustomize-load-restrictor",
        None => return None,
    };
    let message = format!(
        "the change edits kustomize.buildOptions, but {flag} holds for both sides, so what that does is not shown"
    );
    let warning = Warning::new(WarningCode::SettingsEdited, message);
    Some(
        warning
            .with_hint(format!("leave out {flag}"))
            .hiding(Hides::Differences),
    )
}

/// Whether the app's output says what its files do to the settings. If it is broken, Argo CD
/// applies none of them.
fn speaks_for_its_files(app: &Outcome) -> bool {
    let mut settings = app.yields.settings.iter().flatten();
    let is_broken = (app.outputs.target.error()).is_some_and(|it| !it.is_unavailable());
    is_broken || (app.render(Side::Target).is_some() && settings.any(objects::sets_up_argocd))
}
