//! An edit to any kind of input shows up as a change in its app, and in no other.

use serde_json::json;

use super::{ECHO, Project};
use crate::support::config_map;

/// An app's name, its source, and the file to edit, in which `OLD` becomes `NEW`.
type Case<'a> = (&'a str, &'a str, &'a str, &'a str);

#[track_caller]
fn assert_each_edit_reaches_its_app(project: &Project, cases: &[Case]) {
    for (name, source, file, content) in cases {
        project.app(name, source).repo.write(file, content);
    }
    project.commit();
    for (_, _, file, content) in cases {
        project.repo.write(file, content.replace("OLD", "NEW"));
    }
    let report = project.preview(&[]);
    let mut names = Vec::from_iter(cases.iter().map(|case| case.0));
    names.sort_unstable();
    assert_eq!(report.assert_code(1).app_names(), names);
    for (name, _, file, _) in cases {
        let app = report.app(name);
        assert_eq!(
            (&app["status"], &app["reasons"]),
            (&json!("modified"), &json!([file])),
            "{name}"
        );
    }
}

#[test]
fn helm_inputs() {
    let project = Project::new();
    project.chart("chart", ECHO).app("untouched", "path: chart");
    project.chart_with(
        "parent",
        "{name: lib, version: 1.0.0, repository: 'file://../lib'}",
        "",
    );
    project
        .chart("lib", "")
        .chart("linking", ECHO)
        .chart("overridden", ECHO);
    project
        .repo
        .symlink("linking/values.yaml", "../target.yaml");
    let (values, template) = ("a: OLD", config_map("lib", "OLD"));
    let cases = [
        (
            "relative",
            "{path: chart, helm: {valueFiles: [../a.yaml]}}",
            "a.yaml",
            values,
        ),
        (
            "named",
            "{path: chart, helm: {valueFiles: [/$ARGOCD_APP_NAME.yaml]}}",
            "named.yaml",
            values,
        ),
        (
            "glob",
            "{path: chart, helm: {valueFiles: ['/env/*/*.yaml']}}",
            "env/a/b.yaml",
            values,
        ),
        (
            "ref",
            "[{path: chart, helm: {valueFiles: [$v/r.yaml]}}, {ref: v}]",
            "r.yaml",
            values,
        ),
        (
            "file",
            "{path: chart, helm: {fileParameters: [{name: a, path: /blob}]}}",
            "blob",
            "OLD",
        ),
        (
            "dependency",
            "path: parent",
            "lib/templates/more.yaml",
            &template,
        ),
        ("symlink", "path: linking", "target.yaml", values),
        (
            "override",
            "path: overridden",
            "overridden/.argocd-source.yaml",
            "helm: {values: 'a: OLD'}",
        ),
    ];
    assert_each_edit_reaches_its_app(&project, &cases);
}

#[test]
fn kustomize_inputs() {
    let project = Project::new();
    project.config(
        json!({"kustomize.buildOptions": "--enable-helm --load-restrictor LoadRestrictionsNone"}),
    );
    let generator = "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: g}, files: [../in/generator]}";
    let kustomizations = [
        ("untouched", ""),
        ("base", "bases: [../shared]"),
        ("patch", "patches: [{path: ../in/patch}]"),
        (
            "json-patch",
            "patchesJson6902: [{target: {kind: ConfigMap, name: web}, path: ../in/json-patch}]",
        ),
        ("env", "secretGenerator: [{name: s, envs: [../in/env]}]"),
        ("generator", &format!("generators: ['{generator}']")),
        ("transformer", "transformers: [../in/transformer]"),
        (
            "chart",
            "helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: db, releaseName: db}]",
        ),
        ("component", ""),
    ];
    for (name, fields) in kustomizations {
        project.repo.write(
            &format!("{name}/kustomization.yaml"),
            format!("resources: [../cm.yaml]\n{fields}"),
        );
    }
    let (manifest, other) = (config_map("web", "OLD"), config_map("other", "OLD"));
    project
        .chart("charts/db", ECHO)
        .app("untouched", "path: untouched");
    project.files(&[
        ("cm.yaml", &config_map("web", "")),
        ("shared/kustomization.yaml", "resources: [a.yaml]"),
    ]);
    let transformer = "apiVersion: builtin\nkind: AnnotationsTransformer\nmetadata: {name: t}\n\
                       annotations: {a: OLD}\nfieldSpecs: [{path: metadata/annotations, create: true}]";
    let with_component = "{path: component, kustomize: {components: [../part]}}";
    let cases = [
        ("base", "path: base", "shared/a.yaml", other.as_str()),
        ("patch", "path: patch", "in/patch", &manifest),
        (
            "json-patch",
            "path: json-patch",
            "in/json-patch",
            "- {op: add, path: /data/a, value: OLD}",
        ),
        ("env", "path: env", "in/env", "a=OLD"),
        ("generator", "path: generator", "in/generator", "OLD"),
        (
            "transformer",
            "path: transformer",
            "in/transformer",
            transformer,
        ),
        ("chart", "path: chart", "charts/db/values.yaml", "a: OLD"),
        (
            "component",
            with_component,
            "part/kustomization.yaml",
            "kind: Component\ncommonAnnotations: {a: OLD}",
        ),
    ];
    assert_each_edit_reaches_its_app(&project, &cases);
}

#[test]
fn directory_and_jsonnet_inputs() {
    let project = Project::new();
    let manifest = config_map("web", "OLD");
    let program = "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'a'}, data: import 'data.libsonnet'}";
    project.files(&[
        ("deep/a.yaml", &config_map("top", "")),
        ("code/main.jsonnet", program),
    ]);
    project
        .app("untouched", "path: deep")
        .repo
        .symlink("linking/a.yaml", "../target");
    let cases = [
        (
            "recursive",
            "{path: deep, directory: {recurse: true}}",
            "deep/er/b.yaml",
            manifest.as_str(),
        ),
        ("symlink", "path: linking", "target", &manifest),
        (
            "jsonnet",
            "{path: code, directory: {jsonnet: {libs: [lib]}}}",
            "lib/data.libsonnet",
            "{a: 'OLD'}",
        ),
    ];
    assert_each_edit_reaches_its_app(&project, &cases);
}

#[test]
fn optional_files_count_when_they_appear_or_vanish() {
    let project = Project::new();
    for name in ["appears", "vanishes", "never"] {
        project.app(
            name,
            "{path: chart, helm: {valueFiles: [/$ARGOCD_APP_NAME], ignoreMissingValueFiles: true}}",
        );
    }
    project
        .chart("chart", ECHO)
        .files(&[("vanishes", "a: 1")])
        .commit();
    project.repo.remove("vanishes").write("appears", "a: 1");
    let report = project.preview(&[]);
    assert_eq!(report.app_names(), ["appears", "vanishes"]);
    assert_eq!(report.changes().len(), 2);
}
