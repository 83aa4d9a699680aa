//! Apps that render apps.

use super::{edited_web, parent, tracked};
use crate::support::{ArgoCd, Sandbox, application, assert_contains, config_map};

/// `root` renders `team`, which renders `web`. `api` exists but no app deploys it.
fn three_levels() -> Sandbox {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    repo.write("root.yaml", parent("root", "teams", "argocd"));
    repo.write("teams/team.yaml", parent("team", "apps", "argocd"));
    repo.write("teams/keep.yaml", config_map("keep", "1"));
    repo.write("apps/web.yaml", application("web", "web"));
    repo.write("web/cm.yaml", config_map("web", "1"));
    repo.write("api/cm.yaml", config_map("api", "1")).commit();
    sandbox
}

#[test]
fn a_removed_parent_takes_every_level_with_it() {
    let sandbox = three_levels();
    sandbox.repo.remove("teams/team.yaml");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.assert_code(1).changes(),
        [
            "root: removed Application/team",
            "team: removed Application/web",
            "web: removed ConfigMap/web"
        ]
    );
    assert_eq!(report.app("web")["status"], "removed");
    assert_eq!(report.app("web")["parent"]["name"], "team");
}

#[test]
fn each_side_of_a_child_uses_its_own_spec() {
    let sandbox = three_levels();
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "api"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.changes(),
        [
            "team: modified Application/web",
            "web: added ConfigMap/api",
            "web: removed ConfigMap/web"
        ]
    );
    assert_eq!(
        report.app("web")["specChanges"][0]["pointer"],
        "/spec/source/path"
    );
    assert!(!report.findings().contains(&"unmanaged"));
}

#[test]
fn a_child_that_moves_to_another_parent_keeps_its_resources() {
    let sandbox = three_levels();
    sandbox
        .repo
        .remove("apps/web.yaml")
        .write("apps/keep.yaml", "");
    sandbox
        .repo
        .write("teams/web.yaml", application("web", "web"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        [
            "root: added Application/web",
            "team: removed Application/web"
        ]
    );
}

#[test]
fn cutting_the_recursion_is_a_warning() {
    let sandbox = three_levels();
    sandbox.repo.remove("teams/team.yaml");
    let flat = sandbox.report(&["--no-cluster", "--apps", "root.yaml", "--no-recursive"]);
    assert_eq!(flat.changes(), ["root: removed Application/team"]);
    assert_contains(&flat.warnings(), "--no-recursive");

    let shallow = sandbox.report(&["--no-cluster", "--apps", "root.yaml", "--max-depth", "1"]);
    assert_eq!(
        shallow.changes(),
        [
            "root: removed Application/team",
            "team: removed Application/web"
        ]
    );
    assert_contains(&shallow.warnings(), "--max-depth 1");
}

#[test]
fn a_self_managing_app_renders_with_the_spec_that_it_gives_itself() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let root = parent("root", "root", &argocd.namespace);
    argocd.store(&tracked(&root, "root", "root"));
    sandbox.repo.write("root/root.yaml", &root);
    sandbox
        .repo
        .write("root/nested/cm.yaml", config_map("nested", "1"))
        .commit();
    sandbox.repo.write(
        "root/root.yaml",
        format!("{root}    directory: {{recurse: true}}\n"),
    );

    let report = sandbox.report(&[]);
    assert_eq!(
        report.changes(),
        [
            "root: added ConfigMap/nested",
            "root: modified Application/root"
        ]
    );
    assert_eq!(report.warnings(), "");
}

#[test]
fn apps_that_render_each_other_terminate() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let (a, b) = (
        parent("a", "a", &argocd.namespace),
        parent("b", "b", &argocd.namespace),
    );
    argocd
        .store(&tracked(&a, "a", "b"))
        .store(&tracked(&b, "b", "a"));
    sandbox
        .repo
        .write("a/b.yaml", b)
        .write("b/a.yaml", a)
        .commit();
    sandbox
        .repo
        .write("a/cm.yaml", config_map("a", "1"))
        .write("b/cm.yaml", config_map("b", "1"));

    let report = sandbox.report(&[]);
    assert_eq!(
        report.changes(),
        ["a: added ConfigMap/a", "b: added ConfigMap/b"]
    );
    assert_eq!(report.warnings(), "");
}

