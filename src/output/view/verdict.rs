//! The few sentences that sum a report up. They are ours alone: no manifest text gets in.

use super::Sign;
use crate::report::{Mode, Origin, Report, ResourceCounts, ResourceStatus, Severity};
use crate::wording::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Clean,
    Changed,
    /// Nothing differs, but something weakens that answer.
    Doubtful,
    Failed,
}

pub struct Verdict {
    pub tone: Tone,
    /// A sentence in pieces, of which those that count resources have a sign.
    pub headline: Vec<(String, Option<Sign>)>,
    pub details: Vec<String>,
}

/// What the view left out.
#[derive(Clone, Copy, Default)]
pub struct Folded {
    pub version_labels: usize,
    pub bodies: usize,
    pub schema_changes: usize,
    pub reformatted: usize,
    pub repeats: usize,
    pub long_lines: usize,
    pub findings: usize,
}

impl Folded {
    pub fn plus(self, other: Self) -> Self {
        Self {
            version_labels: self.version_labels + other.version_labels,
            bodies: self.bodies + other.bodies,
            schema_changes: self.schema_changes + other.schema_changes,
            reformatted: self.reformatted + other.reformatted,
            repeats: self.repeats + other.repeats,
            long_lines: self.long_lines + other.long_lines,
            findings: self.findings + other.findings,
        }
    }
}

impl Verdict {
    pub fn new(report: &Report, folded: Folded) -> Self {
        let failed = report.summary.applications.failed;
        let (gaps, doubts) = (report.caveats.gaps.len(), doubts(report));
        let has_plan = report.has_differences()
            || report
                .applications
                .iter()
                .any(|app| !app.resources.is_empty());
        let (tone, opening) = if failed > 0 {
            (
                Tone::Failed,
                format!("Incomplete: {} failed.", count(failed, "app")),
            )
        } else if gaps > 0 && !has_plan {
            (
                Tone::Failed,
                format!(
                    "Incomplete: nothing differs in what was compared, but {} may hide a difference.",
                    count(gaps, "gap")
                ),
            )
        } else if gaps > 0 {
            (
                Tone::Changed,
                format!("Incomplete: {}.", count(gaps, "gap")),
            )
        } else if has_plan {
            (Tone::Changed, String::new())
        } else if report.mode.is_live() && report.applications.is_empty() {
            (
                Tone::Doubtful,
                "Nothing was compared: the change reaches no app. Name one, or pass --all."
                    .to_owned(),
            )
        } else if doubts > 0 {
            (
                Tone::Doubtful,
                format!(
                    "Nothing differs in what was compared, but mind the {}.",
                    count(doubts, "warning")
                ),
            )
        } else if report.summary.hidden_changes > 0 {
            (
                Tone::Doubtful,
                format!(
                    "Nothing differs but {}.",
                    count(report.summary.hidden_changes, "hidden change")
                ),
            )
        } else {
            (Tone::Clean, "No changes.".to_owned())
        };
        let mut headline = vec![(opening, None)];
        if has_plan {
            let lead = match (failed, gaps) {
                (0, 0) => "Plan: ",
                (0, _) => " Plan as far as known: ",
                _ => " Plan for the rest: ",
            };
            headline.push((lead.to_owned(), None));
            headline.extend(plan(report));
        }
        let details = [
            Some(apps(report)),
            origins(report),
            findings(report),
            left_out(report, folded),
        ];
        Self {
            tone,
            headline,
            details: details.into_iter().flatten().collect(),
        }
    }

    pub fn headline_text(&self) -> String {
        self.headline
            .iter()
            .map(|(text, _)| text.as_str())
            .collect()
    }
}

fn doubts(report: &Report) -> usize {
    let errors: usize = report.applications.iter().map(|app| app.errors.len()).sum();
    let findings = report
        .findings()
        .filter(|finding| finding.severity > Severity::Info);
    report.caveats.warnings.len() + errors + findings.count()
}

