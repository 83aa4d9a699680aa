//! What comes before the diff: the findings, each said once.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::iter::zip;

use super::apps::App;
use super::groups::group_by;
use super::ids::qualified;
use super::spelling::{self, Names};
use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode, Severity};
use crate::wording::list;

/// More informational notices of one code than this are folded. Warnings and errors never are.
const NOTICES_PER_CODE: usize = 3;
/// Holds the place of the resources in a message.
const RESOURCES: &str = "‹resources›";
/// Resources whose names together are longer are counted instead.
const LONGEST_MENTION: usize = 60;

pub struct Notice<'a> {
    pub severity: Severity,
    pub code: FindingCode,
    pub message: String,
    /// Those that the message does not name itself.
    pub resources: Vec<String>,
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    /// Each finding that it stands for, with its app.
    pub findings: Vec<(usize, &'a Finding)>,
    /// The notices that are folded into this one.
    pub folded: Vec<Self>,
    pub existing: bool,
}

impl Notice<'_> {
    /// What cannot be undone comes even before the errors.
    pub fn is_danger(&self) -> bool {
        let deletes = matches!(
            self.code,
            FindingCode::DataLoss | FindingCode::CascadeDelete
        );
        deletes && !self.existing && self.severity > Severity::Info
    }
}

/// One app's finding, with its message and resource each as it is and as most apps have it.
struct Spelled<'a> {
    app: usize,
    finding: &'a Finding,
    message: Spelling,
    /// Empty where there is none, or the message names it.
    resource: Spelling,
}

struct Spelling {
    literal: String,
    shared: String,
}

/// What the change brings comes before what its base has too, and dangers first.
pub fn notices<'a>(apps: &[App<'a>], grouped: bool) -> Vec<Notice<'a>> {
    let spelled = spell(apps, grouped);
    let groups = group_by(spelled.iter().enumerate(), |(position, one)| {
        (
            one.finding.code,
            one.finding.existing,
            &one.message.shared,
            (!grouped).then_some(*position),
        )
    });
    let mut notices = Vec::new();
    for group in groups {
        let subjects = group_by(group.into_iter().map(|(_, one)| one), |one| {
            &one.resource.shared
        });
        // Only resources that the same apps have can be listed together without saying too much.
        for subjects in group_by(subjects, |subject| apps_of(subject)) {
            notices.push(notice(&subjects));
        }
    }
    notices.sort_by_key(|notice| {
        (
            notice.existing,
            Reverse(notice.severity),
            notice.code,
            Reverse(notice.apps.len()),
        )
    });
    notices
}

fn spell<'a>(apps: &[App<'a>], grouped: bool) -> Vec<Spelled<'a>> {
    let (mut findings, mut messages, mut resources) = (Vec::new(), Vec::new(), Vec::new());
    for (index, app) in apps.iter().enumerate() {
        for finding in &app.report.findings {
            let (message, resource, namespace) = take_apart(finding, grouped);
            let names = Names {
                app: &app.report.id.name,
                namespace,
            };
            messages.push((index, names.spell_text(&message)));
            resources.push((index, names.spell_text(&resource)));
            findings.push((index, finding, message, resource));
        }
    }
    let shared = zip(
        spelling::most_shared(&messages),
        spelling::most_shared(&resources),
    );
    let mut spelled = Vec::new();
    for ((app, finding, message, resource), shared) in zip(findings, shared) {
        spelled.push(Spelled {
            app,
            finding,
            message: Spelling {
                literal: message,
                shared: shared.0,
            },
            resource: Spelling {
                literal: resource,
                shared: shared.1,
            },
        });
    }
    spelled
}

/// A finding's message, the resource to name beside it, and that resource's namespace.
/// An informational message gives up the name, so that one line can stand for many resources.
fn take_apart(finding: &Finding, grouped: bool) -> (String, String, &str) {
    let message = finding.message.clone();
    let Some(ResourceId {
        kind,
        namespace,
        name,
        ..
    }) = &finding.resource
    else {
        return (message, String::new(), "");
    };
    let mention = format!("{kind}/{name}");
    match spelling::replace_word(&message, &mention, RESOURCES) {
        same if same == message => (
            message,
            format!("{kind} {}", qualified(namespace, name)),
            namespace,
        ),
        general if grouped && finding.severity == Severity::Info => (general, mention, namespace),
        _ => (message, String::new(), namespace),
    }
}

fn apps_of(findings: &[&Spelled]) -> BTreeSet<usize> {
    findings.iter().map(|one| one.app).collect()
}

/// Each subject is one resource in each of the same apps.
fn notice<'a>(subjects: &[Vec<&Spelled<'a>>]) -> Notice<'a> {
    let all = subjects.concat();
    let mut resources = Vec::new();
    for subject in subjects {
        let mut label = plainest(subject, |one| &one.resource);
        for namespace in [spelling::APP, spelling::NAMESPACE] {
            label = label.replace(&format!(" {namespace}/"), " ");
        }
        resources.extend((!label.is_empty()).then_some(label));
    }
    let mut message = plainest(&all, |one| &one.message);
    if message.contains(RESOURCES) {
        let mentioned = std::mem::take(&mut resources);
        let named = if mentioned.concat().len() <= LONGEST_MENTION {
            mentioned.len()
        } else {
            1
        };
        message = message.replace(RESOURCES, &list(&mentioned, named));
    }
    let existing = all[0].finding.existing;
    if existing && all[0].finding.severity > Severity::Info {
        message.insert_str(0, "(existing) ");
    }
    Notice {
        existing,
        severity: all[0].finding.severity,
        code: all[0].finding.code,
        message,
        resources,
        apps: apps_of(&all).into_iter().collect(),
        findings: Vec::from_iter(all.iter().map(|one| (one.app, one.finding))),
        folded: Vec::new(),
    }
}

fn plainest<'s>(findings: &[&'s Spelled], text: impl Fn(&'s Spelled) -> &'s Spelling) -> String {
    let literals: Vec<&String> = findings.iter().map(|one| &text(one).literal).collect();
    spelling::plainest(&text(findings[0]).shared, &literals).clone()
}

/// Folds the tail of each long run of informational notices. Returns how many findings went.
pub fn fold_repetitive(notices: &mut Vec<Notice>) -> usize {
    let mut folded = 0;
    for mut run in group_by(std::mem::take(notices), |it| (it.code, it.existing)) {
        if run[0].severity == Severity::Info && run.len() > NOTICES_PER_CODE + 1 {
            let rest = run.split_off(NOTICES_PER_CODE);
            let findings: usize = rest.iter().map(|notice| notice.findings.len()).sum();
            let apps: BTreeSet<usize> =
                rest.iter().flat_map(|notice| notice.apps.clone()).collect();
            run.push(Notice {
                severity: Severity::Info,
                code: rest[0].code,
                existing: rest[0].existing,
                message: format!("{findings} more findings of this kind are folded"),
                resources: Vec::new(),
                apps: apps.into_iter().collect(),
                findings: Vec::new(),
                folded: rest,
            });
            folded += findings;
        }
        notices.extend(run);
    }
    folded
}
