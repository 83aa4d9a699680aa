//! The formats for a terminal: `fields`, `unified` and `summary`.

mod changes;
mod fields;
mod overview;
mod palette;
mod screen;
mod table;
mod unified;

use unicode_width::UnicodeWidthStr;

use super::Options;
use super::text::single_line;
use super::view::{self, Block, Detail, View};
use crate::mask::Masked;
use crate::report::{AppReport, AppStatus, Report, Severity};
use crate::wording::count;
use screen::Screen;

pub fn fields(report: &Report, options: &Options) -> String {
    document(report, options, Detail::Fields, true, changes::in_full)
}

pub fn unified(report: &Report, options: &Options) -> String {
    document(report, options, Detail::Hunks, true, unified::patches)
}

pub fn summary(report: &Report, options: &Options) -> String {
    document(report, options, Detail::Fields, false, changes::outline)
}

fn document(
    report: &Report,
    options: &Options,
    detail: Detail,
    prints_lines: bool,
    body: fn(&mut Screen, &View, &[Block]),
) -> String {
    let report = view::as_read(report);
    let view = &View::new(&report, options, detail);
    let mut screen = Screen::new(options);
    overview::opening(&mut screen, view);
    if prints_lines && view.is_long() {
        // A pager opens at the top, far from the plan.
        overview::headline(&mut screen, view);
    }
    for section in &view.sections {
        changes::heading(&mut screen, section);
        body(&mut screen, view, &section.blocks);
    }
    overview::closing(&mut screen, view);
    screen.finish()
}

/// What surrounds the changes when something else shows those.
pub struct Frame {
    /// Failures, findings and images.
    pub opening: String,
    /// The plan.
    pub closing: String,
}

pub fn frame(report: &Masked<Report>, options: &Options) -> Frame {
    let report = view::as_read(report);
    let view = View::new(&report, options, Detail::Omitted);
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
pub fn menu(report: &Masked<Report>) -> Vec<(String, &AppReport)> {
    let read = view::as_read(report);
    let mut apps = std::iter::zip(view::tree(&read), view::tree(report)).collect::<Vec<_>>();
    apps.retain(|(app, _)| {
        app.report.status != AppStatus::Unchanged || !app.report.findings.is_empty()
    });
    let widest = apps
        .iter()
        .map(|(app, _)| app.label.width())
        .max()
        .unwrap_or(0);
    let mut items = Vec::new();
    for (app, original) in apps {
        let mut remarks: Vec<String> = (app.tally().marks())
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
        items.push((single_line(&line), original.report));
    }
    items
}
