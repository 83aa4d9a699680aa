//! One app's comparison with its destination, from the reads to the findings.

use std::collections::{BTreeMap, HashMap};

use super::desired::{self, Stamper};
use super::destination::Destination;
use super::differences::Differences;
use super::dry_run::DryRuns;
use super::prediction::{Existing, Predictor, Types};
use super::refusal::Prerequisite;
use super::survey::Survey;
use super::{Differ, Request, ignored};
use crate::argocd::overrides::{IgnoredStatus, Overrides};
use crate::argocd::{sync_options, tracking};
use crate::diff::argocd_ignore::Rules;
use crate::diff::predict::States;
use crate::diff::{self, Comparison};
use crate::error::Result;
use crate::manifest::{Resource, ResourceId};
use crate::parallel;
use crate::report::{Finding, FindingCode, ResourceDiff};

pub struct AppComparison<'a> {
    differ: &'a Differ,
    request: Request<'a>,
    destination: &'a Destination,
    overrides: &'a Overrides,
    rules: Rules<'a>,
    stamper: Stamper<'a>,
    options: diff::Options,
    base: BTreeMap<ResourceId, &'a Resource>,
    target: BTreeMap<ResourceId, &'a Resource>,
}

impl<'a> AppComparison<'a> {
    pub fn new(
        differ: &'a Differ,
        request: Request<'a>,
        destination: &'a Destination,
        overrides: &'a Overrides,
    ) -> Self {
        Self {
            differ,
            request,
            destination,
            overrides,
            rules: Rules::new(&request.app.spec.ignore_differences, overrides),
            stamper: Stamper {
                app: request.app,
                instance: request.app.instance_name(&differ.settings.namespace),
                tracking: &differ.tracking,
                unmarked: (request.app.managed_namespace())
                    .filter(|it| request.target.contains(it)),
            },
            options: diff::Options {
                keep_status: overrides.ignored_status != IgnoredStatus::All,
                ..request.options.clone()
            },
            base: desired::compared(request.base),
            target: desired::compared(request.target),
        }
    }

    pub fn run(&self) -> Result<Comparison> {
        let Request {
            app, server_side, ..
        } = self.request;
        let notices = &self.differ.notices;
        let survey = Survey::take(&self.request, self.destination, &self.stamper, &self.target)?;
        let (existing, missing) = self.partition(&survey);

        let typed = existing.iter().map(|existing| existing.live);
        let typed = typed.chain(missing.iter().copied().filter(|_| server_side));
        let types = Types::load(self.destination, typed, self.overrides)?;
        let predictor = Predictor {
            stamper: &self.stamper,
            types: &types,
            rules: &self.rules,
            overrides: self.overrides,
            jq: &self.differ.jq,
        };
        let dry_runs = server_side
            .then(|| DryRuns::new(self.request, &self.destination.discovery, self.differ));
        let (states, warnings) = predictor.predict(&existing, dry_runs.as_ref())?;

        let mut differences = Differences::default();
        for (existing, states) in existing.iter().zip(states) {
            differences.modify(existing.target.id(), states, existing.origin());
        }
        self.add_missing(&mut differences, &missing, &types, dry_runs.as_ref());
        self.remove_extra(&mut differences, &survey.extra);
        dry_runs.map(DryRuns::finish).transpose()?;

        self.record_prerequisites(&differences);
        let mut comparison = differences.compare(&self.volatile(), &self.options);
        let unshown = self.unshown_findings(&predictor, &existing, &comparison)?;
        comparison.findings.extend(unshown);
        comparison
            .findings
            .extend(self.ownership_findings(&survey, &existing));
        let warnings = warnings.into_iter().chain(survey.warnings.iter().cloned());
        notices.warn_all(app, warnings.chain(self.strategy_warning()));
        Ok(comparison)
    }

