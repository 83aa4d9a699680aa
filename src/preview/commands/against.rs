//! `APP --against OTHER`: two apps of the target side, compared as environments of one thing.

use std::collections::BTreeSet;

use crate::argocd::{Application, Source};
use crate::diff::{self, Renders};
use crate::error::{Context, Error, Result};
use crate::manifest::Resource;
use crate::mask::Masked;
use crate::preview::catalog::{Manager, Manifest};
use crate::preview::evaluate::{
    Engine, Notes, Outcome, Pass, RenderedApp, Settled, desired, parent_failed, render_again,
    render_whole, settle_once,
};
use crate::preview::graph::Filter;
use crate::preview::report::{CompareOptions, about_render, placements, starting_warnings};
use crate::preview::select::Goal;
use crate::report::{
    AppError, AppKind, AppReport, AppStatus, ErrorSide, Hides, Mode, Report, Revision, Warning,
};
use crate::side::{Pair, Side};
use crate::wording::some_of;

/// One of the two apps.
struct Environment {
    render: RenderedApp,
    resources: Vec<Resource>,
    /// A second render, if anything may vary.
    again: Vec<Resource>,
}

/// `other` is the old side, and the app that the filter names the new one.
pub fn against(engine: &Engine, other: &str, options: CompareOptions) -> Result<Masked<Report>> {
    if !engine.options.filter.has_names() {
        return Err(Error::new("--against needs the app to compare")
            .with_hint(format!("name it first, as in `APP --against {other}`")));
    }
    let settled = settle_once(engine, Goal::Select);
    let other = Filter::new(&[other.to_owned()], None, &[]);
    let apps = Pair {
        base: find(&settled, &other).context("--against")?,
        target: find(&settled, &engine.options.filter)?,
    };
    if apps.base.id() == apps.target.id() {
        return Err(
            Error::new(format!("{} would be compared with itself", apps.base.id()))
                .with_hint("give --against another app"),
        );
    }
    let pass = settled.pass(engine);
    let options = options.diff.with_settings(engine.settings());
    let options = options.with_settings(settled.setups.target.settings());
    let sides = Pair::in_parallel(|side| Environment::render(pass, apps[side]));

    let mut warnings = starting_warnings(engine);
    // Both apps were found, so no other that is out of sight matters.
    warnings.downgrade(|it| it.hides < Hides::Differences);
    warnings.extend(settled.warnings.iter().cloned());
    let mut entry = AppReport::new(apps.target.id().clone(), AppStatus::Error);
    entry.placement = placements(&settled, &[apps.target]).remove(0);
    entry.reasons = vec![format!("compared with {}", apps.base.id().name)];
    for (side, error_side) in [
        (Side::Base, ErrorSide::Base),
        (Side::Target, ErrorSide::Target),
    ] {
        let (app, mut notes) = (apps[side], Notes::default());
        options.masker().learn(app.plan.definition.objects());
        warnings.add_about(app.id(), failed_parent(&settled, app));
        match &sides[side] {
            Ok(Environment { render, .. }) => {
                options
                    .masker()
                    .learn_values(render.rendered.encrypted.plaintexts());
                about_render(engine, render, Mode::Against, &mut notes);
            }
            Err(error) => {
                let error = error.clone().context(&app.id().name);
                entry.errors.push(AppError::new(error_side, error));
            }
        }
        warnings.add_about(app.id(), notes.warnings);
        notes.findings.retain(|it| !entry.findings.contains(it));
        entry.findings.extend(notes.findings);
    }
    if let (Ok(base), Ok(target)) = (&sides.base, &sides.target) {
        let comparison = compare(Pair { base, target }, &options);
        entry.status = match comparison.resources.is_empty() {
            true => AppStatus::Unchanged,
            false => AppStatus::Modified,
        };
        (entry.resources, entry.hidden_changes) = (comparison.resources, comparison.hidden);
        entry.findings.extend(comparison.findings);
    }
    warnings.extend(engine.tools.fetcher.warnings());
    let revisions = Pair::from_fn(|side| Revision {
        reference: match apps.base.id().name == apps.target.id().name {
            true => apps[side].id().qualified_name(),
            false => apps[side].id().name.clone(),
        },
        commit: (engine.change().sides.target.commit.clone()).filter(|_| side == Side::Target),
    });
    let known = BTreeSet::from_iter(settled.outcomes.iter().map(Outcome::id)).len();
    let caveats = warnings.into_caveats(Hides::Apps);
    let report = Report::new(Mode::Against, revisions, vec![entry], caveats, known);
    Ok(options.masker().finish(report))
}

