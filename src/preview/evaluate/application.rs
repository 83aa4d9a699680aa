//! Evaluates an Application: gathers the facts, has `select` decide, and renders what it says.

use std::cell::LazyCell;
use std::sync::Arc;

use super::children::{self, Reader};
use super::engine::Pass;
use super::inputs::AppInputs;
use super::outcome::{BlindSpot, Outcome, Output, State, parent_failed};
use super::{desired, parents, rendering, standing, unknown_options};
use crate::argocd::{Application, Source, SourceOrigin};
use crate::error::{Context, Error};
use crate::manifest::Resource;
use crate::preview::graph::Plan;
use crate::preview::select::access::Rules;
use crate::preview::select::{self, Action, Decision, Facts, Reason};
use crate::render::Inputs;
use crate::report::{AppId, Hides, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// Only these can make an app out of text that mentions none.
const TEMPLATE_FILES: [&str; 2] = ["Chart.yaml", ".jsonnet"];

struct Evaluation<'a> {
    pass: Pass<'a>,
    plan: &'a Plan,
    apps: &'a Pair<State<Application>>,
    inputs: &'a AppInputs,
    /// `None` unless the change edits a project or a cluster Secret.
    rules: Option<Rules<'a>>,
    has_unlisted_children: bool,
}

pub fn evaluate(pass: Pass<'_>, plan: &Plan) -> Outcome {
    let (engine, apps) = (pass.engine, parse(plan));
    let mut notes = standing::notes(plan);
    let inputs = AppInputs::of(pass, &apps, plan.definition.is_edited(), &mut notes);
    let it = Evaluation {
        pass,
        plan,
        apps: &apps,
        inputs: &inputs,
        rules: apps.target.ready().and_then(|app| rules(pass, app)),
        has_unlisted_children: parents::has_unlisted_children(engine, plan),
    };
    let may_be_parent = LazyCell::new(|| it.may_be_parent());
    let Decision { action, reasons } = it.decide(&|| *may_be_parent);

    let is_rendered = !matches!(action, Action::Skip | Action::Blocked);
    let _task = is_rendered.then(|| engine.options.progress.task(&plan.id));
    let mut outputs = rendering::outputs(pass, &apps, action, &mut notes);
    if let Some(error) = apps.target.error().filter(|_| !reasons.is_empty()) {
        outputs.target = State::Failed(error.clone());
    }
    let (outputs, mut yields) = children::of(engine, &plan.id, outputs);
    let reasons = match action {
        Action::Probe => it.confirmed_suspicions(&outputs),
        // Its installer may give it values that no file holds.
        _ if plan.definition.is_bootstrap() && outputs.iter().all(|it| it.error().is_some()) => {
            Vec::new()
        }
        _ => reasons,
    };
    let has_failed = outputs.target.error().is_some() || !notes.errors.is_empty();
    let is_parent =
        !yields.offspring.children.is_empty() || engine.catalog.listed_parents.contains(&plan.id);
    let reader = match (has_failed, is_parent || inputs.pinned.is_some()) {
        (true, _) => Reader::Failed,
        (false, true) => Reader::Parent,
        (false, false) => Reader::Leaf,
    };
    if reader != Reader::Leaf || !reasons.is_empty() {
        yields = children::with_files(yields, engine, inputs.all(), reader);
    }
    yields.offspring.renders.extend(it.rendered_bootstraps());
    notes.warnings.extend(unknown_options::warning(
        &plan.definition,
        engine.change(),
        &reasons,
    ));
    if plan.definition.is_bootstrap() && is_parent {
        let message =
            "no app renders it, so it is taken to be installed by hand, as its files stand";
        notes
            .warnings
            .push(Warning::new(WarningCode::AssumedSettings, message));
    }
    let mut outcome = Outcome {
        plan: plan.clone(),
        blind_spot: it.blind_spot(action),
        pinned_files: inputs
            .pinned
            .iter()
            .flat_map(|it| it.files.clone())
            .collect(),
        reasons,
        outputs,
        notes,
        yields,
    };
    if !outcome.is_selected() {
        let warning = it.unreported_failure(&outcome, &|| *may_be_parent);
        outcome.notes.warnings.extend(warning);
    }
    outcome
}

fn parse(plan: &Plan) -> Pair<State<Application>> {
    let manifests = &plan.definition.manifests;
    let parse = |side| {
        State::parse(&manifests[side], |it| {
            Application::parse(it).context("Argo CD would refuse this spec")
        })
    };
    match manifests.base == manifests.target {
        true => Pair::both(parse(Side::Base)),
        false => Pair::from_fn(parse),
    }
}

