//! `--no-cluster` and `--apps`.

use super::{edited_web, parent};
use crate::support::{REPO_URL, Sandbox, application, assert_contains, config_map};

const CHART: &str = "apiVersion: v2\nname: chart\nversion: 0.1.0\n";

#[test]
fn a_child_that_only_a_chart_renders_is_found_though_the_chart_is_unchanged() {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("root.yaml", parent("root", "root", "argocd"))
        .write("root/Chart.yaml", CHART);
    sandbox.repo.write(
        "root/templates/app.yaml",
        application("{{ .Release.Name }}-web", "web"),
    );
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));

    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.changes(), ["root-web: modified ConfigMap/web"]);
    assert_eq!(report.app_names(), ["root-web"]);
    assert_eq!(report.warnings(), "");
}

#[test]
fn a_file_that_kustomize_renames_is_no_second_app() {
    let sandbox = edited_web();
    sandbox
        .repo
        .commit()
        .write("root.yaml", parent("root", "apps", "argocd"));
    sandbox
        .repo
        .write(
            "apps/kustomization.yaml",
            "namePrefix: prod-\nresources: [web.yaml]\n",
        )
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "3"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        ["prod-web: modified ConfigMap/web"]
    );
}

#[test]
fn a_patch_to_an_app_is_no_app() {
    let patch = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\n$patch: delete\n";
    for file in ["overlay/kustomization.yaml", "overlay/kustomization.yml"] {
        let sandbox = edited_web();
        (sandbox
            .repo
            .write(file, "patches: [{path: patches/drop.yaml}]\n"))
        .write("overlay/patches/drop.yaml", patch);
        let report = sandbox.report(&["--no-cluster"]);
        assert_eq!(report.assert_code(1).app_names(), ["web"]);
    }
}

#[test]
fn a_chart_at_the_root_does_not_swallow_the_apps_that_deploy_it() {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("argocd/dev.yaml", application("dev", "."))
        .write("argocd/prod.yaml", application("prod", "."));
    sandbox
        .repo
        .write("Chart.yaml", CHART)
        .write("templates/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox
        .repo
        .write("templates/cm.yaml", config_map("web", "2"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        [
            "dev: modified ConfigMap/web",
            "prod: modified ConfigMap/web"
        ]
    );
}

#[test]
fn apps_of_one_name_in_several_clusters_are_all_previewed() {
    let sandbox = Sandbox::new();
    for cluster in ["prod", "staging"] {
        sandbox.repo.write(
            &format!("clusters/{cluster}.yaml"),
            application("web", cluster),
        );
        sandbox
            .repo
            .write(&format!("{cluster}/cm.yaml"), config_map(cluster, "1"));
    }
    sandbox
        .repo
        .commit()
        .write("staging/cm.yaml", config_map("staging", "2"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        ["web: modified ConfigMap/staging"]
    );
}

#[test]
fn a_repository_of_nothing_but_apps_from_elsewhere_still_shows_their_edits() {
    let sandbox = Sandbox::new();
    let app = application("web", "web").replace(REPO_URL, "https://127.0.0.1:1/other.git");
    sandbox.repo.write("web.yaml", &app).commit();
    sandbox
        .repo
        .write("web.yaml", app.replace("project: default", "project: team"));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.app("web")["specChanges"][0]["new"], "team");
}

#[test]
fn named_files_replace_the_clusters_list_and_may_lie_outside_the_repository() {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&application("listed", "web"));
    let outside = sandbox.write("apps/outside.yaml", application("outside", "web"));
    assert_eq!(
        sandbox
            .report(&["--apps", &outside, "--apps", "apps"])
            .changes(),
        [
            "outside: modified ConfigMap/web",
            "web: modified ConfigMap/web"
        ]
    );
}

#[test]
fn a_named_file_that_is_missing_or_broken_is_an_error() {
    let sandbox = edited_web();
    sandbox
        .run(&["--no-cluster", "--apps", "nowhere.yaml"])
        .assert_fails_with(&["--apps nowhere.yaml"]);
    let broken = sandbox.write("broken.yaml", application("broken", "[web"));
    sandbox
        .run(&["--no-cluster", "--apps", "apps", "--apps", &broken])
        .assert_fails_with(&["broken.yaml", "line"]);
}

#[test]
fn app_files_are_read_as_editors_save_them() {
    let clean = application("web", "web");
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        utf16,
    ] {
        let sandbox = Sandbox::new();
        sandbox.repo.write("приложения/my app.yaml", saved);
        sandbox
            .repo
            .write("web/cm.yaml", config_map("web", "1"))
            .commit();
        sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
        assert_eq!(
            sandbox.report(&["--no-cluster"]).changes(),
            ["web: modified ConfigMap/web"]
        );
    }
}

#[test]
fn an_app_file_that_never_parsed_is_mentioned() {
    let sandbox = edited_web();
    sandbox
        .repo
        .commit()
        .write("apps/api.yaml", application("api", "[web"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "3"));
    assert_contains(
        &sandbox.report(&["--no-cluster"]).warnings(),
        "apps/api.yaml",
    );
}
