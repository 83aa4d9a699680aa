use serde_json::json;

use super::{parse, set};
use crate::appset::Reads;
use crate::argocd::Settings;
use crate::git::Snapshot;

/// The change edits `apps/web/a.yaml`, adds `apps/new/a.yaml` and removes `envs/dev/a.json`.
fn reached(git: &str) -> Vec<String> {
    let base = Snapshot::from_files([("apps/web/a.yaml", "1"), ("envs/dev/a.json", "1")]).unwrap();
    let target =
        Snapshot::from_files([("apps/web/a.yaml", "2"), ("apps/new/a.yaml", "1")]).unwrap();
    let nested = json!({"merge": {"generators": [{"git": parse(git)}]}});
    let reads = Reads::of(&set(
        &json!({"generators": [{"matrix": {"generators": [nested]}}]}),
    ));
    let changed = base.changed_paths(&target).unwrap();
    let reached = reads.git[0].reached_by(&changed, [&base, &target], &Settings::default());
    Vec::from_iter(reached.unwrap())
}

#[test]
fn only_a_directory_that_comes_or_goes_counts() {
    assert_eq!(
        reached("directories: [{path: apps/*}]"),
        ["apps/new/a.yaml"]
    );
    assert_eq!(reached("directories: [{path: '*'}]"), ["envs/dev/a.json"]);
    assert_eq!(
        reached("directories: [{path: apps/*}, {path: apps/new, exclude: true}]"),
        [""; 0]
    );
}

#[test]
fn any_change_to_a_matching_file_counts() {
    assert_eq!(reached("files: [{path: '*.json'}]"), ["envs/dev/a.json"]);
    assert_eq!(
        reached("files: [{path: apps}, {path: '*/new/*', exclude: true}]"),
        ["apps/web/a.yaml"]
    );
}

#[test]
fn a_template_may_stand_for_anything() {
    assert_eq!(
        reached("directories: [{path: '{{.dir}}/x'}]"),
        ["apps/new/a.yaml", "envs/dev/a.json"]
    );
    assert_eq!(
        reached("directories: [{path: 'envs/{{.env}}'}]"),
        ["envs/dev/a.json"]
    );
    assert_eq!(reached("files: [{path: '{{.path.path}}/a.yaml'}]").len(), 3);
    assert_eq!(
        reached("files: [{path: 'apps/{{.app}}/a.yaml'}, {path: '{{.not}}', exclude: true}]"),
        ["apps/new/a.yaml", "apps/web/a.yaml"]
    );
}
