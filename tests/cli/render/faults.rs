//! Broken sources and broken tools.

use super::{ECHO, Project};
use crate::support::{assert_contains, assert_lacks, config_map};

#[test]
fn errors_name_the_file_in_the_repository_in_the_tools_own_words() {
    let project = Project::new();
    let library =
        |version| format!("{{name: lib, version: {version}, repository: 'file://../lib'}}");
    project
        .chart("charts/template", "\n{{ if }}")
        .chart("charts/good", ECHO)
        .chart("charts/kindless", "name: a")
        .chart_with("charts/version", &library("2.0.0"), "")
        .chart_with("charts/lock", &library("1.0.0"), "")
        .chart_with(
            "charts/escape",
            "{name: a, version: 1.0.0, repository: 'file://../../..'}",
            "",
        )
        .chart("charts/lib", "")
        .files(&[
            (
                "charts/lock/Chart.lock",
                &format!(
                    "{{digest: 'sha256:00', dependencies: [{}]}}",
                    library("1.0.0")
                ),
            ),
            ("env/broken.yaml", "a: [b"),
            ("absent/kustomization.yaml", "resources: [gone.yaml]"),
            (
                "patch/kustomization.yaml",
                "commonLabels: {a: b}\npatches: [{path: cm.yaml}]",
            ),
            ("patch/cm.yaml", &config_map("web", "1")),
            ("plain/a.yaml", "apiVersion: v1\nkind: A\nmetadata: [}"),
        ]);
    let cases = [
        (
            "template",
            "path: charts/template",
            "(charts/template/templates/all.yaml:2): missing value for if",
        ),
        (
            "values",
            "{path: charts/good, helm: {valueFiles: [/env/broken.yaml]}}",
            "failed to parse env/broken.yaml",
        ),
        (
            "inline",
            "{path: charts/good, helm: {values: 'a: [b'}}",
            "failed to parse helm.values",
        ),
        (
            "kindless",
            "path: charts/kindless",
            "kindless/templates/all.yaml",
        ),
        (
            "version",
            "path: charts/version",
            "charts/version/Chart.yaml",
        ),
        ("lock", "path: charts/lock", "out of sync"),
        ("escape", "path: charts/escape", "is outside the repository"),
        ("absent", "path: absent", "absent/gone.yaml: no such file"),
        (
            "patch",
            "path: patch",
            "kustomize build of patch failed: no resource matches",
        ),
        ("plain", "path: plain", "plain/a.yaml: line 3"),
    ];
    for (name, source, _) in cases {
        project.app(name, source);
    }
    let report = project.commit().preview(&["--all"]);
    project.assert_failures(&report, &cases.map(|(name, _, error)| (name, error)));
}

#[test]
fn a_tool_that_quotes_a_secret_in_its_error_does_not_leak_it() {
    let project = Project::new();
    project
        .chart(
            "chart",
            r#"{{ fail (printf "bad %s" .Values.db.password) }}"#,
        )
        .files(&[
            ("chart/values.yaml", "db:\n  password: planted-one\n"),
            (
                "literal/kustomization.yaml",
                "secretGenerator:\n- name: a\n  literals:\n  - planted-two\n",
            ),
            ("nameless/kustomization.yaml", "resources: [s.yaml]"),
            (
                "nameless/s.yaml",
                "apiVersion: v1\nkind: Secret\nstringData:\n  any: planted-three\n",
            ),
            ("code/main.jsonnet", "error std.extVar('token')"),
        ]);
    let variables =
        "{path: code, directory: {jsonnet: {extVars: [{name: token, value: planted-four}]}}}";
    project
        .app("chart", "path: chart")
        .app("literal", "path: literal")
        .app("nameless", "path: nameless");
    let report = project
        .app("code", variables)
        .commit()
        .preview(&["--all", "-vv"]);
    let expected = [
        ("chart", "bad (hidden)"),
        ("literal", "(hidden)"),
        ("nameless", "metadata"),
        ("code", "(hidden)"),
    ];
    project.assert_failures(&report, &expected);
    assert_lacks(&report.output.text(), "planted-");
}

