//! `--explain`: the edits behind each changed field.
//!
//! Each edit that reaches an app is undone in turn, the app is rendered again by way of its
//! parents, and the fields that then move have that edit as a cause.

mod delta;
mod files;
mod lineage;
mod subject;
mod suspects;

use super::compare::CompareOptions;
use super::shown::Shown;
use crate::explain::{Fields, Moved, Suspect, Undone};
use crate::parallel;
use crate::preview::evaluate::{Pass, Settled, desired, render_again};
use crate::report::{AppReport, Cause, Change, Mode, Origin, ResourceDiff, ResourceStatus};
use crate::side::{Pair, Side};
use delta::{Delta, Replayed};
use files::Files;
use lineage::Lineage;
use subject::Subject;

/// `apps` are in the order of `shown.outcomes`.
pub fn add(
    pass: Pass<'_>,
    settled: &Settled,
    shown: &Shown<'_>,
    apps: &mut [AppReport],
    options: &CompareOptions,
) {
    if !options.explains || options.mode == Mode::Drift {
        return;
    }
    let files = Files::new(pass.engine);
    let mut lineage = Lineage::new(pass, &files, settled);
    let subjects =
        std::iter::zip(&shown.outcomes, &*apps).map(|(it, app)| (lineage.subject(it), app));
    let subjects = Vec::from_iter(subjects);
    let threads = pass.engine.options.concurrency;
    let explainer = Explainer {
        pass,
        files: &files,
        options,
        threads: threads.div_ceil(
            apps.iter()
                .filter(|it| !it.resources.is_empty())
                .count()
                .max(1),
        ),
    };
    let found = parallel::map(&subjects, threads, |(subject, app)| {
        (
            explainer.of_spec(subject, &app.spec_changes),
            explainer.of_resources(subject, &app.resources),
        )
    });
    for (app, (of_spec, of_resources)) in std::iter::zip(apps, found) {
        fill(&mut app.spec_changes, &mut of_spec.into_iter());
        let mut causes = of_resources.into_iter();
        for resource in &mut app.resources {
            if resource.status != ResourceStatus::Modified {
                resource.causes = causes.next().filter(|_| resource.origin != Origin::Drift);
            }
            if !resource.changes.is_empty() {
                fill(&mut resource.changes, &mut causes);
            }
        }
    }
}

/// No edit is behind what had drifted before.
fn fill(changes: &mut [Change], causes: &mut impl Iterator<Item = Vec<Cause>>) {
    for change in changes {
        change.causes = causes.next().filter(|_| change.origin != Origin::Drift);
    }
}

struct Explainer<'a> {
    pass: Pass<'a>,
    files: &'a Files<'a>,
    options: &'a CompareOptions,
    /// For the experiments on one app.
    threads: usize,
}

impl Explainer<'_> {
    fn of_change(&self, change: &Change, suspects: &[&Suspect]) -> Vec<Cause> {
        let values = Pair {
            base: change.old.as_ref(),
            target: change.new.as_ref(),
        };
        self.files.causes(suspects, values, &change.path, None)
    }

    fn of_spec(&self, subject: &Subject<'_>, changes: &[Change]) -> Vec<Vec<Cause>> {
        let manifests = &subject.outcome.plan.definition.manifests;
        let Some(target) = manifests.target.object().filter(|_| !changes.is_empty()) else {
            return Vec::new();
        };
        let fields = Fields::of(
            [(target.id(), ResourceStatus::Modified, changes)],
            self.options.mode.is_live(),
        );
        let experiment = |undone: &Undone| {
            let delta = Delta::new(
                vec![target.clone()],
                Vec::from_iter(subject.definition(undone)?),
            );
            Some(fields.moved_by(&delta.diffs(false)))
        };
        let suspects = subject.definition_suspects();
        let found = subject.search(&suspects, changes.len(), 1, &experiment);
        std::iter::zip(changes, found)
            .map(|(change, it)| self.of_change(change, &it))
            .collect()
    }

    /// In the order of [`Fields`].
    fn of_resources(&self, subject: &Subject<'_>, resources: &[ResourceDiff]) -> Vec<Vec<Cause>> {
        if resources.is_empty() {
            return Vec::new();
        }
        let reported = resources
            .iter()
            .map(|it| (it.id(), it.status, &it.changes[..]));
        let fields = Fields::of(reported, self.options.mode.is_live());
        let varying = std::sync::LazyLock::new(|| self.varying(subject).unwrap_or_default());
        let experiment = |undone: &Undone| {
            Some(match subject.shared_replay(undone)? {
                Replayed::AsOnTarget => Moved::default(),
                Replayed::AsOnBase => Moved::of(0..fields.count()),
                Replayed::Other(delta) => {
                    let mut diffs = delta.diffs(self.options.diff.keep_status);
                    for noise in &*varying {
                        let is_noise =
                            |it: &Change| noise.changes.iter().any(|other| other.path == it.path);
                        let same = diffs.iter_mut().filter(|it| it.id() == noise.id());
                        same.for_each(|diff| diff.changes.retain(|it| !is_noise(it)));
                    }
                    fields.moved_by(&diffs)
                }
            })
        };
        let found = subject.search(
            subject.suspects(),
            fields.count(),
            self.threads,
            &experiment,
        );
        let (mut found, mut causes) = (found.into_iter(), Vec::new());
        for resource in resources {
            if resource.status != ResourceStatus::Modified {
                let suspects = found.next().unwrap_or_default();
                causes.push(self.files.causes(
                    &suspects,
                    Pair::default(),
                    "",
                    Some(&resource.name),
                ));
            }
            let own = std::iter::zip(&resource.changes, &mut found);
            causes.extend(own.map(|(change, suspects)| self.of_change(change, &suspects)));
        }
        causes
    }

    /// What a program renders differently each time, and so moves in every experiment.
    fn varying(&self, subject: &Subject<'_>) -> Option<Vec<ResourceDiff>> {
        let target = subject.outcome.render(Side::Target);
        let target = target.filter(|it| it.rendered.may_vary && it.rendered.needs_program())?;
        let again = render_again(self.pass, target, Side::Target).ok()?;
        let resources = |it| {
            Some(
                desired::resources(self.pass.engine, target, it)
                    .ok()?
                    .managed,
            )
        };
        Some(
            Delta::new(resources(&target.rendered)?, resources(&again)?)
                .diffs(self.options.diff.keep_status),
        )
    }
}
