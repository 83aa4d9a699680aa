//! `--drift`: who set a field, when, and what will undo it.

use std::collections::BTreeSet;

use super::apps::App;
use super::sign::Sign;
use super::table::{Cell, Table};
use super::tone::Tone;
use crate::report::{AppReport, Drift, Mode, Report, UndoneBy};
use crate::wording::list;
use crate::wording::tally;

/// `sign` reads from git to the cluster.
pub fn phrase(drift: &Drift, sign: Sign) -> String {
    let who = match &drift.set_by {
        Some(manager) => format!("set by {manager}"),
        None if sign == Sign::Removed => "not in the cluster".to_owned(),
        None => "no record of who set it".to_owned(),
    };
    let when = (drift.set_at.iter()).map(|at| format!(" on {}", time(at, "%F %R UTC")));
    let undoer = match drift.undone_by {
        UndoneBy::SelfHeal => "self-heal will",
        UndoneBy::NextSync => "the next sync will",
        UndoneBy::Nothing => "no sync will",
    };
    format!("{who}{}; {undoer} undo it", String::from_iter(when))
}

fn time(text: &str, format: &str) -> String {
    text.parse::<jiff::Timestamp>()
        .map_or_else(|_| text.to_owned(), |at| at.strftime(format).to_string())
}

fn undoer(undone_by: UndoneBy) -> &'static str {
    match undone_by {
        UndoneBy::SelfHeal => "self-heal",
        UndoneBy::NextSync => "next sync",
        UndoneBy::Nothing => "nothing",
    }
}

fn drifts(app: &AppReport) -> impl Iterator<Item = &Drift> {
    let fields = app.resources.iter().flat_map(|it| &it.changes);
    let fields = fields.chain(&app.spec_changes).map(|it| &it.drift);
    let whole = app.resources.iter().map(|it| &it.drift);
    fields.chain(whole).filter_map(Option::as_deref)
}

/// One row for each drifted app.
pub fn table(report: &Report, apps: &[App], limit: usize) -> Option<Table> {
    let drifted = apps.iter().enumerate().filter(|(_, app)| app.is_changed());
    let rows = Vec::from_iter(
        drifted
            .filter(|_| report.mode == Mode::Drift)
            .map(|(index, app)| row(index, app, limit)),
    );
    let header = [
        "App",
        "Fields",
        "Resources",
        "Set by",
        "Latest",
        "Undone by",
    ];
    (!rows.is_empty()).then(|| Table {
        header: header.map(str::to_owned).into(),
        rows,
    })
}

fn row(index: usize, app: &App, limit: usize) -> Vec<Cell> {
    let drifts = Vec::from_iter(drifts(app.report));
    let fields: usize = app.resources().map(|it| it.changes.len()).sum();
    let fields = fields + app.report.spec_changes.len();
    let resources = app.tally();
    let whole = tally([(resources.removed, "missing"), (resources.added, "extra")]);
    let managers = BTreeSet::from_iter(drifts.iter().filter_map(|it| it.set_by.as_ref()));
    let latest = drifts.iter().filter_map(|it| it.set_at.as_ref()).max();
    let undoers = BTreeSet::from_iter(drifts.iter().map(|it| it.undone_by));
    vec![
        Cell::plain(&app.label).about(index),
        Cell::plain(fields.to_string()),
        Cell::plain(whole.unwrap_or_default()),
        Cell::plain(list(&Vec::from_iter(managers), limit)),
        Cell::plain(latest.map(|at| time(at, "%F")).unwrap_or_default()),
        Cell {
            tone: undoers
                .contains(&UndoneBy::Nothing)
                .then_some(Tone::Doubtful),
            ..Cell::plain(Vec::from_iter(undoers.into_iter().map(undoer)).join(", "))
        },
    ]
}

/// The sentence that counts all drift by what undoes it.
pub fn outlook(report: &Report) -> Option<String> {
    let all = Vec::from_iter(report.applications.iter().flat_map(drifts));
    let number = |undone_by| all.iter().filter(|it| it.undone_by == undone_by).count();
    let tally = tally([
        (number(UndoneBy::SelfHeal), "that self-heal will undo"),
        (number(UndoneBy::NextSync), "that the next sync will undo"),
        (number(UndoneBy::Nothing), "that no sync will undo"),
    ]);
    Some(format!("Differences: {}.", tally?))
}
