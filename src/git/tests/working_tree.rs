use super::{Sandbox, changed, text};
use crate::git::status::Status;
use crate::git::{CheckoutSettings, Tip, names};
use crate::report::WarningCode;

const START: &str = "
    for name in edited staged both deleted unstaged moved mode to-link to-dir forgotten \
        to-file/inner linked/inner quiet/a quiet.b emptied/deep/only; do put $name $name; done
    put .gitignore '*.log\n'; put tracked.log 1; put dropped.log 1; git add -f ./*.log
    ln -s edited link; commit";

const EVERY_KIND_OF_CHANGE: &str = "
    put edited EDITED; put staged 2; put both 2; put transient 1; git add staged both transient
    put both 3; rm deleted transient emptied/deep/only; git rm -q unstaged; git mv moved renamed
    chmod +x mode; ln -sf staged link; rm to-link; ln -s mode to-link
    rm to-dir; put to-dir/inner 1; rm -r to-file; put to-file 1; rm -r linked; ln -s quiet linked
    git rm -q --cached forgotten dropped.log; put tracked.log 2; put ignored.log 1
    put 'new dir/deep/ü.yaml' 1; put intended 1; git add -N intended; mkdir hollow; mkfifo pipe";

#[test]
fn is_the_tree_that_git_would_commit() {
    let sandbox = Sandbox::new(&format!("{START}\n{EVERY_KIND_OF_CHANGE}"));
    sandbox.assert_target_is_tree_after("git add -A");
}

#[test]
fn gix_reads_every_kind_of_change_without_the_binary() {
    let sandbox = Sandbox::new(&format!("{START}\n{EVERY_KIND_OF_CHANGE}"));
    let head = sandbox.sides().base.snapshot;
    let status = head
        .store
        .with_repository(|r| Status::from_gix(r, &sandbox.checkout, &head));
    assert!(status.unwrap().to_read.contains(&"edited".to_owned()));
}

#[test]
fn is_the_same_through_the_git_binary() {
    let sparse = "put far/away 1; commit
        git sparse-checkout set --cone --sparse-index to-file linked quiet emptied";
    let sandbox = Sandbox::new(&format!("{START}\n{sparse}\n{EVERY_KIND_OF_CHANGE}"));
    assert_eq!(text(&sandbox.sides().target.snapshot, "far/away"), "1");
    sandbox.assert_target_is_tree_after("git add -A --sparse");
}

#[test]
fn renames_and_mode_changes_are_changes() {
    let sandbox =
        Sandbox::new("put a/x 1; put run 1; put same 1; commit; git mv a b; chmod +x run");
    assert_eq!(changed(&sandbox.sides()), ["a/x", "b/x", "run"]);
}

#[test]
fn settings_that_quieten_git_status_hide_nothing() {
    let sandbox = Sandbox::new("commit; git config status.showUntrackedFiles no; put d/new 1");
    assert_eq!(changed(&sandbox.sides()), ["d/new"]);
}

#[test]
fn line_endings_and_clean_filters_apply() {
    let sandbox = Sandbox::new(
        r"put .gitattributes '*.yaml text\n*.up filter=upper\n'; put same.yaml 'a\n'; commit
        git config filter.upper.clean 'tr a-z A-Z'; git config core.safecrlf true
        put same.yaml 'a\r\n'; put new.yaml 'b\r\n'; put x.up quiet; put raw.bin 'c\r\n'",
    );
    assert_eq!(changed(&sandbox.sides()), ["new.yaml", "raw.bin", "x.up"]);
    let ours = Tip::target(&sandbox.repository(), None).unwrap().snapshot;
    let theirs = sandbox.sh("git -c core.safecrlf=false add -A; git write-tree");
    assert_eq!(ours.root.to_string(), theirs);
}

#[test]
fn modes_are_kept_where_the_file_system_has_none() {
    let script = "put a 1; commit; git config core.fileMode false; put a 22; chmod +x a";
    Sandbox::new(script).assert_target_is_tree_after("git add -A");
}

// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_distinct() {
    let sandbox = Sandbox::new(
        r#"a=$(printf 'd/\376'); b=$(printf 'd/\377'); put "$a" 1; put "$b" 2; commit
        put "$a" 22; put "$b" 11"#,
    );
    let sides = sandbox.sides();
    let paths = changed(&sides);
    let contents: Vec<_> = paths
        .iter()
        .map(|p| text(&sides.target.snapshot, p))
        .collect();
    assert_eq!(contents, ["22", "11"]);
    sandbox.assert_target_is_tree_after("git add -A");
}

#[test]
fn names_survive_the_trip_to_text() {
    for name in [b"\xff\xfe.yaml", "ü\u{10FEFF}\u{10FE2F}".as_bytes()] {
        assert_eq!(names::to_bytes(&names::to_text(name)), name);
    }
    assert!(!names::to_bytes("\u{10FE2F}").contains(&b'/'));
}

#[test]
fn a_large_file_is_read_only_on_demand() {
    let sandbox = Sandbox::new("commit; head -c 17000000 /dev/zero >dump");
    let sides = sandbox.sides();
    assert_eq!(changed(&sides), ["dump"]);
    assert_eq!(
        sides.target.snapshot.read("dump").unwrap().len(),
        17_000_000
    );
}

#[test]
fn can_be_read_before_the_first_commit() {
    let sandbox = Sandbox::new("put staged 1; git add staged; put new 2");
    let side = Tip::target(&sandbox.repository(), None).unwrap();
    assert_eq!(side.snapshot.list("").unwrap().len(), 2);
    let error = sandbox.resolve(None, None, false).unwrap_err();
    assert!(error.message.contains("no commits"), "{error}");
}

#[test]
fn lfs_pointers_give_their_content_without_running_the_filter() {
    let digest = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
    let sandbox = Sandbox::new(&format!(
        r"put a.bin 'version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 5\n'
        put .gitattributes '*.bin filter=lfs\n'; commit
        git config filter.lfs.clean 'touch filter-ran'; git config filter.lfs.required true"
    ));
    let absent = sandbox.sides().base.snapshot;
    assert!(text(&absent, "a.bin").starts_with("version "));
    assert_eq!(absent.warnings()[0].code, WarningCode::LfsPointer);

    sandbox.sh(&format!("put .git/lfs/objects/2c/f2/{digest} hello"));
    let present = sandbox.sides().base.snapshot;
    assert_eq!(text(&present, "a.bin"), "hello");
    assert_ne!(present.id(), absent.id());

    sandbox.sh("put a.bin hello");
    assert_eq!(changed(&sandbox.sides()), [""; 0]);

    sandbox.sh("put a.bin goodbye");
    let edited = sandbox.sides().target.snapshot;
    let read_with = |lfs| {
        let settings = CheckoutSettings {
            lfs,
            submodules: true,
        };
        text(&edited.with_settings(settings).unwrap(), "a.bin")
    };
    assert!(read_with(Some(false)).ends_with("size 7\n"));
    assert_eq!(read_with(Some(true)), "goodbye");
    assert_eq!(edited.warnings(), []);
    assert_eq!(read_with(None), "goodbye");
    assert_eq!(edited.warnings()[0].code, WarningCode::AssumedSettings);
}

#[test]
fn a_file_that_vanishes_after_it_was_listed_is_left_out() {
    let sandbox = Sandbox::new("commit; put kept 1; truncate -s 20M dump.json");
    let target = sandbox.sides().target.snapshot;
    sandbox.sh("rm dump.json");
    assert_eq!(target.peek("dump.json").unwrap(), b"");
    target
        .export([""], &sandbox.dir.path().join("out"))
        .unwrap();
    assert_eq!(sandbox.sh("ls ../out"), "kept");
}
