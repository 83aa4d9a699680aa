//! Which changed files reach an app.

use super::fixture::{Fixture, REPO_URL, app, app_declaring, cluster_plugin};
use crate::render::{Inputs, Reason};

fn reason(inputs: &Inputs, file: &str) -> Option<Reason> {
    inputs.reached_by(&[file.to_owned()]).pop()
}

/// Both lists are separated by white space.
#[track_caller]
fn assert_inputs(inputs: &Inputs, reached: &str, untouched: &str) {
    assert_eq!(inputs.whole_tree(), None);
    for file in reached.split_whitespace() {
        assert!(reason(inputs, file).is_some(), "{file} should be an input");
    }
    for file in untouched.split_whitespace() {
        assert_eq!(reason(inputs, file), None);
    }
}

fn chain(inputs: &Inputs, file: &str) -> String {
    reason(inputs, file).unwrap().chain.join(" > ")
}

#[test]
fn a_chart_reads_its_folder_its_links_and_its_local_dependencies() {
    let inputs = Fixture::new(&[
        (
            "web/Chart.yaml",
            "dependencies: [{repository: 'file://../lib'}, {repository: 'file://../new'}]",
        ),
        ("web/files/ca", "-> ../../certs/current"),
        ("certs/current", "-> 2025.pem"),
        ("certs/2025.pem", ""),
        ("lib/Chart.yaml", ""),
        (
            "lib/requirements.yaml",
            "dependencies: [{repository: 'file://../core'}]",
        ),
        (
            "core/Chart.yaml",
            "dependencies: [{repository: 'file://../lib'}]",
        ),
    ])
    .inputs(&app("path: web"));
    let reached = "web/any lib/any core/any new/Chart.yaml certs/current certs/2025.pem";
    assert_inputs(&inputs, reached, "web2/any certs/2024.pem");
    assert_eq!(
        chain(&inputs, "core/x"),
        "web/Chart.yaml > lib/requirements.yaml > core/x"
    );
    assert_eq!(
        chain(&inputs, "certs/2025.pem"),
        "web/files/ca > certs/2025.pem"
    );
}

#[test]
fn value_files_are_inputs_whether_or_not_they_exist() {
    let source = "
        path: charts/web
        helm:
          valueFiles: [../../up.yaml, /env/$ARGOCD_APP_NAME.yaml, '/teams/*/v-?.yaml', '/no/**/*.yaml']
          fileParameters: [{name: a, path: /blob}]";
    let fixture = Fixture::new(&[
        ("charts/web/Chart.yaml", ""),
        ("teams/a/x", ""),
        ("teams/b", "-> ../b"),
        ("b/x", ""),
    ]);
    let reached = "up.yaml env/web.yaml teams/c/v-1.yaml teams/c b/v-1.yaml no/a/b.yaml blob";
    assert_inputs(
        &fixture.inputs(&app(source)),
        reached,
        "env/api.yaml teams/a/x charts/api/x",
    );
}

#[test]
fn a_remote_chart_reads_only_its_ref_files() {
    let sources = "
        - {repoURL: 'https://charts.test', chart: web, helm: {valueFiles: [own.yaml, $v/env/prod.yaml, $o/x.yaml]}}
        - {ref: v}
        - {ref: o, repoURL: 'https://git.test/other'}";
    let inputs = Fixture::new(&[("own.yaml", "")]).inputs(&app_declaring(".", sources));
    assert_inputs(&inputs, "env/prod.yaml", "own.yaml x.yaml env/dev.yaml");
    assert!(inputs.reads_elsewhere());
}

#[test]
fn a_ref_file_named_after_a_remote_revision_could_be_any_file() {
    let sources = "
        - {repoURL: x, chart: web, helm: {valueFiles: [$v/$ARGOCD_APP_REVISION.yaml]}}
        - {ref: v}";
    assert!(
        Fixture::new(&[])
            .inputs(&app(sources))
            .whole_tree()
            .is_some()
    );
}

#[test]
fn override_files_are_inputs_and_add_inputs() {
    let fixture = Fixture::new(&[
        ("web/a.yaml", ""),
        ("web/.argocd-source.yaml", "helm: {valueFiles: [/v.yaml]}"),
    ]);
    assert_inputs(&fixture.inputs(&app("path: web")), "v.yaml", "w.yaml");
    let fixture = Fixture::new(&[("web/kustomization.yaml", "")]);
    let reached =
        "web/.argocd-source.yaml web/.argocd-source-web.yaml web/Chart.yaml web/Kustomization";
    assert_inputs(
        &fixture.inputs(&app("path: web")),
        reached,
        "web/.argocd-source-api.yaml web/unused.yaml",
    );
}

