//! Marks the findings that already hold on the base side.

use super::compare::Compared;
use super::{impact, remarks};
use crate::impact::Assessment;
use crate::preview::evaluate::{Outcome, Output, Pass};
use crate::report::{Finding, FindingCode};
use crate::side::Side;

/// These describe a state. The other findings of `impact` describe what the change does.
const STANDING: [FindingCode; 4] = [
    FindingCode::ProjectDenied,
    FindingCode::UnknownApi,
    FindingCode::InvalidManifest,
    FindingCode::SharedResource,
];

/// What would be found about each app if the target were the base.
pub fn on_base(pass: Pass<'_>, apps: &[Compared<'_>], found: &[Assessment]) -> Vec<Vec<Finding>> {
    let is_standing = |it: &Finding| STANDING.contains(&it.code);
    let mut all = Vec::from_iter(apps.iter().map(of_render));
    if found.iter().flat_map(|it| &it.findings).any(is_standing) {
        for (own, assessment) in std::iter::zip(&mut all, impact::assess(pass, apps, Side::Base)) {
            own.extend(assessment.findings.into_iter().filter(is_standing));
        }
    }
    all
}

fn of_render(app: &Compared<'_>) -> Vec<Finding> {
    let rendered = app.outcome.render(Side::Base).into_iter();
    let repeated = app.desired.base.ready().into_iter();
    let repeated = repeated.flat_map(|it| &it.repeated).map(remarks::repeated);
    (rendered.flat_map(|it| it.rendered.findings.iter().cloned()))
        .chain(repeated)
        .collect()
}

/// Marks them, and puts them after the new ones.
pub fn mark(findings: &mut [Finding], on_base: &[Finding], app: &Outcome) {
    let asks_cluster = |side| app.render(side).map(|it| it.rendered.uses_capabilities);
    for finding in findings.iter_mut() {
        finding.existing = match finding.code {
            FindingCode::Drift => true,
            FindingCode::NoApplications => {
                matches!(app.outputs.base.ready(), Some(Output::Generated(apps)) if apps.is_empty())
            }
            FindingCode::AssumedCapabilities => {
                asks_cluster(Side::Base) == asks_cluster(Side::Target)
            }
            _ => finding.existing || on_base.contains(finding),
        };
    }
    findings.sort_by_key(|finding| (finding.existing, finding.code));
}
