//! References, restarts and hooks, across apps; and findings that the base has too.

use crate::support::{Sandbox, application, assert_contains, assert_lacks, config_map, scenarios};

scenarios! {
    config_map_still_in_use,
    pods_keep_old_config,
}

const PRUNES: &str = "  syncPolicy: {automated: {prune: true}}\n";
const WEB: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'web:1', envFrom: [{configMapRef: {name: settings}}]}]
";

/// The app `common` holds a ConfigMap that the app `web` loads.
fn two_apps(common_policy: &str, web: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    (sandbox.repo)
        .write(
            "apps/common.yaml",
            application("common", "common") + common_policy,
        )
        .write("apps/web.yaml", web)
        .write("common/settings.yaml", config_map("settings", "1"))
        .write("common/other.yaml", config_map("other", "1"))
        .write("web/web.yaml", WEB)
        .commit();
    sandbox
}

#[test]
fn a_removal_breaks_a_neighbour_only_where_it_is_pruned() {
    let web = application("web", "web");
    let elsewhere = web.replace("kubernetes.default.svc", "other.example.test");
    for (policy, web, is_broken) in [
        (PRUNES, &web, true),
        ("  syncPolicy: {automated: {}}\n", &web, false),
        (
            PRUNES,
            &web.replace("namespace: default", "namespace: other"),
            false,
        ),
        (PRUNES, &elsewhere, false),
    ] {
        let sandbox = two_apps(policy, web);
        sandbox.repo.remove("common/settings.yaml");
        let report = sandbox.report(&["--no-cluster"]);
        assert_eq!(report.app_names(), ["common"]);
        assert_eq!(
            report.findings().contains(&"broken-reference"),
            is_broken,
            "{policy}{web}"
        );
    }
}

#[test]
fn a_config_map_that_moves_to_its_user_is_not_missed() {
    let sandbox = two_apps(PRUNES, &application("web", "web"));
    (sandbox.repo.remove("common/settings.yaml"))
        .write("web/settings.yaml", config_map("settings", "1"));
    for args in [&["--no-cluster"][..], &["--no-cluster", "common"]] {
        assert_lacks(
            &sandbox.report(args).findings().concat(),
            "broken-reference",
        );
    }
}

#[test]
fn a_new_name_is_held_against_the_neighbours() {
    let sandbox = two_apps(PRUNES, &application("web", "web"));
    sandbox
        .repo
        .write("web/web.yaml", WEB.replace("settings", "setings"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_contains(report.finding("broken-reference"), "did you mean settings?");
}

#[test]
fn a_workload_that_the_sync_restarts_is_not_stale() {
    let sandbox = two_apps(PRUNES, &application("web", "web"));
    sandbox
        .repo
        .write("common/settings.yaml", config_map("settings", "2"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_contains(report.finding("stale-config"), "Deployment/web (app web)");
    sandbox
        .repo
        .write("web/web.yaml", WEB.replace("web:1", "web:2"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).findings(),
        ["pod-restart"]
    );
}

#[test]
fn neighbours_that_were_not_looked_at_are_counted_and_are_no_gap() {
    let many = (0..252).map(|it| application(&format!("web-{it}"), "web"));
    let broken = application("broken", "missing");
    let sandbox = two_apps(PRUNES, &(broken + &String::from_iter(many)));
    sandbox
        .repo
        .write("common/other.yaml", config_map("other", "2"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_contains(&report.warnings(), "not looked for in 3 other apps");
    assert_contains(&report.warnings(), "(broken): rendering failed");
    assert_eq!(report.assert_code(1).json["complete"], true);
}

#[test]
fn a_denial_that_the_base_has_too_is_existing() {
    let project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default}, \
                   spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}}";
    let sandbox = two_apps(PRUNES, &application("web", "web"));
    (sandbox.repo)
        .write("apps/project.yaml", project)
        .write(
            "web/ns.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: web}}",
        )
        .commit()
        .write("web/web.yaml", WEB.replace("web:1", "web:2"));
    let gated = ["--no-cluster", "--fail-on", "error", "--only-new-findings"];
    sandbox.report(&gated[..3]).assert_code(3);
    let report = sandbox.report(&gated);
    let findings = &report.assert_code(1).app("web")["findings"];
    assert_eq!(findings[0]["existing"], false);
    assert_eq!(findings[1]["code"], "project-denied");
    assert_eq!(findings[1]["existing"], true);
    let text = sandbox.run(&gated).stdout;
    assert!(text.find("pod-restart").unwrap() < text.find("(existing)").unwrap());

    let role =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}}";
    sandbox.repo.write("web/role.yaml", role);
    sandbox.report(&gated).assert_code(3);
}

#[test]
fn a_project_that_asks_for_signatures_is_named() {
    let project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default}, \
                   spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], \
                   signatureKeys: [{keyID: 4AEE18F83AFDEB23}]}}";
    let sandbox = two_apps(PRUNES, &application("web", "web"));
    (sandbox.repo)
        .write("apps/project.yaml", project)
        .commit()
        .write("web/web.yaml", WEB.replace("web:1", "web:2"));
    let report = sandbox.report(&["--no-cluster"]);
    let warnings = report.assert_code(1).json["warnings"].to_string();
    assert_contains(&warnings, "signatures were not verified");
}

#[test]
fn a_workload_that_the_sync_refuses_is_not_said_to_stop() {
    let sandbox = two_apps(PRUNES, &application("web", "web"));
    let stopped = WEB.replace("\nspec:\n", "\nspec:\n  replicas: 0\n");
    sandbox.repo.write("web/web.yaml", &stopped);
    assert_eq!(
        sandbox.report(&["--no-cluster"]).findings(),
        ["pod-restart"]
    );

    sandbox
        .repo
        .write("web/web.yaml", stopped.replace("app: web", "app: shop"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).findings(),
        ["immutable-field"]
    );
}