#[test]
fn every_path_field_of_a_kustomization_is_followed() {
    let kustomization = "
        resources: [r, ../base]
        Bases: [../old]
        components: [../part]
        crds: [crd]
        configurations: [conf]
        openapi: {path: api}
        patches: [{path: p1}, {patch: 'kind: A'}]
        patchesJson6902: [{path: p2}]
        patchesStrategicMerge: [p3, 'kind: A']
        replacements: [{path: rep}]
        configMapGenerator: [{files: [f1, key=f2], envs: [e1], env: e2}]
        secretGenerator: [{files: [f3], envs: [e3]}]
        helmGlobals: {chartHome: ../charts}
        helmCharts:
        - {name: db, valuesFile: v1, additionalValuesFiles: [v2]}
        - {name: mq, repo: 'https://charts.test', version: 1.0.0}";
    let inputs = Fixture::new(&[
        ("web/kustomization.yaml", kustomization),
        ("base/kustomization.yml", "resources: [deep.yaml, ../web]"),
        ("old/Kustomization", "resources: [x]"),
        ("part/kustomization.yaml", "patches: [{path: x}]"),
        ("extra/kustomization.yaml", "resources: [x]"),
        ("charts/db/Chart.yaml", ""),
    ])
    .inputs(&app("{path: web, kustomize: {components: [../extra, ../later], ignoreMissingComponents: true, patches: [{path: p4}]}}"));
    let own = "r crd conf api p1 p2 p3 p4 rep f1 f2 f3 e1 e2 e3 v1 v2".split(' ');
    let own = Vec::from_iter(own.map(|name| format!("web/{name}"))).join(" ");
    let others = "base/deep.yaml old/x part/x extra/x later/kustomization.yaml charts/db/x charts/mq-1.0.0/mq/x";
    assert_inputs(
        &inputs,
        &format!("{own} {others}"),
        "web/x base/x charts/other/x",
    );
    let expected = "web/kustomization.yaml > base/kustomization.yml > base/deep.yaml";
    assert_eq!(chain(&inputs, "base/deep.yaml"), expected);
}

#[test]
fn built_in_plugins_name_paths_from_the_kustomization_that_lists_them() {
    let kustomization = "
        generators: [gen/all.yaml]
        transformers: [../shared, '{apiVersion: builtin, kind: PatchTransformer, path: inline}']";
    let generators = "
        {apiVersion: builtin, kind: List, items: [
          {apiVersion: builtin, kind: ConfigMapGenerator, files: [a=data]},
          {apiVersion: builtin, kind: HelmChartInflationGenerator, name: db, chartHome: ../c, valuesFile: v}]}";
    let inputs = Fixture::new(&[
        ("web/kustomization.yaml", kustomization),
        ("web/gen/all.yaml", generators),
        ("shared/kustomization.yaml", "resources: [t.yaml]"),
        (
            "shared/t.yaml",
            "{apiVersion: builtin, kind: ReplacementTransformer, replacements: [{path: rep}]}",
        ),
    ])
    .inputs(&app("path: web"));
    let reached = "web/data web/v c/db/x web/inline web/rep shared/t.yaml";
    assert_inputs(&inputs, reached, "web/gen/data shared/rep");
}

#[test]
fn a_remote_base_in_this_repository_is_followed() {
    let kustomization = format!("resources: ['{REPO_URL}//base?ref=main']");
    let fixture = Fixture::new(&[
        ("web/kustomization.yaml", &kustomization),
        ("base/kustomization.yaml", "resources: [x]"),
    ]);
    assert_inputs(&fixture.inputs(&app("path: web")), "base/x", "base/y");
}

#[test]
fn what_cannot_be_worked_out_depends_on_the_whole_tree() {
    for kustomization in [
        "resources: [",
        "futureField: [x]",
        "generators: ['{apiVersion: example.test/v1, kind: Script}']",
        "transformers: ['{apiVersion: builtin, kind: FutureTransformer}']",
        "transformers: [../patched]",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: a, <<: {path: b}}']",
    ] {
        let fixture = Fixture::new(&[
            ("web/kustomization.yaml", kustomization),
            ("patched/kustomization.yaml", "patches: []"),
        ]);
        let found = reason(&fixture.inputs(&app("path: web")), "README.md");
        assert!(found.is_some_and(|found| found.assumed), "{kustomization}");
    }
}

#[test]
fn a_directory_reads_what_its_options_select() {
    let fixture = Fixture::new(&[
        ("web/a.yaml", ""),
        ("web/link.yml", "-> ../target"),
        ("target", ""),
    ]);
    let plain = fixture.inputs(&app("path: web/"));
    assert_inputs(
        &plain,
        "web/new.json web/link.yml target web",
        "web/README.md web/sub/a.yaml",
    );
    let source =
        "{path: web, directory: {recurse: true, include: '*.yaml', exclude: '{old/*,x.yaml}'}}";
    let filtered = fixture.inputs(&app(source));
    assert_inputs(
        &filtered,
        "web/sub/deep/a.yaml",
        "web/new.json web/old/a.yaml web/x.yaml target",
    );
}

