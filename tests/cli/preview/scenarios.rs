//! Runs the files in `tests/scenarios/`: a repository, a cluster, a change and its right result.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Repo, Report, Sandbox, assert_contains, assert_lacks, tools};

macro_rules! scenarios {
    ($($name:ident,)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        $(
            #[test]
            fn $name() {
                Scenario::read(stringify!($name)).check();
            }
        )*
    };
}

scenarios! {
    app_added_since_branching,
    application_namespaces,
    branch_behind_main,
    cascade_deletes_volume,
    chart_renders_applicationset,
    chart_to_kustomization,
    cluster_api_versions,
    duplicate_key,
    env_inserted,
    escaped_json_child,
    file_dependency,
    generator_template_override,
    hand_applied_app_edit,
    hashed_configmap,
    immutable_selector,
    jsonnet_library,
    kustomize_build_options,
    live_change_and_drift,
    live_in_sync,
    live_move,
    narrow_generate_paths,
    no_cluster,
    oci_source_without_path,
    one_app_breaks,
    only_child_breaks,
    pinned_child,
    random_values,
    real_cabundle_change,
    secret_keys,
    server_side,
    two_cluster_generators,
    uncommitted_and_untracked,
    yaml_1_1,
}

#[test]
fn every_file_has_a_test() {
    let mut files: Vec<String> = fs::read_dir(folder())
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    files.retain(|file| !NAMES.iter().any(|name| file_name(name) == *file));
    assert!(files.is_empty(), "add {files:?} to `scenarios!`");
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
    /// Codes that must appear.
    findings: Vec<String>,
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

fn file_name(test: &str) -> String {
    format!("{}.yaml", test.replace('_', "-"))
}

impl Scenario {
    fn read(test: &str) -> Self {
        let text = fs::read_to_string(folder().join(file_name(test))).unwrap();
        serde_yaml::from_str(&text).unwrap()
    }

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
        report.assert_code(match self.errors.is_empty() {
            true => i32::from(!self.resources.is_empty()),
            false => 2,
        });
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
            assert_eq!(at("old"), Some(&expected.old));
            assert_eq!(at("new"), Some(&expected.new));
        }
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let origins: BTreeMap<String, String> = report
            .fields()
            .map(|field| (text(&field["pointer"]), text(&field["origin"])))
            .collect();
        if let Some(pointers) = &mut self.pointers {
            pointers.sort();
            assert_eq!(Vec::from_iter(origins.keys().cloned()), *pointers);
        }
        if let Some(expected) = &self.origins {
            assert_eq!(origins, *expected);
        }
    }
}
