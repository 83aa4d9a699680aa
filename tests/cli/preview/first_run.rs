//! Finding where a repository starts, with no cluster and no flag.

use super::{edited_web, parent};
use crate::support::{REPO_URL, Sandbox, application, assert_contains, config_map};

const CHART: &str = "apiVersion: v2\nname: chart\nversion: 0.1.0\n";
const EXCLUDES_CONFIG_MAPS: &str = "[{kinds: [ConfigMap]}]";

fn with_edits_in(folders: &[&str], write: impl Fn(&Sandbox)) -> Sandbox {
    let sandbox = Sandbox::new();
    write(&sandbox);
    for value in ["1", "2"] {
        sandbox.repo.commit();
        for folder in folders {
            sandbox
                .repo
                .write(&format!("{folder}/cm.yaml"), config_map(folder, value));
        }
    }
    sandbox
}

#[test]
fn each_value_file_of_a_chart_that_nothing_renders_is_an_environment() {
    let sandbox = with_edits_in(&["prod", "staging"], |sandbox| {
        let app = application("{{ .Values.env }}", "{{ required `env` .Values.env }}");
        sandbox
            .repo
            .write("envs/Chart.yaml", CHART)
            .write("envs/templates/app.yaml", app);
        sandbox
            .repo
            .write("envs/values-prod.yaml", "env: prod")
            .write("envs/values-staging.yaml", "env: staging");
    });
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.changes(),
        [
            "prod: modified ConfigMap/prod",
            "staging: modified ConfigMap/staging"
        ]
    );
    assert_eq!(report.json["complete"], true);
    assert_contains(&report.warnings(), "installed by hand");
}

#[test]
fn a_kustomization_that_nothing_renders_completes_its_apps() {
    let sandbox = with_edits_in(&["web"], |sandbox| {
        let patch = r#"{target: {kind: Application}, patch: '[{"op": "replace", "path": "/spec/source/path", "value": "web"}]'}"#;
        sandbox
            .repo
            .write("apps/app.yaml", application("app", "CHANGE-ME"))
            .write("apps/kustomization.yaml", "resources: [app.yaml]");
        sandbox.repo.write(
            "prod/kustomization.yaml",
            format!("namePrefix: prod-\nresources: [../apps]\npatches: [{patch}]"),
        );
    });
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        ["prod-app: modified ConfigMap/web"]
    );
}

#[test]
fn settings_count_however_they_are_made() {
    let template = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: argocd-cm\ndata:\n  resource.exclusions: '{{{{ `{EXCLUDES_CONFIG_MAPS}` }}}}'\n"
    );
    let inline = format!(
        "    helm:\n      values: |\n        configs:\n          cm: {{resource.exclusions: '{EXCLUDES_CONFIG_MAPS}'}}\n"
    );
    let ways = [
        ("argocd/templates/cm.yaml", template),
        (
            "argocd/values.yaml",
            format!(
                "argo-cd:\n  configs:\n    cm: {{create: true, resource.exclusions: '{EXCLUDES_CONFIG_MAPS}'}}"
            ),
        ),
        (
            "install/app.yaml",
            application("argocd", "argocd") + &inline,
        ),
        (
            "install/kustomization.yaml",
            "configMapGenerator: [{name: argocd-cm, files: [resource.exclusions=list.txt]}]"
                .to_owned(),
        ),
        (
            "install/operator.yaml",
            format!(
                "{{apiVersion: argoproj.io/v1beta1, kind: ArgoCD, spec: {{resourceExclusions: '{EXCLUDES_CONFIG_MAPS}'}}}}"
            ),
        ),
    ];
    for (path, content) in ways {
        let sandbox = with_edits_in(&["web"], |sandbox| {
            let repo = sandbox
                .repo
                .write("web.yaml", application("web", "web"))
                .write(path, &content);
            repo.write("argocd/Chart.yaml", CHART)
                .write("install/list.txt", EXCLUDES_CONFIG_MAPS);
        });
        assert_eq!(
            sandbox.report(&["--no-cluster"]).findings(),
            ["ignored-by-argocd"],
            "{path}"
        );
    }
}