#[test]
fn the_last_file_of_an_empty_app_keeps_its_path_in_existence() {
    let inputs = Fixture::new(&[("web/.gitkeep", "")]).inputs(&app("path: web"));
    assert_inputs(&inputs, "web/.gitkeep", "other");
}

#[test]
fn jsonnet_reads_its_imports_and_the_places_searched_before_them() {
    let source = "{path: web, directory: {jsonnet: {libs: [first, last], extVars: [{name: a, code: true, value: 'import \"var\"'}]}}}";
    let inputs = Fixture::new(&[
        (
            "web/main.jsonnet",
            "[import 'a.libsonnet', import 'b.libsonnet']",
        ),
        ("first/a.libsonnet", "importstr '../text'"),
        ("last/b.libsonnet", "import 'b.libsonnet'"),
        ("text", "import 'not code'"),
    ])
    .inputs(&app(source));
    let reached =
        "web/a.libsonnet last/a.libsonnet first/a.libsonnet last/b.libsonnet text first/var";
    assert_inputs(&inputs, reached, "first/b.libsonnet first/other");
    assert_eq!(
        chain(&inputs, "text"),
        "web/main.jsonnet > first/a.libsonnet > text"
    );
}

#[test]
fn declared_paths_add_inputs_and_show_what_they_leave_out() {
    let fixture = Fixture::new(&[("web/kustomization.yaml", "resources: [../base.yaml]")]);
    let inputs = fixture.inputs(&app_declaring(" .; /docs/*.md ;../more", "path: web"));
    assert_inputs(
        &inputs,
        "web/notes docs/a.md more/x base.yaml",
        "docs/sub/a.md docs/a.txt",
    );
    let undeclared = |file| reason(&inputs, file).unwrap().undeclared;
    assert!(
        undeclared("base.yaml")
            && !undeclared("web/kustomization.yaml")
            && !undeclared("docs/a.md")
    );
}

#[test]
fn an_app_that_uses_the_revision_changes_with_every_commit() {
    let fixture = Fixture::new(&[("web/Chart.yaml", "")]);
    let source =
        "{path: web, helm: {parameters: [{name: tag, value: $ARGOCD_APP_REVISION_SHORT}]}}";
    assert!(fixture.inputs(&app(source)).whole_tree().is_some());
    assert_inputs(
        &fixture.inputs(&app_declaring(".", source)),
        "web/x",
        "README.md",
    );
}

#[test]
fn a_plugin_reads_its_declared_paths_or_else_anything() {
    let fixture = Fixture::new(&[("web/x", "")]);
    let source = "{path: web, plugin: {name: p}}";
    let inputs = fixture.inputs(&app(source));
    assert_eq!(inputs.blocked(), Some("the plugin p"));
    assert!(
        reason(&inputs, "other").unwrap().assumed && !reason(&inputs, "web/y").unwrap().assumed
    );
    assert_inputs(
        &fixture.inputs(&app_declaring("/lib", source)),
        "lib/x web/y",
        "other",
    );
}

#[test]
fn a_file_that_a_plugin_would_discover_is_an_input() {
    let mut fixture = Fixture::new(&[("web/a.yaml", ""), ("api/sub/main.cue", "")]);
    fixture.options.plugins = cluster_plugin("{find: {glob: '*/main.cue'}}");
    assert_inputs(
        &fixture.inputs(&app("path: web")),
        "web/sub/main.cue",
        "web/sub/other",
    );
    assert_eq!(
        fixture.inputs(&app("path: api")).blocked(),
        Some("the plugin p")
    );
    assert_eq!(
        fixture
            .inputs(&app("{path: api, directory: {recurse: true}}"))
            .blocked(),
        None
    );
}

#[test]
fn a_tool_upgrade_selects_the_apps_that_use_the_tool() {
    let mut fixture = Fixture::new(&[
        ("chart/Chart.yaml", ""),
        ("plain/kustomization.yaml", ""),
        (
            "both/kustomization.yaml",
            "helmCharts: [{name: a, repo: 'https://charts.test'}]",
        ),
    ]);
    fixture.options.tools.target_helm = Some("helm4".into());
    let upgraded = |source| fixture.inputs(&app(source)).upgraded_tool().is_some();
    assert!(
        upgraded("path: chart") && upgraded("path: both") && upgraded("{repoURL: x, chart: a}")
    );
    assert!(!upgraded("path: plain"));
}
