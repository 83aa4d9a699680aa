//! The cache saves work, and nothing that happens to it changes an answer.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use super::{edited_chart, everything_in, unprivileged, values, wrap_helm};
use crate::support::sandbox::BINARY;
use crate::support::{Report, Sandbox, application, assert_contains, wait_until};

const CHANGE: [&str; 1] = ["web: old -> new"];

/// A chart with an edit, and a helm that notes each start in `started`.
fn counting_helm(names: &[&str]) -> Sandbox {
    let sandbox = edited_chart(names);
    let log = sandbox.write("started", "");
    wrap_helm(&sandbox, &format!("echo \"$1\" >>'{log}'"));
    sandbox
}

/// The helm commands that have run since the last call. A wrapper is asked its version each time.
fn started(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.read("started");
    sandbox.write("started", "");
    let commands = log.lines().filter(|command| *command != "version");
    commands.map(str::to_owned).collect()
}

fn cache_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let all = everything_in(&sandbox.path("cache")).into_iter();
    all.filter(|(_, it)| it.is_file())
        .map(|(path, _)| path)
        .collect()
}

#[track_caller]
fn assert_right(report: &Report) {
    assert_eq!(values(report.assert_code(1)), CHANGE);
}

#[test]
fn only_what_has_changed_since_the_last_run_is_rendered() {
    let sandbox = counting_helm(&["web"]);
    let cold = sandbox.report(&[]);
    assert_right(&cold);
    assert_eq!(started(&sandbox), ["template", "template"]);

    assert_eq!(sandbox.report(&[]).json, cold.json);
    assert_eq!(started(&sandbox), [""; 0]);

    sandbox.repo.write("chart/values.yaml", "value: newer");
    assert_eq!(values(&sandbox.report(&[])), ["web: old -> newer"]);
    assert_eq!(started(&sandbox), ["template"]);
}

#[test]
fn a_commit_elsewhere_keeps_the_renders_unless_the_app_uses_the_revision() {
    let sandbox = counting_helm(&["web"]);
    let repo = &sandbox.repo;
    let parameter = "    helm: {parameters: [{name: commit, value: $ARGOCD_APP_REVISION}]}\n";
    repo.write(
        "apps/stamped.yaml",
        application("stamped", "chart") + parameter,
    )
    .commit();
    sandbox.run(&["render", "--target=main"]).assert_code(0);
    started(&sandbox);

    repo.write("README.md", "Unread").commit();
    sandbox.run(&["render", "--target=main"]).assert_code(0);
    assert_eq!(started(&sandbox), ["template"]);
}

#[test]
fn identical_renders_happen_once_even_with_no_cache() {
    let sandbox = counting_helm(&[]);
    let repo = &sandbox.repo;
    for name in ["a", "b", "c"] {
        let app = application(name, "chart") + "    helm: {releaseName: same}\n";
        repo.write(&format!("apps/{name}.yaml"), app);
    }
    repo.commit().write("chart/values.yaml", "value: newer");
    assert_eq!(sandbox.report(&["--no-cache"]).changes().len(), 3);
    assert_eq!(started(&sandbox), ["template", "template"]);
}

#[test]
fn no_cache_neither_writes_nor_reads_it() {
    let sandbox = counting_helm(&["web"]);
    assert_right(&sandbox.report(&["--no-cache"]));
    assert!(!sandbox.path("cache").exists());

    sandbox.report(&[]);
    started(&sandbox);
    assert_right(&sandbox.report(&["--no-cache"]));
    assert_eq!(started(&sandbox), ["template", "template"]);
}