fn plan(report: &Report) -> Vec<(String, Option<Sign>)> {
    let resources = report.summary.resources;
    if resources == ResourceCounts::default() {
        let apps = count(report.summary.applications.changed, "app");
        return vec![(
            format!("{apps} to change, with no resource change to show."),
            None,
        )];
    }
    let counted =
        |number: usize, verb, sign| (format!("{number} to {verb}"), (number > 0).then_some(sign));
    vec![
        counted(resources.added, "add", Sign::Added),
        (", ".to_owned(), None),
        counted(resources.modified, "change", Sign::Modified),
        (", ".to_owned(), None),
        counted(resources.removed, "remove", Sign::Removed),
        (".".to_owned(), None),
    ]
}

fn apps(report: &Report) -> String {
    let apps = &report.summary.applications;
    let unchanged = apps.selected.saturating_sub(apps.changed + apps.failed);
    let outcomes = tally([
        (apps.changed, "changed"),
        (apps.failed, "failed"),
        (unchanged, "unchanged"),
        (apps.known.saturating_sub(apps.selected), "not selected"),
    ]);
    format!("Apps: {}.", outcomes.as_deref().unwrap_or("none"))
}

fn origins(report: &Report) -> Option<String> {
    if !report.mode.is_live() {
        return None;
    }
    let mut origins = Vec::new();
    for resource in report.applications.iter().flat_map(|app| &app.resources) {
        match resource.status {
            ResourceStatus::Modified => {
                origins.extend(resource.changes.iter().map(|change| change.origin))
            }
            _ => origins.push(resource.origin),
        }
    }
    let number = |origin| origins.iter().filter(|other| **other == origin).count();
    let tally = tally([
        (number(Origin::Change), "change (this branch)"),
        (number(Origin::Drift), "drift (already different)"),
        (
            number(Origin::Conflict),
            "conflict (the sync overwrites an edit)",
        ),
    ]);
    Some(format!("Origin: {}.", tally?))
}

fn findings(report: &Report) -> Option<String> {
    let mut phrases = Vec::new();
    for severity in Severity::ALL {
        let number = report
            .findings()
            .filter(|finding| finding.severity == severity)
            .count();
        match severity {
            _ if number == 0 => {}
            Severity::Info => phrases.push(format!("{number} info")),
            _ => phrases.push(count(number, severity.as_str())),
        }
    }
    if !report.caveats.gaps.is_empty() {
        phrases.insert(0, count(report.caveats.gaps.len(), "gap"));
    }
    if let warnings @ 1.. = report.caveats.lesser_warnings().len() {
        phrases.push(format!(
            "{} about the whole run",
            count(warnings, "warning")
        ));
    }
    (!phrases.is_empty()).then(|| format!("Findings: {}.", phrases.join(", ")))
}

fn left_out(report: &Report, folded: Folded) -> Option<String> {
    let kinds = [
        (report.summary.hidden_changes, "ignored or volatile change"),
        (folded.version_labels, "version label"),
        (folded.bodies, "large manifest"),
        (folded.schema_changes, "CRD schema change"),
        (folded.reformatted, "reformatted string"),
        (folded.repeats, "repeated edit"),
        (folded.long_lines, "long line"),
        (folded.findings, "finding"),
    ];
    let present = kinds.into_iter().filter(|(number, _)| *number > 0);
    let phrases: Vec<String> = present.map(|(number, noun)| count(number, noun)).collect();
    (!phrases.is_empty()).then(|| {
        format!(
            "Hidden: {}. Use --show-hidden to see them.",
            phrases.join(", ")
        )
    })
}

/// `2 changed, 1 failed`, without the zeros.
fn tally<const N: usize>(counts: [(usize, &str); N]) -> Option<String> {
    let present = counts.into_iter().filter(|(number, _)| *number > 0);
    let phrases: Vec<String> = present
        .map(|(number, label)| format!("{number} {label}"))
        .collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}
