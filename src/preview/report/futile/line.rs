//! The one line that says why nothing differs.

use std::collections::BTreeMap;

use crate::git::paths::file_name;
use crate::preview::evaluate::Engine;
use crate::preview::report::accounts::{ChangedFile, Status};
use crate::preview::report::edited;
use crate::report::{Finding, FindingCode, Mode, Report};
use crate::wording::some_of;

/// Of more changed files than this, none is opened to see whether only its comments changed.
const MOST_OPENED: usize = 100;

/// In the order in which they are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Why {
    UnusedValue,
    Overridden,
    Hidden,
    SameManifests,
    Remarks,
    Pinned,
    Setup,
    OtherApps,
    Unknown,
    Unread,
}

pub fn no_effect(engine: &Engine, report: &Report, files: &[ChangedFile]) -> Option<String> {
    if report.has_differences()
        || report.summary.applications.failed > 0
        || report.mode == Mode::Drift
    {
        return None;
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let why = why(engine, report, file, files.len() <= MOST_OPENED);
        groups.entry(why).or_default().push(file);
    }
    let clauses = Vec::from_iter(groups.iter().map(|(why, files)| clause(*why, files)));
    Some(clauses.join("; ") + ".").filter(|_| !files.is_empty())
}

fn why(engine: &Engine, report: &Report, file: &ChangedFile, may_open: bool) -> Why {
    let apps = || {
        report
            .applications
            .iter()
            .filter(|it| it.reasons.contains(&file.path))
    };
    let has = |code: FindingCode| {
        // A later file that wins is named too, after the one that loses.
        let is_about = |it: &Finding| {
            it.message
                .split(", because ")
                .next()
                .is_some_and(|it| it.contains(&file.path))
        };
        apps()
            .flat_map(|it| &it.findings)
            .any(|it| it.code == code && is_about(it))
    };
    let has_only_remarks = || {
        edited::edits(engine.change(), &file.path)
            .is_some_and(|it| (0..it.count()).all(|edit| it.is_remark(edit)))
    };
    match file.status {
        Status::Pinned => Why::Pinned,
        Status::Setup => Why::Setup,
        Status::Unknown => Why::Unknown,
        Status::Unread => Why::Unread,
        Status::Reached if apps().next().is_none() => Why::OtherApps,
        Status::Reached if has(FindingCode::UnreadFile) => Why::Unread,
        Status::Reached if has(FindingCode::UnusedValue) => Why::UnusedValue,
        Status::Reached if has(FindingCode::OverriddenValue) => Why::Overridden,
        Status::Reached if may_open && has_only_remarks() => Why::Remarks,
        Status::Reached if apps().any(|it| it.hidden_changes > 0) => Why::Hidden,
        Status::Reached => Why::SameManifests,
    }
}

fn clause(why: Why, files: &[&ChangedFile]) -> String {
    let names = some_of(&Vec::from_iter(files.iter().map(|it| &it.path)));
    let mut apps = Vec::from_iter(
        files
            .iter()
            .flat_map(|it| &it.applications)
            .map(|it| file_name(it)),
    );
    apps.sort_unstable();
    apps.dedup();
    let renders = if apps.len() == 1 { "renders" } else { "render" };
    let apps = some_of(&apps);
    match why {
        Why::UnusedValue => format!("the chart does not read what is edited in {names}"),
        Why::Overridden => format!("a later layer overrides what is edited in {names}"),
        Why::Hidden => format!("{apps} {renders} only hidden changes from {names}"),
        Why::SameManifests => {
            format!("{apps} {renders} the same manifests after the edit to {names}")
        }
        Why::Remarks => format!("only comments or blank lines are edited in {names}"),
        Why::Pinned => {
            format!("{apps} {renders} {names} at a revision that this change does not move")
        }
        Why::Setup => format!("Argo CD's own objects in {names} change no app"),
        Why::OtherApps => format!("the apps that read {names} are left out"),
        Why::Unknown => format!("no known app reads {names}"),
        Why::Unread => format!("no app reads {names}"),
    }
}
