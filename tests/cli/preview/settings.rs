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
fn resources_with_a_generated_name_are_never_repeats() {
    let sandbox = edited_web();
    let nameless = config_map("job-", "1").replace("name:", "generateName:");
    sandbox.repo.write("web/jobs.yaml", nameless.repeat(2));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.changes()[..2], ["web: added ConfigMap/job-"; 2]);
    assert!(!report.findings().contains(&"repeated-resource"));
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

const MANAGES_NAMESPACE: &str = "  syncPolicy:
    syncOptions: [CreateNamespace=true]
    managedNamespaceMetadata: {labels: {tier: gold}}
";

#[test]
fn managed_namespace_metadata_changes_the_namespace_and_never_removes_it() {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    let plain = application("web", "web");
    let managing = plain.clone() + MANAGES_NAMESPACE;
    let preview = |app: &str| {
        repo.write("app.yaml", app);
        sandbox.report(&["--no-cluster"])
    };
    repo.write("app.yaml", &plain)
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    let uncreated = managing.replace("CreateNamespace=true", "");
    assert_eq!(preview(&uncreated).changes(), [""; 0]);
    assert_eq!(
        preview(&managing).changes(),
        ["web: modified Namespace/default"]
    );

    repo.commit();
    let silver = managing.replace("gold", "silver");
    let report = preview(&silver);
    let paths: Vec<_> = report.fields().map(|field| &field["path"]).collect();
    assert_eq!(paths, ["metadata.labels.tier"]);
    assert_eq!(preview(&plain).changes(), [""; 0]);

    let rendered = "{apiVersion: v1, kind: Namespace, metadata: {name: default}}";
    repo.write("app.yaml", &managing)
        .write("web/namespace.yaml", rendered)
        .commit();
    assert_eq!(preview(&silver).changes(), [""; 0]);
    repo.remove("web/namespace.yaml");
    assert_eq!(
        preview(&managing).changes(),
        ["web: modified Namespace/default"]
    );
}

const TEAM: &str = "---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team}
spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: default}]}
";

fn team_member() -> String {
    application("web", "web").replace("project: default", "project: team")
}

#[test]
fn a_managed_namespace_needs_the_projects_leave() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd
        .store(TEAM)
        .store(&(team_member() + MANAGES_NAMESPACE));
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    assert_contains(
        sandbox.report(&[]).finding("project-denied"),
        "cluster-scoped kind Namespace",
    );
}

#[test]
fn a_project_that_is_applied_by_hand_counts_if_it_is_new_or_this_clusters() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let repo = &sandbox.repo;
    argocd.store(&team_member());
    repo.write("web/cm.yaml", config_map("web", "1")).commit();
    repo.write("team.yaml", TEAM)
        .write("web/cm.yaml", config_map("web", "2"));
    assert_eq!(sandbox.report(&[]).assert_code(1).findings(), [""; 0]);

    repo.commit();
    argocd.store(TEAM);
    repo.write("team.yaml", TEAM.replace("default", "other"));
    assert_contains(sandbox.report(&[]).finding("project-denied"), "destination");

    argocd.store(&TEAM.replace("default", "'*'"));
    let report = sandbox.report(&[]);
    assert_eq!(report.app_names(), [""; 0]);
    assert_contains(&report.warnings(), "cluster Secrets in team.yaml");
}

#[test]
fn a_cluster_secret_limits_the_namespaces_and_narrowing_it_selects_its_apps() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd
        .store(&parent("root", "apps", "$ARGOCD"))
        .store(&application("web", "web"));
    let limit_to = |namespaces: &str, cluster_resources: bool| {
        let secret = format!(
            "apiVersion: v1\nkind: Secret\n\
             metadata: {{name: home, labels: {{argocd.argoproj.io/secret-type: cluster}}}}\n\
             stringData: {{name: in-cluster, server: 'https://kubernetes.default.svc', \
             namespaces: '{}, {namespaces}', clusterResources: '{cluster_resources}'}}\n",
            argocd.namespace
        );
        sandbox.repo.write("apps/cluster.yaml", secret)
    };
    let role =
        "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}}";
    limit_to("default", true)
        .write("web/all.yaml", config_map("web", "1") + role)
        .commit();

    limit_to("default,more", true);
    let report = sandbox.report(&[]);
    assert_eq!(
        (report.app_names(), report.warnings()),
        (vec!["root"], String::new())
    );
    limit_to("other", true);
    assert_contains(
        sandbox.report(&[]).finding("project-denied"),
        "fail on ConfigMap/web",
    );
    limit_to("default", false);
    assert_contains(
        sandbox.report(&[]).finding("project-denied"),
        "fail on ClusterRole/web",
    );
}

#[test]
fn a_cluster_secret_that_no_app_renders_is_a_warning() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write(
        "east.yaml",
        "apiVersion: v1\nkind: Secret\n\
         metadata: {name: east, labels: {argocd.argoproj.io/secret-type: cluster}}\n",
    );
    assert_contains(
        &sandbox.report(&[]).warnings(),
        "cluster Secrets in east.yaml",
    );
}
