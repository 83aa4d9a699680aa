//! Hunts for silence: whatever differs when everything is rendered on both sides is in the report
//! or under a gap, and an edit that reaches nothing has no gap.
//!
//! `SILENCE_SEEDS=0..300` tries other seeds than the few that always run.

mod fleet;
mod oracle;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{Report, Sandbox, seeds};
use fleet::{Edit, Fleet};
use oracle::Render;

const EDITS_PER_SEED: usize = 4;

type Renders = BTreeMap<String, Render>;

#[test]
fn every_difference_is_reported_or_under_a_gap() {
    let mut differences = 0;
    for seed in seeds("SILENCE_SEEDS", 0..6) {
        let sandbox = Sandbox::new();
        let mut fleet = Fleet::new(&sandbox.repo, seed);
        let base = oracle::render_all(&sandbox);
        for _ in 0..EDITS_PER_SEED {
            let edit = fleet.edit();
            let report = sandbox.report(&["--no-cluster", "--base", "main"]);
            let case = |what: &str| format!("seed {seed}: {what}\n{}", report.output);
            match edit {
                Edit::Ancillary => assert_eq!(
                    (report.output.code, &*report.warnings()),
                    (Some(0), ""),
                    "{}",
                    case("docs")
                ),
                Edit::Stray if fleet.has_broken_parent => {}
                Edit::Stray => assert_eq!(report.output.code, Some(0), "{}", case("a stray file")),
                Edit::Other(edit) => {
                    differences +=
                        check(&report, &base, &oracle::render_all(&sandbox), &case(&edit))
                }
            }
            fleet.undo();
        }
    }
    println!("{differences} differences");
    assert!(differences > 0, "these seeds prove nothing");
}

/// Returns how many apps differ.
fn check(report: &Report, base: &Renders, target: &Renders, case: &str) -> usize {
    let nothing = Some(BTreeSet::new());
    let names = BTreeSet::from_iter(base.keys().chain(target.keys()));
    let mut differences = 0;
    for name in names {
        let [old, new] =
            [base, target].map(|side| side.get(name).map_or(&nothing, |it| &it.objects));
        let entries = || report.apps().iter().filter(|app| app["name"] == **name);
        if old == new {
            let mut resources = entries().flat_map(|app| app["resources"].as_array().unwrap());
            assert!(
                resources.next().is_none() || report.json["complete"] == false,
                "{name} is the same in {case}"
            );
            continue;
        }
        differences += 1;
        let is_shown = |app: &Value| match (old, new) {
            (Some(old), Some(new)) => {
                objects(app, "old") == old - new && objects(app, "new") == new - old
            }
            _ => false,
        };
        let is_hidden = [base, target]
            .iter()
            .any(|side| is_below_a_gap(report, side, name));
        assert!(
            is_hidden || entries().any(is_shown),
            "{name} goes from {old:?} to {new:?} in {case}"
        );
        assert_ne!(report.output.code, Some(0), "{case}");
    }
    differences
}

fn objects(app: &Value, side: &str) -> BTreeSet<String> {
    let objects = app["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it[side]);
    objects
        .filter(|it| !it.is_null())
        .map(oracle::gist)
        .collect()
}

/// Whether the report says that the app, or an ancestor, failed or has a gap.
fn is_below_a_gap(report: &Report, side: &Renders, name: &String) -> bool {
    let gaps = report.json["gaps"].as_array().unwrap().iter();
    let named = Vec::from_iter(gaps.flat_map(|gap| gap["applications"].as_array().unwrap()));
    let mut lineage = std::iter::successors(Some(name), |name| side.get(*name)?.parent.as_ref());
    lineage.any(|name| {
        report.failed().contains(&name.as_str())
            || named.iter().any(|it| **it == format!("argocd/{name}"))
    })
}
