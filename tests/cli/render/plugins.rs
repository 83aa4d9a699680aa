//! Config management plugins and Kustomize's own, and the permission that both need.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::Project;
use crate::support::{Sandbox, application, assert_contains, config_map};

/// A definition whose `generate` is a shell script. `more` holds further fields of its spec.
fn definition(name: &str, script: &str, more: serde_json::Value) -> String {
    let mut spec = json!({"generate": {"command": ["sh", "-c"], "args": [script]}});
    json_patch::merge(&mut spec, &more);
    json!({"kind": "ConfigManagementPlugin", "metadata": {"name": name}, "spec": spec}).to_string()
}

fn write_executable(project: &Project, path: &str, script: &str) {
    project.repo.write(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(
        project.repo.root().join(path),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
}

#[test]
fn a_plugin_gets_argocds_environment_in_a_copy_of_the_repository() {
    let project = Project::new();
    let script = r#"
        printf 'kind: ConfigMap\napiVersion: v1\nmetadata: {name: web}\ndata:\n'
        echo "  files: $(cat made ../shared | xargs) $([ -x tool ] || echo plain)"
        env | sed -En "s/^(PARAM_[^=]*|KUBE_[^=]*|ARGOCD_ENV_[^=]*|ARGOCD_APP_(NAME|SOURCE_PATH|PARAMETERS))=(.*)/  \1: '\3'/p""#;
    let init = json!({"version": "v1", "init": {"command": ["sh", "-c", "echo init | tee made"]}});
    let plugin = project.write("plugin.yaml", definition("env", script, init));
    let source = "
        path: web
        plugin:
          name: env-v1
          env: [{name: A, value: '$ARGOCD_APP_NAMESPACE $KUBE_VERSION $HOME.'}]
          parameters: [{name: a-b, string: x}, {name: m, map: {k.1: y}}, {name: l, array: [z]}]";
    write_executable(&project, "web/tool", "");
    project
        .files(&[("shared", "shared")])
        .app("web", source)
        .commit();
    let args = [
        "--plugin",
        &plugin,
        "--kube-version=v1.30.2+k3s",
        "--api-versions=a/v1",
        "--api-versions=b/v1",
    ];
    let expected = json!({
        "files": "init shared plain",
        "ARGOCD_APP_NAME": "web",
        "ARGOCD_APP_SOURCE_PATH": "web",
        "ARGOCD_APP_PARAMETERS": r#"[{"name":"a-b","string":"x"},{"map":{"k.1":"y"},"name":"m"},{"array":["z"],"name":"l"}]"#,
        "ARGOCD_ENV_A": "demo 1.30.2 .",
        "KUBE_VERSION": "1.30.2",
        "KUBE_API_VERSIONS": "a/v1,b/v1",
        "PARAM_A_B": "x",
        "PARAM_M_K_1": "y",
        "PARAM_L_0": "z",
    });
    assert_eq!(project.render("web", &args)[0]["data"], expected);
    assert_eq!(project.repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_plugin_that_preserves_file_modes_can_run_a_script_in_the_repository() {
    let project = Project::new();
    let keeping = definition("run", "./tool", json!({"preserveFileMode": true}));
    let plugin = project.write("plugin.yaml", keeping);
    write_executable(
        &project,
        "web/tool",
        &format!("echo \"{}\"", config_map("web", "1")),
    );
    project
        .app("web", "{path: web, plugin: {name: run}}")
        .commit();
    assert_eq!(
        project.render("web", &["--plugin", &plugin])[0]["data"]["value"],
        "1"
    );
}

#[test]
fn the_first_plugin_whose_rule_matches_claims_an_app_of_no_fixed_type() {
    let project = Project::new();
    let rules = [
        (
            "c",
            json!({"find": {"command": ["find", ".", "-name", "*.c"]}}),
        ),
        ("b", json!({"find": {"glob": "**/*.b"}})),
        ("a", json!({"fileName": "./*.a", "find": {"glob": "*"}})),
    ];
    let flags = rules.map(|(name, rule)| {
        let script = format!("echo \"{}\"", config_map(name, ""));
        format!(
            "--plugin={}",
            project.write(name, definition(name, &script, json!({"discover": rule})))
        )
    });
    project.files(&[("README.md", "")]).commit();
    project.files(&[
        ("ab/x.a", ""),
        ("ab/x.b", ""),
        ("b/deep/x.b", ""),
        ("c/x.c", ""),
    ]);
    project.files(&[("none/cm.yaml", &config_map("native", ""))]);
    for name in ["ab", "b", "c", "none"] {
        project.app(name, &format!("path: {name}"));
    }
    project
        .app("named", "{path: ab, plugin: {name: b}}")
        .app("mismatch", "{path: c, plugin: {name: a}}");
    let report = project.tool(&[]).args(flags).report();
    let expected = [
        "ab: added ConfigMap/a",
        "b: added ConfigMap/b",
        "c: added ConfigMap/c",
        "named: added ConfigMap/b",
        "none: added ConfigMap/native",
    ];
    assert_eq!(report.changes(), expected);
    project.assert_failures(
        &report,
        &[("mismatch", "rule of the plugin a does not match")],
    );
}

#[test]
fn a_plugin_from_the_cluster_runs_only_with_permission() {
    let sandbox = Sandbox::new();
    let ran = sandbox.path("ran");
    let script = format!("touch {}; cat ../shared.txt own.txt", ran.display());
    let argocd = sandbox.argocd();
    argocd.store_config_map(
        "cmp",
        &[("plugin.yaml", &definition("cat", &script, json!({})))],
    );
    argocd.store(&(application("web", "web") + "    plugin: {name: cat}\n"));
    sandbox
        .repo
        .write("shared.txt", config_map("shared", "1"))
        .write("web/own.txt", "")
        .commit();

    sandbox.repo.write("shared.txt", config_map("shared", "2"));
    assert_contains(
        &sandbox.report(&[]).assert_code(2).warnings(),
        "the plugin cat",
    );
    sandbox.repo.write("web/own.txt", "# edited");
    let errors = sandbox.report(&[]).assert_code(2).errors();
    assert_contains(&errors, "cat ../shared.txt own.txt");
    assert_contains(&errors, "--allow-exec");
    assert!(!ran.exists());

    assert_eq!(
        sandbox.report(&["--allow-exec"]).changes(),
        ["web: modified ConfigMap/shared"]
    );
}

#[test]
fn at_a_terminal_the_commands_are_shown_and_a_yes_runs_them() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store_config_map(
        "cmp",
        &[("plugin.yaml", &definition("cat", "cat own.txt", json!({})))],
    );
    argocd.store(&(application("web", "web") + "    plugin: {name: cat}\n"));
    sandbox
        .repo
        .write("web/own.txt", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/own.txt", config_map("web", "2"));
    for (answer, code) in [("n", 2), ("y", 1)] {
        let mut terminal = sandbox.command(&["--no-pager"]).in_terminal(100, 60);
        terminal
            .expect("sh -c 'cat own.txt'")
            .expect("Run the plugin cat?")
            .send(answer);
        assert_eq!(terminal.finish().code, Some(code));
    }
}

#[test]
fn a_failing_plugin_is_quoted() {
    let project = Project::new();
    let plugin = project.write(
        "plugin.yaml",
        definition("bad", "echo no luck in $(pwd)/x >&2; exit 1", json!({})),
    );
    project
        .files(&[("web/x", "")])
        .app("web", "{path: web, plugin: {name: bad}}")
        .commit();
    project.assert_failures(
        &project.preview(&["--all", "--plugin", &plugin]),
        &[("web", "no luck in web/x")],
    );
}

#[test]
fn kustomize_runs_programs_only_with_permission_and_other_apps_need_none() {
    let project = Project::new();
    let ran = project.path("ran");
    let generator = "
        apiVersion: example.test/v1
        kind: Script
        metadata: {name: s, annotations: {config.kubernetes.io/function: 'exec: {path: ./generate}'}}";
    project.config(json!({"kustomize.buildOptions": "--enable-alpha-plugins --enable-exec"}));
    write_executable(
        &project,
        "exec/generate",
        &format!("touch {}; cat ../shared/cm.yaml", ran.display()),
    );
    project.files(&[
        ("exec/kustomization.yaml", "generators: [generator.yaml]"),
        ("exec/generator.yaml", generator),
        ("shared/kustomization.yaml", "resources: [cm.yaml]"),
        ("shared/cm.yaml", &config_map("web", "1")),
    ]);
    project
        .app("exec", "path: exec")
        .app("plain", "path: shared")
        .commit();
    project.files(&[("shared/cm.yaml", &config_map("web", "2"))]);

    let report = project.preview(&[]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["plain: modified ConfigMap/web"]
    );
    project.assert_failures(
        &project.preview(&["--all"]),
        &[("exec", "exec: {path: ./generate}")],
    );
    assert!(!ran.exists());

    let changes = project.preview(&["--allow-exec"]).changes();
    assert_eq!(
        changes,
        [
            "exec: modified ConfigMap/web",
            "plain: modified ConfigMap/web"
        ]
    );
}

#[test]
fn a_helm_command_and_unchecked_plugin_paths_need_permission_too() {
    let project = Project::new();
    let ran = project.path("ran");
    let helm = project.script(
        "own-helm",
        &format!("touch {}; exec helm \"$@\"", ran.display()),
    );
    project
        .config(json!({"kustomize.buildOptions": format!("--enable-helm --helm-command {helm}")}));
    project
        .chart("chart/charts/db", &config_map("db", "1"))
        .files(&[
            ("chart/charts/db/values.yaml", ""),
            (
                "chart/kustomization.yaml",
                "helmCharts: [{name: db, releaseName: db}]",
            ),
            ("patched/kustomization.yaml", "generators: [config]"),
            ("patched/config/kustomization.yaml", "patches: []"),
        ]);
    project
        .app("chart", "path: chart")
        .app("patched", "path: patched")
        .commit();
    let expected = [
        ("chart", "--helm-command"),
        ("patched", "can then read any file"),
    ];
    project.assert_failures(&project.preview(&["--all"]), &expected);
    assert!(!ran.exists());
    assert_eq!(project.render("chart", &["--allow-exec"]).len(), 1);
    assert!(ran.exists());
}
