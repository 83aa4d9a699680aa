//! What follows from how an app was rendered, rather than from its diff.

use crate::control_plane::Access;
use crate::error::Error;
use crate::manifest::ResourceId;
use crate::preview::evaluate::{Engine, Notes, Outcome, Pass, RenderedApp};
use crate::preview::select::files::could_be_input;
use crate::report::{Finding, FindingCode, Hides, Mode, ResourceDiff, Warning, WarningCode};
use crate::side::Side;
use crate::sops;
use crate::wording::some_of;

pub fn about_render(engine: &Engine, app: &RenderedApp, mode: Mode, notes: &mut Notes) {
    notes.add((app.rendered.findings.clone(), app.rendered.warnings.clone()));
    if app.app.spec.source_hydrator.is_some() {
        return;
    }
    notes
        .findings
        .extend(assumed_capabilities(engine, app).filter(|_| !mode.is_live()));
    let down = Vec::from_iter(
        app.destination
            .capabilities
            .down
            .iter()
            .filter(|it| !it.contains("metrics.k8s.io/")),
    );
    if app.rendered.uses_capabilities && !down.is_empty() {
        let message = format!(
            "its chart asks for the cluster's APIs while {} is down, so it may render otherwise later",
            some_of(&down)
        );
        let warning = Warning::new(WarningCode::ApiUnavailable, message).hiding(Hides::Differences);
        notes
            .warnings
            .push(warning.with_hint("try again, or name the kinds with --api-versions"));
    }
}

fn assumed_capabilities(engine: &Engine, app: &RenderedApp) -> Option<Finding> {
    let given = &engine.options.capabilities;
    let is_guess = app.rendered.uses_capabilities
        && given.kube_version.is_none()
        && given.api_versions.is_empty();
    let message = match &app.destination.access {
        Access::OutOfReach(cause) => {
            let hint = String::from_iter(cause.hint.iter().map(|hint| format!("; {hint}")));
            format!("rendered with the connected cluster's version and APIs: {cause}{hint}")
        }
        Access::NotAsked if is_guess => {
            "the chart asks for the cluster's version or APIs, and helm's defaults stood in; \
             set --kube-version and --api-versions"
                .to_owned()
        }
        Access::NotAsked | Access::Reached(..) => return None,
    };
    Some(Finding::new(FindingCode::AssumedCapabilities, message))
}

/// What became of the values that SOPS has encrypted, and what their stand-ins may hide.
pub fn encrypted(engine: &Engine, outcome: &Outcome) -> (Vec<Finding>, Vec<Warning>) {
    let Some((base, target)) = outcome.render(Side::Base).zip(outcome.render(Side::Target)) else {
        return Default::default();
    };
    let (base, target) = (&base.rendered, &target.rendered);
    let (findings, mut gaps) = sops::compare(&base.encrypted, &target.encrypted);
    let is_edited_input = |file: &String| {
        could_be_input(file) && !target.encrypted.has_file(file) && engine.change().touches(file)
    };
    let mut files = outcome.reasons.iter().filter_map(|it| it.chain().last());
    let seems_without_effect = base.digest() == target.digest() && files.any(is_edited_input);
    if seems_without_effect && gaps.is_empty() {
        gaps.extend(target.encrypted.unknown_branches());
    }
    (findings, gaps)
}

pub fn unverified_signatures(pass: Pass<'_>, outcome: &Outcome) -> Option<Warning> {
    let name = outcome.render(Side::Target)?.app.project();
    let project = pass.setups.target.project(name);
    let message =
        format!("project {name} syncs only signed commits, and signatures were not verified here");
    (project.asks_for_signatures()).then(|| Warning::new(WarningCode::Prediction, message))
}

pub fn repeated(id: &ResourceId) -> Finding {
    let message = format!(
        "{}/{} is rendered more than once, and only the last copy counts",
        id.kind, id.name
    );
    Finding::new(FindingCode::RepeatedResource, message).about(id)
}

pub fn excluded(resource: &ResourceDiff) -> Finding {
    let message = format!(
        "{}/{} changes, but Argo CD excludes its kind and will not apply it",
        resource.kind, resource.name
    );
    Finding::new(FindingCode::IgnoredByArgocd, message).about(&resource.id())
}

/// Against the cluster, what the sync deletes shows all the same.
pub fn base_broken(outcome: &Outcome, error: &Error, mode: Mode) -> (Vec<Finding>, Vec<Warning>) {
    let effect = match (mode.is_live(), outcome.plan.definition.is_removed()) {
        (true, _) => "drift cannot be told from the change",
        (false, false) => "all its resources show as new, and deletions cannot be seen",
        (false, true) => "the deletions that go with it cannot be seen",
    };
    let finding = Finding::new(
        FindingCode::BaseBroken,
        format!("it fails on the base side, so {effect}: {error}"),
    );
    let gap = Warning::new(
        WarningCode::BaseBroken,
        "what the change deletes cannot be seen, since the base side fails",
    );
    let gap = gap
        .with_hint("--live compares with what runs")
        .hiding(Hides::Differences);
    (
        vec![finding],
        Vec::from_iter((!mode.is_live()).then_some(gap)),
    )
}
