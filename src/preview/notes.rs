//! The findings that follow from how an app was rendered, rather than from its diff.

use super::desired::Desired;
use super::engine::Engine;
use super::outcome::{Outcome, RenderedApp};
use crate::report::{Finding, FindingCode, Mode, ResourceDiff};
use crate::side::Pair;

pub fn about(
    engine: &Engine,
    outcome: &Outcome,
    desired: &Pair<Desired>,
    mode: Mode,
) -> Vec<Finding> {
    let Some(latest) = outcome.latest_render() else {
        return Vec::new();
    };
    let mut findings = latest.rendered.findings.clone();
    findings.extend(assumed_capabilities(engine, latest).filter(|_| mode == Mode::Git));
    findings.extend(desired.target.repeated.iter().map(|id| {
        let message = format!(
            "{}/{} is rendered more than once, and only the last copy counts",
            id.kind, id.name
        );
        Finding::new(FindingCode::RepeatedResource, message).about(id)
    }));
    findings
}

pub fn excluded(resource: &ResourceDiff) -> Finding {
    let message = format!(
        "{}/{} changes, but Argo CD excludes its kind and will not apply it",
        resource.kind, resource.name
    );
    Finding::new(FindingCode::IgnoredByArgocd, message).about(&resource.id())
}

fn assumed_capabilities(engine: &Engine, app: &RenderedApp) -> Option<Finding> {
    let cause = app.place.cluster.as_ref().err()?;
    let given = &engine.options.capabilities;
    let message = if engine.cluster.is_some() {
        let hint = cause
            .hint
            .iter()
            .map(|hint| format!("; {hint}"))
            .collect::<String>();
        format!("rendered with the connected cluster's version and APIs: {cause}{hint}")
    } else if app.rendered.uses_capabilities
        && given.kube_version.is_none()
        && given.api_versions.is_empty()
    {
        "the chart asks for the cluster's version or APIs, and helm's defaults stood in; \
         set --kube-version and --api-versions"
            .to_owned()
    } else {
        return None;
    };
    Some(Finding::new(FindingCode::AssumedCapabilities, message))
}
