//! What Argo CD's own settings do to a render, and changes that edit them.

use super::{edited_web, parent};
use crate::support::{Sandbox, application, assert_contains, config_map};

const ARGOCD_CM: &str = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\n";

#[test]
fn resources_get_the_destinations_namespace_unless_they_have_none_or_their_own() {
    let sandbox = edited_web();
    sandbox.repo.write(
        "web/more.yaml",
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: role, namespace: x}\n\
         ---\napiVersion: v1\nkind: Service\nmetadata: {name: service, namespace: own}\n",
    );
    let report = sandbox.report(&["--no-cluster"]);
    let namespaces = ["ClusterRole/role", "Service/service", "ConfigMap/web"]
        .map(|name| &report.resource(name)["namespace"]);
    assert_eq!(namespaces, ["", "own", "default"]);
}

#[test]
fn the_last_of_repeated_resources_counts() {
    let sandbox = edited_web();
    sandbox
        .repo
        .write("web/later.yaml", config_map("web", "last"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.resource("ConfigMap/web")["new"]["data"]["value"],
        "last"
    );
    assert_eq!(report.findings(), ["repeated-resource"]);
}

#[test]
fn an_annotation_that_is_no_string_fails_the_app() {
    let sandbox = edited_web();
    let annotated =
        config_map("web", "1").replace("metadata:\n", "metadata:\n  annotations: {wave: 1}\n");
    sandbox.repo.write("web/cm.yaml", annotated);
    assert_contains(
        &sandbox.report(&["--no-cluster"]).assert_code(2).errors(),
        "wave in the annotations of ConfigMap web",
    );
}

#[test]
fn a_change_to_an_excluded_kind_is_counted_and_explained() {
    let sandbox = edited_web();
    let settings =
        format!("{ARGOCD_CM}data: {{resource.exclusions: '[{{kinds: [ConfigMap]}}]'}}\n");
    let settings = sandbox.write("argocd-cm.yaml", settings);
    let report = sandbox.report(&["--no-cluster", "--apps", "apps", "--apps", &settings]);
    assert_eq!(report.assert_code(0).json["summary"]["hiddenChanges"], 1);
    assert_contains(report.finding("ignored-by-argocd"), "excludes");
}

#[test]
fn an_edit_to_argocd_cm_is_a_warning() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&parent("argocd", "argocd", "$ARGOCD"));
    sandbox.repo.write("argocd/cm.yaml", ARGOCD_CM).commit();
    sandbox.repo.write(
        "argocd/cm.yaml",
        format!("{ARGOCD_CM}data: {{helm.enable: 'false'}}\n"),
    );
    assert_contains(&sandbox.report(&[]).warnings(), "edits argocd-cm");
}

#[test]
fn a_project_that_the_same_change_adds_is_the_one_that_judges_its_app() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&parent("root", "apps", "$ARGOCD"));
    sandbox
        .repo
        .write("apps/keep.yaml", "")
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write(
        "apps/web.yaml",
        application("web", "web").replace("project: default", "project: team"),
    );
    assert_contains(
        sandbox.report(&[]).finding("project-denied"),
        "does not exist",
    );

    sandbox.repo.write(
        "apps/project.yaml",
        "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: team}\n\
         spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}\n",
    );
    assert!(!sandbox.report(&[]).findings().contains(&"project-denied"));
}

#[test]
fn a_hydrator_is_previewed_by_its_dry_source() {
    let sandbox = edited_web();
    let hydrated = application("web", "web").replace(
        "  source:\n",
        "  sourceHydrator:\n   syncSource: {targetBranch: env, path: out}\n   drySource:\n",
    );
    let apps = sandbox.write("apps.yaml", hydrated);
    assert_eq!(
        sandbox.report(&["--no-cluster", "--apps", &apps]).changes(),
        ["web: modified ConfigMap/web"]
    );
}

#[test]
fn narrowing_a_project_selects_the_apps_that_it_shuts_out() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let member = application("web", "web").replace("project: default", "project: team");
    argocd
        .store(&parent("root", "apps", "$ARGOCD"))
        .store(&member);
    let write_project = |namespace: &str, more: &str| {
        let project = format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {{name: team}}\n\
             spec: {{sourceRepos: ['*'], destinations: [{{server: '*', namespace: '{namespace}'}}], {more}}}\n"
        );
        sandbox.repo.write("apps/project.yaml", project)
    };
    write_project("default", "")
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();

    write_project("*", "");
    assert_eq!(sandbox.report(&[]).app_names(), ["root"]);

    write_project("team", "");
    assert_contains(sandbox.report(&[]).finding("project-denied"), "destination");

    write_project(
        "default",
        "namespaceResourceBlacklist: [{group: '', kind: ConfigMap}]",
    );
    assert_contains(sandbox.report(&[]).finding("project-denied"), "ConfigMap");

    sandbox.repo.write("apps/project.yaml", "");
    assert_contains(
        sandbox.report(&[]).finding("project-denied"),
        "does not exist",
    );
}
