//! Edits that git overlooks or cannot read, and files that are too large or too deep.

use super::{WEB_CHANGE, report_in, set_value, two_apps, values};
use crate::support::config_map;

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
