//! What came of evaluating an app.

use std::sync::Arc;

use super::destination::DestinationCluster;
use super::platform::Platforms;
use crate::argocd::Application;
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::preview::catalog::{Manager, Manifest};
use crate::preview::graph::{Offspring, Plan};
use crate::preview::select::Reason;
use crate::render::Rendered;
use crate::report::{AppError, AppId, ErrorSide, Finding, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};

pub struct Outcome {
    pub plan: Plan,
    /// Why the app is selected; empty if it is not.
    pub reasons: Vec<Reason>,
    pub outputs: Pair<State<Output>>,
    pub notes: Notes,
    pub yields: Yields,
    /// The changed files that it reads at a revision which the change does not move.
    pub pinned_files: Vec<String>,
    pub blind_spot: Option<BlindSpot>,
}

/// Something of an app on one side.
#[derive(Clone, Default)]
pub enum State<T> {
    /// The app does not exist there.
    Absent,
    #[default]
    NotAskedFor,
    Failed(Error),
    Ready(T),
}

#[derive(Clone)]
pub enum Output {
    Rendered(Arc<RenderedApp>),
    /// The Applications that a set's controller would leave in the cluster.
    Generated(Vec<Resource>),
}

#[derive(Clone)]
pub struct RenderedApp {
    pub app: Application,
    /// The side whose files and settings it was rendered with.
    pub side: Side,
    pub platforms: Arc<Platforms>,
    pub destination: Arc<DestinationCluster>,
    pub rendered: Rendered,
    /// The sources that are left out, because they fail on a side.
    pub failed_sources: Vec<usize>,
}

/// All that is said about one app. Every stage adds to it.
#[derive(Clone, Default)]
pub struct Notes {
    /// Failures beside an output that is still of use, such as a set's invalid apps.
    pub errors: Vec<AppError>,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
}

/// What an app's output means for other apps.
#[derive(Default)]
pub struct Yields {
    pub offspring: Offspring,
    /// The catalog's files that it renders, or would if it did not fail.
    pub files: Vec<String>,
    /// The projects, cluster Secrets and settings that it puts into Argo CD's namespace.
    pub settings: Pair<Vec<Resource>>,
}

/// Why an app may read changed files beyond those that it is known to.
#[derive(Clone, PartialEq)]
pub enum BlindSpot {
    /// This plugin may not run.
    Plugin(String),
    /// A source in another repository was not looked through.
    Remote,
}

impl<T> State<T> {
    pub fn parse(manifest: &Manifest, parse: impl FnOnce(&Resource) -> Result<T>) -> Self {
        match manifest {
            Manifest::Absent | Manifest::Unknown => Self::Absent,
            Manifest::Broken(error) => Self::Failed(error.clone()),
            Manifest::Defined(object) | Manifest::Adopted(object) => parse(object).into(),
        }
    }

    pub fn and_then<U>(&self, next: impl FnOnce(&T) -> Result<U>) -> State<U> {
        match self {
            Self::Absent => State::Absent,
            Self::NotAskedFor => State::NotAskedFor,
            Self::Failed(error) => State::Failed(error.clone()),
            Self::Ready(value) => next(value).into(),
        }
    }

    pub fn ready(&self) -> Option<&T> {
        match self {
            Self::Ready(value) => Some(value),
            Self::Absent | Self::NotAskedFor | Self::Failed(_) => None,
        }
    }

    pub fn error(&self) -> Option<&Error> {
        match self {
            Self::Failed(error) => Some(error),
            Self::Absent | Self::NotAskedFor | Self::Ready(_) => None,
        }
    }
}

impl<T> From<Result<T>> for State<T> {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Self::Failed, Self::Ready)
    }
}

impl State<Output> {
    pub fn rendered(&self) -> Option<&RenderedApp> {
        match self.ready()? {
            Output::Rendered(rendered) => Some(rendered),
            Output::Generated(_) => None,
        }
    }
}

impl RenderedApp {
    /// The destination's server, or else its name.
    pub fn cluster(&self) -> &str {
        match self.destination.server.trim_end_matches('/') {
            "" => &self.app.spec.destination.name,
            server => server,
        }
    }

    /// Where these are equal, so are the resources that Argo CD manages.
    pub fn gist(&self) -> impl PartialEq + '_ {
        let side = self.platforms.differ().then_some(self.side);
        (self.rendered.digest(), &self.app.spec.destination, side)
    }
}

impl Notes {
    pub fn fail(&mut self, side: ErrorSide, error: Error) {
        self.errors.push(AppError::new(side, error));
    }

    pub fn add(&mut self, (findings, warnings): (Vec<Finding>, Vec<Warning>)) {
        self.findings.extend(findings);
        self.warnings.extend(warnings);
    }
}

impl Outcome {
    pub fn crashed(plan: Plan) -> Self {
        let error =
            Error::new("the preview crashed on this app").with_hint("please report this as a bug");
        Self {
            plan,
            reasons: vec![Reason::other("it could not be evaluated")],
            outputs: Pair {
                base: State::NotAskedFor,
                target: State::Failed(error),
            },
            notes: Notes::default(),
            yields: Yields::default(),
            pinned_files: Vec::new(),
            blind_spot: None,
        }
    }

    pub fn id(&self) -> &AppId {
        &self.plan.id
    }

    pub fn is_selected(&self) -> bool {
        !self.reasons.is_empty()
    }

    fn selecting_files(&self) -> impl Iterator<Item = &str> {
        let exact = (self.reasons.iter()).filter(|it| matches!(it, Reason::Files(_)));
        exact.map(Reason::summary)
    }

    /// The changed files that it is known to read, or to be defined by.
    pub fn known_files(&self) -> impl Iterator<Item = &str> {
        let pinned = self.pinned_files.iter().map(String::as_str);
        self.selecting_files().chain(pinned)
    }

    /// The changed files that go into its output. An app that a file defines is selected by it,
    /// which is not reading it.
    pub fn read_files(&self) -> impl Iterator<Item = &str> {
        let own = match &self.plan.definition.manager {
            Manager::File(path) if !self.yields.files.contains(path) => Some(path.as_str()),
            _ => None,
        };
        self.selecting_files().filter(move |it| Some(*it) != own)
    }

    pub fn render(&self, side: Side) -> Option<&RenderedApp> {
        self.outputs[side].rendered()
    }

    /// The target's render, or the base's where the change removes the app.
    pub fn latest_render(&self) -> Option<&RenderedApp> {
        self.render(Side::Target).or(self.render(Side::Base))
    }

    /// The failures of its output. A base that is broken in git is what the change fixes.
    pub fn errors(&self) -> Vec<AppError> {
        let Pair { base, target } = &self.outputs;
        let on_base = base
            .error()
            .filter(|it| it.is_unavailable() || target.error().is_some());
        let on_base = on_base.map(|it| AppError::new(ErrorSide::Base, it.clone()));
        let on_target = target
            .error()
            .map(|it| AppError::new(ErrorSide::Target, it.clone()));
        self.notes
            .errors
            .iter()
            .cloned()
            .chain(on_base)
            .chain(on_target)
            .collect()
    }
}

impl AsRef<Offspring> for Outcome {
    fn as_ref(&self) -> &Offspring {
        &self.yields.offspring
    }
}

pub fn parent_failed(error: &AppError) -> Warning {
    let message = format!(
        "the apps that it yields may be missing, since it failed: {}",
        error.message
    );
    Warning {
        hint: error.hint.clone(),
        ..Warning::new(WarningCode::ParentFailed, message).hiding(Hides::Apps)
    }
}
