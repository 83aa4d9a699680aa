//! `doctor --export`, and previews from an export.

use std::collections::BTreeMap;
use std::fs;

use super::{PROJECT, READONLY, edit, logged_in};
use crate::support::{
    ArgoCd, Report, Sandbox, application, assert_contains, assert_lacks, config_map,
};

const FROM_EXPORT: [&str; 3] = ["--no-cluster", "--apps", "export"];
const SET: &str = "
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: agents}
spec:
  generators: [{clusters: {selector: {matchLabels: {env: prod}}}}]
  template:
    metadata: {name: 'agent-{{name}}'}
    spec:
      project: default
      source: {repoURL: 'https://git.example.test/org/gitops.git', targetRevision: HEAD, path: agent}
      destination: {server: 'https://kubernetes.default.svc', namespace: '{{name}}'}
";
const SETUP: &str = r#"
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  namespaceResourceBlacklist: [{group: "", kind: ResourceQuota}]
---
apiVersion: v1
kind: Secret
metadata:
  name: edge
  labels: {argocd.argoproj.io/secret-type: cluster, env: prod}
  annotations: {api-token: canary-in-annotation-81}
stringData: {name: edge, server: "https://127.0.0.1:1", config: '{"bearerToken": "canary-in-cluster"}'}
"#;

/// A chart in the project `shop`, and a set on the clusters' labels. Secrets start with `canary`.
fn installed() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let web = application("web", "web").replace("project: default", "project: shop")
        + "    helm: {values: 'password: canary-in-values-27', parameters: [{name: db.password, value: canary-in-parameter-5}]}\n";
    argocd.store(SETUP).store(SET).store(&web);
    argocd.set_params(&[("otlp.headers", "key=canary-in-params")]);
    let login = [
        ("url", "https://git.example.test/private.git"),
        ("password", "canary-in-repository"),
    ];
    argocd.store_secret("repository", "private", &login);
    let template = config_map(
        "web",
        "{{ .Values.tag }} {{ .Capabilities.KubeVersion.Version }}",
    );
    let repo = &sandbox.repo;
    repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    repo.write("web/values.yaml", "tag: one")
        .write("web/templates/web.yaml", template);
    repo.write("agent/agent.yaml", config_map("agent", "one"))
        .commit();
    (sandbox, argocd)
}

fn files(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let entries = fs::read_dir(sandbox.path("repo/export")).unwrap();
    let names = entries.map(|it| it.unwrap().file_name().into_string().unwrap());
    names
        .map(|name| (name.clone(), sandbox.read(&format!("repo/export/{name}"))))
        .collect()
}

fn without_access(sandbox: &Sandbox) -> Report {
    sandbox
        .command(&FROM_EXPORT)
        .env("KUBECONFIG", "/dev/null")
        .report()
}

#[test]
fn a_committed_export_gives_the_clusters_answer_whatever_the_branch_does_to_it() {
    let (sandbox, _argocd) = installed();
    sandbox
        .run(&["doctor", "--export", "export"])
        .assert_code(0);
    let repo = sandbox.repo.commit().branch("change");
    repo.write("web/values.yaml", "tag: two")
        .write("agent/agent.yaml", config_map("agent", "two"));
    repo.write(
        "web/templates/quota.yaml",
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: web}}",
    );

    let expected = sandbox.report(&[]);
    assert_eq!(expected.changes().len(), 3, "{}", expected.output);
    assert_contains(&expected.finding_messages(), "shop");
    let report = without_access(&sandbox);
    assert_eq!(report.apps(), expected.apps());
    assert_eq!(report.json["complete"], true);
    assert_contains(
        &report.warnings(),
        "the export of admin is less than an hour old",
    );

    edit(
        &sandbox,
        "export/projects.export",
        "ResourceQuota",
        "LimitRange",
    );
    let report = without_access(&sandbox);
    assert_eq!(report.apps(), expected.apps());
    assert_contains(&report.warnings(), "the base's was used");

    fs::rename(sandbox.path("repo/export"), sandbox.path("repo/forged")).unwrap();
    assert_eq!(without_access(&sandbox).apps(), expected.apps());
    repo.symlink("export", "forged");
    assert_eq!(without_access(&sandbox).apps(), expected.apps());
}

#[test]
fn an_export_holds_no_secret_and_only_its_index_changes() {
    let (sandbox, argocd) = installed();
    argocd.set_config(&[
        ("oidc.config", "clientSecret: canary-in-config"),
        (
            "kustomize.buildOptions",
            "--env API_TOKEN=canary-in-options-4",
        ),
    ]);
    let output = sandbox.run(&["doctor", "--export", "export"]);
    assert_contains(&output.assert_code(0).stderr, "masked in the specs of web");
    let mut first = files(&sandbox);
    for text in first.values() {
        assert_lacks(text, "canary");
    }

    // The settings that previews use must not get in the way of renewing it.
    sandbox
        .repo
        .write(".argocd-diff.yaml", "{no-cluster: true, apps: [export]}")
        .commit();
    argocd.store(SET).store(SETUP);
    sandbox
        .run(&["doctor", "--export", "export"])
        .assert_code(0);
    let mut second = files(&sandbox);
    assert!(
        first
            .remove("argocd.export")
            .and(second.remove("argocd.export"))
            .is_some()
    );
    assert_eq!(first, second);
}

#[test]
fn an_export_through_the_api_keeps_owners_and_gaps() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    let folder = sandbox.path("export");
    let args = ["--no-cluster", "--apps", folder.to_str().unwrap()];
    sandbox.run(&["doctor", "--export", args[2]]).assert_code(0);
    edit(&sandbox, "web/values.yaml", "web:1", "web:2");
    sandbox.repo.remove("apps/billing.yaml");
    let expected = sandbox.report(&[]);
    assert_contains(
        &expected.changes().join("\n"),
        "billing: removed Tariff/basic",
    );
    assert_eq!(sandbox.report(&args).apps(), expected.apps());

    let (narrow, _server) = logged_in(&[PROJECT]);
    narrow.run(&["doctor", "--export", args[2]]).assert_code(0);
    assert_eq!(sandbox.report(&args).gaps(), ["forbidden"]);
}

#[test]
fn a_wrong_folder_or_a_damaged_export_is_named() {
    let (sandbox, _server) = logged_in(&[READONLY]);
    sandbox
        .run(&["doctor", "--export", "apps"])
        .assert_fails_with(&["a folder of its own"]);
    sandbox
        .run(&["doctor", "--export", "export"])
        .assert_code(0);
    assert_contains(
        &sandbox.report(&FROM_EXPORT).warnings(),
        "the change's own was used",
    );

    sandbox.repo.write("export/clusters.export", "<<<<<<< HEAD");
    sandbox
        .run(&FROM_EXPORT)
        .assert_fails_with(&["clusters.export", "doctor --export"]);
    edit(
        &sandbox,
        "export/argocd.export",
        "\"format\": 1",
        "\"format\": 2",
    );
    sandbox
        .run(&FROM_EXPORT)
        .assert_fails_with(&["format, 2", "update the plugin"]);
}
