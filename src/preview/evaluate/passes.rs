//! Runs the graph until nothing that it finds changes what is known.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::changed_setup::ChangedSetup;
use super::engine::{Engine, Pass};
use super::outcome::{BlindSpot, Outcome};
use super::{application, application_set};
use crate::control_plane::Setup;
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::parallel;
use crate::preview::graph::{Graph, Plan};
use crate::preview::select::{Goal, files};
use crate::report::{AppKind, Hides, Warning, WarningCode};
use crate::side::Pair;

/// A rendered cluster Secret can select a set, which can yield the app that renders the next one.
const MOST_PASSES: usize = 4;
/// Workers beyond those that render, so that downloads and generators overlap with renders.
const WAITING_WORKERS: usize = 4;
/// More apps from other repositories than this are not fetched on a mere suspicion.
const MOST_REMOTE_PROBES: usize = 30;

/// The graph once nothing in it changes any more.
pub struct Settled {
    pub outcomes: Vec<Outcome>,
    pub setups: Pair<Setup>,
    pub warnings: Vec<Warning>,
    /// In a run of environments, the changed files that any of them reads.
    pub read_elsewhere: Option<BTreeSet<String>>,
}

/// Evaluates every app. A changed manifest that none reads makes it look again, more closely.
pub fn settle(engine: &Engine, goal: Goal) -> Settled {
    let mut settled = settle_once(engine, goal);
    let unread = settled.unread_manifests(engine);
    if !unread.is_empty() && engine.options.scope.is_about_change() {
        let remotes = settled
            .outcomes
            .iter()
            .filter(|it| it.blind_spot == Some(BlindSpot::Remote));
        let probes_remotes = remotes.count() <= MOST_REMOTE_PROBES;
        settled = with_rendered_setup(engine, goal, &unread, probes_remotes);
    }
    engine.tools.parent_files.save();
    settled
}

pub fn settle_once(engine: &Engine, goal: Goal) -> Settled {
    with_rendered_setup(engine, goal, &[], false)
}

/// Goes again if what the apps render changes the settings, projects or clusters.
fn with_rendered_setup(
    engine: &Engine,
    goal: Goal,
    unread: &[String],
    probes_remotes: bool,
) -> Settled {
    let options = &engine.options;
    let graph = Graph {
        catalog: &engine.catalog,
        filter: &options.filter,
        max_depth: options.max_depth,
    };
    let mut setup = ChangedSetup::default();
    let mut passes = 0;
    loop {
        let setups = setup.sides(engine);
        let pass = Pass {
            engine,
            goal,
            setups: &setups,
            unread,
            probes_remotes,
        };
        let workers = options.concurrency + WAITING_WORKERS;
        let (outcomes, mut warnings) = graph.settle(|plans| {
            options.progress.planned(plans.len());
            parallel::map(plans, workers, |plan| {
                let outcome = evaluate(pass, plan);
                options.progress.evaluated();
                outcome
            })
        });
        let (found, doubts) = setup.after(engine, &outcomes);
        passes += 1;
        if found != setup && passes < MOST_PASSES {
            setup = found;
            continue;
        }
        warnings.extend(doubts);
        if found != setup {
            let message = "the rendered settings, projects and cluster Secrets keep changing each other; the last were not used";
            warnings.push(Warning::new(WarningCode::Unsettled, message).hiding(Hides::Apps));
        }
        return Settled {
            outcomes,
            setups,
            warnings,
            read_elsewhere: None,
        };
    }
}

/// A panic must fail one app, not the run.
fn evaluate(pass: Pass<'_>, plan: &Plan) -> Outcome {
    let evaluate = match plan.id.kind {
        AppKind::Application => application::evaluate,
        AppKind::ApplicationSet => application_set::evaluate,
    };
    catch_unwind(AssertUnwindSafe(|| evaluate(pass, plan)))
        .unwrap_or_else(|_| Outcome::crashed(plan.clone()))
}

impl Settled {
    /// For the renders that a report asks for afterwards.
    pub fn pass<'a>(&'a self, engine: &'a Engine) -> Pass<'a> {
        Pass {
            engine,
            goal: Goal::Compare,
            setups: &self.setups,
            unread: &[],
            probes_remotes: false,
        }
    }

    /// The changed files that an app could read, but that none is known to.
    pub fn unread_files(&self, engine: &Engine) -> Vec<String> {
        let mut read = BTreeSet::from_iter(engine.setup.changed.iter().map(String::as_str));
        read.extend(self.read_elsewhere.iter().flatten().map(String::as_str));
        read.extend(self.outcomes.iter().flat_map(Outcome::known_files));
        let could_be_input = |label: &str| files::could_be_input(engine.change().locate(label).1);
        let mut unread = engine.change().all_files();
        unread.retain(|label| !read.contains(label.as_str()) && could_be_input(label));
        unread
    }

    /// Those of them that could be manifests or value files, or belong to a kustomization or a chart.
    pub fn unread_manifests(&self, engine: &Engine) -> Vec<String> {
        let markers = [&KUSTOMIZATIONS[..], &["Chart.yaml"]].concat();
        let mut unread = self.unread_files(engine);
        unread.retain(|path| {
            files::could_be_manifest(path) || engine.change().is_below_any(path, &markers)
        });
        unread
    }
}
