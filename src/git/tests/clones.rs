use super::sides::DIVERGED;
use super::{Sandbox, changed, text};
use crate::cache::Cache;
use crate::git::refs::Refs;
use crate::git::{CheckoutSettings, EntryKind, Sides, Snapshot};
use crate::process::TempDir;

const MERGED: &str = "A\nb\nc\nd\nE\n";

/// A clone of [`DIVERGED`] with `topic` checked out.
fn clone_with(options: &str) -> Sandbox {
    let script = format!(
        r#"{DIVERGED}
        git checkout -q main; git config uploadpack.allowFilter true
        git config uploadpack.allowAnySHA1InWant true
        git clone -q -b topic {options} "file://$PWD" ../clone"#
    );
    Sandbox::new(&script).enter("clone")
}

fn follow_hint(sandbox: &Sandbox, base: Option<&str>) {
    let error = sandbox.resolve(base, None, false).unwrap_err();
    assert!(error.message.contains("shallow clone"), "{error}");
    sandbox.sh(error.hint.unwrap().split('`').nth(1).unwrap());
    let sides = sandbox.resolve(base, None, false).unwrap();
    assert_eq!(text(&sides.target.snapshot, "app/values"), MERGED);
}

#[test]
fn a_shallow_clone_gives_a_command_that_deepens_it() {
    follow_hint(&clone_with("--depth 1 --no-single-branch --no-tags"), None);
    follow_hint(&clone_with("--depth 1"), Some("origin/main"));
}

#[test]
fn partial_clones_fetch_without_writing_to_the_repository() {
    for options in [
        "--filter=blob:none",
        "--filter=tree:0",
        "--filter=blob:none --sparse",
    ] {
        let sandbox = clone_with(options);
        let before = sandbox.files();
        let sides = sandbox.sides();
        assert_eq!(changed(&sides), ["app/values"], "{options}");
        assert_eq!(text(&sides.target.snapshot, "app/values"), MERGED);
        assert_eq!(text(&sides.base.snapshot, "from-main"), "1");
        assert_eq!(sandbox.files(), before);
    }
}

#[test]
fn a_partial_clone_needs_its_remote_only_until_the_cache_has_the_objects() {
    let sandbox = clone_with("--filter=blob:none");
    let dir = TempDir::new().unwrap();
    let resolve = || {
        let repository = sandbox.repository().with_cache(&Cache::open(dir.path()));
        Sides::resolve(&repository, None, None, false).unwrap()
    };
    resolve();
    sandbox.sh("rm -rf ../repo");
    assert_eq!(text(&resolve().target.snapshot, "app/values"), MERGED);
    let error = sandbox.resolve(None, None, false).unwrap_err();
    assert!(error.message.contains("partial clone"), "{error}");
}

#[test]
fn files_outside_a_sparse_checkout_are_not_deleted() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let sandbox = clone_with("");
        sandbox.sh(&format!(
            "git sparse-checkout set {index} app; put app/new 1"
        ));
        assert_eq!(changed(&sandbox.sides()), ["app/new", "app/values"]);
    }
}

#[test]
fn a_subfolder_of_a_linked_worktree_sees_the_whole_tree() {
    let script = format!("{DIVERGED}\ngit worktree add -q -b other ../linked; put ../linked/top 1");
    let sandbox = Sandbox::new(&script).enter("linked/app");
    let sides = sandbox.sides();
    assert_eq!(changed(&sides), ["app/values", "top"]);
    assert_eq!(sides.target_branch.as_deref(), Some("other"));
    assert_eq!(
        sandbox.repository().root(),
        sandbox.dir.path().join("linked")
    );
}

#[test]
fn a_bare_repository_needs_a_target() {
    let sandbox = clone_with("--bare");
    let error = sandbox.resolve(None, None, false).unwrap_err();
    assert!(error.hint.unwrap().contains("--target"));
    let sides = sandbox.resolve(None, Some("topic"), false).unwrap();
    assert_eq!(text(&sides.target.snapshot, "app/values"), MERGED);
    let start = Snapshot::from_bare(&sandbox.checkout, &sandbox.sh("git rev-parse start"));
    assert_eq!(text(&start.unwrap(), "app/values"), "a\nb\nc\nd\ne\n");
}

