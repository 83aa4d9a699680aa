//! What the report says when it cannot tell, and what a failure costs.

use super::{edited_web, parent, tracked};
use crate::support::{REPO_URL, Sandbox, application, assert_contains, assert_lacks, config_map};

const CLAIM: &str = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}\n";
const BROKEN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {\n";

/// `root` is a chart that fails, so its children are unknown. Nothing is edited yet.
fn broken_root() -> Sandbox {
    let sandbox = edited_web();
    let repo = sandbox
        .repo
        .write("root.yaml", parent("root", "root", "argocd"));
    repo.write(
        "root/Chart.yaml",
        "apiVersion: v2\nname: root\nversion: 0.1.0\n",
    )
    .write(
        "root/templates/app.yaml",
        application("{{ fail `no` }}", "api"),
    )
    .write("api/cm.yaml", config_map("api", "1"))
    .commit();
    sandbox
}

#[test]
fn a_gap_without_differences_fails_every_command_unless_it_is_allowed() {
    let sandbox = broken_root();
    sandbox.repo.write("api/cm.yaml", config_map("api", "2"));
    for command in [&[][..], &["affected"]] {
        let run = |args: &[&str]| {
            sandbox
                .command(command)
                .args(["--no-cluster"])
                .args(args)
                .report()
        };
        let report = run(&[]);
        assert_eq!(report.assert_code(2).gaps(), ["parent-failed"]);
        assert_eq!(report.json["complete"], false);
        assert_eq!(report.json["gaps"][0]["applications"][0], "argocd/root");
        assert_eq!(
            run(&["--allow-incomplete"]).assert_code(0).gaps(),
            ["parent-failed"]
        );
        run(&["--fail-on", "incomplete", "--allow-incomplete"]).assert_code(3);
    }
    sandbox
        .run(&["--no-cluster", "--exit-code=false"])
        .assert_code(2);
    sandbox
        .repo
        .write(".argocd-diff.yaml", "allow-incomplete: true\n");
    sandbox
        .run(&["--no-cluster", "--config", ".argocd-diff.yaml"])
        .assert_code(0);
}

#[test]
fn every_format_shows_a_gap_and_never_says_no_changes() {
    let sandbox = broken_root();
    sandbox.repo.write("api/cm.yaml", config_map("api", "2"));
    for format in ["fields", "unified", "summary", "markdown", "html"] {
        let output = sandbox.run(&["--no-cluster", "-o", format, "--allow-incomplete"]);
        assert_contains(&output.stdout, "may be missing");
        assert_contains(&output.stdout, "Incomplete");
        assert_lacks(&output.stdout, "No changes");
    }
}

#[test]
fn differences_beat_a_gap_and_a_readme_has_none() {
    let sandbox = broken_root();
    sandbox
        .repo
        .write("README.md", "Words")
        .write(".github/workflows/ci.yaml", "on: push");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        (report.assert_code(0).warnings(), &report.json["complete"]),
        (String::new(), &true.into())
    );

    sandbox.repo.write("web/cm.yaml", config_map("web", "3"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(1).gaps(),
        ["parent-failed"]
    );
    sandbox
        .run(&["--no-cluster", "--exit-code=false"])
        .assert_code(0);
    sandbox
        .run(&["--no-cluster", "--fail-on", "incomplete"])
        .assert_code(3);
    assert_eq!(sandbox.report(&["--no-cluster", "web"]).gaps(), [""; 0]);
}

#[test]
fn affected_and_the_log_say_what_became_of_each_file() {
    let sandbox = edited_web();
    sandbox.repo.write("README.md", "Words");
    let files = &sandbox.report(&["affected", "--no-cluster"]).json["files"];
    let expected = serde_json::json!([
        {"path": "README.md", "status": "unread", "applications": []},
        {"path": "web/cm.yaml", "status": "reached", "applications": ["argocd/web"]},
    ]);
    assert_eq!(*files, expected);
    assert_contains(
        &sandbox.run(&["affected", "--no-cluster"]).stderr,
        "README.md is read by no app",
    );
    assert_contains(
        &sandbox.run(&["--no-cluster", "-v"]).stderr,
        "web/cm.yaml reaches argocd/web",
    );

    let sandbox = broken_root();
    sandbox.repo.write("api/cm.yaml", config_map("api", "2"));
    assert_eq!(
        sandbox.report(&["affected", "--no-cluster"]).json["files"][0]["status"],
        "unknown"
    );
}

#[test]
fn an_app_file_that_breaks_is_no_removal_though_it_holds_placeholders() {
    let sandbox = edited_web();
    let with_alert = application("web", "web")
        + "  info:\n  - name: alert\n    value: |\n      down on {{ $labels.pod }}\n";
    sandbox.repo.write("apps/web.yaml", &with_alert).commit();
    let broken = with_alert.replace("path: web", "path: [web");
    sandbox.repo.write("apps/web.yaml", &broken);
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(2).failed(), ["web"]);
    assert_eq!(report.changes(), [""; 0]);

    sandbox
        .repo
        .write("apps/web.yaml", &with_alert)
        .write("apps/new.yaml", broken.replace("name: web", "name: new"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(2).gaps(),
        ["broken-app-file"]
    );
}

#[test]
fn a_base_that_cannot_be_fetched_fails_but_one_that_is_broken_in_git_does_not() {
    let sandbox = edited_web();
    let elsewhere = application("web", "web").replace(REPO_URL, "https://127.0.0.1:1/old.git");
    sandbox
        .repo
        .write("apps/web.yaml", elsewhere)
        .commit()
        .write("apps/web.yaml", application("web", "web"));
    let report = sandbox.report(&[
        "--no-cluster",
        "--fail-on",
        "data-loss",
        "--exit-code=false",
    ]);
    assert_eq!(
        report.assert_code(2).app("web")["errors"][0]["side"],
        "base"
    );

    sandbox
        .repo
        .write("web/cm.yaml", format!("{BROKEN}{CLAIM}"))
        .commit()
        .write("web/cm.yaml", config_map("web", "1"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_contains(
        report.assert_code(1).finding("base-broken"),
        "deletions cannot be seen",
    );
}

#[test]
fn a_source_that_breaks_is_left_out_of_both_sides() {
    let sandbox = edited_web();
    let two = format!(
        "  sources: [{{repoURL: '{REPO_URL}', path: db}}, {{repoURL: '{REPO_URL}', path: web}}]\n"
    );
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web") + &two)
        .write("db/claim.yaml", CLAIM)
        .commit();
    sandbox
        .repo
        .write("db/broken.yaml", BROKEN)
        .write("web/cm.yaml", config_map("web", "3"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.assert_code(2).changes(),
        ["web: modified ConfigMap/web"]
    );
    assert_contains(&report.errors(), "db/broken.yaml");
    assert_eq!(report.findings(), [""; 0]);
}

#[test]
fn both_apps_of_one_name_in_one_file_are_previewed() {
    let sandbox = edited_web();
    let apps = sandbox.write(
        "apps.yaml",
        application("web", "web") + &application("web", "api"),
    );
    let report = sandbox.report(&["--no-cluster", "--apps", &apps]);
    assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
    assert_contains(&report.warnings(), "more than once");
}

#[test]
fn a_plugin_that_cannot_run_may_read_what_no_other_app_does() {
    let sandbox = edited_web();
    sandbox
        .repo
        .write(
            "apps/cue.yaml",
            application("cue", "cue") + "    plugin: {name: cue}\n",
        )
        .write("cue/main.cue", "a: 1")
        .commit();
    let run = || sandbox.report(&["--no-cluster"]);
    sandbox
        .repo
        .write("cue/README.md", "Words")
        .write("LICENSE", "Words")
        .write(".vscode/settings.json", "{}");
    assert_eq!(run().assert_code(0).warnings(), "");
    sandbox.repo.write("web/cm.yaml", config_map("web", "3"));
    assert_eq!(run().assert_code(1).gaps(), [""; 0]);
    sandbox.repo.commit().write("lib/shared.cue", "b: 2");
    assert_eq!(run().assert_code(2).gaps(), ["plugin-not-run"]);
    sandbox.repo.commit().write("cue/main.cue", "a: 2");
    assert_eq!(run().assert_code(2).failed(), ["cue"]);
}

#[test]
fn an_edit_to_what_makes_a_cluster_secret_is_a_gap_and_a_banner_is_not() {
    let sandbox = edited_web();
    let settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}, data: {ui.bannercontent: Hello}}";
    sandbox.repo.commit().write("install/cm.yaml", settings);
    sandbox.report(&["--no-cluster"]).assert_code(0);
    let sealed = "apiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\nmetadata: {name: east}\n\
                  spec: {template: {metadata: {labels: {argocd.argoproj.io/secret-type: cluster}}}}\n";
    sandbox.repo.write("install/east.yaml", sealed);
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(2).gaps(),
        ["cluster-edited"]
    );
}

#[test]
fn against_the_cluster_a_named_app_is_compared_with_its_own_spec() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let web = application("web", "web").replace(
        "namespace: default",
        &format!("namespace: {}", argocd.namespace),
    );
    let paused = tracked(&web, "web", "root") + "  revisionHistoryLimit: 1\n";
    argocd
        .store(&parent("root", "apps", "$ARGOCD"))
        .store(&paused);
    let in_git = web + "  revisionHistoryLimit: 5\n";
    sandbox
        .repo
        .write("apps/web.yaml", in_git)
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();

    let output = sandbox.run(&["--live"]);
    assert_contains(&output.assert_code(0).stdout, "Nothing was compared");
    let report = sandbox.report(&["--live", "web"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["web: added ConfigMap/web"]
    );
    let change = &report.app("web")["specChanges"][0];
    assert_eq!(
        [&change["pointer"], &change["origin"]],
        ["/spec/revisionHistoryLimit", "drift"]
    );
    assert_eq!(
        sandbox
            .report(&["root", "--all", "--no-recursive"])
            .app_names(),
        ["root"]
    );
}

#[test]
fn what_may_not_be_read_is_not_taken_to_be_absent() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    let project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: team}, \
                   spec: {destinations: [{server: '*', namespace: '*'}]}}";
    argocd
        .store(project)
        .store(&application("web", "web").replace("project: default", "project: team"));
    assert_contains(sandbox.report(&[]).finding("project-denied"), "gitops");
    let user = argocd.server.new_user();
    user.grant(
        Some(&argocd.namespace),
        "[{apiGroups: [argoproj.io], resources: ['*'], verbs: [list]}]",
    );
    sandbox.add_context("user", &user);
    assert_eq!(sandbox.report(&["--context", "user"]).findings(), [""; 0]);

    let set = "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {generators: [], template: {}}}";
    let output = sandbox.run(&[
        "generate",
        &sandbox.write("set.yaml", set),
        "--context",
        "user",
    ]);
    assert_contains(
        &output.assert_code(0).stderr,
        "default settings are assumed",
    );
}

#[test]
fn a_readme_does_not_answer_for_an_app_that_is_broken_already() {
    let sandbox = edited_web();
    (sandbox.repo)
        .write(
            "web/kustomization.yaml",
            "namesapce: web\nresources: [cm.yaml]\n",
        )
        .commit()
        .write("README.md", "words");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(0).warnings(), "");

    sandbox.repo.write("web/cm.yaml", config_map("web", "3"));
    sandbox.report(&["--no-cluster"]).assert_code(2);
}
