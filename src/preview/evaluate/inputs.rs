//! What an Application reads in the checkouts, and which of that changes.

use std::borrow::Cow;
use std::cell::Cell;

use super::engine::{Engine, Pass};
use super::outcome::{Notes, State};
use super::sources::AppSources;
use crate::argocd::{Application, Source};
use crate::error::{Error, ErrorKind};
use crate::preview::catalog::{Change, ThisRepo};
use crate::preview::select::files::could_be_input;
use crate::render::{Inputs, Reason, ToolUse};
use crate::report::{ErrorSide, Finding, FindingCode, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// What an app reads in each checkout of the change. Files go by their labels.
pub struct AppInputs {
    /// In the order of the checkouts.
    checkouts: Vec<CheckoutInputs>,
    /// The changed files among them, each once.
    pub reached_by: Vec<Reason>,
    /// The changed files that it may read, as through a remote base, though only a render can tell.
    pub suspects: Vec<String>,
}

#[derive(Default)]
struct CheckoutInputs {
    /// The target is asked only when it can differ from the base.
    sides: Pair<Option<Inputs>>,
    reached_by: Vec<Reason>,
    pinned: Option<Pinned>,
}

/// What an app would read here if none of its sources were pinned.
struct Pinned {
    inputs: Inputs,
    /// The changed files that it reads only so.
    files: Vec<String>,
    /// The changed files that the pinned files may lead back to, as through a remote base.
    leads_back_to: Vec<String>,
}

impl AppInputs {
    /// `may_differ` says that the target's inputs can be others, whatever the files do.
    pub fn of(
        pass: Pass<'_>,
        apps: &Pair<State<Application>>,
        may_differ: bool,
        notes: &mut Notes,
    ) -> Self {
        let repos = pass.engine.repo.all();
        let checkouts = repos.map(|repo| CheckoutInputs::of(pass, repo, apps, may_differ, notes));
        let checkouts = Vec::from_iter(checkouts);
        let reached_by = Vec::from_iter(checkouts.iter().flat_map(|it| it.reached_by.clone()));
        let pinned = checkouts.iter().flat_map(|it| &it.pinned);
        let mut suspects = Vec::from_iter(pinned.flat_map(|it| it.leads_back_to.clone()));
        suspects.extend(across_checkouts(pass, apps));
        Self {
            checkouts,
            reached_by,
            suspects,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Inputs> {
        self.checkouts.iter().flat_map(CheckoutInputs::all)
    }

    /// In each checkout, the target's if they were asked for.
    pub fn latest(&self) -> impl Iterator<Item = &Inputs> {
        self.checkouts.iter().filter_map(|it| it.sides.latest())
    }

    pub fn is_pinned(&self) -> bool {
        self.checkouts.iter().any(|it| it.pinned.is_some())
    }

    pub fn pinned_files(&self) -> Vec<String> {
        let pinned = self.checkouts.iter().flat_map(|it| &it.pinned);
        pinned.flat_map(|it| it.files.clone()).collect()
    }

    pub fn tools(&self) -> ToolUse {
        let mut tools = ToolUse::default();
        self.all().for_each(|it| tools.extend(&it.tools));
        tools
    }

    /// Why it reads each of these files that it does. They must be sorted.
    pub fn reading(&self, engine: &Engine, labels: &[String]) -> Vec<Reason> {
        let main = engine.change();
        let mut reasons = Vec::new();
        for (change, inputs) in std::iter::zip(main.all(), &self.checkouts) {
            let own = labels.iter().map(|label| main.locate(label));
            let own = own.filter(|(holder, _)| std::ptr::eq(*holder, change));
            let own = match main.linked.is_empty() {
                true => Cow::from(labels),
                false => own.map(|(_, path)| path.to_owned()).collect(),
            };
            reasons.extend(inputs.all().flat_map(|it| reasons_among(change, it, &own)));
        }
        reasons
    }
}

/// A remote base can lead from one checkout into another. The inputs then mix the paths of both.
fn across_checkouts(pass: Pass<'_>, apps: &Pair<State<Application>>) -> Vec<String> {
    let change = pass.engine.change();
    let Some(app) = apps.base.ready().filter(|_| !change.linked.is_empty()) else {
        return Vec::new();
    };
    let (sources, crosses) = (AppSources::new(pass, app, Side::Base), Cell::new(false));
    let inputs = pass.platform(Side::Base).renderer.inputs(app, &|source| {
        let files = sources.followed(source)?;
        crosses.set(crosses.get() || !app.sources().contains(source));
        Some(files)
    });
    let changes = change.all().filter(|_| crosses.get());
    let reasons = Vec::from_iter(changes.flat_map(|it| reasons_among(it, &inputs, &it.files)));
    changed_files(reasons.iter())
}

fn reasons_among(change: &Change, inputs: &Inputs, paths: &[String]) -> Vec<Reason> {
    let mut reasons = inputs.reached_by(paths);
    for path in reasons.iter_mut().flat_map(|it| &mut it.chain) {
        *path = change.label(path);
    }
    reasons
}

impl CheckoutInputs {
    fn of(
        pass: Pass<'_>,
        repo: &ThisRepo,
        apps: &Pair<State<Application>>,
        may_differ: bool,
        notes: &mut Notes,
    ) -> Self {
        let change = &repo.change;
        let reached_by = |inputs: &Inputs| reasons_among(change, inputs, &change.files);
        let mut missing_submodule = None;
        let mut read = |side| {
            let app = apps[side].ready()?;
            let sources = AppSources::new(pass, app, side);
            missing_submodule = sources.missing_submodule();
            let local = |source: &Source| change.holds(source).then(|| sources.followed(source))?;
            Some(pass.platform(side).renderer.inputs(app, &local))
        };
        let mut inputs = Self::default();
        inputs.sides.base = read(Side::Base);
        inputs
            .reached_by
            .extend(inputs.sides.base.iter().flat_map(reached_by));
        if may_differ || !inputs.reached_by.is_empty() {
            inputs.sides.target = read(Side::Target);
            inputs
                .reached_by
                .splice(0..0, inputs.sides.target.iter().flat_map(reached_by));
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
        if let Some(error) = inputs.unread_by_stand_in(change) {
            notes.fail(ErrorSide::Target, error);
        }
        let app = apps.target.ready().or(apps.base.ready());
        inputs.pinned = app.and_then(|app| Pinned::of(pass, repo, app, &inputs.reached_by, notes));
        inputs
    }

    /// Only the plugin itself knows what these changes do.
    fn unread_by_stand_in(&self, change: &Change) -> Option<Error> {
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
        let unread = unread.iter().filter(|file| could_be_input(file));
        let unread = Vec::from_iter(unread.map(|file| change.label(file)));
        let message = format!(
            "the change edits {}, which the app's plugin may read and its stand-in does not",
            some_of(&unread)
        );
        let error = Error::new(message).with_kind(ErrorKind::Unavailable);
        (!unread.is_empty())
            .then(|| error.with_hint("run the plugin with --plugin FILE or --allow-exec"))
    }

    fn all(&self) -> impl Iterator<Item = &Inputs> {
        self.sides
            .iter()
            .flatten()
            .chain(self.pinned.iter().map(|it| &it.inputs))
    }
}

impl Pinned {
    fn of(
        pass: Pass<'_>,
        repo: &ThisRepo,
        app: &Application,
        followed: &[Reason],
        notes: &mut Notes,
    ) -> Option<Self> {
        let renderer = &pass.platform(Side::Base).renderer;
        let source = app
            .sources()
            .iter()
            .find(|source| repo.is_pinned_by(source))?;
        let base = repo.change.snapshot(Side::Base);
        let exact = |inputs: &Inputs| {
            changed_files(
                reasons_among(&repo.change, inputs, &repo.change.files)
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
