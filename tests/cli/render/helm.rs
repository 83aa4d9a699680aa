//! Every Helm option, against `helm template` of Helm 3 and Helm 4.

use serde_json::json;

use super::{ECHO, Project, values_in};
use crate::support::{assert_contains, assert_lacks, config_map, tools};

/// Compares both engines' renders with the same app rendered by hand, under both major versions.
#[track_caller]
fn assert_same_as_helm(project: &Project, args: &[&str], script: &str) {
    for (helm, version) in [
        ("helm", "--helm-version=3.19.0"),
        ("helm4", "--helm-version=4.2.0"),
    ] {
        let helm = tools::path(helm);
        let expected = project.by_hand(&helm, script);
        let real = ["--helm", helm.to_str().unwrap()];
        let built_in = ["--helm-engine=builtin", version];
        for engine in [real, built_in] {
            let ours = project.render("web", &[args, &engine].concat());
            assert_eq!(ours, expected, "with {engine:?}");
        }
    }
}

#[test]
fn values_of_every_kind_reach_helm_in_argocds_order() {
    let project = Project::new();
    project.chart("charts/web", ECHO).files(&[
        ("charts/web/values.yaml", "{own: 1, file: own, gone: null}"),
        (
            "charts/web/first.yaml",
            "{file: first, root: first}\n---\nsecond: document",
        ),
        ("env/web.yaml", "{root: env, inline: env}"),
        ("blob,1.txt", "line 1\nline 2\n"),
    ]);
    let source = r"
        path: charts/web
        helm:
          valueFiles: [first.yaml, absent.yaml, /env/$ARGOCD_APP_NAME.yaml]
          ignoreMissingValueFiles: true
          values: 'replaced: true'
          valuesObject: {inline: $ARGOCD_APP_NAME, set: inline, quoted: 'on', own: null}
          parameters:
          - {name: both, value: '1', forceString: true}
          - {name: both, value: '2'}
          - {name: set, value: early}
          - {name: set, value: '5'}
          - {name: commas, value: 'a,b\,c\d'}
          - {name: list, value: '{a,b}'}
          - {name: 'deep[0].a\.b', value: '${ARGOCD_APP_NAMESPACE}$UNKNOWN$$'}
          - {name: db.password, value: 'p,w= d'}
          - {name: db.keyLength, value: '12'}
          - {name: blob, value: lost, forceString: true}
          fileParameters: [{name: blob, path: '../../blob,1.txt'}]";
    project.app("web", source).commit();
    let script = r#"
        cd charts/web; cp ../../blob,1.txt ../../blob
        echo '{inline: $ARGOCD_APP_NAME, set: inline, quoted: "on", own: null}' >../../inline
        $TOOL template . --name-template web --namespace demo \
          --set both=2 --set set=5 --set 'commas=a\,b\,c\d' --set 'list={a,b}' \
          --set 'deep[0].a\.b=demo$' --set 'db.password=p\,w= d' --set db.keyLength=12 \
          --set-string both=1 --set-string blob=lost --set-file blob=../../blob \
          --values first.yaml --values ../../env/web.yaml --values ../../inline"#;
    assert_same_as_helm(&project, &[], script);
}

const CAPABILITIES: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  namespace: {{ .Release.Namespace }}
  version: {{ .Capabilities.KubeVersion.Version }}
  apis: '{{ .Capabilities.APIVersions.Has "a.test/v1" }} {{ .Capabilities.APIVersions.Has "b.test/v1/B" }}'
"#;

fn chart_with_extras() -> Project {
    let project = Project::new();
    let test =
        "{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}";
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.a.test}\n";
    let files = [("web/templates/test.yaml", test), ("web/crds/a.yaml", crd)];
    project.chart("web", CAPABILITIES).files(&files);
    project
}

const CLUSTER: [&str; 4] = [
    "--kube-version",
    "v1.30.2-eks-1",
    "--api-versions",
    "a.test/v1",
];

#[test]
fn by_default_helm_gets_the_apps_name_the_destination_and_the_crds() {
    let project = chart_with_extras();
    project.app("web", "path: web").commit();
    let script = "$TOOL template web --name-template web --namespace demo --include-crds \
                  --kube-version 1.30.2 --api-versions a.test/v1";
    assert_same_as_helm(&project, &CLUSTER, script);
}