#[test]
fn a_secret_that_a_failing_tool_renders_does_not_leak() {
    let project = Project::new();
    let secret = "kind: Secret\nstringData:\n  any: {{ print `plan` `ted` }}\n";
    project
        .chart("debug/charts/db", &format!("{secret}broken: [\n"))
        .chart(
            "dump",
            r#"{{ fail (print "bad\nkind: Secret\nstringData:\n  any: plan" "ted\n") }}"#,
        )
        .files(&[
            ("debug/charts/db/values.yaml", ""),
            (
                "debug/kustomization.yaml",
                "helmCharts: [{name: db, debug: true}]",
            ),
        ])
        .app("debug", "path: debug")
        .app("dump", "path: dump")
        .commit();
    let apps = format!("--apps={}", project.apps_file);
    let output = project.run(&[
        "render",
        "--all",
        "--no-cluster",
        &apps,
        "--kustomize-enable-helm",
    ]);
    assert_contains(&output.assert_code(2).stderr, "YAML parse error");
    assert_contains(&output.stderr, "bad");
    assert_lacks(&output.text(), "planted");
}

#[test]
fn a_tool_that_is_missing_hangs_crashes_or_floods_fails_only_its_own_apps() {
    let project = Project::new();
    project.chart("chart", ECHO).files(&[
        ("overlay/kustomization.yaml", ""),
        ("plain/a.yaml", &config_map("a", "1")),
    ]);
    project
        .app("chart", "path: chart")
        .app("overlay", "path: overlay")
        .app("plain", "path: plain")
        .commit();
    let assert_both_fail = |body: &str, timeout: &str, expected: &str| {
        let tool = project.script(
            "tool",
            &format!("[ \"$1\" = version ] && exec echo v5.8.1\n{body}"),
        );
        project.set_env("ARGOCD_EXEC_TIMEOUT", timeout);
        let report = project.preview(&["--all", "--helm", &tool, "--kustomize", &tool]);
        project.assert_failures(&report, &[("chart", expected), ("overlay", expected)]);
    };
    assert_both_fail("sleep 600", "500ms", "timed out");
    assert_both_fail(
        "echo 'kind: Half'; kill -SEGV $$",
        "0",
        "crashed (signal 11)",
    );
    assert_both_fail("exec cat /dev/zero", "0", "limit of 256 MB");

    project.only_tools(&["git"]);
    let expected = [("chart", "install helm"), ("overlay", "install kustomize")];
    project.assert_failures(
        &project.preview(&["--all", "--helm-engine=binary"]),
        &expected,
    );
}

#[test]
fn a_schema_cannot_make_helm_read_a_file_outside_the_repository() {
    let project = Project::new();
    let outside = project.write("outside.json", r#"{"const": "private words"}"#);
    let schema = format!(r#"{{"$ref": "{outside}"}}"#);
    let dependency = "{name: lib, version: 1.0.0, repository: 'file://../lib'}";
    project
        .chart("charts/lib", "")
        .chart_with("charts/web", dependency, ECHO)
        .files(&[
            ("charts/lib/values.schema.json", &schema),
            (
                "charts/kustomization.yaml",
                "helmGlobals: {chartHome: .}\nhelmCharts: [{name: lib}]",
            ),
        ])
        .app("helm", "path: charts/web")
        .app("kustomize", "path: charts")
        .app(
            "unchecked",
            "{path: charts/web, helm: {skipSchemaValidation: true}}",
        )
        .commit();
    let report = project.preview(&["--all", "--kustomize-enable-helm"]);
    assert_eq!(report.failed(), ["helm", "kustomize"], "{}", report.output);
    for name in report.failed() {
        let error = report.app(name)["errors"].to_string();
        assert!(error.contains("values.schema.json refers to"), "{error}");
    }
    assert_lacks(&report.output.text(), "private words");
}
