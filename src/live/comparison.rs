//! One app's comparison with its destination, from the reads to the findings.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::audit::{Audit, Subject, Upkeep};
use super::desired::{self, Stamper};
use super::differences::Differences;
use super::dry_run::DryRuns;
use super::known_types::KnownTypes;
use super::prediction::{self, Case, Prediction, Predictor, Types};
use super::prerequisites::{DryRunResults, Prerequisite};
use super::refusal::Refusal;
use super::request::{Compared, Request};
use super::states::{Changed, Normalizer};
use super::survey::Survey;
use super::{ignored, ownership};
use crate::argocd::overrides::{IgnoredStatus, Overrides};
use crate::argocd::tracking::{self, Tracking};
use crate::argocd::{Settings, sync_options};
use crate::diff::argocd_ignore::{Jq, Rules};
use crate::diff::{self, Comparison};
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::report::{Finding, Origin, ResourceDiff, Warning, WarningCode};
use crate::sops;
use crate::sync::{self, Definitions, Ignoring};

/// What all apps of one Argo CD have in common.
#[derive(Clone, Copy)]
pub struct Installation<'a> {
    pub settings: &'a Settings,
    pub overrides: &'a Overrides,
    pub tracking: &'a Tracking,
    pub jq: &'a dyn Jq,
    /// The CRDs that any app of the change brings to the destination.
    pub definitions: &'a [Resource],
}

pub struct AppComparison<'a> {
    installation: Installation<'a>,
    request: Request<'a>,
    rules: Rules<'a>,
    stamper: Stamper<'a>,
    options: diff::Options,
    base: BTreeMap<ResourceId, &'a Resource>,
    /// Those that have only a `generateName` are listed under it.
    target: BTreeMap<ResourceId, &'a Resource>,
}

impl<'a> AppComparison<'a> {
    pub fn new(installation: Installation<'a>, request: Request<'a>) -> Self {
        let Request { app, target, .. } = request;
        Self {
            installation,
            request,
            rules: Rules::new(&app.spec.ignore_differences, installation.overrides),
            stamper: Stamper {
                app,
                instance: app.instance_name(&installation.settings.namespace),
                tracking: installation.tracking,
                unmarked: app.managed_namespace().filter(|it| target.contains(it)),
            },
            options: diff::Options {
                keep_status: installation.overrides.ignored_status != IgnoredStatus::All,
                ..request.options.clone()
            },
            base: desired::compared(request.base),
            target: desired::compared(target),
        }
    }

    pub fn run(&self) -> Result<Compared> {
        let survey = Survey::take(&self.request, &self.stamper, &self.target)?;
        let rendered = self.request.base.iter().chain(self.request.target);
        self.options
            .masker()
            .learn(rendered.chain(survey.live.values()));
        let mut definitions = Definitions::default();
        definitions.extend(
            self.installation
                .definitions
                .iter()
                .chain(self.request.target),
        );
        let types = Types::load(self.request.destination, self.api_versions(), &definitions)?;
        let cases = self.cases(&survey, &types)?;
        let predictor = Predictor {
            stamper: &self.stamper,
            dry_runs: (self.request.server_side)
                .then(|| DryRuns::new(self.request, self.installation.settings)),
        };
        let mut predictions = predictor.predict_all(&cases)?;
        let normalizer = Normalizer {
            ignoring: self.ignoring(),
            overrides: self.installation.overrides,
            tracking: self.installation.tracking,
            types: &types,
        };
        if self.request.audits {
            return self.audit(survey, &cases, predictions, &normalizer);
        }
        let (mut changed, skipped_rules) = normalizer.changed(&cases, &mut predictions)?;

        let mut differences = self.additions(&cases, &mut predictions);
        for Changed { case, compared, .. } in &mut changed {
            differences.modify(
                case.id.clone(),
                std::mem::take(compared),
                self.origin(&case.id),
            );
        }
        for mut object in survey.extra.iter().cloned() {
            let base = self.base.get(&object.id());
            if let Some(base) = base {
                sops::cover(object.value_mut(), base.value(), &serde_json::Value::Null);
            }
            tracking::remove_annotations(object.value_mut());
            differences.remove(object, base.is_some());
        }
        let mut compared = Compared {
            dry_runs: self.provided(&differences),
            comparison: differences.compare(&self.volatile(), &self.options),
            warnings: ignored::warnings(skipped_rules),
        };
        self.add_unshown(&mut compared, &survey, changed)?;
        self.add_predicted(&mut compared, &cases, predictions);
        compared
            .warnings
            .extend(survey.warnings.into_iter().chain(self.strategy_warning()));
        Ok(compared)
    }

