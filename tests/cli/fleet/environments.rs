//! `environments`, `--env` and `--fail-on env:NAME`.

use serde_json::json;

use super::{statuses, text};
use crate::output::schema::assert_valid;
use crate::support::{
    ApiServer, ArgoCd, Report, Sandbox, application, assert_contains, assert_lacks, config_map,
};

const CONFIG: &str = ".argocd-diff.yaml";
const FROM_FILES: &str = "
no-cluster: true
environments:
  - {name: production, apps: [roots/production]}
  - {name: staging, apps: [roots/staging]}
";

/// Each environment has the app `shared`, and a `web` with a folder of its own.
fn fleet(config: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["production", "staging"] {
        let apps = application("shared", "shared") + &application("web", &format!("web/{name}"));
        (sandbox.repo)
            .write(&format!("roots/{name}/apps.yaml"), apps)
            .write(&format!("web/{name}/config.yaml"), config_map("web", "1"));
    }
    (sandbox.repo)
        .write("shared/config.yaml", config_map("shared", "1"))
        .write(CONFIG, config)
        .commit();
    sandbox
}

fn edit(sandbox: &Sandbox, folder: &str) {
    let name = folder.split('/').next().unwrap();
    (sandbox.repo).write(&format!("{folder}/config.yaml"), config_map(name, "2"));
}

fn environments(report: &Report) -> Vec<String> {
    let all = report.json["environments"].as_array().unwrap().iter();
    all.map(|it| format!("{}: {}", text(&it["name"]), text(&it["status"])))
        .collect()
}

#[test]
fn one_run_previews_all_in_the_files_order() {
    let sandbox = fleet(FROM_FILES);
    edit(&sandbox, "shared");
    edit(&sandbox, "web/staging");
    let report = sandbox.report(&[]);
    report.assert_code(1);
    assert_eq!(
        statuses(&report),
        [
            "production/shared: modified",
            "staging/shared: modified",
            "staging/web: modified"
        ]
    );
    assert_eq!(report.json["summary"]["applications"]["known"], 4);
    assert_eq!(report.warnings(), "");
    assert_eq!(report.findings(), [""; 0]);
    let printed = sandbox.run(&[]).stdout;
    assert_eq!(printed.matches("ConfigMap default/shared").count(), 1);

    let picked = sandbox.report(&["--env", "production"]);
    assert_eq!(statuses(&picked), ["production/shared: modified"]);
    let alone = sandbox.report(&["--apps", "roots/staging"]);
    assert_eq!(statuses(&alone), ["-/shared: modified", "-/web: modified"]);
}

#[test]
fn the_gate_is_met_only_by_its_own_environment() {
    let sandbox = fleet(FROM_FILES);
    let gate = ["--fail-on", "env:production"];
    sandbox.run(&gate).assert_code(0);
    edit(&sandbox, "web/staging");
    let report = sandbox.report(&gate);
    report.assert_code(1);
    assert_eq!(
        environments(&report),
        ["production: unchanged", "staging: changed"]
    );
    sandbox
        .command(&["affected"])
        .args(gate)
        .run()
        .assert_code(0);
    edit(&sandbox, "web/production");
    sandbox.run(&gate).assert_code(3);
    sandbox
        .command(&["affected"])
        .args(gate)
        .run()
        .assert_code(3);

    let idle = sandbox.command(&["--env", "staging"]).args(gate).run();
    assert_contains(&idle.assert_code(2).stderr, "add --env production");
    let mistyped = sandbox.run(&["--fail-on", "env:prodution"]);
    assert_contains(
        &mistyped.assert_code(2).stderr,
        "did you mean `production`?",
    );
}

#[test]
fn a_branch_cannot_take_its_environment_off_the_list() {
    let sandbox = fleet(&format!("{FROM_FILES}fail-on: [env:production]"));
    edit(&sandbox, "web/production");
    (sandbox.repo).write(CONFIG, "environments: [{name: staging, no-cluster: true}]");
    let report = sandbox.report(&[]);
    report.assert_code(3);
    assert_eq!(
        report
            .warnings()
            .matches("the base's settings were used")
            .count(),
        1
    );
    sandbox.run(&["--env", "staging"]).assert_code(0);
}

