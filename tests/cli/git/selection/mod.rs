//! No edit goes unseen: a cached, selective run reports what rendering everything would.
//!
//! `SELECTION_SEEDS=0..300` tries other seeds than the few that always run.

mod apps;
mod edit;
mod layout;
mod oracle;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use crate::support::{Report, Sandbox, seeds};
use layout::Layout;
use oracle::{Objects, Renders};

const USUAL_SEEDS: Range<u64> = 0..4;
const EDITS_PER_SEED: usize = 3;

/// What an edit does to one app.
#[derive(Debug, PartialEq)]
enum Effect {
    Breaks,
    Changes { from: Objects, to: Objects },
}

/// Apps that an edit leaves alone are absent.
type Effects = BTreeMap<String, Effect>;

#[test]
fn a_default_run_reports_what_rendering_every_app_in_full_does() {
    let cache = tempfile::tempdir().unwrap();
    let trials =
        seeds("SELECTION_SEEDS", USUAL_SEEDS).flat_map(|seed| try_seed(seed, cache.path()));
    let trials: Vec<Trial> = trials.collect();

    let wrong = trials.iter().filter(|it| it.reported != it.expected);
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    let effective = trials.iter().filter(|it| !it.expected.is_empty()).count();
    println!("{effective} of {} edits had an effect", trials.len());
    assert!(effective > 0, "these seeds prove nothing");
}

struct Trial {
    description: String,
    expected: Effects,
    reported: Effects,
}

impl std::fmt::Debug for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}", self.description)?;
        writeln!(f, "expected {:?}", self.expected)?;
        write!(f, "reported {:?}", self.reported)
    }
}

fn try_seed(seed: u64, cache: &Path) -> Vec<Trial> {
    let sandbox = Sandbox::new();
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    sandbox.set_env("ARGOCD_DIFF_CACHE_DIR", cache);
    sandbox.set_env("ARGOCD_DIFF_KUSTOMIZE_BUILD_OPTIONS", apps::BUILD_OPTIONS);
    sandbox.set_env(
        "ARGOCD_DIFF_PLUGIN",
        sandbox.write("plugin.yaml", apps::plugin_definition()),
    );

    let mut layout = Layout::new(&sandbox.repo, seed);
    let apps = apps::generate(&mut layout);
    layout.commit();
    let base = oracle::render_all(&sandbox, &apps);
    assert!(base.values().all(Result::is_ok), "seed {seed}: {base:#?}");

    let trial = |_| {
        let edit = edit::make(&mut layout);
        let report = sandbox.report(&[]);
        let trial = Trial {
            description: format!("seed {seed}: {edit}\n{}", report.errors()),
            expected: effects_between(&base, &oracle::render_all(&sandbox, &apps)),
            reported: effects_in(&report),
        };
        layout.restore();
        trial
    };
    (0..EDITS_PER_SEED).map(trial).collect()
}

fn effects_between(base: &Renders, target: &Renders) -> Effects {
    let effect = |name: &String| match (&base[name], &target[name]) {
        (Ok(old), Ok(new)) if old == new => None,
        (Ok(old), Ok(new)) => Some(Effect::Changes {
            from: old - new,
            to: new - old,
        }),
        _ => Some(Effect::Breaks),
    };
    let names = base.keys();
    names
        .filter_map(|name| Some((name.clone(), effect(name)?)))
        .collect()
}

fn effects_in(report: &Report) -> Effects {
    let objects = |app: &Value, side: &str| -> BTreeSet<String> {
        let resources = app["resources"].as_array().unwrap().iter();
        let present = resources.map(|it| &it[side]).filter(|it| !it.is_null());
        present.map(oracle::comparable).collect()
    };
    let effect = |app: &Value| match app["status"].as_str().unwrap() {
        "unchanged" => None,
        "error" => Some(Effect::Breaks),
        _ => Some(Effect::Changes {
            from: objects(app, "old"),
            to: objects(app, "new"),
        }),
    };
    let apps = report.apps().iter();
    apps.filter_map(|app| Some((app["name"].as_str()?.to_owned(), effect(app)?)))
        .collect()
}
