//! The formats for a terminal: `fields`, `unified` and `summary`.

mod changes;
mod overview;
mod palette;
mod screen;
mod unified;

use unicode_width::UnicodeWidthStr;

use super::Options;
use super::text::{count, single_line};
use super::view::{self, Detail, Section, Sign, View};
use crate::report::{AppReport, AppStatus, Report, Severity};
use screen::Screen;

pub fn fields(report: &Report, options: &Options) -> String {
    document(report, options, Detail::Fields, |screen, view, section| {
        changes::in_full(screen, view, &section.blocks);
    })
}

pub fn unified(report: &Report, options: &Options) -> String {
    document(report, options, Detail::Hunks, |screen, view, section| {
        for block in &section.blocks {
            unified::print(screen, view, block);
        }
    })
}

pub fn summary(report: &Report, options: &Options) -> String {
    document(report, options, Detail::Fields, |screen, view, section| {
        for block in &section.blocks {
            changes::outline(screen, view, block);
        }
    })
}

fn document(
    report: &Report,
    options: &Options,
    detail: Detail,
    body: fn(&mut Screen, &View, &Section),
) -> String {
    let view = View::new(report, options, detail);
    let mut screen = Screen::new(options);
    overview::opening(&mut screen, &view);
    for section in &view.sections {
        changes::heading(&mut screen, section);
        body(&mut screen, &view, section);
    }
    overview::closing(&mut screen, &view);
    screen.finish()
}

/// What surrounds the changes when something else shows those.
pub struct Frame {
    /// Failures, findings and images.
    pub opening: String,
    /// The plan.
    pub closing: String,
}

pub fn frame(report: &Report, options: &Options) -> Frame {
    let view = View::new(report, options, Detail::Omitted);
    let print = |part: fn(&mut Screen, &View)| {
        let mut screen = Screen::new(options);
        part(&mut screen, &view);
        screen.finish()
    };
    Frame {
        opening: print(overview::opening),
        closing: print(overview::closing),
    }
}

/// One uncoloured line for each app that has something to show, in the order of their tree.
pub fn menu(report: &Report) -> Vec<(String, &AppReport)> {
    let mut apps = view::tree(report);
    apps.retain(|app| app.report.status != AppStatus::Unchanged || !app.report.findings.is_empty());
    let widest = apps.iter().map(|app| app.label.width()).max().unwrap_or(0);
    let mut items = Vec::new();
    for app in apps {
        let mut remarks: Vec<String> = Sign::tally(app.counts())
            .into_iter()
            .map(|(_, text)| text)
            .collect();
        if app.report.status != AppStatus::Modified {
            remarks.push(format!("({})", app.status()));
        }
        for severity in [Severity::Error, Severity::Warning] {
            let number = app
                .report
                .findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count();
            if number > 0 {
                remarks.push(format!("[{}]", count(number, severity.as_str())));
            }
        }
        let line = format!("{:widest$}  {}", app.label, remarks.join(" "));
        items.push((single_line(&line), app.report));
    }
    items
}