/// Reftable itself needs a newer git than these tests may have, but takes this route.
#[test]
fn the_git_binary_reads_refs_as_gix_does() {
    let sandbox = clone_with("");
    let repository = sandbox.repository();
    for is_reftable in [false, true] {
        let refs = Refs {
            is_reftable,
            ..repository.refs()
        };
        let start = refs.commit("refs/tags/start").unwrap().unwrap();
        assert_eq!(start.to_string(), sandbox.sh("git rev-parse start"));
        assert_eq!(refs.parse("topic~1").unwrap(), Some(start));
        assert_eq!(refs.parse("nope").unwrap(), None);
        assert_eq!(
            refs.symbolic_target("HEAD").unwrap().unwrap(),
            "refs/heads/topic"
        );
        assert_eq!(
            refs.symbolic_target("refs/remotes/nope/HEAD").unwrap(),
            None
        );
        assert_eq!(refs.names("refs/tags/").unwrap(), ["start"]);
    }
}

const WITH_SUBMODULE: &str = "
    git init -q -b main ../lib; (cd ../lib; put chart/values 1; put same 1; commit)
    git submodule -q add ../lib vendor/lib; commit; git checkout -q -b topic";
const MOVE_POINTER: &str = "(cd vendor/lib; put chart/values 2; commit)";

#[test]
fn a_submodule_shows_its_commits_and_its_uncommitted_files() {
    let sandbox = Sandbox::new(&format!("{WITH_SUBMODULE}\n{MOVE_POINTER}"));
    assert_eq!(changed(&sandbox.sides()), ["vendor/lib/chart/values"]);

    sandbox.sh(
        "commit; put vendor/lib/new 1; git checkout -q main; put a 1; git add a
        git commit -qm a; git checkout -q topic",
    );
    let sides = sandbox.sides();
    assert_eq!(
        changed(&sides),
        ["vendor/lib/chart/values", "vendor/lib/new"]
    );
    assert_eq!(text(&sides.base.snapshot, "vendor/lib/chart/values"), "1");
    assert_eq!(text(&sides.target.snapshot, "vendor/lib/chart/values"), "2");
    assert!(sides.warnings.is_empty());
}

#[test]
fn submodules_are_empty_where_argo_cd_has_them_switched_off() {
    let settings = CheckoutSettings {
        lfs: None,
        submodules: false,
    };
    for checkout in ["repo", "clone"] {
        let script = format!("{WITH_SUBMODULE}; git clone -q . ../clone");
        let sandbox = Sandbox::new(&script).enter(checkout);
        let files = sandbox
            .sides()
            .target
            .snapshot
            .with_settings(settings)
            .unwrap();
        assert_eq!(files.list("vendor/lib").unwrap(), []);
        assert_eq!(files.submodules().unwrap(), []);
    }
}

#[test]
fn a_removed_submodule_is_still_readable_on_the_base() {
    let sandbox = Sandbox::new(&format!("{WITH_SUBMODULE}\ngit rm -qf vendor/lib"));
    let expected = [".gitmodules", "vendor/lib/chart/values", "vendor/lib/same"];
    assert_eq!(changed(&sandbox.sides()), expected);
}

#[test]
fn a_submodule_that_is_not_cloned_is_never_silently_empty() {
    let script = format!(
        "{WITH_SUBMODULE}\n{MOVE_POINTER}; commit; git checkout -q main
        git clone -q -b topic . ../clone"
    );
    let sandbox = Sandbox::new(&script).enter("clone");
    let sides = sandbox.sides();
    assert_eq!(changed(&sides), ["vendor/lib"]);
    assert!(
        sides.warnings[0]
            .message
            .contains("submodule vendor/lib changes")
    );

    let target = sides.target.snapshot;
    let resolved = target.resolve("vendor/lib/chart").unwrap();
    assert_eq!(resolved.entry.unwrap().kind, EntryKind::Submodule);
    assert_eq!(resolved.links, ["vendor/lib"]);
    let hint = target.read("vendor/lib/same").unwrap_err().hint.unwrap();
    assert!(hint.contains("git submodule update"));
    target.walk("vendor").unwrap();
    assert!(
        target.warnings()[0]
            .message
            .contains("read as an empty folder")
    );

    assert_eq!(target.submodules().unwrap()[0].url, "../lib");
    let fetched = Snapshot::from_files([("same", "fetched")]).unwrap();
    let mounted = target.with_mount("vendor/lib", &fetched).unwrap();
    assert_eq!(text(&mounted, "vendor/lib/same"), "fetched");
}
