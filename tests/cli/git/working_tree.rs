//! Edits that git overlooks or cannot read, and files that are too large or too deep.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{WEB_CHANGE, report_in, set_value, two_apps, unprivileged, values};
use crate::support::sandbox::BINARY;
use crate::support::{Report, Sandbox, application, assert_contains, config_map};

#[test]
fn an_edit_that_git_is_told_to_overlook_is_seen() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = two_apps();
        let repo = &sandbox.repo;
        repo.git(&["update-index", flag, "web/map.yaml", "db/map.yaml"]);
        sandbox.report(&[]).assert_code(0);

        set_value(repo, "web", "new");
        repo.remove("db/map.yaml")
            .write("db/other.yaml", config_map("other", "1"));
        let report = report_in(&sandbox, repo.root(), &[]);
        let expected = [
            "db: added ConfigMap/other",
            "db: removed ConfigMap/db",
            "web: modified ConfigMap/web",
        ];
        assert_eq!(report.changes(), expected, "{flag}");
    }
}

#[test]
fn an_edit_outside_a_sparse_checkouts_cone_is_seen() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let sandbox = two_apps();
        let repo = &sandbox.repo;
        repo.git(&["sparse-checkout", "set", index, "apps"]);
        repo.git(&["config", "sparse.expectFilesOutsideOfPatterns", "true"]);
        repo.write("db/other.yaml", config_map("other", "1"));
        assert_eq!(values(&sandbox.report(&[])), ["db: none -> 1"], "{index}");

        set_value(repo.remove("db"), "web", "new");
        assert_eq!(values(&sandbox.report(&[])), WEB_CHANGE, "{index}");
    }
}

fn report_with_closed(sandbox: &Sandbox, path: &str) -> Report {
    let path = sandbox.repo.root().join(path);
    let open = path.metadata().unwrap().permissions();
    fs::set_permissions(&path, Permissions::from_mode(0o000)).unwrap();
    let report = unprivileged(sandbox).report();
    fs::set_permissions(&path, open).unwrap();
    report
}

/// As [`two_apps`], with `db` reading its subfolders too, and with `web` edited.
fn recursive_db() -> Sandbox {
    let sandbox = two_apps();
    let app = application("db", "db") + "    directory: {recurse: true}\n";
    sandbox
        .repo
        .write("apps/db.yaml", app)
        .write("docs/a.md", "")
        .commit();
    set_value(&sandbox.repo, "web", "new");
    sandbox
}

#[test]
fn what_cannot_be_read_fails_only_the_apps_that_read_it() {
    let sandbox = recursive_db();
    sandbox
        .repo
        .write("db/new/notes.txt", "")
        .write("volume/data", "");
    for closed in ["db", "db/map.yaml", "db/new"] {
        let report = report_with_closed(&sandbox, closed);
        assert_eq!(report.assert_code(2).failed(), ["db"], "{closed}");
        assert_contains(&report.errors(), "Permission denied");
        assert_eq!(values(&report), WEB_CHANGE, "{closed}");
    }
    set_value(&sandbox.repo, "web", "old");
    for closed in ["docs", "volume", "db/new/notes.txt"] {
        report_with_closed(&sandbox, closed).assert_code(0);
    }
}

#[test]
fn a_file_or_folder_past_a_limit_fails_only_the_apps_that_read_it() {
    let sandbox = recursive_db();
    let repo = &sandbox.repo;
    // macOS allows no longer path.
    let depth = if cfg!(target_os = "linux") { 1900 } else { 300 };
    let deep = "d/".repeat(depth);
    for (path, size, limit) in [
        ("large.yaml".to_owned(), 257 << 20, "limit of 256 MB"),
        (format!("{deep}small.yaml"), 0, "limit of 256"),
    ] {
        repo.write(&format!("stray/{path}"), "");
        let file = File::create(repo.root().join("stray").join(path));
        file.unwrap().set_len(size).unwrap();
        assert_eq!(values(sandbox.report(&[]).assert_code(1)), WEB_CHANGE);

        fs::rename(repo.root().join("stray"), repo.root().join("db/stray")).unwrap();
        let report = sandbox.report(&[]);
        assert_eq!(report.failed(), ["db"]);
        assert_contains(&report.errors(), limit);
        assert_eq!(values(&report), WEB_CHANGE);
        repo.remove("db/stray");
    }
}

#[test]
fn a_gigabyte_of_untracked_files_fits_in_half_as_much_memory() {
    let sandbox = two_apps();
    set_value(&sandbox.repo, "web", "new");
    let create = |name: String, megabytes: u64| {
        let file = File::create(sandbox.repo.root().join(name));
        file.unwrap().set_len(megabytes << 20).unwrap();
    };
    (0..200).for_each(|number| create(format!("{number}.bin"), 4));
    create("dump.json".to_owned(), 250);
    let capped = ["-c", r#"ulimit -v 524288; exec "$0" "$@""#, BINARY];
    let report = sandbox.program("sh", &capped).report();
    assert_eq!(values(report.assert_code(1)), WEB_CHANGE);
}
