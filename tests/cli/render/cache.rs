//! When a tool is started, and when it is not.

use super::{ECHO, Project};
use crate::support::{config_map, tools};

const REAL: &[&str] = &["--helm-engine=binary"];

/// The first word of each command line, sorted.
fn verbs(calls: Vec<String>) -> Vec<String> {
    let mut verbs = Vec::from_iter(
        calls
            .iter()
            .map(|call| call.split(' ').next().unwrap().to_owned()),
    );
    verbs.sort();
    verbs
}

#[test]
fn only_what_changed_is_rendered_again() {
    let project = Project::new();
    let (helm, kustomize) = (project.spy_on("helm"), project.spy_on("kustomize"));
    let library = "{name: lib, version: 1.0.0, repository: 'file://../lib'}";
    project
        .chart_with("chart", library, ECHO)
        .chart("lib", "")
        .app("chart", "path: chart");
    project
        .app("one", "path: overlay")
        .app("same", "path: overlay");
    let edit = |value: &str| {
        let values = format!("a: {value}");
        project.files(&[
            ("chart/values.yaml", &values),
            ("overlay/cm.yaml", &config_map("a", value)),
        ]);
    };
    edit("1");
    project
        .files(&[("overlay/kustomization.yaml", "resources: [cm.yaml]")])
        .commit();
    project.repo.branch("change");

    edit("2");
    let cold = project.preview(REAL).changes();
    assert_eq!(
        verbs(helm()),
        ["dependency", "template", "template", "version"]
    );
    assert_eq!(verbs(kustomize()), ["build", "build", "version"]);

    project.files(&[("README.md", "unrelated")]).commit();
    assert_eq!(project.preview(REAL).changes(), cold);
    // A wrapper is asked for its version on every run.
    assert_eq!([verbs(helm()), verbs(kustomize())], [["version"]; 2]);

    edit("3");
    assert_eq!(project.preview(REAL).changes(), cold);
    assert_eq!(
        [verbs(helm()), verbs(kustomize())],
        [["template", "version"], ["build", "version"]]
    );
}

#[test]
fn whatever_shapes_the_output_is_part_of_the_key() {
    let project = Project::new();
    let shown = "{{ .Values.commit }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.HelmVersion.Version }}";
    let source = "{path: web, helm: {parameters: [{name: commit, value: $ARGOCD_APP_REVISION}]}}";
    project
        .chart("web", &config_map("web", shown))
        .app("web", source)
        .commit();
    let render = |helm: &str, minor: &str| {
        project.script(
            "helm",
            &format!("exec '{}' \"$@\"", tools::path(helm).display()),
        );
        let version = format!("--kube-version=1.{minor}.0");
        let rendered = project.render("web", &["--target=main", &version]);
        let expected = format!("{} {minor} v", project.repo.git(&["rev-parse", "HEAD"]));
        let value = rendered[0]["data"]["value"].as_str().unwrap();
        value.strip_prefix(&expected).expect(value)[..1].to_owned()
    };
    assert_eq!(render("helm", "30"), "3");
    assert_eq!(render("helm", "31"), "3");
    assert_eq!(render("helm4", "31"), "4");
    project.commit();
    assert_eq!(render("helm4", "31"), "4");
}
