//! The changes of one app, or those that several apps share, and why these apps are here.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::apps::App;
use super::grouping::Block;
use super::groups::group_by;
use super::ids::app_name;
use super::sign::Tally;
use super::spelling;
use crate::report::{AppReport, AppStatus, Mode};
use crate::wording::{count, list};

pub struct Section<'a> {
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    pub title: String,
    /// All of an app's changes, shared ones included. Absent for several apps.
    pub counts: Option<Tally>,
    pub facts: Vec<Fact>,
    pub blocks: Vec<Block<'a>>,
}

pub struct Fact {
    pub label: &'static str,
    pub text: String,
}

/// What most apps share comes first. `limit` bounds the lists in facts.
pub fn sections<'a>(
    blocks: Vec<Block<'a>>,
    apps: &[App],
    mode: Mode,
    limit: usize,
) -> Vec<Section<'a>> {
    let mut groups: Vec<(Vec<usize>, Vec<Block>)> = group_by(blocks, |block| block.apps.clone())
        .into_iter()
        .map(|blocks| (blocks[0].apps.clone(), blocks))
        .collect();
    let mut introduced: BTreeSet<usize> =
        groups.iter().flat_map(|(apps, _)| apps.clone()).collect();
    for (index, app) in apps.iter().enumerate() {
        if app.is_changed() && !introduced.contains(&index) {
            groups.push((vec![index], Vec::new()));
        }
    }
    groups.sort_by_key(|(apps, _)| (Reverse(apps.len()), apps.clone()));

    introduced.clear();
    let mut sections = Vec::new();
    for (indexes, blocks) in groups {
        let members: Vec<&App> = indexes.iter().map(|index| &apps[*index]).collect();
        let is_sequel = indexes.iter().all(|index| introduced.contains(index));
        introduced.extend(&indexes);
        let (title, counts) = match members.as_slice() {
            [app] => (app.label.clone(), Some(app.tally())),
            _ => (shared_title(&members, mode), None),
        };
        sections.push(Section {
            facts: facts(&members, apps, &blocks, is_sequel, mode, limit),
            apps: indexes,
            title,
            counts,
            blocks,
        });
    }
    sections
}

fn shared_title(members: &[&App], mode: Mode) -> String {
    let what = if mode == Mode::Drift {
        "drift"
    } else {
        "change"
    };
    let environments = members.iter().map(|app| &app.report.placement.environment);
    let apps = count(members.len(), "app");
    match BTreeSet::from_iter(environments).len() {
        1 => format!("Same {what} in {apps}"),
        number => format!("Same {what} in {apps} of {number} environments"),
    }
}

/// A sequel's apps have been introduced by an earlier section.
fn facts(
    members: &[&App],
    apps: &[App],
    blocks: &[Block],
    is_sequel: bool,
    mode: Mode,
    limit: usize,
) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |label, text: String| {
        if !text.is_empty() {
            facts.push(Fact { label, text });
        }
    };
    if members.len() > 1 {
        add(
            "apps",
            list(
                &distinct(members.iter().map(|app| app.label.as_str())),
                usize::MAX,
            ),
        );
    } else if is_sequel {
        add("also", "has shared changes, above".to_owned());
    }
    if !is_sequel {
        let reports: Vec<&AppReport> = members.iter().map(|app| app.report).collect();
        let reasons = reports
            .iter()
            .flat_map(|app| &app.reasons)
            .map(String::as_str);
        let parents = reports
            .iter()
            .filter_map(|app| Some(app.parent.as_ref()?.name.as_str()));
        let spec_paths = (members.iter())
            .filter(|app| app.parent_shows_spec(apps))
            .flat_map(|app| {
                app.report
                    .spec_changes
                    .iter()
                    .map(|change| change.path.as_str())
            });
        // An audit and a comparison of two apps are about no change that could be merged.
        if !matches!(mode, Mode::Drift | Mode::Against) {
            add("status", status(&reports));
            add("parent", list(&distinct(parents), limit));
            add("why", list(&distinct(reasons), limit));
        }
        add("moves", departures(&reports, limit));
        add("spec", list(&distinct(spec_paths), limit));
        add("where", legend(blocks));
    }
    facts
}

/// `40 resources to shop`.
fn departures(apps: &[&AppReport], limit: usize) -> String {
    let resources = apps.iter().flat_map(|app| &app.resources);
    let goals = group_by(resources.filter_map(|it| it.moved_to.as_deref()), |to| *to);
    let phrase = |to: &Vec<&str>| format!("{} to {}", count(to.len(), "resource"), app_name(to[0]));
    list(&Vec::from_iter(goals.iter().map(phrase)), limit)
}

fn status(apps: &[&AppReport]) -> String {
    let number = |test: fn(&AppReport) -> bool| apps.iter().filter(|app| test(app)).count();
    let states = [
        (number(|app| app.status == AppStatus::Added), "added"),
        (number(|app| app.status == AppStatus::Removed), "removed"),
        (number(|app| app.status == AppStatus::Error), "failed"),
        (
            number(|app| app.auto_sync && app.status != AppStatus::Removed),
            "synced automatically on merge",
        ),
    ];
    let mut phrases = Vec::new();
    for (number, state) in states {
        match number {
            0 => {}
            all if all == apps.len() => phrases.push(state.to_owned()),
            some => phrases.push(format!("{some} {state}")),
        }
    }
    phrases.join(", ")
}

fn legend(blocks: &[Block]) -> String {
    let mut texts: Vec<String> = Vec::new();
    for block in blocks.iter().filter(|block| block.apps.len() > 1) {
        texts.extend(block.names.iter().cloned());
        texts.extend(block.entries.iter().flat_map(|entry| entry.digest.clone()));
        for entry in block.entries.iter().filter(|entry| !entry.folded) {
            texts.push(entry.path.clone());
            texts.extend(entry.lines.iter().map(|line| line.text()));
        }
    }
    let mut used = vec![spelling::APP, spelling::NAMESPACE];
    used.retain(|placeholder| texts.iter().any(|text| text.contains(placeholder)));
    if used.is_empty() {
        return String::new();
    }
    format!("each app has its own {}", used.join(", "))
}

fn distinct<'t>(texts: impl Iterator<Item = &'t str>) -> Vec<&'t str> {
    let mut seen = BTreeSet::new();
    texts.filter(|text| seen.insert(*text)).collect()
}
