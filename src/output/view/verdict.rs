//! The few sentences that sum a report up. They are ours alone: no manifest text gets in.

use super::apps::App;
use super::audit;
use super::sign::{Sign, Tally};
use super::tone::Tone;
use crate::report::{Mode, Origin, Report, ResourceStatus, Severity};
use crate::wording::{count, counts, tally};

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
    pub errors: usize,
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
            errors: self.errors + other.errors,
        }
    }
}

type Piece = (String, Option<Sign>);

impl Verdict {
    pub fn new(report: &Report, apps: &[App], folded: Folded) -> Self {
        let resources = Tally::of(apps.iter().flat_map(App::resources));
        let has_plan = report.has_differences() || resources != Tally::default();
        let (tone, opening) = opening(report, has_plan);
        let mut headline = vec![(opening, None)];
        if has_plan {
            let noun = match report.mode {
                Mode::Drift => "Drift",
                Mode::Against => "Differences",
                _ => "Plan",
            };
            let lead = match (tone, report.caveats.gaps.len()) {
                (Tone::Failed, _) if report.mode == Mode::Drift => {
                    " Drift in the rest: ".to_owned()
                }
                (Tone::Failed, _) => format!(" {noun} for the rest: "),
                (_, 0) => format!("{noun}: "),
                _ => format!(" {noun} as far as known: "),
            };
            headline.push((lead, None));
            headline.extend(plan(report, resources));
        }
        let details = [
            outcomes(report),
            origins(report),
            audit::outlook(report),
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

fn opening(report: &Report, has_plan: bool) -> (Tone, String) {
    let (gaps, doubts) = (report.caveats.gaps.len(), doubts(report));
    let hidden = report.summary.hidden_changes;
    if let Some(failed) = failed(report) {
        (Tone::Failed, format!("Incomplete: {failed} failed."))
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
        let why = match report.mode {
            Mode::Drift => "no app was found.",
            _ => "the change reaches no app. Name one, or pass --all.",
        };
        (Tone::Doubtful, format!("Nothing was compared: {why}"))
    } else if !doubts.is_empty() {
        (
            Tone::Doubtful,
            format!(
                "Nothing differs in what was compared, but mind the {}.",
                doubts.join(" and ")
            ),
        )
    } else if hidden > 0 && report.mode != Mode::Drift {
        let noun = match report.mode {
            Mode::Against => hidden_noun(report),
            _ => "hidden change",
        };
        (
            Tone::Doubtful,
            format!("Nothing differs but {}.", count(hidden, noun)),
        )
    } else {
        let sentence = match report.mode {
            Mode::Drift => format!("No drift in {}.", count(report.applications.len(), "app")),
            Mode::Against => "No differences between the two apps.".to_owned(),
            _ => "No changes.".to_owned(),
        };
        (Tone::Clean, sentence)
    }
}

/// `1 environment and 2 apps`.
fn failed(report: &Report) -> Option<String> {
    let environments = report.environments.iter().filter(|it| it.error.is_some());
    let all = [
        (environments.count(), "environment"),
        (report.summary.applications.failed, "app"),
    ];
    Some(counts(all).join(" and ")).filter(|phrase| !phrase.is_empty())
}

/// `1 error`, `2 warnings`. An app's error that did not fail it counts as a warning.
fn doubts(report: &Report) -> Vec<String> {
    let survived: usize = report.applications.iter().map(|app| app.errors.len()).sum();
    let findings = |severity| {
        report
            .findings()
            .filter(|it| it.severity == severity)
            .count()
    };
    let warnings = report.caveats.warnings.len() + survived + findings(Severity::Warning);
    counts([(findings(Severity::Error), "error"), (warnings, "warning")])
}

fn plan(report: &Report, resources: Tally) -> Vec<Piece> {
    let apps = &report.summary.applications;
    if report.mode == Mode::Drift {
        let audited = count(apps.selected.saturating_sub(apps.failed), "app");
        return vec![(
            format!("{} of {audited}.", apps.changed),
            Some(Sign::Modified),
        )];
    }
    if resources == Tally::default() {
        let apps = count(apps.changed, "app");
        return vec![(
            format!("{apps} to change, with no resource change to show."),
            None,
        )];
    }
    let [added, modified, removed] = match report.mode {
        Mode::Against => ["only in this app", "different", "only in the other"],
        _ => ["to add", "to change", "to remove"],
    };
    let mut all = vec![
        (resources.added, added, Sign::Added),
        (resources.modified, modified, Sign::Modified),
        (resources.removed, removed, Sign::Removed),
    ];
    all.extend((resources.moved > 0).then_some((resources.moved, "to move", Sign::Moved)));
    let mut pieces = Vec::new();
    for (number, phrase, sign) in all {
        pieces.extend((!pieces.is_empty()).then(|| (", ".to_owned(), None)));
        pieces.push((format!("{number} {phrase}"), (number > 0).then_some(sign)));
    }
    pieces.push((".".to_owned(), None));
    pieces
}

fn outcomes(report: &Report) -> Option<String> {
    let [changed, same] = match report.mode {
        Mode::Against => return None,
        Mode::Drift => ["drifted", "as in git"],
        _ => ["changed", "unchanged"],
    };
    let apps = &report.summary.applications;
    let unchanged = apps.selected.saturating_sub(apps.changed + apps.failed);
    let outcomes = tally([
        (apps.changed, changed),
        (apps.failed, "failed"),
        (unchanged, same),
        (apps.known.saturating_sub(apps.selected), "not selected"),
    ]);
    Some(format!("Apps: {}.", outcomes.as_deref().unwrap_or("none")))
}

/// In an audit everything is drift.
pub fn has_origins(report: &Report) -> bool {
    matches!(report.mode, Mode::Live | Mode::ServerSide)
}

fn origins(report: &Report) -> Option<String> {
    if !has_origins(report) {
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

fn hidden_noun(report: &Report) -> &'static str {
    match report.mode {
        Mode::Against => "expected difference",
        _ => "ignored or volatile change",
    }
}

fn left_out(report: &Report, folded: Folded) -> Option<String> {
    let phrases = counts([
        (report.summary.hidden_changes, hidden_noun(report)),
        (folded.version_labels, "version label"),
        (folded.bodies, "large manifest"),
        (folded.schema_changes, "CRD schema change"),
        (folded.reformatted, "reformatted string"),
        (folded.repeats, "repeated edit"),
        (folded.long_lines, "long line"),
        (folded.findings, "finding"),
        (folded.errors, "full error"),
    ]);
    let one = match folded.bodies + folded.schema_changes + folded.errors {
        0 => "",
        _ => ", or --unfold NAME for one",
    };
    (!phrases.is_empty()).then(|| {
        format!(
            "Hidden: {}. Use --show-hidden to see them{one}.",
            phrases.join(", ")
        )
    })
}