    fn audit(
        &self,
        survey: Survey,
        cases: &[Case],
        mut predictions: Vec<Prediction>,
        normalizer: &Normalizer,
    ) -> Result<Compared> {
        let mut audit = Audit::default();
        for (case, prediction) in cases.iter().zip(&mut predictions) {
            let Some((subject, synced)) =
                self.subject(case, &survey).zip(prediction.target.as_ref())
            else {
                let mut missing = case.target.clone();
                tracking::remove_annotations(&mut missing);
                audit.missing(Resource::new(missing));
                continue;
            };
            if let Some(bare) = audit.without_additions(&subject, [synced, &case.target], case.ty) {
                prediction.base = prediction.target.replace(bare);
            }
        }
        let (changed, skipped_rules) = normalizer.changed(cases, &mut predictions)?;
        let volatile = if changed.is_empty() {
            Vec::new()
        } else {
            self.volatile()
        };
        for Changed { case, compared, .. } in changed {
            let varying = volatile
                .iter()
                .find(|it| it.id() == case.id && !self.options.show_hidden);
            if let Some(subject) = self.subject(case, &survey) {
                audit.modify(&subject, compared, varying.map_or(&[], |it| &it.changes));
            }
        }
        for mut object in survey.extra.iter().cloned() {
            if !sync_options::has_compare_option(object.value(), "IgnoreExtraneous") {
                tracking::remove_annotations(object.value_mut());
                audit.extra(object);
            }
        }
        let (mut comparison, mut warnings) = audit.finish(&self.options);
        let shared = ownership::findings(&survey, &self.stamper, &self.base, &self.target);
        comparison.findings.extend(shared);
        warnings.extend(
            ignored::warnings(skipped_rules)
                .into_iter()
                .chain(survey.warnings),
        );
        let mut compared = Compared {
            comparison,
            warnings,
            ..Compared::default()
        };
        self.add_predicted(&mut compared, cases, predictions);
        Ok(compared)
    }

