//! Evaluates an Application: gathers the facts, has `select` decide, and renders what it says.

use std::cell::LazyCell;
use std::sync::Arc;

use super::children::{self, Reader};
use super::engine::Pass;
use super::inputs::AppInputs;
use super::outcome::{BlindSpot, Notes, Outcome, Output, State, parent_failed};
use super::platform::Platforms;
use super::tool_edits::{self, Reach};
use super::{desired, parents, rendering, rule_edits, standing, unknown_options};
use crate::argocd::{Application, Source, SourceOrigin};
use crate::error::{Context, Error};
use crate::manifest::{Resource, ResourceId};
use crate::preview::graph::Plan;
use crate::preview::select::access::Rules;
use crate::preview::select::{self, Action, Decision, Facts, Reason};
use crate::render::Inputs;
use crate::report::{AppId, Finding, FindingCode, Hides, Warning, WarningCode};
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
    platforms: &'a Platforms,
    /// How far the edits to Argo CD's settings and version reach it.
    settings: Reach,
    has_unlisted_children: bool,
}

pub fn evaluate(pass: Pass<'_>, plan: &Plan) -> Outcome {
    let (engine, apps) = (pass.engine, parse(plan));
    let mut notes = standing::notes(plan);
    let platforms = pass.platforms();
    let may_differ = plan.definition.is_edited() || platforms.differ();
    let inputs = AppInputs::of(pass, &apps, may_differ, &mut notes);
    let listed = engine.catalog.listed.get(&plan.id);
    let managed = listed.map_or(&[][..], |it| &it.resources);
    let it = Evaluation {
        pass,
        plan,
        apps: &apps,
        inputs: &inputs,
        rules: apps.target.ready().and_then(|app| rules(pass, app)),
        platforms: &platforms,
        settings: settings_reach(plan, &platforms, &inputs, managed),
        has_unlisted_children: parents::has_unlisted_children(engine, plan),
    };
    let may_be_parent = LazyCell::new(|| it.may_be_parent());
    let Decision { action, reasons } = it.decide(managed, &|| *may_be_parent);

    let is_rendered = !matches!(action, Action::Skip | Action::Blocked);
    let _task = is_rendered.then(|| engine.options.progress.task(&plan.id));
    let mut outputs = match action == Action::RenderBoth && it.is_only_upgraded(&reasons) {
        true => rendering::across_upgrade(pass, &apps, &mut notes),
        false => rendering::outputs(pass, &apps, action, &mut notes),
    };
    if let Some(error) = apps.target.error().filter(|_| !reasons.is_empty()) {
        outputs.target = State::Failed(error.clone());
    }
    let (outputs, mut yields) = children::of(engine, &plan.id, outputs);
    let has_other_rules = it.add_remarks(&outputs, &mut notes);
    let reasons = match action {
        Action::Probe => it.confirmed_suspicions(&outputs, has_other_rules),
        // Its installer may give it values that no file holds.
        _ if plan.definition.is_bootstrap() && outputs.iter().all(|it| it.error().is_some()) => {
            Vec::new()
        }
        _ if fails_regardless(&outputs, &reasons) => Vec::new(),
        _ => reasons,
    };
    let has_failed = outputs.target.error().is_some() || !notes.errors.is_empty();
    let is_parent =
        !yields.offspring.children.is_empty() || engine.catalog.listed_parents.contains(&plan.id);
    let reader = match (has_failed, is_parent || inputs.is_pinned()) {
        (true, _) => Reader::Failed,
        (false, true) => Reader::Parent,
        (false, false) => Reader::Leaf,
    };
    if reader != Reader::Leaf || !reasons.is_empty() {
        yields = children::with_files(yields, engine, &inputs, reader);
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
        pinned_files: inputs.pinned_files(),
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

fn settings_reach(
    plan: &Plan,
    platforms: &Platforms,
    inputs: &AppInputs,
    managed: &[ResourceId],
) -> Reach {
    if !platforms.differ() || plan.definition.is_bootstrap() {
        return Reach::default();
    }
    let mut reach = tool_edits::reach(platforms, &inputs.tools());
    reach.edits.extend(rule_edits::edits(platforms));
    reach
        .suspicions
        .extend(rule_edits::suspicions(platforms, managed));
    reach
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

    fn is_blocked(&self) -> bool {
        self.inputs.latest().any(|it| it.blocked().is_some())
    }

    fn decide(&self, managed: &[ResourceId], may_be_parent: &dyn Fn() -> bool) -> Decision {
        let engine = self.pass.engine;
        let refusal = || Some(Reason::Other(self.rules.as_ref()?.refusal(managed)?));
        let mut suspicions = self.suspicions();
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
            needs_plugin: self.is_blocked(),
            reads_elsewhere: self.inputs.latest().any(Inputs::reads_elsewhere),
            has_unlisted_children: self.has_unlisted_children,
            may_be_parent: &|| self.may_edit_settings() || may_be_parent(),
        })
    }

    /// What can change the render though none of its inputs did.
    fn edits(&self) -> Vec<Reason> {
        let engine = self.pass.engine;
        let upgraded_tool = self.inputs.latest().find_map(Inputs::upgraded_tool);
        let mut edits = Vec::from_iter(upgraded_tool.map(Reason::other));
        edits.extend(self.settings.edits.iter().cloned());
        match self.app() {
            Some(app) => {
                let follows = |link: &&String| {
                    let change = engine.change().locate(link).0;
                    let mut sources = app.sources().iter().filter(|it| change.holds(it));
                    sources.any(|it| engine.repo.of(&it.repo_url).is_followed_by(it))
                };
                let links = engine.setup.decisive_links.iter().filter(follows);
                edits.extend(links.map(|link| Reason::file(link)));
            }
            None => {
                let files =
                    |app: &Resource| unknown_options::files_in_folders(app, engine.change());
                edits.extend(
                    self.plan
                        .definition
                        .objects()
                        .flat_map(files)
                        .map(|it| Reason::file(&it)),
                );
            }
        }
        edits.extend(standing::edit(self.plan));
        if !self.plan.definition.is_bootstrap() {
            edits.extend(standing::upgrade(engine));
        }
        edits
    }

    fn is_only_upgraded(&self, reasons: &[Reason]) -> bool {
        let engine = self.pass.engine;
        // A remote base that was not looked through may lead back to a changed file.
        let may_lead_back =
            || self.inputs.tools().is_open && engine.change().all().any(|it| !it.files.is_empty());
        standing::upgrade(engine).is_some_and(|it| reasons == [it])
            && !self.platforms.differ()
            && self.suspicions().is_empty()
            && !may_lead_back()
    }

    /// Whether the change reaches an app that may hold Argo CD's own settings.
    fn may_edit_settings(&self) -> bool {
        let engine = self.pass.engine;
        let files = self.inputs.reached_by.iter().filter(|it| !it.assumed);
        let files = Vec::from_iter(files.filter_map(|it| it.chain.last()));
        let is_beside_argocd =
            |app: &Application| app.spec.destination.namespace == engine.settings().namespace;
        let is_reached = !files.is_empty() || self.plan.definition.is_edited();
        (is_reached && !self.is_blocked() && self.app().is_some_and(is_beside_argocd))
            || files.iter().any(|it| engine.setup.changed.contains(*it))
    }

    /// Notes what the edits to Argo CD's setup do to the app. Says whether its rules are others.
    fn add_remarks(&self, outputs: &Pair<State<Output>>, notes: &mut Notes) -> bool {
        if self.rules.as_ref().is_some_and(Rules::loses_cluster) {
            let message =
                "the change takes its destination cluster out of Argo CD, so the app will fail";
            notes
                .findings
                .push(Finding::new(FindingCode::ProjectDenied, message));
        }
        let renders = outputs.base.rendered().zip(outputs.target.rendered());
        let renders = renders.filter(|_| !self.plan.definition.is_bootstrap());
        let Some((base, target)) =
            renders.filter(|(base, _)| base.side == Side::Base && self.platforms.differ())
        else {
            return false;
        };
        let has_fixed_helm = self.pass.engine.options.render.helm_version.is_some();
        let renders = Pair { base, target }.map(|it| &it.rendered);
        notes.add(tool_edits::remarks(self.platforms, renders, has_fixed_helm));
        notes
            .warnings
            .extend(rule_edits::tracking_warning(self.platforms));
        let findings = rule_edits::findings(self.platforms, target);
        notes.findings.extend(findings.iter().cloned());
        !findings.is_empty()
    }

    fn suspicions(&self) -> Vec<Reason> {
        [self.suspect_files(), self.settings.suspicions.clone()].concat()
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
            && !self.is_blocked()
            && match self.has_remote_source() {
                true => self.pass.probes_remotes,
                false => self.has_unlisted_children && self.inputs.latest().any(has_templates),
            };
        (self.inputs.suspects.iter())
            .chain(self.pass.unread.iter().take_while(|_| is_suspect))
            .map(|it| Reason::file(it))
            .collect()
    }

    /// Whether files that only a download shows could lead back here, or define an app that does.
    fn has_remote_source(&self) -> bool {
        let (Some(app), repo) = (self.app(), &self.pass.engine.repo) else {
            return false;
        };
        let is_at_hand = |source: &Source| {
            matches!(
                repo.of(&source.repo_url).checkout(source, Side::Base),
                Ok(Some(_))
            )
        };
        let lends_files = app
            .sources()
            .iter()
            .any(|it| !it.reference.is_empty() && repo.of(&it.repo_url).is_followed_by(it));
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
            let reasons = self
                .inputs
                .reading(self.pass.engine, std::slice::from_ref(file));
            reasons.iter().any(|it| !it.assumed)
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
        let inputs = self
            .inputs
            .latest()
            .max_by_key(|it| it.blocked().is_some())?;
        match (inputs.blocked(), action) {
            (Some(plugin), _) => inputs
                .whole_tree()
                .map(|_| BlindSpot::Plugin(plugin.to_owned())),
            (None, Action::RenderBoth | Action::Probe) => None,
            (None, _) => self.has_remote_source().then_some(BlindSpot::Remote),
        }
    }

    fn confirmed_suspicions(
        &self,
        outputs: &Pair<State<Output>>,
        has_other_rules: bool,
    ) -> Vec<Reason> {
        let gist = |side: Side| {
            (
                outputs[side].rendered().map(|it| it.rendered.digest()),
                outputs[side].error(),
            )
        };
        if gist(Side::Base) != gist(Side::Target) {
            return self.suspicions();
        }
        if has_other_rules {
            return self.settings.suspicions.clone();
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
        let files = self.suspicions();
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

/// A broken app is taken to read any file, but no document or CI setting is what breaks it.
fn fails_regardless(outputs: &Pair<State<Output>>, reasons: &[Reason]) -> bool {
    let is_bystander =
        |it: &Reason| matches!(it, Reason::AnyFile(path) if select::files::is_ancillary(path));
    outputs.base.error().is_some()
        && outputs.base.error() == outputs.target.error()
        && reasons.iter().all(is_bystander)
}
