//! The generators that read the API server.

use super::{generate, names, set, with_cluster};
use crate::support::{ArgoCd, Sandbox, application, assert_contains, assert_lacks, config_map};

const PROD: &str = "clusters: {selector: {matchLabels: {env: prod}}}";

const DECISIONS: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: decisions.sets.example.test}
spec:
  group: sets.example.test
  scope: Namespaced
  names: {kind: Decision, plural: decisions}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

fn cluster_secret(name: &str, env: &str) -> String {
    format!(
        "---
apiVersion: v1
kind: Secret
metadata:
  name: {name}
  labels: {{argocd.argoproj.io/secret-type: cluster, env: {env}}}
  annotations: {{kubectl.kubernetes.io/last-applied-configuration: planted-token}}
stringData: {{name: {name}, server: 'https://{name}.example.test', config: '{{\"bearerToken\": \"planted-token\"}}'}}
"
    )
}

fn store_decision(argocd: &ArgoCd, name: &str, status: &str) {
    argocd.store(&format!(
        "{{apiVersion: sets.example.test/v1, kind: Decision, metadata: {{name: {name}, labels: {{is: {name}}}}}, status: {status}}}"
    ));
}

#[test]
fn clusters_come_from_their_secrets_without_their_credentials() {
    let (sandbox, argocd) = with_cluster();
    argocd.store(&(cluster_secret("east", "prod") + &cluster_secret("west", "dev")));
    assert_eq!(
        names(&generate(&sandbox, "clusters: {}", "{{.name}}", &[])),
        ["east", "in-cluster", "west"]
    );
    let everything = generate(&sandbox, PROD, "{{toJson .}}", &[]);
    assert_contains(&names(&everything)[0], "https://east.example.test");
    assert_lacks(&everything.text(), "planted-token");
}

#[test]
fn a_cluster_secret_that_an_app_renders_selects_the_set() {
    let (sandbox, argocd) = with_cluster();
    argocd.store(
        &application("clusters", "clusters").replace("namespace: default", "namespace: $ARGOCD"),
    );
    argocd
        .store(&set(PROD, "web-{{.name}}", "web"))
        .store(&cluster_secret("east", "dev"));
    sandbox.repo.write("web/cm.yaml", config_map("web", "1"));
    sandbox
        .repo
        .write("clusters/east.yaml", cluster_secret("east", "dev"))
        .commit();
    sandbox
        .repo
        .write("clusters/east.yaml", cluster_secret("east", "prod"));
    let expected = [
        "clusters: modified Secret/east",
        "fleet: added Application/web-east",
        "web-east: added ConfigMap/web",
    ];
    assert_eq!(sandbox.report(&[]).assert_code(1).changes(), expected);
    assert_eq!(names(&generate(&sandbox, PROD, "{{.name}}", &[])), ["east"]);
}

#[test]
fn registering_a_cluster_lets_the_apps_that_name_it_be_created() {
    let sandbox = Sandbox::new();
    let fleet = set("list: {elements: [{id: web}]}", "{{.id}}", "web")
        .replace("kubernetes.default.svc", "west.example.test");
    sandbox.repo.write("web/cm.yaml", config_map("web", "1"));
    sandbox
        .repo
        .write("argocd/set.yaml", fleet + &cluster_secret("east", "prod"))
        .commit();
    sandbox
        .repo
        .write("argocd/west.yaml", cluster_secret("west", "prod"));
    let report = sandbox.report(&["--no-cluster", "--apps", "argocd"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["fleet: added Application/web", "web: added ConfigMap/web"]
    );
}

#[test]
fn without_a_cluster_the_answer_is_a_guess_unless_files_hold_the_secrets() {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("set.yaml", set(PROD, "{{.name}}", "web"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "1"));
    assert_contains(&sandbox.report(&["--no-cluster"]).warnings(), "is a guess");
    let secrets = sandbox.write("clusters.yaml", cluster_secret("east", "prod"));
    let output = generate(
        &sandbox,
        PROD,
        "{{.name}}",
        &["--no-cluster", "--apps", &secrets],
    );
    assert_eq!(names(&output), ["east"]);
    assert_eq!(output.stderr, "");
}

#[test]
fn secrets_that_may_not_be_listed_are_an_error_and_not_an_empty_list() {
    let (sandbox, argocd) = with_cluster();
    let user = argocd.server.new_user();
    let rules = "[{apiGroups: ['', argoproj.io], resources: [configmaps, applications, applicationsets, appprojects], verbs: [get, list]}]";
    user.grant(Some(&argocd.namespace), rules);
    sandbox.add_context("reader", &user);
    let output = generate(
        &sandbox,
        PROD,
        "{{.name}}",
        &[
            "--context",
            "reader",
            "--argocd-namespace",
            &argocd.namespace,
        ],
    );
    output.assert_fails_with(&["fleet", "cannot read Argo CD's cluster Secrets"]);
}

#[test]
fn a_decision_resource_chooses_among_the_registered_clusters() {
    let (sandbox, argocd) = with_cluster();
    argocd
        .store(DECISIONS)
        .store(&cluster_secret("east", "prod"));
    let config = [
        ("apiVersion", "sets.example.test/v1"),
        ("kind", "decisions"),
        ("statusListKey", "chosen"),
        ("matchKey", "id"),
    ];
    argocd.store_config_map("duck", &config);
    store_decision(
        &argocd,
        "made",
        "{chosen: [{id: east, score: 1000000}, {id: in-cluster, server: other}, {id: stranger}]}",
    );
    store_decision(&argocd, "pending", "{}");
    store_decision(&argocd, "odd", "{phase: done}");
    let run = |choice: &str| {
        let generator = format!(
            "clusterDecisionResource: {{configMapRef: duck, values: {{v: '{{{{.id}}}}'}}, {choice}}}"
        );
        generate(
            &sandbox,
            &generator,
            "{{.name}} {{.server}} {{.score}} {{.values.v}}",
            &[],
        )
    };
    let expected = [
        "east https://east.example.test 1000000 {{.id}}",
        "in-cluster other <no value> {{.id}}",
    ];
    assert_eq!(names(&run("name: made")), expected);
    assert_eq!(
        names(&run(
            "labelSelector: {matchExpressions: [{key: is, operator: NotIn, values: [odd]}]}"
        )),
        expected
    );
    run("name: odd").assert_fails_with(&["status.chosen of odd"]);
    run("name: absent").assert_fails_with(&["none of the decisions"]);
    run("name: made, labelSelector: {matchLabels: {is: made}}")
        .assert_fails_with(&["either a name or a labelSelector"]);
}
