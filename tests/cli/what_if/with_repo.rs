//! `--with-repo`.

use super::{template_of, write_chart};
use crate::support::{REPO_URL, Repo, Sandbox, application, assert_contains, config_map};

const CHARTS_URL: &str = "https://git.example.test/org/charts.git";
const BOTH: [&str; 3] = ["--no-cluster", "--with-repo", "../charts"];

fn charts(sandbox: &Sandbox) -> Repo {
    let repo = Repo::init(sandbox.path("charts"));
    repo.git(&["remote", "add", "origin", CHARTS_URL]);
    repo
}

/// Its chart is in one repository, and its values in the other.
fn split_app(name: &str) -> String {
    let app = application(name, "");
    let (head, _) = app.split_once("  source:").unwrap();
    format!(
        "{head}  sources:\n  - {{repoURL: '{CHARTS_URL}', targetRevision: HEAD, path: {name}, helm: {{valueFiles: [$values/{name}/values.yaml]}}}}\n  \
         - {{repoURL: '{REPO_URL}', targetRevision: HEAD, ref: values}}\n"
    )
}

#[test]
fn a_chart_and_its_values_change_together_committed_or_not() {
    let sandbox = Sandbox::new();
    let (charts, apps) = (charts(&sandbox), split_app("web") + &split_app("api"));
    sandbox.argocd().store(&apps);
    for name in ["web", "api"] {
        write_chart(&charts, name, &template_of(".Values.old"));
        sandbox
            .repo
            .write(&format!("{name}/values.yaml"), "old: before");
    }
    charts.write("api/values.yaml", "").commit().branch("topic");
    sandbox.repo.write("apps.yaml", apps).commit();
    write_chart(&charts, "web", &template_of(".Values.new")).commit();
    sandbox.repo.write("web/values.yaml", "new: after");
    for args in [&BOTH[..], &BOTH[1..]] {
        let report = sandbox.report(args);
        assert_eq!((report.app_names(), report.gaps()), (vec!["web"], vec![]));
        let value = &report.resource("ConfigMap/web")["changes"][0];
        assert_eq!([&value["old"], &value["new"]], ["before", "after"]);
        let reasons = ["web/values.yaml", "../charts/web/templates/all.yaml"];
        assert_eq!(report.app("web")["reasons"], serde_json::json!(reasons));
    }
    write_chart(&charts, "api", &template_of("2"));
    assert_eq!(sandbox.report(&BOTH).changes().len(), 2);
}

#[test]
fn parents_sets_and_files_in_the_other_checkout_yield_apps() {
    let sandbox = Sandbox::new();
    let charts = charts(&sandbox);
    let set = format!(
        "---\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: teams}}\nspec:\n  \
         generators: [{{git: {{repoURL: '{CHARTS_URL}', revision: HEAD, directories: [{{path: 'teams/*'}}]}}}}]\n  \
         template:\n    metadata: {{name: '{{{{path.basename}}}}'}}\n    spec:\n      project: default\n      \
         destination: {{server: 'https://kubernetes.default.svc', namespace: default}}\n      \
         source: {{repoURL: '{CHARTS_URL}', targetRevision: HEAD, path: '{{{{path}}}}'}}\n"
    );
    let root = application("root", "apps").replace(REPO_URL, CHARTS_URL);
    (sandbox.repo.write("apps.yaml", set + &root))
        .write("one/cm.yaml", config_map("one", "1"))
        .write("two/cm.yaml", config_map("two", "1"))
        .commit();
    (charts.write("apps/child.yaml", application("child", "one")))
        .write("teams/a/cm.yaml", config_map("a", "1"))
        .commit()
        .write("apps/child.yaml", application("child", "two"))
        .write("teams/b/cm.yaml", config_map("b", "1"))
        .write("by-hand.yaml", application("by-hand", "one"));
    let report = sandbox.report(&BOTH);
    let mut names = report.app_names();
    names.sort_unstable();
    assert_eq!(names, ["b", "by-hand", "child", "root", "teams"]);
    assert_eq!(report.app("child")["parent"]["name"], "root");
    assert_contains(report.finding("unmanaged"), "../charts/by-hand.yaml");
}

#[test]
fn a_remote_base_in_the_other_checkout_reaches_its_overlay() {
    let sandbox = Sandbox::new();
    let charts = charts(&sandbox);
    (sandbox.repo.write("app.yaml", application("web", "web")))
        .write(
            "web/kustomization.yaml",
            format!("resources: ['{CHARTS_URL}//base?ref=main']"),
        )
        .commit();
    (charts.write("base/kustomization.yaml", "resources: [cm.yaml]"))
        .write("base/cm.yaml", config_map("web", "1"))
        .commit()
        .write("base/cm.yaml", config_map("web", "2"));
    let report = sandbox.report(&BOTH);
    assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
    assert_eq!(report.gaps(), [""; 0]);
}

#[test]
fn a_folder_that_adds_nothing_is_an_error_or_a_gap() {
    let sandbox = Sandbox::new();
    (sandbox.repo.write("app.yaml", application("web", "web")))
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.write("plain/file", "");
    let run = |folder| sandbox.run(&["--no-cluster", "--with-repo", folder]);
    for folder in ["../plain", "../absent"] {
        run(folder).assert_fails_with(&[&format!("--with-repo {folder}"), "git checkout"]);
    }
    run("web").assert_fails_with(&["already part of the preview"]);

    let charts = charts(&sandbox);
    charts.write("cm.yaml", config_map("it", "1")).commit();
    assert_contains(
        &sandbox.report(&BOTH).assert_code(0).warnings(),
        "../charts has no change",
    );
    charts.write("cm.yaml", config_map("it", "2"));
    assert_eq!(
        sandbox.report(&BOTH).assert_code(2).gaps(),
        ["unknown-repository"]
    );
}

#[test]
fn an_unknown_option_may_read_a_file_of_the_other_checkout() {
    let sandbox = Sandbox::new();
    let charts = charts(&sandbox);
    let app = application("web", "web").replace(REPO_URL, CHARTS_URL);
    let app = app + "    future: {file: extra.cue}\n";
    sandbox.repo.write("apps.yaml", app).commit();
    (charts.write("web/cm.yaml", config_map("web", "1")))
        .write("web/extra.cue", "a: 1")
        .commit()
        .write("web/extra.cue", "a: 2");
    assert_eq!(sandbox.report(&BOTH).gaps(), ["unknown-option"]);
}