#[test]
fn the_charts_values_register_clusters() {
    let sandbox = with_edits_in(&["east"], |sandbox| {
        let values = "configs:\n  clusterCredentials:\n    east: {server: 'https://east.test', labels: {tier: edge}}\n";
        let set = format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: edge}}, spec: {{\
             generators: [clusters: {{selector: {{matchLabels: {{tier: edge}}}}}}], \
             template: {{metadata: {{name: '{{{{name}}}}'}}, spec: {{project: default, destination: {{server: '{{{{server}}}}'}}, \
             source: {{repoURL: '{REPO_URL}', path: '{{{{name}}}}'}}}}}}}}}}"
        );
        sandbox
            .repo
            .write("install/values.yaml", values)
            .write("set.yaml", set);
    });
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        (report.changes(), report.warnings()),
        (
            vec!["east: modified ConfigMap/east".to_owned()],
            String::new()
        )
    );
}

#[test]
fn a_crd_in_the_repository_gives_its_kind_a_scope() {
    let sandbox = edited_web();
    let crd = "{{- if .Values.crds }}\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
               spec:\n  group: example.test\n  names: {kind: Zone}\n  scope: Cluster\n{{- end }}\n";
    sandbox
        .repo
        .write("operator/templates/crd.yaml", crd)
        .commit();
    let objects = ["Zone", "Record"].map(|kind| {
        format!("---\n{{apiVersion: example.test/v1, kind: {kind}, metadata: {{name: a}}}}\n")
    });
    sandbox.repo.write("web/custom.yaml", objects.concat());
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        ["Zone/a", "Record/a"].map(|it| &report.resource(it)["namespace"]),
        ["", "default"]
    );
}

#[test]
fn a_mirror_that_only_a_render_names_is_guessed_and_doctor_settles_it() {
    let mirror = "https://127.0.0.1:1/ops/gitops";
    let sandbox = with_edits_in(&["web"], |sandbox| {
        let app = application("web", "web")
            .replace(REPO_URL, "{{ .Values.url }}")
            .replace("metadata:", "metadata:\n  namespace: gitops");
        sandbox
            .repo
            .write("root/Chart.yaml", CHART)
            .write("root/values.yaml", format!("url: {mirror}"))
            .write("root/templates/app.yaml", app);
    });
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
    assert_eq!(report.gaps(), ["unknown-repository"]);

    let doctor = sandbox.run(&["doctor", "--no-cluster"]).stdout;
    let (_, settings) = doctor.split_once("on the base branch:\n").unwrap();
    assert_contains(settings, "argocd-namespace: gitops");
    let report = sandbox.report(&[
        "--no-cluster",
        "--config",
        &sandbox.write("settled.yaml", settings),
    ]);
    assert_eq!(report.assert_code(1).gaps(), [""; 0]);
}

#[test]
fn many_parents_that_fail_are_one_gap_until_details_are_asked_for() {
    let sandbox = edited_web();
    let unreachable = |name| {
        parent(name, "apps", "argocd").replace(REPO_URL, &format!("https://127.0.0.1:1/{name}.git"))
    };
    sandbox
        .repo
        .write(
            "apps/others.yaml",
            ["a", "b", "c"].map(unreachable).concat(),
        )
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "3"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.gaps(), ["parent-failed"]);
    assert_eq!(
        report.json["gaps"][0]["applications"],
        serde_json::json!(["argocd/a", "argocd/b", "argocd/c"])
    );
    assert_eq!(sandbox.report(&["--no-cluster", "-v"]).gaps().len(), 3);
}

#[test]
fn with_no_app_anywhere_the_error_says_where_it_looked() {
    let sandbox = with_edits_in(&["web"], |_| {});
    sandbox
        .run(&["--no-cluster"])
        .assert_fails_with(&["charts or kustomizations", "leave out --no-cluster"]);
}