fn rules<'a>(pass: Pass<'a>, app: &'a Application) -> Option<Rules<'a>> {
    let Pair { base, target } = pass.setups;
    let project = |side: Side| {
        (!pass.setups[side].lacks_project(app.project()))
            .then(|| pass.setups[side].project(app.project()))
    };
    let has_other_project =
        base.has_other_rules_than(target) && project(Side::Base) != project(Side::Target);
    (has_other_project || base.has_other_clusters_than(target)).then(|| Rules {
        app,
        settings: pass.engine.settings(),
        projects: Pair::from_fn(project),
        // Where they cannot be read, rules about their names are left unjudged.
        clusters: Pair::from_fn(|side| {
            pass.setups[side]
                .clusters()
                .unwrap_or_else(|_| Arc::default())
        }),
    })
}

impl Evaluation<'_> {
    fn app(&self) -> Option<&Application> {
        self.apps.target.ready().or(self.apps.base.ready())
    }

    fn latest_inputs(&self) -> Option<&Inputs> {
        self.inputs.sides.latest()
    }

    fn decide(&self, may_be_parent: &dyn Fn() -> bool) -> Decision {
        let engine = self.pass.engine;
        let managed = engine
            .catalog
            .listed
            .get(&self.plan.id)
            .map_or(&[][..], |it| &it.resources);
        let refusal = || Some(Reason::Other(self.rules.as_ref()?.refusal(managed)?));
        let mut suspicions = self.suspect_files();
        if self.rules.as_ref().is_some_and(Rules::may_refuse_resources) {
            // Its status may be out of date.
            suspicions.push(Reason::other("the edit to its project or cluster"));
        }
        select::decide(&Facts {
            goal: self.pass.goal,
            is_wanted: self.plan.is_wanted,
            files: &self.inputs.reached_by,
            edits: self.edits(),
            request: standing::request(engine, self.plan).or_else(refusal),
            suspicions,
            needs_plugin: self
                .latest_inputs()
                .is_some_and(|it| it.blocked().is_some()),
            reads_elsewhere: self.latest_inputs().is_some_and(Inputs::reads_elsewhere),
            has_unlisted_children: self.has_unlisted_children,
            may_be_parent,
        })
    }

    /// What can change the render though none of its inputs did.
    fn edits(&self) -> Vec<Reason> {
        let engine = self.pass.engine;
        let mut edits = Vec::from_iter(
            self.latest_inputs()
                .and_then(Inputs::upgraded_tool)
                .map(Reason::other),
        );
        match self.app() {
            Some(app)
                if app
                    .sources()
                    .iter()
                    .any(|it| engine.repo.is_followed_by(it)) =>
            {
                edits.extend(
                    engine
                        .setup
                        .decisive_links
                        .iter()
                        .map(|link| Reason::file(link)),
                );
            }
            Some(_) => {}
            None => {
                let files =
                    |app: &Resource| unknown_options::files_in_folders(app, engine.change());
                edits.extend(
                    self.plan
                        .definition
                        .objects()
                        .flat_map(files)
                        .map(Reason::file),
                );
            }
        }
        edits.extend(standing::edit(self.plan));
        edits
    }

    fn may_be_parent(&self) -> bool {
        let engine = self.pass.engine;
        let mut apps = self
            .apps
            .iter()
            .rev()
            .filter_map(State::ready)
            .take(1 + usize::from(self.plan.definition.is_edited()));
        self.plan.definition.is_bootstrap()
            || engine.catalog.listed_parents.contains(&self.plan.id)
            || apps.any(|app| {
                self.inputs
                    .all()
                    .any(|inputs| parents::may_yield_children(engine, app, inputs))
            })
    }

    /// The changed files that may reach the app, or children that nothing in its files gives away.
    fn suspect_files(&self) -> Vec<Reason> {
        let has_templates = |inputs: &Inputs| {
            (!inputs.reads_elsewhere() || self.app().is_some_and(parents::deploys_beside_itself))
                && inputs.any_file(&|_, path, _| TEMPLATE_FILES.iter().any(|it| path.ends_with(it)))
        };
        let is_suspect = !self.pass.unread.is_empty()
            && self
                .latest_inputs()
                .is_some_and(|inputs| match self.has_remote_source() {
                    _ if inputs.blocked().is_some() => false,
                    true => self.pass.probes_remotes,
                    false => self.has_unlisted_children && has_templates(inputs),
                });
        let pinned = self.inputs.pinned.iter().flat_map(|it| &it.leads_back_to);
        pinned
            .chain(self.pass.unread.iter().take_while(|_| is_suspect))
            .map(|it| Reason::file(it))
            .collect()
    }

    /// Whether files that only a download shows could lead back here, or define an app that does.
    fn has_remote_source(&self) -> bool {
        let (Some(app), repo) = (self.app(), &self.pass.engine.repo) else {
            return false;
        };
        let is_at_hand = |source: &Source| matches!(repo.checkout(source, Side::Base), Ok(Some(_)));
        let lends_files = app
            .sources()
            .iter()
            .any(|it| !it.reference.is_empty() && repo.is_followed_by(it));
        let mut remote = app
            .sources()
            .iter()
            .filter(|it| it.yields_manifests() && !is_at_hand(it));
        remote.any(|source| match source.origin() {
            SourceOrigin::Chart => {
                self.has_unlisted_children && parents::deploys_beside_itself(app)
            }
            SourceOrigin::Git | SourceOrigin::Artifact => {
                let may_be_kustomization = source.helm.is_none() && source.directory.is_none();
                self.has_unlisted_children || may_be_kustomization || lends_files
            }
        })
    }

    /// The charts and kustomizations that need no installer, since this app renders them.
    fn rendered_bootstraps(&self) -> Vec<(String, AppId)> {
        let definition = &self.plan.definition;
        let reads = |file: &String| {
            let mut reasons = self
                .inputs
                .all()
                .flat_map(|it| it.reached_by(std::slice::from_ref(file)));
            reasons.any(|it| !it.assumed)
        };
        let names = |file: &str| {
            definition
                .objects()
                .any(|it| it.value()["spec"].to_string().contains(file))
        };
        let bootstraps = self
            .pass
            .engine
            .catalog
            .bootstraps
            .iter()
            .take_while(|_| !definition.is_bootstrap());
        let rendered =
            bootstraps.filter(|(it, _)| reads(&it.0) && it.value_file().is_none_or(names));
        rendered
            .map(|(it, id)| (it.0.clone(), id.clone()))
            .collect()
    }

    fn blind_spot(&self, action: Action) -> Option<BlindSpot> {
        let inputs = self.latest_inputs()?;
        match (inputs.blocked(), action) {
            (Some(plugin), _) => inputs
                .whole_tree()
                .map(|_| BlindSpot::Plugin(plugin.to_owned())),
            (None, Action::RenderBoth | Action::Probe) => None,
            (None, _) => self.has_remote_source().then_some(BlindSpot::Remote),
        }
    }

    fn confirmed_suspicions(&self, outputs: &Pair<State<Output>>) -> Vec<Reason> {
        let gist = |side: Side| {
            (
                outputs[side].rendered().map(|it| it.rendered.digest()),
                outputs[side].error(),
            )
        };
        if gist(Side::Base) != gist(Side::Target) {
            return self.suspect_files();
        }
        let refusal = || {
            let rules = self.rules.as_ref()?;
            let desired = desired::of(self.pass.engine, outputs.target.ready()?).ok()?;
            rules.refusal(&Vec::from_iter(desired.managed.iter().map(Resource::id)))
        };
        Vec::from_iter(refusal().map(Reason::Other))
    }

    /// What a failure hides, where the app is not selected and so does not fail the run.
    fn unreported_failure(
        &self,
        outcome: &Outcome,
        may_be_parent: &dyn Fn() -> bool,
    ) -> Option<Warning> {
        let error = outcome.errors().pop()?;
        if self.has_unlisted_children && may_be_parent() {
            return Some(parent_failed(&error));
        }
        // One that is broken in git is as broken for Argo CD, on both sides.
        let is_unavailable = outcome
            .outputs
            .target
            .error()
            .is_none_or(Error::is_unavailable);
        let files = self.suspect_files();
        let suspects = match Vec::from_iter(files.iter().map(Reason::summary)) {
            files if files.is_empty() => "the edit to its project or cluster".to_owned(),
            files => some_of(&files),
        };
        let message = format!(
            "it could not be rendered to see whether {suspects} reaches it: {}",
            error.message
        );
        let warning = Warning::new(WarningCode::NotChecked, message).hiding(Hides::Differences);
        is_unavailable.then_some(Warning {
            hint: error.hint,
            ..warning
        })
    }
}
