//! Runs the files in `tests/scenarios/`: a repository, a cluster, a change and its right result.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{Repo, Report, Sandbox, assert_contains, assert_lacks, tools};

/// A test for each named file, whose name has hyphens for the underscores.
macro_rules! scenarios {
    ($($name:ident,)*) => {$(
        #[test]
        fn $name() {
            $crate::support::scenario::check(stringify!($name));
        }
    )*};
}
pub(crate) use scenarios;

pub fn check(test: &str) {
    let text = fs::read_to_string(folder().join(format!("{}.yaml", test.replace('_', "-"))));
    serde_yaml::from_str::<Scenario>(&text.unwrap())
        .unwrap()
        .check();
}

#[test]
fn every_file_has_a_test() {
    let list = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("--list")
        .output();
    let tests = String::from_utf8(list.unwrap().stdout).unwrap();
    for entry in fs::read_dir(folder()).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let test = format!(
            "::{}: test",
            file.trim_end_matches(".yaml").replace('-', "_")
        );
        assert!(tests.contains(&test), "name {file} in a `scenarios!`");
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    about: String,
    /// Where this kind of fault was reported.
    #[serde(default)]
    report: String,
    /// Stored in the cluster as written.
    #[serde(default)]
    cluster: Vec<Value>,
    /// The tree on `main`.
    base: Files,
    /// A commit on the checked-out branch, which starts at `base`.
    #[serde(default)]
    change: Files,
    /// What is then left in the working tree.
    #[serde(default)]
    uncommitted: Files,
    /// A commit after `base` on each other branch, or on `main` itself.
    #[serde(default)]
    branches: BTreeMap<String, Files>,
    #[serde(default)]
    args: Vec<String>,
    /// How often the command is run, to catch a race.
    runs: Option<usize>,
    expect: Expected,
}

/// By path. A null deletes the file.
type Files = BTreeMap<String, Option<File>>;

#[derive(Deserialize)]
#[serde(untagged)]
enum File {
    Text(String),
    Symlink { link: String },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    /// Every changed resource.
    resources: Vec<String>,
    /// Every app that fails.
    errors: Vec<String>,
    values: Vec<ExpectedValue>,
    /// Every changed field.
    pointers: Option<Vec<String>>,
    /// Every changed field, with its origin.
    origins: Option<BTreeMap<String, String>>,
    /// For a changed field, every `file:line` behind it.
    causes: BTreeMap<String, BTreeSet<String>>,
    /// Codes that must appear.
    findings: Vec<String>,
    /// Codes that must not.
    absent: Vec<String>,
    /// Text that some finding must hold.
    mentions: Vec<String>,
    complete: Option<bool>,
    most_warnings: Option<usize>,
    /// Where it does not follow from the rest.
    exit: Option<i32>,
    /// Text that an error must hold.
    says: Vec<String>,
    /// Text that no format and no log may hold.
    never: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedValue {
    resource: String,
    pointer: String,
    old: Value,
    new: Value,
}

fn folder() -> PathBuf {
    Path::new(tools::PROJECT_ROOT).join("tests/scenarios")
}

impl Scenario {
    fn check(mut self) {
        println!("{} {}", self.about, self.report);
        let sandbox = Sandbox::new();
        self.build_history(&sandbox.repo);
        let argocd = sandbox.only_argocd("argocd");
        for object in &self.cluster {
            argocd.store_object(object);
        }
        let command = || sandbox.command(&["--base", "main"]).args(&self.args);

        let report = command().report();
        println!("{}", report.output);
        self.expect.check(&report);
        for _ in 1..self.runs.unwrap_or(1) {
            assert_eq!(command().report().json, report.json);
        }

        for secret in &self.expect.never {
            for format in ["fields", "unified", "summary", "json", "markdown", "html"] {
                let output = command().args(["-vv", "-o", format]).run();
                assert_eq!(output.code, report.output.code);
                assert_lacks(&output.text(), secret);
            }
        }
    }

    fn build_history(&self, repo: &Repo) {
        write(repo, &self.base).commit();
        let base = repo.git(&["rev-parse", "HEAD"]);
        let start = |branch| repo.git(&["checkout", "--quiet", "-B", branch, &base]);
        for (branch, files) in &self.branches {
            start(branch);
            write(repo, files).commit();
        }
        start("change");
        write(repo, &self.change).commit();
        write(repo, &self.uncommitted);
    }
}

fn write<'a>(repo: &'a Repo, files: &Files) -> &'a Repo {
    for (path, file) in files {
        match file {
            Some(File::Text(text)) => repo.write(path, text),
            Some(File::Symlink { link }) => repo.symlink(path, link),
            None => repo.remove(path),
        };
    }
    repo
}

impl Expected {
    fn check(&mut self, report: &Report) {
        self.resources.sort();
        self.errors.sort();
        assert_eq!(report.failed(), self.errors);
        assert_eq!(report.changes(), self.resources);
        report.assert_code(self.exit.unwrap_or(match self.errors.is_empty() {
            true => i32::from(!self.resources.is_empty()),
            false => 2,
        }));
        if let Some(complete) = self.complete {
            assert_eq!(report.json["complete"], complete);
        }
        let warnings = report.json["warnings"].as_array().unwrap().len();
        assert!(self.most_warnings.is_none_or(|most| warnings <= most));
        for code in &self.absent {
            assert!(!report.findings().contains(&&**code), "a finding {code}");
        }
        for text in &self.mentions {
            assert_contains(&report.finding_messages(), text);
        }
        for code in &self.findings {
            assert!(report.findings().contains(&&**code), "no finding {code}");
        }
        for text in &self.says {
            assert_contains(&report.errors(), text);
        }
        self.check_fields(report);
    }

    fn check_fields(&mut self, report: &Report) {
        for expected in &self.values {
            let resource = report.resource(&expected.resource);
            let at = |side: &str| resource[side].pointer(&expected.pointer);
            assert_eq!(at("old").unwrap_or(&Value::Null), &expected.old);
            assert_eq!(at("new").unwrap_or(&Value::Null), &expected.new);
        }
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let origins: BTreeMap<String, String> = report
            .fields()
            .map(|field| (text(&field["pointer"]), text(&field["origin"])))
            .collect();
        for (pointer, expected) in &self.causes {
            let fields = report.fields().filter(|it| it["pointer"] == **pointer);
            let causes = fields.flat_map(|it| it["causes"].as_array().unwrap());
            let places = causes.map(|it| format!("{}:{}", text(&it["file"]), it["line"]));
            assert_eq!(BTreeSet::from_iter(places), *expected, "{pointer}");
        }
        if let Some(pointers) = &mut self.pointers {
            pointers.sort();
            assert_eq!(Vec::from_iter(origins.keys().cloned()), *pointers);
        }
        if let Some(expected) = &self.origins {
            assert_eq!(origins, *expected);
        }
    }
}
