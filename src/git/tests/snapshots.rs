use std::fs;

use super::{Sandbox, changed, text};
use crate::cache::Cache;
use crate::git::{Entry, Sides, Snapshot};
use crate::process::TempDir;

const LINKED: &str = "
    put shared/values 1; put app/own 2; put app/run 3; chmod +x app/run; put other/file 4
    ln -s ../hop/values app/values; ln -s shared hop; ln -s ../gone/file app/dangling
    ln -s . app/self";

fn snapshot(script: &str) -> Snapshot {
    Snapshot::from_directory(&Sandbox::new(script).checkout).unwrap()
}

fn paths(entries: Vec<(String, Entry)>) -> Vec<String> {
    entries.into_iter().map(|(path, _)| path).collect()
}

#[test]
fn a_folder_gets_the_id_that_git_gives_it() {
    let sandbox = Sandbox::new(&format!("{LINKED}\nput app.yaml 1; put app0 1; git add -A"));
    let snapshot = Snapshot::from_directory(&sandbox.checkout).unwrap();
    assert_eq!(snapshot.root.to_string(), sandbox.sh("git write-tree"));
}

#[test]
fn paths_may_be_untidy_but_not_leave_the_root() {
    let snapshot = Snapshot::from_files([("a/b", "1"), ("a.x", "2"), ("a/c/d", "3")]).unwrap();
    assert_eq!(text(&snapshot, "./a//c/../b"), "1");
    assert_eq!(snapshot.entry("a/").unwrap(), snapshot.entry("/a").unwrap());
    assert_eq!(snapshot.entry("a/b/below").unwrap(), None);
    assert_eq!(paths(snapshot.list(".").unwrap()), ["a", "a.x"]);
    let everything = ["a", "a/b", "a/c", "a/c/d", "a.x"];
    assert_eq!(paths(snapshot.walk("").unwrap()), everything);
    assert!(snapshot.entry("a/../../b").is_err() && snapshot.read("../a/b").is_err());
    assert_eq!(snapshot.read("x").unwrap_err().message, "x does not exist");
    assert!(Snapshot::from_files([("../escape", "")]).is_err());
}

#[test]
fn resolving_reports_the_links_crossed() {
    let snapshot = snapshot(&format!("{LINKED}\nln -s loop loop"));
    let found = snapshot.resolve("app/values").unwrap();
    assert_eq!(found.path, "shared/values");
    assert_eq!(found.links, ["app/values", "hop"]);
    let dangling = snapshot.resolve("app/dangling").unwrap();
    assert_eq!((&*dangling.path, dangling.entry), ("gone/file", None));
    assert_eq!(snapshot.resolve("app/self/..").unwrap().path, "");
    assert!(
        snapshot
            .resolve("loop")
            .unwrap_err()
            .message
            .contains("loop of")
    );
    assert_eq!(paths(snapshot.walk("hop").unwrap()), ["hop/values"]);
    let under_app = ["app/dangling", "app/self", "app/values"];
    assert_eq!(snapshot.symlinks_under("app").unwrap(), under_app);
}

#[test]
fn the_symlink_scan_follows_the_change_and_survives_in_the_cache() {
    let sandbox = Sandbox::new(
        "put d/f 1; ln -s /etc mended; ln -s ../../repo/d d/returns; ln -s ../d/f d/fine; commit
        rm mended; ln -s d mended; ln -s .. added",
    );
    let dir = TempDir::new().unwrap();
    let cache = Cache::open(dir.path());
    for _ in ["cold", "warm"] {
        let repository = sandbox.repository().with_cache(&cache);
        let sides = Sides::resolve(&repository, None, None, false).unwrap();
        let scan = |snapshot: Snapshot| snapshot.out_of_bounds_symlinks().unwrap();
        assert_eq!(scan(sides.target.snapshot), ["added", "d/returns"]);
        assert_eq!(scan(sides.base.snapshot), ["d/returns", "mended"]);
        assert_eq!(cache.info().entries, 1);
    }
}

#[test]
fn export_writes_what_was_asked_for_and_what_its_links_need() {
    let snapshot = snapshot(LINKED);
    let dir = TempDir::new().unwrap();
    for _ in ["fresh", "again"] {
        snapshot.export(["app", "absent"], dir.path()).unwrap();
        assert_eq!(fs::read(dir.path().join("app/values")).unwrap(), b"1");
        let written = Snapshot::from_directory(dir.path()).unwrap();
        assert_eq!(written.changed_paths(&snapshot).unwrap(), ["other/file"]);
    }
}

