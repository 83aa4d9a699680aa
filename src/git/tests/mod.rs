//! Every test builds its repository with the real git, which also gives the expected trees.

mod clones;
mod sides;
mod snapshots;
mod working_tree;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Repository, Sides, Snapshot};
use crate::error::Result;
use crate::process::{Command, TempDir};

const PRELUDE: &str = r#"
put() { mkdir -p "$(dirname "$1")"; printf '%b' "$2" >"$1"; }
commit() { git add -A; git commit -q --allow-empty -m change; }
"#;

/// A folder with a repository in `repo`, and room for clones beside it.
struct Sandbox {
    dir: TempDir,
    checkout: PathBuf,
}

impl Sandbox {
    fn new(script: &str) -> Self {
        let dir = TempDir::new().unwrap();
        let checkout = dir.path().join("repo");
        fs::create_dir(&checkout).unwrap();
        let sandbox = Self { dir, checkout };
        sandbox.sh(&format!("git init -q -b main\n{script}"));
        sandbox
    }

    /// Makes another folder of the sandbox the checkout under test.
    fn enter(mut self, name: &str) -> Self {
        self.checkout = self.dir.path().join(name);
        self
    }

    fn sh(&self, script: &str) -> String {
        let settings = "'user.name=Test' 'user.email=test@example.test' \
                        'protocol.file.allow=always' 'maintenance.auto=false'";
        let output = Command::new("sh")
            .args(["-ec", &format!("{PRELUDE}{script}")])
            .current_dir(&self.checkout)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_PARAMETERS", settings)
            .run_checked()
            .unwrap();
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn repository(&self) -> Repository {
        Repository::discover(&self.checkout).unwrap()
    }

    /// Also checks that nothing in the sandbox was written.
    fn resolve(&self, base: Option<&str>, target: Option<&str>, no_merge: bool) -> Result<Sides> {
        let before = self.files();
        let sides = Sides::resolve(&self.repository(), base, target, no_merge);
        assert_eq!(self.files(), before);
        sides
    }

    fn sides(&self) -> Sides {
        self.resolve(None, None, false).unwrap()
    }

    fn files(&self) -> BTreeMap<PathBuf, SystemTime> {
        let mut files = BTreeMap::new();
        record_times(self.dir.path(), &mut files);
        files
    }

    /// Checks the target against the tree that git records after running `script`.
    fn assert_target_is_tree_after(&self, script: &str) {
        let ours = self.sides().target.snapshot.root.to_string();
        let theirs = self.sh(&format!("{{ {script}; }} >/dev/null; git write-tree"));
        assert_eq!(ours, theirs);
    }
}

fn record_times(dir: &Path, files: &mut BTreeMap<PathBuf, SystemTime>) {
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let metadata = entry.metadata().unwrap();
        files.insert(entry.path(), metadata.modified().unwrap());
        if metadata.is_dir() {
            record_times(&entry.path(), files);
        }
    }
}

fn changed(sides: &Sides) -> Vec<String> {
    let (base, target) = (&sides.base.snapshot, &sides.target.snapshot);
    base.changed_paths(target).unwrap()
}

fn text(snapshot: &Snapshot, path: &str) -> String {
    String::from_utf8(snapshot.read(path).unwrap()).unwrap()
}
