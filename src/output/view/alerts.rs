//! What comes before the diff: failures and findings, each said once.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::apps::App;
use super::grouping::{group_by, qualified};
use super::spelling::{self, Names};
use crate::report::{AppStatus, ErrorSide, Finding, FindingCode, Severity};

/// More informational notices of one code than this are folded. Warnings and errors never are.
const NOTICES_PER_CODE: usize = 3;

pub struct Failure<'a> {
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    /// What became of them, such as `failed on the target side`.
    pub outcome: &'static str,
    /// Only a warning for an app that is broken on the base side alone, and so has been fixed.
    pub severity: Severity,
    pub message: &'a str,
    pub hint: Option<&'a str>,
}

pub struct Notice {
    pub severity: Severity,
    pub code: FindingCode,
    pub message: String,
    /// Those that the message does not name itself.
    pub resources: Vec<String>,
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    /// How many findings it stands for.
    findings: usize,
}

pub fn failures<'a>(apps: &[App<'a>]) -> Vec<Failure<'a>> {
    let mut errors = Vec::new();
    for (index, app) in apps.iter().enumerate() {
        let is_fatal = app.report.status == AppStatus::Error;
        errors.extend(
            app.report
                .errors
                .iter()
                .map(|error| (index, is_fatal, error)),
        );
    }
    let mut failures = Vec::new();
    for alike in group_by(errors, |(_, is_fatal, error)| {
        (*is_fatal, error.side, &error.message, &error.hint)
    }) {
        let (_, is_fatal, error) = alike[0];
        failures.push(Failure {
            apps: alike.iter().map(|(index, ..)| *index).collect(),
            outcome: match error.side {
                ErrorSide::Base => "failed on the base side",
                ErrorSide::Target => "failed on the target side",
                ErrorSide::Live => "failed against live state",
            },
            severity: if is_fatal {
                Severity::Error
            } else {
                Severity::Warning
            },
            message: &error.message,
            hint: error.hint.as_deref(),
        });
    }
    failures.sort_by_key(|failure| Reverse(failure.severity));
    failures
}

/// One app's finding, with its message and resource in the spelling that most apps share.
struct Spelled<'a> {
    app: usize,
    finding: &'a Finding,
    message: String,
    resource: String,
    literal_resource: String,
}

/// Dangers first.
pub fn notices(apps: &[App], grouped: bool) -> Vec<Notice> {
    let spelled = spell(apps);
    let groups = group_by(spelled.iter().enumerate(), |(position, one)| {
        (
            one.finding.code,
            &one.message,
            (!grouped).then_some(*position),
        )
    });
    let mut notices = Vec::new();
    for group in groups {
        let alike: Vec<&Spelled> = group.into_iter().map(|(_, one)| one).collect();
        let about_resources = alike
            .iter()
            .copied()
            .filter(|one| one.finding.resource.is_some());
        // Only resources that the same apps have can be listed together without saying too much.
        let mut subjects = group_by(about_resources, |one| &one.resource);
        subjects.extend(group_by(
            alike
                .iter()
                .copied()
                .filter(|one| one.finding.resource.is_none()),
            |_| (),
        ));
        notices.extend(
            group_by(subjects, |subject| apps_of(subject))
                .iter()
                .map(|subjects| notice(subjects)),
        );
    }
    notices.sort_by_key(|notice| {
        (
            Reverse(notice.severity),
            notice.code,
            Reverse(notice.apps.len()),
        )
    });
    notices
}

fn spell<'a>(apps: &[App<'a>]) -> Vec<Spelled<'a>> {
    let (mut findings, mut messages, mut resources) = (Vec::new(), Vec::new(), Vec::new());
    for (index, app) in apps.iter().enumerate() {
        for finding in &app.report.findings {
            let id = finding.resource.as_deref().unwrap_or_default();
            let (namespace, label) = match id.splitn(4, '/').collect::<Vec<_>>().as_slice() {
                [_, kind, namespace, name] => {
                    (*namespace, format!("{kind} {}", qualified(namespace, name)))
                }
                _ => ("", id.to_owned()),
            };
            let app = &app.report.id.name;
            let names = Names { app, namespace };
            messages.push((index, names.spell_text(&finding.message)));
            resources.push((index, names.spell_text(&label)));
            findings.push((index, finding, label));
        }
    }
    let shared = spelling::most_shared(&messages)
        .into_iter()
        .zip(spelling::most_shared(&resources));
    let spelled = findings.into_iter().zip(shared).map(
        |((app, finding, literal_resource), (message, resource))| Spelled {
            app,
            finding,
            message,
            resource,
            literal_resource,
        },
    );
    spelled.collect()
}

fn apps_of(findings: &[&Spelled]) -> BTreeSet<usize> {
    findings.iter().map(|one| one.app).collect()
}

/// Each subject is one resource in each of the same apps.
fn notice(subjects: &[Vec<&Spelled>]) -> Notice {
    let all = subjects.concat();
    let first = all[0];
    let messages: Vec<&String> = all.iter().map(|one| &one.finding.message).collect();
    let mut resources = Vec::new();
    for subject in subjects
        .iter()
        .filter(|subject| !names_its_resource(subject[0].finding))
    {
        let literals: Vec<&String> = subject.iter().map(|one| &one.literal_resource).collect();
        let label = spelling::plainest(&subject[0].resource, &literals);
        let without_namespace =
            |label: String, placeholder| label.replace(&format!(" {placeholder}/"), " ");
        resources.push(
            [spelling::APP, spelling::NAMESPACE]
                .into_iter()
                .fold(label.clone(), without_namespace),
        );
    }
    Notice {
        severity: first.finding.severity,
        code: first.finding.code,
        message: spelling::plainest(&first.message, &messages).clone(),
        resources,
        apps: apps_of(&all).into_iter().collect(),
        findings: all.len(),
    }
}

fn names_its_resource(finding: &Finding) -> bool {
    let id: Vec<&str> = finding
        .resource
        .iter()
        .flat_map(|id| id.splitn(4, '/'))
        .collect();
    match id.as_slice() {
        [_, kind, _, name] => finding.message.contains(&format!("{kind} {name}")),
        other => other.is_empty(),
    }
}

/// Drops the tail of each long run of informational notices. Returns how many findings went.
pub fn fold_repetitive(notices: &mut Vec<Notice>) -> usize {
    let mut folded = 0;
    for mut run in group_by(std::mem::take(notices), |notice| notice.code) {
        if run[0].severity == Severity::Info && run.len() > NOTICES_PER_CODE + 1 {
            let rest = run.split_off(NOTICES_PER_CODE);
            let findings = rest.iter().map(|notice| notice.findings).sum();
            let apps: BTreeSet<usize> =
                rest.iter().flat_map(|notice| notice.apps.clone()).collect();
            run.push(Notice {
                severity: Severity::Info,
                code: rest[0].code,
                message: format!("{findings} more, folded"),
                resources: Vec::new(),
                apps: apps.into_iter().collect(),
                findings,
            });
            folded += findings;
        }
        notices.extend(run);
    }
    folded
}