#[test]
fn export_refuses_links_that_lead_outside() {
    for links in [
        "ln -s /etc app/link",
        "ln -s ../.. app/link",
        "ln -s missing/../../.. app/link",
        "ln -s .. app/up; ln -s up/.. app/link",
    ] {
        let dir = TempDir::new().unwrap();
        let error = snapshot(&format!("mkdir app; {links}")).export(["app"], dir.path());
        assert!(
            error.unwrap_err().message.contains("out of bounds"),
            "{links}"
        );
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }
}

#[test]
fn export_never_writes_through_a_link_in_the_destination() {
    let sandbox = Sandbox::new("put ../outside/file 1; ln -s ../outside d; ln -s d/file file");
    let export = |path| {
        let snapshot = Snapshot::from_files([(path, "overwritten")]).unwrap();
        snapshot.export([""], &sandbox.checkout)
    };
    assert!(export("d/file").is_err());
    export("file").unwrap();
    assert_eq!(sandbox.sh("cat ../outside/file"), "1");
}

#[test]
fn files_are_what_git_checks_out() {
    let sandbox = Sandbox::new(
        r#"for name in plain a.crlf a.id a.auto a.raw a.macro sub/a.crlf sub/deep/b; do
            put $name 'a\n$Id$\n'
        done
        put mixed.crlf 'a\r\nb\n'; put mixed.auto 'a\r\nb\n'; put a.wide 'caf\303\251\n'; commit
        put .gitattributes '[attr]dos text eol=crlf ident\n*.crlf eol=crlf\n*.id ident\n*.macro dos
            *.auto text=auto eol=crlf\n*.raw binary eol=crlf\n*.wide working-tree-encoding=UTF-16LE-BOM\n'
        put sub/.gitattributes '*.crlf eol=lf\n/deep/* text eol=crlf\n'
        git add .gitattributes sub/.gitattributes; git commit -qm attributes; git clone -q . ../clone"#,
    );
    let ours = Snapshot::from_bare(&sandbox.checkout, &sandbox.sh("git rev-parse HEAD")).unwrap();
    assert_eq!(text(&ours, "a.crlf"), "a\r\n$Id$\r\n");
    for (path, _) in ours
        .walk("")
        .unwrap()
        .iter()
        .filter(|(_, entry)| entry.is_file())
    {
        let theirs = fs::read(sandbox.dir.path().join("clone").join(path)).unwrap();
        assert_eq!(ours.read(path).unwrap(), theirs, "{path}");
    }
}

#[test]
fn trees_that_git_would_not_check_out_are_refused() {
    for listing in [
        r"040000 tree $inner\t..\n",
        r"040000 tree $inner\t.GIT\n",
        r"120000 blob $blob\ttwin\n040000 tree $inner\ttwin\n",
    ] {
        let sandbox = Sandbox::new("put file 1; commit");
        let commit = sandbox.sh(&format!(
            r#"inner=$(git write-tree); blob=$(git rev-parse HEAD:file)
            git commit-tree -m bad "$(printf "{listing}" | git mktree)""#
        ));
        let before = sandbox.files();
        let outcome = Snapshot::from_bare(&sandbox.checkout, &commit)
            .and_then(|snapshot| snapshot.export([""], &sandbox.dir.path().join("out")));
        assert!(
            outcome.unwrap_err().message.contains("git tree"),
            "{listing}"
        );
        assert_eq!(sandbox.files(), before);
    }
}

#[test]
fn a_folder_that_multiplies_itself_is_unreadable_and_the_rest_is_not() {
    let sandbox = Sandbox::new("put file 1; commit");
    let commit = sandbox.sh(r#"tree=$(git write-tree); name=$(printf '%0200d' 0)
        for _ in $(seq 40); do
            tree=$(printf "040000 tree $tree\t$name%s\n" a b | git mktree)
        done
        tree=$(printf "040000 tree $tree\thuge\n040000 tree $(git write-tree)\tfine\n" | git mktree)
        git commit-tree -p HEAD -m huge "$(printf "040000 tree $tree\tapps\n" | git mktree)""#);
    let sides = sandbox.resolve(None, Some(&commit), false).unwrap();
    let placeholder = "apps/huge/(unreadable).yaml";
    assert_eq!(changed(&sides), ["apps/fine/file", placeholder, "file"]);
    let error = sides.target.snapshot.read(placeholder).unwrap_err();
    assert!(error.message.contains("too large"), "{error}");
}
