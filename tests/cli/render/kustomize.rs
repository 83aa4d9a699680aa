//! Every Kustomize option, against `kustomize edit` and `kustomize build`.

use serde_json::json;

use super::{ECHO, Project};
use crate::support::{assert_contains, config_map, tools};

const DEPLOYMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: 'web:1'}]}
";

const KUSTOMIZATION: &str = "
resources: [../base]
namePrefix: old-
commonAnnotations: {note: old}
commonLabels: {tier: old}
patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}]
";

fn overlay(options: &str) -> Project {
    let project = Project::new();
    project.files(&[
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", DEPLOYMENT),
        (
            "part/kustomization.yaml",
            "kind: Component\nresources: [cm.yaml]",
        ),
        ("part/cm.yaml", &config_map("part", "1")),
        ("web/kustomization.yaml", KUSTOMIZATION),
    ]);
    project
        .app("web", &format!("{{path: web, kustomize: {{{options}}}}}"))
        .commit();
    project
}

#[track_caller]
fn assert_same_as_kustomize(project: &Project, args: &[&str], script: &str) {
    let by_hand = project.by_hand(&tools::path("kustomize"), &format!("cd web; {script}"));
    assert_eq!(project.render("web", args), by_hand);
}

#[test]
fn options_edit_the_kustomization_in_place() {
    let project = overlay(
        "namePrefix: new-, nameSuffix: -x, namespace: other, images: ['web=mirror/web:$ARGOCD_APP_NAME'],
         replicas: [{name: web, count: '3'}],
         commonLabels: {tier: $ARGOCD_APP_NAMESPACE}, forceCommonLabels: true,
         commonAnnotations: {note: 'a: $ARGOCD_APP_NAME'}, forceCommonAnnotations: true,
         components: [../part, ../absent], ignoreMissingComponents: true",
    );
    let script = "
        $TOOL edit set nameprefix new-; $TOOL edit set namesuffix -- -x
        $TOOL edit set image web=mirror/web:web; $TOOL edit set replicas web=3
        $TOOL edit add label --force tier:demo
        $TOOL edit add annotation --force 'note:a: $ARGOCD_APP_NAME'
        $TOOL edit set namespace other; $TOOL edit add component ../part; $TOOL build";
    assert_same_as_kustomize(&project, &[], script);
}

#[test]
fn labels_can_spare_selectors_and_annotations_can_use_variables() {
    let project = overlay(
        "commonLabels: {team: a}, labelWithoutSelector: true, labelIncludeTemplates: true,
         commonAnnotations: {app: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true, components: ['../pa*']",
    );
    let script = "
        $TOOL edit add label --without-selector --include-templates team:a
        $TOOL edit add annotation app:web; $TOOL edit add component '../pa*'; $TOOL build";
    assert_same_as_kustomize(&project, &[], script);
}

const PATCH: &str = "- {op: replace, path: /spec/paused, value: false}";

#[test]
fn patches_follow_the_kustomizations_own_even_when_kubectl_stands_in() {
    let project = overlay(&format!(
        "patches: [{{target: {{kind: Deployment}}, patch: '{PATCH}'}}]"
    ));
    let script = format!("$TOOL edit add patch --kind Deployment --patch '{PATCH}'; $TOOL build");
    let expected = project.by_hand(&tools::path("kustomize"), &format!("cd web; {script}"));
    assert_eq!(project.render("web", &[]), expected);

    project
        .app("edited", "{path: web, kustomize: {namePrefix: a-}}")
        .only_tools(&["git", "kubectl"]);
    assert_eq!(project.render("web", &[]), expected);
    project.assert_failures(
        &project.preview(&["--all"]),
        &[("edited", "install kustomize")],
    );
}

#[test]
fn an_existing_label_needs_force() {
    let project = overlay("commonLabels: {tier: new}");
    project.assert_failures(
        &project.preview(&["--all"]),
        &[("web", "label tier already in kustomization file")],
    );
}

#[test]
fn build_options_come_from_argocd_cm_and_flags_replace_or_add_to_them() {
    let project = Project::new();
    project.files(&[
        ("web/kustomization.yaml", "resources: [../cm.yaml]"),
        ("cm.yaml", &config_map("web", "1")),
    ]);
    project.config(json!({"kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone"}));
    project.app("web", "path: web").commit();
    assert_same_as_kustomize(
        &project,
        &[],
        "$TOOL build --load-restrictor LoadRestrictionsNone",
    );

    let replaced = "--kustomize-build-options=--enable-helm";
    let report = project.preview(&["--all", replaced]);
    project.assert_failures(
        &report,
        &[("web", "file 'cm.yaml' is not in or below 'web'")],
    );
    let added = project.render(
        "web",
        &[replaced, "--kustomize-load-restrictor=LoadRestrictionsNone"],
    );
    assert_eq!(added.len(), 1);
}

#[test]
fn inflated_charts_get_the_clusters_version_unless_the_app_has_its_own() {
    let project = Project::new();
    let template = format!(
        "{ECHO}  cluster: '{{{{ .Capabilities.KubeVersion.Version }}}} {{{{ .Capabilities.APIVersions.Has \"a.test/v1\" }}}}'"
    );
    let kustomization = "
        helmGlobals: {chartHome: ../charts}
        helmCharts: [{name: db, releaseName: db, namespace: demo, valuesFile: v.yaml, valuesInline: {b: 2}}]";
    project.chart("charts/db", &template).files(&[
        ("web/kustomization.yaml", kustomization),
        ("web/v.yaml", "a: 1"),
    ]);
    project
        .app("web", "{path: web, kustomize: {kubeVersion: '1.29.3'}}")
        .commit();
    let args = [
        "--kustomize-enable-helm",
        "--kube-version=1.31.0",
        "--api-versions=a.test/v1",
    ];
    let script =
        "$TOOL build --enable-helm --helm-kube-version 1.29.3 --helm-api-versions a.test/v1";
    assert_same_as_kustomize(&project, &args, script);
    project.assert_failures(
        &project.preview(&["--all"]),
        &[("web", "--kustomize-enable-helm")],
    );
}

#[test]
fn a_build_that_misses_an_unforeseen_input_is_repeated_on_the_whole_tree() {
    let project = Project::new();
    // Stands for a later kustomize that reads a file which no field names.
    project.script(
        "kustomize",
        r#"[ "$1" = version ] && echo v5.8.1 || cat "$2/../unforeseen.yaml""#,
    );
    project.files(&[
        ("web/kustomization.yaml", "resources: []"),
        ("unforeseen.yaml", &config_map("web", "1")),
    ]);
    let report = project.app("web", "path: web").commit().preview(&["--all"]);
    assert_contains(
        report.assert_code(0).finding("tool-version"),
        "no known field",
    );
    project.files(&[("unforeseen.yaml", &config_map("web", "2"))]);
    assert_eq!(project.render("web", &[])[0]["data"]["value"], "2");
}
