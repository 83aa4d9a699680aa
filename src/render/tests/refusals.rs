//! What is refused before any tool starts.

use super::fixture::{Fixture, app};

const OUTSIDE: &str = "is outside the repository";

#[test]
fn an_app_path_is_a_directory_inside_the_repository() {
    let fixture = Fixture::new(&[("file", "")]);
    fixture.assert_fails(&app("path: /etc"), OUTSIDE);
    fixture.assert_fails(&app("path: ../other"), OUTSIDE);
    fixture.assert_fails(&app("path: file"), "is not a directory");
}

#[test]
fn one_out_of_bounds_symlink_fails_every_app_unless_argocd_allows_them() {
    let mut fixture = Fixture::new(&[("web/a.yaml", ""), ("bad/a.yaml", "-> /etc/hostname")]);
    fixture.assert_fails(&app("path: web"), "bad/a.yaml is an out-of-bounds symlink");
    let parameter = "reposerver.allow.oob.symlinks";
    fixture
        .settings
        .params
        .insert(parameter.to_owned(), "true".to_owned());
    assert!(fixture.render(&app("path: web")).is_ok());
    fixture.assert_fails(&app("path: bad"), "bad/a.yaml is out of bounds");
}

#[test]
fn links_that_escape_only_together_are_not_followed() {
    let fixture = Fixture::new(&[("web/up", "-> .."), ("web/a.yaml", "-> up/../secret")]);
    fixture.assert_fails(&app("path: web"), "out of bounds");
}

#[test]
fn helm_options_cannot_reach_beyond_the_repository() {
    let fixture = Fixture::new(&[("web/Chart.yaml", ""), ("web/a", "")]);
    for (options, expected) in [
        ("valueFiles: [../../a]", OUTSIDE),
        ("valueFiles: ['/../*']", OUTSIDE),
        (
            "valueFiles: ['file:///etc/hostname']",
            "scheme file is not allowed",
        ),
        ("fileParameters: [{name: a, path: ../../a}]", OUTSIDE),
        (
            "fileParameters: [{name: 'a=/etc/hostname,b', path: a}]",
            "has = or , in its name",
        ),
        ("releaseName: '{{ env \"HOME\" }}'", "is a template"),
    ] {
        fixture.assert_fails(
            &app(&format!("{{path: web, helm: {{{options}}}}}")),
            expected,
        );
    }
}

#[test]
fn helm_options_that_argocd_refuses_are_errors() {
    let fixture = Fixture::new(&[("web/Chart.yaml", "")]);
    for (options, expected) in [
        ("version: v2", "v2 is not supported"),
        ("kubeVersion: latest", "not a Kubernetes version"),
        ("valueFiles: [a.yaml]", "web/a.yaml does not exist"),
        ("valueFiles: ['*.yml']", "web/*.yml matches no file"),
        (
            "ignoreMissingValueFiles: true, fileParameters: [{name: a, path: a}]",
            "web/a does not exist",
        ),
    ] {
        fixture.assert_fails(
            &app(&format!("{{path: web, helm: {{{options}}}}}")),
            expected,
        );
    }
}

#[test]
fn refs_follow_argocds_rules() {
    let fixture = Fixture::new(&[("web/Chart.yaml", ""), ("v", "")]);
    for (files, others, expected) in [
        (
            "$ARGOCD_APP_NAME/v",
            "{ref: a}",
            "no source has the ref ARGOCD_APP_NAME",
        ),
        (
            "$a/v",
            "{ref: a}, {ref: a}",
            "several sources have the ref a",
        ),
        ("v", "{ref: a.b}", "special characters"),
        ("$a/v", "{ref: a, chart: c}", "is a chart"),
        (
            "$a/v",
            "{ref: a, repoURL: 'oci://host/values'}",
            "an artifact",
        ),
        ("$a/../v", "{ref: a}", OUTSIDE),
        ("$a/v", "{ref: a, targetRevision: v1}", "two revisions"),
        (
            "$a/v, $b/v",
            "{ref: a, repoURL: x}, {ref: b, repoURL: x.git, targetRevision: v1}",
            "two revisions",
        ),
    ] {
        let sources = format!("[{{path: web, helm: {{valueFiles: [{files}]}}}}, {others}]");
        fixture.assert_fails(&app(&sources), expected);
    }
}

#[test]
fn a_kustomization_cannot_reach_beyond_the_repository_under_any_options() {
    for (kustomization, expected) in [
        ("resources: [../../x]", OUTSIDE),
        ("reſources: [/etc]", OUTSIDE),
        ("resources: ['file:///srv/repo']", OUTSIDE),
        ("patchesStrategicMerge: ['kind: A #/../../../x']", OUTSIDE),
        (
            "helmCharts: [{name: a, nameTemplate: '{{ env \"HOME\" }}'}]",
            "is a template",
        ),
        ("configMapGenerator: [{FILES: [a=/etc/hostname]}]", OUTSIDE),
        (
            "transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: /x}']",
            OUTSIDE,
        ),
        (
            "{helmGlobals: {chartHome: /srv}, helmCharts: [{name: a}]}",
            OUTSIDE,
        ),
        (
            "{helmGlobals: {charthome: /srv, chartHome: a}, helmCharts: [{name: a}]}",
            "given twice",
        ),
        ("helmCharts: [{name: a, valuesFile: ../../x}]", OUTSIDE),
        (
            "helmCharts: [{name: a, releaseName: --post-renderer=sh}]",
            "for an option",
        ),
    ] {
        Fixture::new(&[("web/kustomization.yaml", kustomization)])
            .with_config(
                "kustomize.buildOptions",
                "--load-restrictor LoadRestrictionsNone --enable-helm",
            )
            .assert_fails(&app("path: web"), expected);
    }
    let fixture = Fixture::new(&[("web/kustomization.yaml", "")]);
    for options in [
        "components: [/etc]",
        "components: ['../../*']",
        "patches: [{path: ../../x}]",
    ] {
        fixture.assert_fails(
            &app(&format!("{{path: web, kustomize: {{{options}}}}}")),
            OUTSIDE,
        );
    }
}

#[test]
fn jsonnet_libraries_stay_inside_the_repository() {
    let source = "{path: web, directory: {jsonnet: {libs: [../vendor]}}}";
    Fixture::new(&[("web/a.jsonnet", "{}")]).assert_fails(&app(source), OUTSIDE);
}