#[test]
fn a_new_app_of_one_environment_is_not_anothers() {
    let sandbox = fleet(FROM_FILES);
    (sandbox.repo).write("roots/staging/new.yaml", application("new", "web/staging"));
    let report = sandbox.report(&["--fail-on", "env:production"]);
    report.assert_code(1);
    assert_eq!(statuses(&report), ["staging/new: added"]);
    sandbox.run(&["--env", "production"]).assert_code(0);
}

#[test]
fn a_file_that_another_environment_reads_is_not_unread() {
    let sandbox = fleet(FROM_FILES);
    (sandbox.repo)
        .write("common/a.yaml", config_map("a", "1"))
        .write("common/kustomization.yaml", "resources: [a.yaml]")
        .write(
            "web/staging/kustomization.yaml",
            "resources: [../../common]",
        )
        .commit()
        .write("common/b.yaml", config_map("b", "1"))
        .write(
            "web/production/kustomization.yaml",
            "resources: [config.yaml, ../../common/b.yaml]",
        );
    let loose = ["--kustomize-load-restrictor", "LoadRestrictionsNone"];
    let report = sandbox.report(&loose);
    assert_eq!(report.changes(), ["web: added ConfigMap/b"]);
    assert_eq!(report.findings(), [""; 0]);
}

#[test]
fn a_name_need_only_be_in_one_environment() {
    let sandbox = fleet(FROM_FILES);
    (sandbox.repo)
        .write("roots/staging/canary.yaml", application("canary", "shared"))
        .commit();
    edit(&sandbox, "shared");
    let report = sandbox.report(&["canary"]);
    assert_eq!(
        statuses(report.assert_code(1)),
        ["staging/canary: modified"]
    );
    let mistyped = sandbox.run(&["canry"]);
    assert_contains(&mistyped.assert_code(2).stderr, "did you mean `canary`?");
}

/// `production` is a running Argo CD, and `staging` comes from files.
fn with_a_cluster(more: &str) -> (Sandbox, ArgoCd) {
    let argocd = ArgoCd::in_new_namespace(ApiServer::shared());
    argocd.store(&(application("shared", "shared") + &application("web", "web/production")));
    let sandbox = fleet(&format!(
        "environments:
  - {{name: production, context: prod, argocd-namespace: {}}}
  - {{name: staging, no-cluster: true, apps: [roots/staging]}}
{more}",
        argocd.namespace
    ));
    sandbox.add_context("prod", &argocd.admin);
    (sandbox, argocd)
}

#[test]
fn one_that_cannot_be_reached_fails_by_itself() {
    let (sandbox, _argocd) = with_a_cluster("  - {name: edge, context: gone}");
    edit(&sandbox, "web/production");
    let report = sandbox.report(&["--exit-code=false", "--allow-incomplete"]);
    report.assert_code(2);
    assert_eq!(
        environments(&report),
        ["production: changed", "staging: unchanged", "edge: failed"]
    );
    assert_eq!(statuses(&report), ["production/web: modified"]);
    assert_eq!(report.json["complete"], false);
    assert_valid(&report.json);
    assert_eq!(report.gaps(), ["environment-failed"]);
    assert_contains(&report.warnings(), "edge: could not be previewed");
    sandbox.run(&["--fail-on", "env:edge"]).assert_code(3);
    sandbox.run(&["affected"]).assert_code(2);
    sandbox.run(&["render"]).assert_code(2);

    let doctor = sandbox.run(&["doctor"]);
    doctor.assert_code(2);
    for title in ["Cluster (production)", "Apps (staging)", "Cluster (edge)"] {
        assert_contains(&doctor.stdout, title);
    }
    assert_eq!(doctor.stdout.matches("Repository").count(), 1);
}

#[test]
fn an_edit_to_another_environments_namesake_leaves_the_cluster_unchanged() {
    let (sandbox, _argocd) = with_a_cluster("");
    let apps = sandbox.read("repo/roots/staging/apps.yaml");
    let web = apps.rfind("namespace: default").unwrap();
    let apps = format!(
        "{}{}",
        &apps[..web],
        apps[web..].replace("default", "other")
    );
    sandbox.repo.write("roots/staging/apps.yaml", apps);
    let report = sandbox.report(&["--fail-on", "env:production"]);
    assert_eq!(statuses(report.assert_code(1)), ["staging/web: modified"]);
}

