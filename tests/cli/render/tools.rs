//! Which helm and which kustomize render an app.

use serde_json::json;

use super::Project;
use crate::support::{Sandbox, application, assert_contains, config_map, tools};

#[test]
fn a_helm_of_another_series_than_argocds_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox
        .argocd()
        .set_version("v3.5.1")
        .store(&application("web", "web"));
    let repo = &sandbox.repo;
    repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    )
    .commit();
    repo.write("web/templates/cm.yaml", config_map("web", "1"));
    assert_contains(
        sandbox
            .report(&["--helm-engine=binary"])
            .finding("tool-version"),
        "Argo CD v3.5.1 bundles helm 4.2.1",
    );
    let report = sandbox.report(&["--helm", tools::path("helm4").to_str().unwrap()]);
    assert!(!report.assert_code(1).findings().contains(&"tool-version"));
}

/// A kustomize that yields one ConfigMap, which tells it from the real one.
fn other_kustomize(project: &Project) -> String {
    let output = project.write("output.yaml", config_map("web", "other"));
    project.script(
        "other",
        &format!(r#"[ "$1" = version ] && echo v5.0.0 || cat '{output}'"#),
    )
}

fn with_overlay() -> Project {
    let project = Project::new();
    project.files(&[
        ("web/kustomization.yaml", "resources: [cm.yaml]"),
        ("web/cm.yaml", &config_map("web", "1")),
    ]);
    project
}

#[test]
fn a_tool_upgrade_is_previewed_with_no_file_changed() {
    let project = with_overlay();
    project.chart(
        "chart",
        &config_map("chart", "{{ .Capabilities.HelmVersion.Version }}"),
    );
    project
        .app("chart", "path: chart")
        .app("web", "path: web")
        .commit();
    let report = project.preview(&["--target-helm", tools::path("helm4").to_str().unwrap()]);
    assert_eq!(report.changes(), ["chart: modified ConfigMap/chart"]);
    assert_eq!(report.app_names(), ["chart"]);
    let report = project.preview(&["--target-kustomize", &other_kustomize(&project)]);
    assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
}

#[test]
fn an_apps_kustomize_version_takes_its_binary_from_the_flag_and_never_from_argocd_cm() {
    let project = with_overlay();
    let other = other_kustomize(&project);
    project.config(json!({"kustomize.path.v5": other}));
    project
        .app("web", "{path: web, kustomize: {version: v5}}")
        .commit();
    assert_eq!(project.render("web", &[])[0]["data"]["value"], "1");
    let flag = format!("--kustomize-version=v5={other}");
    assert_eq!(project.render("web", &[&flag])[0]["data"]["value"], "other");

    let report = project
        .app("unknown", "{path: web, kustomize: {version: v6}}")
        .preview(&["--all"]);
    assert_contains(
        report.finding("tool-version"),
        "--kustomize-version v5=PATH",
    );
    project.assert_failures(&report, &[("unknown", "v6 is not registered")]);
}

/// Puts a version manager's shim first on PATH, which fails if a `.tool-versions` is in reach.
fn shim(project: &Project, name: &str) {
    let search = r#"d=$PWD; while [ -n "$d" ]; do
        [ ! -e "$d/.tool-versions" ] || { echo "$d chose the version" >&2; exit 1; }; d=${d%/*}
    done"#;
    project.script(
        name,
        &format!("{search}\nexec {:?} \"$@\"", tools::path(name)),
    );
}

#[test]
fn a_branch_cannot_choose_the_tool_through_a_version_manager() {
    let project = with_overlay();
    project.chart("chart", &config_map("chart", "1"));
    let component =
        "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, nameSuffix: -b}";
    let generator =
        "{resources: [cm.yaml], configMapGenerator: [{name: v, files: [.tool-versions]}]}";
    project.files(&[
        (".tool-versions", "helm path:."),
        ("chart/.tool-versions", "helm path:."),
        ("web/.tool-versions", "kustomize path:."),
        ("web/kustomization.yaml", generator),
        ("part/kustomization.yaml", component),
    ]);
    project
        .app("chart", "path: chart")
        .app(
            "web",
            "{path: web, kustomize: {namePrefix: a-, components: [../part]}}",
        )
        .commit();
    shim(&project, "helm");
    shim(&project, "kustomize");
    assert_eq!(project.render("chart", &["--helm-engine=binary"]).len(), 1);
    let rendered = project.render("web", &[]);
    assert!(
        rendered
            .iter()
            .any(|it| it["metadata"]["name"] == "a-web-b"),
        "{rendered:?}"
    );
}

#[test]
fn a_tool_that_is_swapped_behind_its_wrapper_renders_anew() {
    let project = Project::new();
    project.chart(
        "chart",
        &config_map("chart", "{{ .Capabilities.HelmVersion.Version }}"),
    );
    project.app("chart", "path: chart").commit();
    let choice = project.write("choice", "");
    let wrapper = project.script("helm", &format!(r#"exec "$(cat {choice:?})" "$@""#));
    for (tool, series) in [("helm", "v3."), ("helm4", "v4.")] {
        project.write("choice", tools::path(tool).to_str().unwrap());
        let rendered = project.render("chart", &["--helm", &wrapper]);
        assert_contains(rendered[0]["data"]["value"].as_str().unwrap(), series);
    }
}

#[test]
fn helm_4_beside_an_older_kustomize_is_named_as_the_cause() {
    let project = Project::new();
    project.chart("web/charts/c", &config_map("c", "1"));
    project.files(&[
        ("web/kustomization.yaml", "helmCharts: [{name: c}]"),
        ("web/charts/c/values.yaml", ""),
    ]);
    project.app("web", "path: web").commit();
    // The one in kubectl 1.34 is 5.7.1.
    project.only_tools(&["kubectl"]);
    let helm = tools::path("helm4");
    let flags = [
        "--all",
        "--kustomize-enable-helm",
        "--helm",
        helm.to_str().unwrap(),
    ];
    let cause = "cannot render helmCharts with Helm 4";
    project.assert_failures(&project.preview(&flags), &[("web", cause)]);
}
