//! Whatever an `--ignore` rule hides is counted.

#![no_main]

use parsers::diff::changes::changes;
use parsers::diff::ignore::{IgnoreRule, apply};
use parsers::report::{Origin, ResourceDiff, ResourceStatus};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(rule) = text.parse::<IgnoreRule>() else {
        return;
    };
    let diff = sample();
    if let Some(filtered) = apply(&[rule], &diff) {
        let shown = filtered.rest.map_or(0, |rest| rest.changes.len());
        assert_eq!(shown + filtered.hidden, diff.changes.len());
    }
});

fn sample() -> ResourceDiff {
    let old = json!({"a": {"b.c/d": 1, "e": [1, 2]}, "l": [{"name": "x", "v": 1}, {"name": "y"}]});
    let new = json!({"a": {"b.c/d": 2, "e": [2, 3]}, "l": [{"name": "x", "v": 2}], "n": {"m": 1}});
    ResourceDiff {
        group: "g".into(),
        version: "v1".into(),
        kind: "K".into(),
        namespace: "s".into(),
        name: "n".into(),
        status: ResourceStatus::Modified,
        renamed_from: None,
        replaces: None,
        moved_from: None,
        moved_to: None,
        causes: None,
        drift: None,
        hook_phases: Vec::new(),
        prune: None,
        changes: changes(&old, &new).into(),
        old: Some(old.into()),
        new: Some(new.into()),
        origin: Origin::Change,
    }
}
