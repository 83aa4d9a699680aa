//! What an Application reads of this repository, and which of that changes.

use std::cell::Cell;

use super::engine::Pass;
use super::outcome::{Notes, State};
use super::sources::AppSources;
use crate::argocd::{Application, Source};
use crate::error::{Error, ErrorKind};
use crate::preview::select::files::could_be_input;
use crate::render::{Inputs, Reason};
use crate::report::{ErrorSide, Finding, FindingCode, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

#[derive(Default)]
pub struct AppInputs {
    /// The target is asked only when it can differ from the base.
    pub sides: Pair<Option<Inputs>>,
    /// The changed files among them, each once.
    pub reached_by: Vec<Reason>,
    pub pinned: Option<Pinned>,
}

/// What an app would read here if none of its sources were pinned.
pub struct Pinned {
    pub inputs: Inputs,
    /// The changed files that it reads only so.
    pub files: Vec<String>,
    /// The changed files that the pinned files may lead back to, as through a remote base.
    pub leads_back_to: Vec<String>,
}

impl AppInputs {
    pub fn of(
        pass: Pass<'_>,
        apps: &Pair<State<Application>>,
        is_edited: bool,
        notes: &mut Notes,
    ) -> Self {
        let changed = &pass.engine.change().files;
        let mut missing_submodule = None;
        let mut read = |side| {
            let app = apps[side].ready()?;
            let sources = AppSources::new(pass, app, side);
            missing_submodule = sources.missing_submodule();
            Some(
                pass.engine
                    .tools
                    .renderer
                    .inputs(app, &|source| sources.followed(source)),
            )
        };
        let mut inputs = Self::default();
        inputs.sides.base = read(Side::Base);
        inputs.reached_by.extend(
            inputs
                .sides
                .base
                .iter()
                .flat_map(|it| it.reached_by(changed)),
        );
        if is_edited || !inputs.reached_by.is_empty() {
            inputs.sides.target = read(Side::Target);
            inputs.reached_by.splice(
                0..0,
                inputs
                    .sides
                    .target
                    .iter()
                    .flat_map(|it| it.reached_by(changed)),
            );
            // An exact reason beats one that is only assumed.
            inputs
                .reached_by
                .sort_by(|a, b| (a.chain.last(), a.assumed).cmp(&(b.chain.last(), b.assumed)));
            inputs
                .reached_by
                .dedup_by(|later, first| later.chain.last() == first.chain.last());
        } else if let Some(error) = missing_submodule {
            let message = format!("it may read more of the change than is known: {error}");
            notes
                .warnings
                .push(Warning::new(WarningCode::Submodule, message).hiding(Hides::UnreadFiles));
        }
        let undeclared = changed_files(inputs.reached_by.iter().filter(|reason| reason.undeclared));
        if !undeclared.is_empty() {
            let message = format!(
                "manifest-generate-paths leaves out {}, so Argo CD may not notice this change",
                some_of(&undeclared)
            );
            notes
                .findings
                .push(Finding::new(FindingCode::UndeclaredPath, message));
        }
        if let Some(error) = inputs.unread_by_stand_in(pass) {
            notes.fail(ErrorSide::Target, error);
        }
        let app = apps.target.ready().or(apps.base.ready());
        inputs.pinned = app.and_then(|app| Pinned::of(pass, app, &inputs.reached_by, notes));
        inputs
    }

    /// Only the plugin itself knows what these changes do.
    fn unread_by_stand_in(&self, pass: Pass<'_>) -> Option<Error> {
        let change = pass.engine.change();
        let is_deleted = |file: &String| change.snapshot(Side::Target).entry(file) == Ok(None);
        let mut unread = self
            .sides
            .target
            .as_ref()?
            .unread_by_stand_in(&change.files);
        let on_base = self
            .sides
            .base
            .iter()
            .flat_map(|it| it.unread_by_stand_in(&change.files));
        unread.extend(on_base.filter(is_deleted));
        unread.retain(|file| could_be_input(file));
        let message = format!(
            "the change edits {}, which the app's plugin may read and its stand-in does not",
            some_of(&unread)
        );
        let error = Error::new(message).with_kind(ErrorKind::Unavailable);
        (!unread.is_empty())
            .then(|| error.with_hint("run the plugin with --plugin FILE or --allow-exec"))
    }

    pub fn all(&self) -> impl Iterator<Item = &Inputs> {
        self.sides
            .iter()
            .flatten()
            .chain(self.pinned.iter().map(|it| &it.inputs))
    }
}

impl Pinned {
    fn of(
        pass: Pass<'_>,
        app: &Application,
        followed: &[Reason],
        notes: &mut Notes,
    ) -> Option<Self> {
        let (repo, renderer) = (&pass.engine.repo, &pass.engine.tools.renderer);
        let source = app
            .sources()
            .iter()
            .find(|source| repo.is_pinned_by(source))?;
        let base = repo.change.snapshot(Side::Base);
        let exact = |inputs: &Inputs| {
            changed_files(
                inputs
                    .reached_by(&repo.change.files)
                    .iter()
                    .filter(|it| !it.assumed),
            )
        };
        let inputs = renderer.inputs(app, &|source| {
            repo.change.holds(source).then(|| base.clone())
        });
        let (mut files, followed) = (exact(&inputs), changed_files(followed.iter()));
        files.retain(|file| followed.binary_search(file).is_err());
        notes
            .findings
            .extend(pinned_finding("it", &files, &source.target_revision));

        let leads_back = Cell::new(false);
        let as_pinned = |source: &Source| {
            leads_back.set(leads_back.get() || repo.is_followed_by(source));
            Some(repo.checkout(source, Side::Base).ok()??.snapshot)
        };
        // This mixes the pinned files with the followed ones, so only a render can tell.
        let mut leads_back_to = exact(&renderer.inputs(app, &as_pinned));
        leads_back_to.retain(|_| leads_back.get());
        Some(Self {
            inputs,
            files,
            leads_back_to,
        })
    }
}

pub fn pinned_finding(reader: &str, files: &[String], revision: &str) -> Option<Finding> {
    let revision = if revision.is_empty() {
        "HEAD"
    } else {
        revision
    };
    let message = format!(
        "{reader} reads {} at {revision}, which this change does not move",
        some_of(files)
    );
    (!files.is_empty()).then(|| Finding::new(FindingCode::Pinned, message))
}

fn changed_files<'a>(reasons: impl Iterator<Item = &'a Reason>) -> Vec<String> {
    reasons
        .filter_map(|reason| reason.chain.last())
        .cloned()
        .collect()
}
