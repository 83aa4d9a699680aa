use super::{Sandbox, changed, text};
use crate::git::RefSource;

/// `topic` is checked out, and both it and `main` have moved on.
pub const DIVERGED: &str = r"
    put app/values 'a\nb\nc\nd\ne\n'; put old/name 'one\ntwo\nthree\nfour\n'; commit
    git branch topic; git tag start
    put app/values 'A\nb\nc\nd\ne\n'; put from-main 1; git mv old new; commit
    git checkout -q topic; put app/values 'a\nb\nc\nd\nE\n'; commit";

#[test]
fn a_branch_behind_its_base_is_merged_with_it() {
    let sandbox = Sandbox::new(DIVERGED);
    let sides = sandbox.resolve(Some("main"), Some("topic"), false).unwrap();
    assert_eq!(changed(&sides), ["app/values"]);
    assert_eq!(
        text(&sides.target.snapshot, "app/values"),
        "A\nb\nc\nd\nE\n"
    );
    assert_eq!(sides.base.commit, Some(sandbox.sh("git rev-parse main")));
    assert_eq!(sides.target.commit, Some(sandbox.sh("git rev-parse topic")));
    assert!(sides.warnings.is_empty());
}

#[test]
fn uncommitted_changes_join_the_merge_and_follow_renames() {
    let edits = r"put old/name 'one\ntwo\nthree\nFOUR\n'; put untracked 1";
    let sandbox = Sandbox::new(&format!("{DIVERGED}\n{edits}"));
    let sides = sandbox.sides();
    assert_eq!(changed(&sides), ["app/values", "new/name", "untracked"]);
    assert_eq!(
        (&*sides.target.label, sides.target.commit),
        ("working tree", None)
    );
    sandbox.assert_target_is_tree_after("commit; git merge -q --no-edit main");
}

#[test]
fn several_merge_bases_are_merged_first() {
    let sandbox = Sandbox::new(&format!(
        r"{DIVERGED}
        git branch before; git merge -q --no-edit main; put app/values 'A\nb\nc\nd\nE2\n'; commit
        git checkout -q main; git merge -q --no-edit before; put from-main 2; commit
        git checkout -q topic"
    ));
    sandbox.assert_target_is_tree_after("git merge -q --no-edit main");
}

#[test]
fn a_conflict_warns_and_uses_the_merge_base() {
    for edit in [r"put app/values 'X\nb\nc\nd\ne\n'", "rm app/values"] {
        let sandbox = Sandbox::new(&format!("{DIVERGED}\n{edit}"));
        let sides = sandbox.sides();
        assert_eq!(changed(&sides), ["app/values"]);
        assert_eq!(sides.base.commit, Some(sandbox.sh("git rev-parse start")));
        assert!(
            sides.warnings[0]
                .to_string()
                .contains("conflicts with main in app/values")
        );
    }
}

#[test]
fn a_merge_in_progress_counts_as_made() {
    let sandbox = Sandbox::new(&format!(
        "{DIVERGED}\nput app/values X; commit; git merge -q main || true; put app/values resolved"
    ));
    let sides = sandbox.sides();
    assert_eq!(changed(&sides), ["app/values"]);
    assert_eq!(text(&sides.target.snapshot, "app/values"), "resolved");
    assert!(sides.warnings.is_empty());
}

#[test]
fn no_merge_uses_the_merge_base_without_a_warning() {
    let sandbox = Sandbox::new(DIVERGED);
    let sides = sandbox.resolve(None, None, true).unwrap();
    assert_eq!(
        text(&sides.target.snapshot, "app/values"),
        "a\nb\nc\nd\nE\n"
    );
    assert_eq!(sides.base.commit, Some(sandbox.sh("git rev-parse start")));
    assert!(sides.warnings.is_empty());
}

#[test]
fn a_branch_that_is_only_behind_changes_nothing() {
    let sandbox = Sandbox::new(&format!("{DIVERGED}\ngit checkout -q start"));
    let sides = sandbox.sides();
    assert_eq!(changed(&sides), [""; 0]);
    assert_eq!(sides.target_branch, None);
}

#[test]
fn the_base_is_the_remotes_default_branch() {
    let script = "commit; git checkout -q -b release/1; commit; git clone -q . ../clone";
    let sandbox = Sandbox::new(script).enter("clone");
    sandbox.sh("put unpushed 1; commit");
    let sides = sandbox.sides();
    assert_eq!(sides.base.label, "origin/release/1");
    assert_eq!(changed(&sides), ["unpushed"]);

    for (base, branch) in [
        ("main", Some("main")),
        ("origin/main", Some("main")),
        ("refs/remotes/origin/main", Some("main")),
        ("origin/HEAD", Some("release/1")),
        ("refs/heads/release/1", Some("release/1")),
        ("origin/release/1~1", None),
        ("HEAD~1", None),
    ] {
        let sides = sandbox.resolve(Some(base), None, false).unwrap();
        assert_eq!(sides.base_branch.as_deref(), branch, "{base}");
    }
}

#[test]
fn a_missing_base_says_what_to_do() {
    let sandbox = Sandbox::new("commit; git branch -m trunk");
    let error = sandbox.resolve(None, None, false).unwrap_err();
    assert!(error.hint.unwrap().contains("--base"));
    for base in ["nope", "--all", "", "a b", "HEAD^{tree}"] {
        let error = sandbox.resolve(Some(base), None, false).unwrap_err();
        assert!(error.message.contains("is not a branch"), "{error}");
    }
    sandbox.sh("git branch master");
    assert_eq!(sandbox.sides().base.label, "master");
}

#[test]
fn unrelated_histories_are_an_error() {
    let sandbox = Sandbox::new("commit; git checkout -q --orphan other; put a 1; commit");
    let error = sandbox.resolve(None, None, false).unwrap_err();
    assert!(error.message.contains("unrelated"), "{error}");
}

#[test]
fn pinned_revisions_are_read_as_the_remote_has_them() {
    let script = "put v 1; commit; git tag -a v1 -m v1; put v 2; commit; git clone -q . ../clone";
    let sandbox = Sandbox::new(script).enter("clone");
    let first = sandbox.sh("put v local; commit; git rev-parse v1^{commit}");
    let repository = sandbox.repository();
    for (revision, expected) in [
        ("", Some("2")),
        ("HEAD", Some("2")),
        ("main", Some("2")),
        ("refs/heads/main", Some("2")),
        ("v1", Some("1")),
        ("refs/tags/v1", Some("1")),
        (&first, Some("1")),
        (&first[..8], Some("1")),
        ("main~1", None),
        ("1.*", None),
        ("../../HEAD", None),
        (&"0123456789".repeat(4), None),
    ] {
        let found = repository
            .revision(RefSource::Remote(""), revision)
            .unwrap();
        let content = found.map(|(_, snapshot)| text(&snapshot, "v"));
        assert_eq!(content.as_deref(), expected, "{revision}");
    }
    assert_eq!(
        repository.ref_names().unwrap(),
        ["main", "origin/main", "v1"]
    );
}

#[test]
fn remote_urls_are_expanded_and_hold_no_credentials() {
    let sandbox = Sandbox::new(
        "git remote add fork host:me/gitops; git config url.ssh://git@git.example.test/.insteadOf host:
        git remote add origin https://ci:token@git.example.test/org/gitops.git",
    );
    let expected = [
        "https://git.example.test/org/gitops.git",
        "host:me/gitops",
        "ssh://git@git.example.test/me/gitops",
    ];
    assert_eq!(sandbox.repository().remote_urls(), expected);
}