/// The one Application that the filter names.
fn find<'a>(settled: &'a Settled, filter: &Filter) -> Result<&'a Outcome> {
    filter.check(settled.outcomes.iter().map(|it| &it.plan))?;
    let mut found = Vec::from_iter(settled.outcomes.iter().filter(|it| filter.names(it.id())));
    let lesser: [fn(&Outcome) -> bool; 3] = [
        |it| it.id().kind == AppKind::ApplicationSet,
        |it| it.plan.definition.is_removed(),
        |it| it.plan.definition.manager == Manager::ClusterAsFallback,
    ];
    for is_lesser in lesser {
        if !found.iter().all(|it| is_lesser(it)) {
            found.retain(|it| !is_lesser(it));
        }
    }
    let names = Vec::from_iter(BTreeSet::from_iter(
        found.iter().map(|it| it.id().qualified_name()),
    ));
    let (problem, hint) = match (&found[..], &names[..]) {
        ([only], _) if only.id().kind == AppKind::ApplicationSet => (
            "is an ApplicationSet",
            "name one of the apps that it generates",
        ),
        ([only], _) if only.plan.definition.is_removed() => {
            ("is removed by the change", "choose a --target that has it")
        }
        ([only], _) => return Ok(only),
        (_, [_]) => ("has several definitions", "choose one with --apps"),
        _ => (
            "are several apps",
            "name exactly one on each side of --against",
        ),
    };
    Err(Error::new(format!("{} {problem}", some_of(&names))).with_hint(hint))
}

/// The app's spec may be out of date if what defines it fails.
fn failed_parent(settled: &Settled, app: &Outcome) -> Option<Warning> {
    let parent = |child: &&Outcome| {
        let id = child.plan.parent.as_ref()?;
        settled.outcomes.iter().find(|it| it.id() == id)
    };
    // Apps can be each other's parents.
    let mut ancestors = std::iter::successors(parent(&app), parent).take(settled.outcomes.len());
    ancestors.find_map(|it| {
        let mut warning = parent_failed(&it.errors().pop()?);
        warning.message = format!("its parent is {}, and {}", it.id(), warning.message);
        Some(warning)
    })
}

impl Environment {
    fn render(pass: Pass<'_>, app: &Outcome) -> Result<Self> {
        let object = match &app.plan.definition.manifests.target {
            Manifest::Defined(object) | Manifest::Adopted(object) => object,
            Manifest::Broken(error) => return Err(error.clone()),
            Manifest::Absent | Manifest::Unknown => return Err(Error::new("its parent failed")),
        };
        let _task = pass.engine.options.progress.task(app.id());
        let app = Application::parse(object).context("Argo CD would refuse this spec")?;
        let render = render_whole(pass, &app, Side::Target)?;
        let managed =
            |it: &_| Ok::<_, Error>(desired::resources(pass.engine, &render, it)?.managed);
        // If it fails, nothing is set aside, which can only show more.
        let again = (render.rendered.may_vary)
            .then(|| managed(&render_again(pass, &render, Side::Target)?));
        Ok(Self {
            resources: managed(&render.rendered)?,
            again: again.and_then(Result::ok).unwrap_or_default(),
            render,
        })
    }
}

fn compare(sides: Pair<&Environment>, options: &diff::Options) -> diff::Comparison {
    let apps = sides.map(|it| &it.render.app);
    let mut names = vec![
        apps.map(Application::name),
        apps.map(|it| &*it.spec.destination.namespace),
        apps.map(|it| &*it.spec.destination.name),
    ];
    for (base, target) in std::iter::zip(apps.base.sources(), apps.target.sources()) {
        let both = std::iter::zip(names_in(base), names_in(target));
        let both = both.filter(|(base, target)| !base.is_empty() && !target.is_empty());
        names.extend(both.map(|(base, target)| Pair { base, target }));
    }
    let renders = sides.map(|it| Renders {
        first: &it.resources,
        again: &it.again,
    });
    diff::compare_environments(renders, &names, options)
}

/// Where a source may spell its environment.
fn names_in(source: &Source) -> [&str; 5] {
    let (helm, kustomize) = (source.helm.as_deref(), source.kustomize.as_deref());
    [
        Some(&source.path),
        helm.map(|it| &it.release_name),
        helm.and_then(|it| it.value_files.last()),
        kustomize.map(|it| &it.name_prefix),
        kustomize.map(|it| &it.name_suffix),
    ]
    .map(|it| it.map_or("", String::as_str))
}
