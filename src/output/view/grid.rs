//! The changed apps by environment.

use super::apps::App;
use super::groups::group_by;
use super::spelling;
use super::table::{Cell, Table};
use super::tone::Tone;
use crate::report::{AppStatus, Environment, EnvironmentStatus, Mode, Report};
use crate::wording::list;

/// More apps than this that fare alike everywhere share a row.
const MOST_ALIKE: usize = 5;

pub fn grid(report: &Report, apps: &[App], limit: usize) -> Option<Table> {
    let environments = &report.environments;
    if environments.len() < 2 {
        return None;
    }
    let mut rows = Vec::new();
    for namesakes in group_by(apps.iter().enumerate(), |(_, app)| general_name(app)) {
        let is_news = |(_, app): &(usize, &App)| app.report.status != AppStatus::Unchanged;
        if namesakes.iter().any(is_news) {
            rows.extend(rows_of(&namesakes, environments));
        }
    }
    let texts = |row: &Vec<Cell>| Vec::from_iter(row[1..].iter().map(|cell| cell.text.clone()));
    let mut rows = Vec::from_iter(
        group_by(rows, texts)
            .into_iter()
            .flat_map(|alike| join(alike, limit)),
    );
    let bases = Vec::from_iter(environments.iter().map(old_side));
    let known = Vec::from_iter(bases.iter().filter(|it| !it.is_empty()));
    if known.iter().any(|it| *it != known[0]) {
        let cells = bases.into_iter().map(Cell::plain);
        rows.push(
            [Cell::plain("(compared with)")]
                .into_iter()
                .chain(cells)
                .collect(),
        );
    }
    let total = environments.iter().map(|it| status(it, report.mode));
    rows.push(
        [Cell::plain("(overall)")]
            .into_iter()
            .chain(total)
            .collect(),
    );
    let names = environments.iter().map(|it| it.name.clone());
    Some(Table {
        header: ["App".to_owned()].into_iter().chain(names).collect(),
        rows,
    })
}

/// `web-production` and `web-staging` are one app.
fn general_name(app: &App) -> String {
    let environment = app.report.placement.environment.as_deref();
    spelling::replace_word(&app.local_label, environment.unwrap_or_default(), "*")
}

/// One row, unless an environment has several of the apps.
fn rows_of(namesakes: &[(usize, &App)], environments: &[Environment]) -> Vec<Vec<Cell>> {
    let columns = Vec::from_iter(environments.iter().map(|environment| {
        let is_here =
            |app: &App| app.report.placement.environment.as_ref() == Some(&environment.name);
        Vec::from_iter(namesakes.iter().filter(|(_, app)| is_here(app)))
    }));
    let first = namesakes[0].1;
    let name = match namesakes
        .iter()
        .all(|(_, app)| app.local_label == first.local_label)
    {
        true => first.local_label.clone(),
        false => general_name(first),
    };
    let row =
        |position: usize| {
            let cells = columns.iter().zip(environments).map(|(apps, environment)| {
                match apps.get(position) {
                    Some((index, app)) => outcome(app).about(*index),
                    None if environment.error.is_some() => Cell::toned("unknown", Tone::Failed),
                    None => Cell::plain(""),
                }
            });
            [Cell::plain(&name)].into_iter().chain(cells).collect()
        };
    (0..columns.iter().map(Vec::len).max().unwrap_or(0))
        .map(row)
        .collect()
}

fn outcome(app: &App) -> Cell {
    let tally = Vec::from_iter(app.tally().marks().into_iter().map(|(_, text)| text)).join(" ");
    match app.report.status {
        AppStatus::Error => Cell::toned(app.status(), Tone::Failed),
        AppStatus::Unchanged => Cell::plain(app.status()),
        AppStatus::Modified if !tally.is_empty() => Cell::toned(tally, Tone::Changed),
        _ => Cell::toned(
            format!("{} {tally}", app.status()).trim_end(),
            Tone::Changed,
        ),
    }
}

fn join(alike: Vec<Vec<Cell>>, limit: usize) -> Vec<Vec<Cell>> {
    if alike.len() <= MOST_ALIKE.max(limit) {
        return alike;
    }
    let names = Vec::from_iter(alike.iter().map(|row| &row[0].text));
    let mut row = alike[0].clone();
    row[0].text = list(&names, 1);
    row.iter_mut().for_each(|cell| cell.app = None);
    vec![row]
}

/// An environment can have a base or a mode of its own.
fn old_side(environment: &Environment) -> String {
    match (&environment.base, environment.mode) {
        (None, _) => String::new(),
        (Some(_), Mode::Live | Mode::ServerSide) => "live state".to_owned(),
        (Some(base), _) => base.reference.clone(),
    }
}

fn status(environment: &Environment, mode: Mode) -> Cell {
    let changed = if mode == Mode::Drift {
        "drifted"
    } else {
        "changed"
    };
    match environment.status {
        _ if environment.error.is_some() => Cell::toned("not previewed", Tone::Failed),
        EnvironmentStatus::Failed => Cell::toned("failed", Tone::Failed),
        EnvironmentStatus::Incomplete => Cell::toned("incomplete", Tone::Failed),
        EnvironmentStatus::Changed if environment.complete => Cell::toned(changed, Tone::Changed),
        EnvironmentStatus::Changed => Cell::toned(format!("{changed}, incomplete"), Tone::Doubtful),
        EnvironmentStatus::Unchanged => Cell::toned("unchanged", Tone::Clean),
    }
}