#[test]
fn the_apps_own_fields_replace_the_defaults() {
    let project = chart_with_extras();
    let source = "
        path: web
        helm: {releaseName: other, namespace: elsewhere, kubeVersion: '1.29.1', apiVersions: [b.test/v1/B],
               skipCrds: true, skipTests: true, skipSchemaValidation: true, version: v3}";
    project.files(&[("web/values.schema.json", r#"{"required": ["absent"]}"#)]);
    project.app("web", source).commit();
    let script = "$TOOL template web --name-template other --namespace elsewhere --kube-version 1.29.1 \
                  --api-versions b.test/v1/B --skip-tests --skip-schema-validation";
    assert_same_as_helm(&project, &CLUSTER, script);
}

#[test]
fn globs_expand_in_place_and_leave_out_files_that_are_listed() {
    let project = Project::new();
    // Each file overrides one key of the file that should come before it.
    project.chart("web", ECHO).files(&[
        ("env/b.yaml", "{1: b}"),
        ("env/z.yaml", "{1: z, 2: z}"),
        ("env/c/d.yaml", "{2: d, 3: d}"),
        ("env/a.yaml", "{3: a}"),
    ]);
    let sources = "
        - {path: web, helm: {valueFiles: ['$v/env/**/*.yaml', ../env/a.yaml, '$v/env/z*']}}
        - {ref: v}";
    let rendered = project.app("web", sources).commit().render("web", &[]);
    assert_eq!(values_in(&rendered), json!({"1": "z", "2": "d", "3": "a"}));
}

#[test]
fn local_dependencies_are_built_as_helm_builds_them() {
    let project = Project::new();
    let dependencies = "
        {name: lib, version: '^1', repository: 'file://../lib', alias: one},
        {name: lib, version: '^1', repository: 'file://../lib', alias: two},
        {name: inside, version: 1.0.0}";
    let named = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Chart.Name }} }}";
    project
        .chart_with("web", dependencies, ECHO)
        .chart("web/charts/inside", named)
        .chart_with(
            "lib",
            "{name: nested, version: 1.0.0, repository: 'file://../nested'}",
            named,
        )
        .chart("nested", named)
        .files(&[
            ("lib/.helmignore", "ignored.yaml"),
            ("lib/templates/ignored.yaml", &config_map("ignored", "")),
        ]);
    project.app("web", "path: web").commit();
    let script =
        "$TOOL dependency build web >&2; $TOOL template web --name-template web --namespace demo";
    assert_same_as_helm(&project, &[], script);
}

#[test]
fn a_vendored_archive_is_used_as_it_is_until_a_dependency_is_missing() {
    let project = Project::new();
    let lib = "{name: lib, version: 1.0.0, repository: 'file://../lib'}";
    project
        .chart_with("web", lib, "")
        .chart("lib", &config_map("lib", "vendored"));
    project
        .program("helm", &["package", "lib", "--destination", "web/charts"])
        .run()
        .assert_code(0);
    project
        .chart("lib", &config_map("lib", "fresh"))
        .app("web", "path: web")
        .commit();
    assert_eq!(project.render("web", &[])[0]["data"]["value"], "vendored");

    let both = format!("{lib}, {{name: new, version: 1.0.0, repository: 'file://../new'}}");
    let rendered = project
        .chart_with("web", &both, "")
        .chart("new", "")
        .render("web", &[]);
    assert_eq!(
        (rendered.len(), &rendered[0]["data"]["value"]),
        (1, &json!("fresh"))
    );
}

#[test]
fn helm_sees_nothing_of_the_users_set_up_and_no_secret_in_its_arguments() {
    let project = Project::new();
    let calls = project.spy_on("helm");
    project.set_env("HELM_KUBEAPISERVER", "not a URL");
    project.set_env("HELM_NAMESPACE", "inherited");
    project.chart("web", ECHO).commit().add(json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": "web", "namespace": "argocd"},
        "spec": {
            "destination": {"name": "in-cluster"},
            "source": {"repoURL": crate::support::REPO_URL, "path": "web", "helm": {
                "parameters": [{"name": "db.password", "value": "planted-value"}],
            }},
        },
    }));
    let rendered = project.render("web", &["--helm-engine=binary"]);
    assert_eq!(rendered[0]["metadata"]["namespace"], "default");
    assert_eq!(
        values_in(&rendered),
        json!({"db": {"password": "planted-value"}})
    );
    assert_lacks(&calls().join("\n"), "planted-value");
    assert_eq!(std::fs::read_dir(project.path("home")).unwrap().count(), 0);
    assert_eq!(std::fs::read_dir(project.path("tmp")).unwrap().count(), 0);
}

#[test]
fn lookups_and_random_values_in_an_archived_subchart_are_noticed() {
    let project = Project::new();
    let template =
        r#"{{ $_ := lookup "v1" "Secret" "" "" }}"#.to_owned() + &config_map("db", "{{ uuidv4 }}");
    project.chart("db", &template).chart("web", ECHO);
    project
        .program("helm", &["package", "db", "--destination", "web/charts"])
        .run()
        .assert_code(0);
    project
        .app("web", "path: web")
        .commit()
        .files(&[("web/values.yaml", "a: 1")]);
    for engine in ["binary", "builtin"] {
        let report = project.preview(&["--helm-engine", engine]);
        assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
        assert_contains(report.finding("lookup"), "web/charts/db/templates/all.yaml");
        assert!(report.findings().contains(&"volatile"));
    }
}
