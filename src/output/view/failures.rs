//! The errors of apps, each said once.

use std::cmp::Reverse;

use super::apps::App;
use super::groups::group_by;
use crate::output::Options;
use crate::report::{AppError, AppStatus, ErrorSide, Severity};

/// More errors than this fold to a line each.
const MOST_IN_FULL: usize = 3;
const LIVE: &str = "live state";

pub struct Failure<'a> {
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    /// Such as `the target side`.
    pub side: &'static str,
    /// Only a warning for an app that is broken on the base side alone, and so has been fixed.
    pub severity: Severity,
    pub message: &'a str,
    pub hint: Option<&'a str>,
    pub folded: bool,
}

impl Failure<'_> {
    /// What became of the apps.
    pub fn outcome(&self) -> String {
        let preposition = if self.side == LIVE { "against" } else { "on" };
        format!("failed {preposition} {}", self.side)
    }

    /// The side in a word or two.
    pub fn side_in_brief(&self) -> &'static str {
        self.side
            .trim_start_matches("the ")
            .trim_end_matches(" side")
    }

    /// The message on one line.
    pub fn gist(&self) -> String {
        Vec::from_iter(self.message.split_whitespace()).join(" ")
    }
}

pub fn failures<'a>(apps: &[App<'a>], options: &Options) -> Vec<Failure<'a>> {
    let mut errors = Vec::new();
    for (index, app) in apps.iter().enumerate() {
        let severity = match app.report.status {
            AppStatus::Error => Severity::Error,
            _ => Severity::Warning,
        };
        for alike in group_by(&app.report.errors, |it| (&it.message, &it.hint)) {
            errors.push((index, severity, side(&alike), alike[0]));
        }
    }
    let groups = group_by(errors, |(_, severity, side, error)| {
        (*severity, *side, &error.message, &error.hint)
    });
    let are_many = groups.len() > MOST_IN_FULL && !options.show_hidden;
    let mut failures = Vec::new();
    for alike in groups {
        let (_, severity, side, error) = alike[0];
        let indexes = Vec::from_iter(alike.iter().map(|(index, ..)| *index));
        let is_wanted = |index: &usize| apps[*index].is_named_in(&options.unfold);
        failures.push(Failure {
            folded: are_many && !indexes.iter().any(is_wanted),
            apps: indexes,
            side,
            severity,
            message: &error.message,
            hint: error.hint.as_deref(),
        });
    }
    failures.sort_by_key(|failure| Reverse(failure.severity));
    failures
}

fn side(alike: &[&AppError]) -> &'static str {
    let has = |side| alike.iter().any(|error| error.side == side);
    match (has(ErrorSide::Base), has(ErrorSide::Target)) {
        (true, true) => "both sides",
        (true, false) => "the base side",
        (false, true) => "the target side",
        (false, false) => LIVE,
    }
}