#[test]
fn an_environment_of_files_never_borrows_the_current_context() {
    let (sandbox, _argocd) = with_a_cluster("");
    for mode in ["--live", "--drift"] {
        let report = sandbox.report(&[mode]);
        let staging = &report.assert_code(2).json["environments"][1];
        assert_eq!(
            staging["error"]["message"],
            "it has no cluster to compare with"
        );
    }
}

#[test]
fn each_has_its_own_settings() {
    let sandbox = fleet(&FROM_FILES.replace(
        "name: staging,",
        "name: staging, ignore: ['ConfigMap:data.value'],",
    ));
    edit(&sandbox, "shared");
    assert_eq!(
        statuses(&sandbox.report(&[])),
        ["production/shared: modified", "staging/shared: unchanged"]
    );
}

#[test]
fn they_share_their_renders_even_without_the_cache() {
    let sandbox = fleet(FROM_FILES);
    let (real, log) = (
        crate::support::tools::path("kustomize"),
        sandbox.write("log", ""),
    );
    let wrapper = format!("echo \"$1\" >>'{log}'; exec '{}' \"$@\"", real.display());
    sandbox.script("kustomize", &wrapper);
    (sandbox.repo)
        .write("shared/kustomization.yaml", "resources: [config.yaml]")
        .commit();
    edit(&sandbox, "shared");
    assert_eq!(sandbox.report(&["--no-cache"]).changes().len(), 2);
    assert_eq!(sandbox.read("log").matches("build").count(), 2);
}

#[test]
fn one_environments_secret_is_masked_in_another() {
    let sandbox = fleet(FROM_FILES);
    let value = "k8Zq3vX9mT2wLp7R";
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"key": value}});
    (sandbox.repo)
        .write("web/staging/secret.yaml", secret.to_string())
        .write("web/production/config.yaml", config_map("web", value));
    for args in [&["-o", "json"][..], &["render"]] {
        let output = sandbox.run(args).stdout;
        assert_contains(&output, "ConfigMap");
        assert_lacks(&output, value);
    }
}

#[test]
fn lists_and_folders_name_the_environment() {
    let sandbox = fleet(FROM_FILES);
    edit(&sandbox, "shared");
    edit(&sandbox, "web/staging");
    let listed = sandbox.run(&["affected"]);
    assert_contains(&listed.stdout, "argocd/shared (production)\n");
    assert_contains(&listed.stdout, "argocd/web (staging)\n");
    assert_lacks(&listed.stderr, "web/staging");
    sandbox
        .run(&["render", "--output-dir", "../out"])
        .assert_code(0);
    for (name, value) in [("production", "1"), ("staging", "2")] {
        let written = sandbox.read(&format!("out/{name}/argocd/web/configmap_default_web.yaml"));
        assert_eq!(
            crate::support::manifests::documents(&written)[0]["data"]["value"],
            value
        );
    }
}

#[test]
fn a_bad_list_is_refused_with_its_place() {
    let sandbox = fleet("");
    for (config, expected) in [
        (
            "environments: {production: {}}",
            "environments: it is not a list",
        ),
        ("environments: [production]", "entry 1 is not a map"),
        ("environments: [{context: a}]", "entry 1 has no `name`"),
        (
            "environments: [{name: ../up}]",
            "cannot be an environment's name",
        ),
        ("environments: [{name: a}, {name: a}]", "two are named `a`"),
        (
            "environments: [{name: a, contxt: b}]",
            "did you mean `context`?",
        ),
        (
            "environments: [{name: a, helm: ./x}]",
            "a: `helm` is not allowed",
        ),
        (
            "environments: [{name: a, context: b, no-cluster: true}]",
            "both",
        ),
        (
            "environments: [{name: a}]\nfail-on: env:b",
            "no environment `b`",
        ),
        ("context: a", "only in an environment"),
    ] {
        let path = sandbox.write("config.yaml", config);
        assert_contains(
            &sandbox.run(&["--config", &path]).assert_code(2).stderr,
            expected,
        );
    }
    let none = sandbox.run(&["--env", "production"]);
    assert_contains(&none.assert_code(2).stderr, "list `environments` in");
}