#[test]
fn an_app_that_already_runs_is_adopted_without_its_resources_showing_as_new() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd
        .store(&parent("root", "apps", "$ARGOCD"))
        .store(&application("web", "web"));
    sandbox
        .repo
        .write("apps/keep.yaml", "")
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web"));
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["root: added Application/web"]
    );
}

#[test]
fn the_children_of_a_broken_parent_still_diff() {
    let sandbox = three_levels();
    sandbox.repo.write(
        "apps/broken.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {\n",
    );
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(2).failed(), ["team"]);
    assert_contains(&report.errors(), "apps/broken.yaml");
    assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
}

#[test]
fn mending_the_base_is_no_failure() {
    let sandbox = three_levels();
    sandbox
        .repo
        .write(
            "web/cm.yaml",
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {\n",
        )
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["web: added ConfigMap/web"]
    );
    assert_contains(report.finding("base-broken"), "web/cm.yaml");
}

#[test]
fn a_namesake_in_another_cluster_does_not_hide_this_clusters_app() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let spoke = parent("spoke", "spoke", "$ARGOCD").replace("kubernetes.default.svc", "spoke.test");
    argocd.store(&spoke).store(&application("web", "hub-web"));
    sandbox
        .repo
        .write("spoke/web.yaml", application("web", "spoke-web"))
        .write("spoke-web/cm.yaml", config_map("spoke", "1"))
        .write("hub-web/cm.yaml", config_map("hub", "1"))
        .commit()
        .write("hub-web/cm.yaml", config_map("hub", "2"));
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["web: modified ConfigMap/hub"]
    );
}

#[test]
fn a_child_in_a_namespace_that_argocd_does_not_watch_is_a_warning() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&parent("root", "apps", "elsewhere"));
    sandbox
        .repo
        .write("apps/keep.yaml", "")
        .write("web/cm.yaml", config_map("web", "1"))
        .commit()
        .write("apps/web.yaml", application("web", "web"));
    assert_contains(&sandbox.report(&[]).warnings(), "Argo CD may ignore it");

    argocd.set_params(&[("application.namespaces", "other")]);
    assert_contains(&sandbox.report(&[]).warnings(), "Argo CD may ignore it");

    argocd.set_params(&[("application.namespaces", "elsewhere")]);
    assert_eq!(sandbox.report(&[]).warnings(), "");
}

/// `root` renders `web`, which runs, and `api`, which only the root's status knows of.
fn half_synced() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let status = "status:\n  resources:\n  - {group: argoproj.io, version: v1alpha1, \
                  kind: Application, namespace: $ARGOCD, name: api}\n";
    argocd
        .store(&(parent("root", "apps", "$ARGOCD") + status))
        .store(&tracked(&application("web", "web"), "web", "root"));
    for name in ["web", "api"] {
        sandbox
            .repo
            .write(&format!("apps/{name}.yaml"), application(name, name))
            .write(&format!("{name}/cm.yaml"), config_map(name, "1"));
    }
    sandbox.repo.commit();
    (sandbox, argocd)
}

#[test]
fn a_child_that_its_parent_has_yet_to_create_is_previewed() {
    let (sandbox, _argocd) = half_synced();
    sandbox.repo.write("api/cm.yaml", config_map("api", "2"));
    assert_eq!(
        sandbox.report(&[]).changes(),
        ["api: modified ConfigMap/api"]
    );
}

#[test]
fn a_removed_child_beyond_the_depth_limit_does_not_fail_for_its_missing_files() {
    let (sandbox, _argocd) = half_synced();
    sandbox.repo.remove("apps/web.yaml").remove("web");
    let report = sandbox.report(&["--no-recursive"]);
    assert_eq!(
        report.assert_code(1).changes(),
        ["root: removed Application/web"]
    );
}

#[test]
fn a_parent_in_a_namespace_that_was_not_listed_is_a_warning() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&tracked(&application("web", "web"), "web", "platform_root"));
    assert_contains(&sandbox.report(&[]).warnings(), "platform/root");
}