    fn subject<'s>(&'s self, case: &'s Case, survey: &'s Survey) -> Option<Subject<'s>> {
        let stored = case.live.as_ref()?;
        let options = sync::Options::of(self.request.app, &case.target, Some(&stored.object));
        let scales_it = |it: &Resource| {
            it.value()["spec"]["scaleTargetRef"]["name"] == *case.id.name
                && it.kind() != "HorizontalPodAutoscaler"
        };
        let is_at_zero = stored.object["spec"]["replicas"] == 0;
        Some(Subject {
            may_idle: is_at_zero && self.request.target.iter().any(scales_it),
            live: survey.live.get(&case.id)?,
            last_applied: stored.last_applied.as_ref(),
            trusted: self.rules.managers(&case.id),
            upkeep: Upkeep::Synced(options.method),
        })
    }

    fn ignoring(&self) -> Ignoring<'_> {
        Ignoring {
            rules: &self.rules,
            jq: self.installation.jq,
        }
    }

    fn api_versions(&self) -> HashSet<&str> {
        let mut versions = HashSet::new();
        for (id, resource) in &self.target {
            versions.insert(resource.api_version());
            if !KnownTypes::of(id, self.installation.overrides).is_empty() {
                versions.insert("v1");
            }
        }
        versions
    }

    fn cases<'t>(&self, survey: &Survey, types: &'t Types) -> Result<Vec<Case<'t>>> {
        let case = |(id, &target): (&ResourceId, &&Resource)| {
            let live = survey.live.get(id);
            let ty = types.of(target);
            Case::new(
                [self.base.get(id).copied(), live],
                target,
                &self.stamper,
                ty,
            )
        };
        let mut cases = Vec::from_iter(self.target.iter().map(case));
        if sync_options::app_has(self.request.app, "RespectIgnoreDifferences=true") {
            prediction::respect(&mut cases, self.ignoring())?;
        }
        Ok(cases)
    }

    /// The origin of every difference of a resource whose base has no prediction of its own.
    fn origin(&self, id: &ResourceId) -> Origin {
        match self.base.get(id) == self.target.get(id) {
            true => Origin::Drift,
            false => Origin::Change,
        }
    }

    /// A new resource shows as the server would store it, if it was asked, or else as it is written.
    fn additions(&self, cases: &[Case], predictions: &mut [Prediction]) -> Differences {
        let mut differences = Differences::default();
        for (case, prediction) in cases
            .iter()
            .zip(predictions)
            .filter(|(it, _)| it.live.is_none())
        {
            let mut created = prediction
                .target
                .take()
                .unwrap_or_else(|| case.target.clone());
            tracking::remove_annotations(&mut created);
            differences.add(Resource::new(created), self.base.contains_key(&case.id));
        }
        differences
    }

    /// How two renders of the target differ.
    fn volatile(&self) -> Vec<ResourceDiff> {
        match self.request.target_again {
            [] => Vec::new(),
            again => diff::compare(again, self.request.target, &self.options).resources,
        }
    }

    /// What this sync will put in place, for its own dry runs and those of other apps.
    fn provided(&self, differences: &Differences) -> DryRunResults {
        let Request { app, target, .. } = self.request;
        let hooks = target.iter().filter(|it| !desired::is_compared(it));
        let applied = differences.applied().iter().chain(hooks);
        let namespace = sync_options::app_has(app, "CreateNamespace=true")
            .then(|| Prerequisite::Namespace(app.spec.destination.namespace.clone()));
        DryRunResults {
            cluster: self.request.destination.address().to_owned(),
            provided: applied
                .filter_map(Prerequisite::provided_by)
                .chain(namespace)
                .collect(),
            refusals: Vec::new(),
        }
    }

    /// What the branch or the sync does without its being a difference.
    fn add_unshown(
        &self,
        compared: &mut Compared,
        survey: &Survey,
        changed: Vec<Changed>,
    ) -> Result<()> {
        let Request { base, target, .. } = self.request;
        let mut findings = ignored::changed_hooks(base, target, &self.options);
        findings.extend(self.overwritten(&compared.comparison, changed));
        let ruled = self
            .target
            .iter()
            .filter(|(id, _)| self.rules.may_ignore(id));
        let ruled = ruled.filter(|(id, _)| survey.live.contains_key(id));
        let edits = ruled.filter_map(|(id, target)| self.diff(self.base.get(id)?, target));
        let (covered, warnings) =
            ignored::covered_changes(self.ignoring(), &Vec::from_iter(edits))?;
        findings.extend(covered);
        findings.extend(ownership::findings(
            survey,
            &self.stamper,
            &self.base,
            &self.target,
        ));
        compared.comparison.findings.extend(findings);
        compared.warnings.extend(warnings);
        Ok(())
    }

    /// A sync applies every resource of the app, also those whose differences are all ignored.
    fn overwritten(&self, comparison: &Comparison, changed: Vec<Changed>) -> Vec<Finding> {
        let app = self.request.app;
        let shown: HashMap<_, _> = comparison
            .unfiltered()
            .map(|it| (it.id(), &it.changes[..]))
            .collect();
        let applies_all =
            !shown.is_empty() && !sync_options::app_has(app, "ApplyOutOfSyncOnly=true");
        let finding = |Changed { case, whole, .. }| {
            let shown = shown
                .get(&case.id)
                .copied()
                .or(applies_all.then_some(&[]))?;
            let [live, synced] = whole?.map(Resource::new);
            ignored::overwritten(app, &self.diff(&live, &synced)?, shown)
        };
        changed.into_iter().filter_map(finding).collect()
    }

    fn add_predicted(&self, compared: &mut Compared, cases: &[Case], predictions: Vec<Prediction>) {
        // Without a difference there is no sync to refuse or restart anything.
        let differing: HashSet<_> = compared.comparison.unfiltered().map(|it| it.id()).collect();
        let will_sync = !differing.is_empty();
        let effects = compared.comparison.live_effects.insert(Vec::new());
        for (case, prediction) in cases.iter().zip(predictions) {
            effects.extend(prediction.effect.filter(|_| will_sync));
            compared.comparison.findings.extend(prediction.surprises);
            match prediction.dry_run_refusal {
                Some(Refusal::Real { finding, unless }) => {
                    compared.dry_runs.refusals.push((finding, unless));
                }
                Some(Refusal::Inconclusive(reason)) if differing.contains(&case.id) => {
                    let ResourceId { kind, name, .. } = &case.id;
                    let message =
                        format!("{kind} {name} is predicted instead of dry-run: {reason}");
                    compared
                        .warnings
                        .push(Warning::new(WarningCode::Prediction, message));
                }
                Some(Refusal::Inconclusive(_)) | None => {}
            }
        }
    }

    fn diff(&self, old: &Resource, new: &Resource) -> Option<ResourceDiff> {
        let comparison = diff::compare_objects(Some(old), Some(new), &self.options);
        comparison.resources.into_iter().next()
    }

    fn strategy_warning(&self) -> Option<Warning> {
        let is_server_side =
            desired::has_server_side_diff(self.request.app, self.installation.settings);
        let message = "Argo CD is set to server-side diff, so its verdict may differ from this one";
        (is_server_side && !self.request.server_side)
            .then(|| Warning::new(WarningCode::Prediction, message).with_hint("use --server-side"))
    }
}