    /// The target's resources that the cluster has, and those that it lacks.
    fn partition<'s>(&'s self, survey: &'s Survey) -> (Vec<Existing<'s>>, Vec<&'s Resource>) {
        let (mut existing, mut missing) = (Vec::new(), Vec::new());
        for (id, &target) in &self.target {
            match survey.live.get(id) {
                Some(live) => {
                    let base = self.base.get(id).copied();
                    existing.push(Existing { live, target, base });
                }
                None => missing.push(target),
            }
        }
        (existing, missing)
    }

    fn add_missing(
        &self,
        differences: &mut Differences,
        missing: &[&Resource],
        types: &Types,
        dry_runs: Option<&DryRuns>,
    ) {
        let create = |resource: &&Resource| {
            let stamped = self.stamper.stamped(resource, None);
            match dry_runs {
                Some(dry_runs) => dry_runs.create(&stamped, types.of(resource)),
                None => stamped,
            }
        };
        let threads = dry_runs.map_or(1, |_| parallel::WAITING);
        for mut created in parallel::map(missing, threads, create) {
            let is_in_base = self.base.contains_key(&created.id());
            tracking::remove_annotations(created.value_mut());
            differences.add(created, is_in_base);
        }
    }

    fn remove_extra(&self, differences: &mut Differences, extra: &[Resource]) {
        for mut object in extra.iter().cloned() {
            let is_in_base = self.base.contains_key(&object.id());
            tracking::remove_annotations(object.value_mut());
            differences.remove(object, is_in_base);
        }
    }

    /// How two renders of the target differ.
    fn volatile(&self) -> Vec<ResourceDiff> {
        match self.request.target_again {
            [] => Vec::new(),
            again => diff::compare(again, self.request.target, &self.options).resources,
        }
    }

    /// Tells the other apps' dry runs, and our own, what this sync will put in place.
    fn record_prerequisites(&self, differences: &Differences) {
        let Request {
            app,
            cluster,
            target,
            ..
        } = self.request;
        let hooks = target
            .iter()
            .filter(|resource| !desired::is_compared(resource));
        let mut provided: Vec<_> = differences
            .applied()
            .iter()
            .chain(hooks)
            .filter_map(Prerequisite::provided_by)
            .collect();
        if sync_options::app_has(app, "CreateNamespace=true") {
            provided.push(Prerequisite::Namespace(
                app.spec.destination.namespace.clone(),
            ));
        }
        for prerequisite in provided {
            self.differ.notices.provide(cluster.server(), prerequisite);
        }
    }

    /// What the branch or the sync does without its being a difference.
    fn unshown_findings<'s>(
        &self,
        predictor: &Predictor<'s>,
        existing: &[Existing<'s>],
        comparison: &Comparison,
    ) -> Result<Vec<Finding>> {
        let Request {
            app, base, target, ..
        } = self.request;
        let mut findings = ignored::changed_hooks(base, target, &self.options);
        let respects_rules = sync_options::app_has(app, "RespectIgnoreDifferences=true");
        let shown: HashMap<_, _> = comparison
            .unfiltered()
            .map(|diff| (diff.id(), &diff.changes))
            .collect();
        let mut ruled_edits = Vec::new();
        for existing in existing {
            let id = existing.target.id();
            let shown = shown.get(&id).map_or(&[][..], |changes| changes);
            let edited_base = existing.base.filter(|base| *base != existing.target);
            let edit = edited_base.and_then(|base| self.diff(base, existing.target));
            if self.rules.may_ignore(&id) {
                ruled_edits.extend(edit);
                if !shown.is_empty() && !respects_rules {
                    let whole = self.diff_states(predictor.predict_unruled(existing)?);
                    findings.extend(whole.and_then(|whole| ignored::overwritten(&whole, shown)));
                }
            } else if let Some(edit) = edit.filter(ignored::drops_fields) {
                let thorough = self.diff_states(predictor.predict_thorough(existing)?);
                findings.extend(thorough.and_then(|all| ignored::stranded(&edit, &all, shown)));
            }
        }
        findings.extend(self.differ.ignored_by_argocd(app, &ruled_edits));
        Ok(findings)
    }

    fn diff(&self, old: &Resource, new: &Resource) -> Option<ResourceDiff> {
        diff::compare_objects(Some(old), Some(new), &self.options)
            .resources
            .pop()
    }

    fn diff_states(&self, states: States) -> Option<ResourceDiff> {
        self.diff(&Resource::new(states.live), &Resource::new(states.target))
    }

    /// Objects that the app renders or used to, but that do not carry its mark.
    fn ownership_findings(&self, survey: &Survey, existing: &[Existing]) -> Vec<Finding> {
        let taken = existing.iter().filter_map(|Existing { live, .. }| {
            let owner = self
                .differ
                .tracking
                .owner(live)
                .filter(|_| !self.stamper.owns(live))?;
            let message = format!(
                "the live object belongs to the app {}, and a sync will take it over",
                owner.replace('_', "/")
            );
            Some(Finding::new(FindingCode::SharedResource, message).about(&live.id()))
        });
        let dropped = self.base.keys().filter(|id| !self.target.contains_key(id));
        let untracked = dropped
            .filter_map(|id| survey.live.get(id))
            .filter(|live| !self.stamper.owns(live));
        let message =
            "it is no longer rendered, but stays in the cluster: the app does not track it";
        let left =
            untracked.map(|live| Finding::new(FindingCode::Orphaned, message).about(&live.id()));
        taken.chain(left).collect()
    }

    fn strategy_warning(&self) -> Option<String> {
        let is_server_side = desired::has_server_side_diff(self.request.app, &self.differ.settings);
        let warning = "Argo CD is set to server-side diff, so its verdict may differ from this one; use --server-side";
        (is_server_side && !self.request.server_side).then(|| warning.to_owned())
    }
}