#[test]
fn info_counts_what_clean_removes() {
    let sandbox = counting_helm(&["web"]);
    let info = || sandbox.run(&["cache", "info"]).assert_code(0).to_string();
    sandbox.report(&[]);
    let stranger = sandbox.write("cache/argocd-diff/notes.txt", "not an entry");
    let files_before = cache_files(&sandbox).len();
    let full = info();

    sandbox.run(&["cache", "clean"]).assert_code(0);
    let removed = files_before - cache_files(&sandbox).len();
    assert!(removed > 0);
    assert_contains(&full, &format!("Entries: {removed}\n"));
    assert!(fs::exists(stranger).unwrap());
    insta::assert_snapshot!(info(), @r"
    Cache:   $ROOT/cache/argocd-diff
    Entries: 0
    Size:    0 B
    --- exit 0
    ");
}

#[test]
fn only_its_user_can_read_it() {
    let sandbox = edited_chart(&["web"]);
    assert_right(&sandbox.report(&["--cache-dir", "../elsewhere"]));
    let all = everything_in(&sandbox.path("elsewhere"));
    assert!(all.values().any(|it| it.is_file()));
    for folder in all.values().filter(|it| it.is_dir()) {
        assert_eq!(folder.permissions().mode() & 0o077, 0);
    }
}

#[test]
fn damaged_entries_are_replaced() {
    let truncate = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2);
    let flip_a_bit = |bytes: &mut Vec<u8>| *bytes.last_mut().unwrap() ^= 1;
    for damage in [truncate, flip_a_bit, Vec::clear] {
        let sandbox = counting_helm(&["web"]);
        sandbox.report(&[]);
        let cold_starts = started(&sandbox);
        for file in cache_files(&sandbox) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_right(&sandbox.report(&[]));
        assert_eq!(started(&sandbox), cold_starts);
        assert_right(&sandbox.report(&[]));
        assert_eq!(started(&sandbox), [""; 0]);
    }
}

#[test]
fn a_cache_that_cannot_be_created_is_done_without() {
    let sandbox = edited_chart(&["web"]);
    sandbox.write("cache", "a file where the folder should be");
    let report = sandbox.report(&[]);
    assert_right(&report);
    assert_contains(&report.output.stderr, "not using the cache");
}

#[test]
fn a_read_only_cache_is_still_read() {
    let sandbox = counting_helm(&["web"]);
    sandbox.report(&[]);
    started(&sandbox);
    let files = cache_files(&sandbox);
    let store = files[0].parent().unwrap();
    fs::set_permissions(store, Permissions::from_mode(0o500)).unwrap();

    sandbox.repo.write("chart/values.yaml", "value: newer");
    let report = unprivileged(&sandbox).report();
    fs::set_permissions(store, Permissions::from_mode(0o700)).unwrap();
    assert_eq!(values(&report), ["web: old -> newer"]);
    assert_eq!(started(&sandbox), ["template"]);
    assert_eq!(cache_files(&sandbox), files);
}

/// A limit on the size of files stops a write halfway, as a full disk does, and needs no mount.
#[test]
fn an_entry_that_does_not_fit_leaves_nothing_behind() {
    let sandbox = counting_helm(&["web"]);
    let padding =
        "# {{ repeat 100000 \"x\" }}\n{apiVersion: v1, kind: ConfigMap, metadata: {name: large}}";
    sandbox.repo.write("chart/templates/large.yaml", padding);
    sandbox.repo.git(&["add", "chart/templates"]);
    sandbox.repo.git(&["commit", "--message=Pad"]);

    let limited = r#"trap '' XFSZ; ulimit -f 16; exec "$0" "$@""#;
    assert_right(&sandbox.program("sh", &["-c", limited, BINARY]).report());
    let sizes = cache_files(&sandbox)
        .into_iter()
        .map(|file| file.metadata().unwrap().len());
    assert!(sizes.max() < Some(8 * 1024));
    started(&sandbox);

    assert_right(&sandbox.report(&[]));
    assert_eq!(started(&sandbox), ["template", "template"]);
}

#[test]
fn eight_runs_share_one_cache_while_it_is_cleaned() {
    let sandbox = counting_helm(&["web"]);
    let start = |_| sandbox.command(&["-o", "json"]).spawn();
    let runs: Vec<_> = (0..8).map(start).collect();
    wait_until("an entry is written", || !cache_files(&sandbox).is_empty());
    sandbox.run(&["cache", "clean"]).assert_code(0);
    for run in runs {
        assert_right(&Report::parse(run.wait()));
    }
    assert_right(&sandbox.report(&[]));
}

#[test]
fn a_run_that_is_killed_at_any_point_leaves_a_usable_cache() {
    let sandbox = edited_chart(&["web"]);
    let clean = sandbox.report(&[]);
    let files = cache_files(&sandbox).len();
    for written in 0..files {
        fs::remove_dir_all(sandbox.path("cache")).unwrap();
        let mut run = sandbox.command(&[]).spawn();
        // No pause, so that the kill tends to fall while a file is being written.
        while cache_files(&sandbox).len() <= written && run.child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        run.child.kill().unwrap();
        run.child.wait().unwrap();
        assert_eq!(
            sandbox.report(&[]).json,
            clean.json,
            "after {written} files"
        );
    }
}
