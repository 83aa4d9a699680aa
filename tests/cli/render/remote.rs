//! Files, charts and bases that a source takes from elsewhere.

use serde_json::json;

use super::{ECHO, Project, values_in};
use crate::support::{REPO_URL, Reply, Stub, application, config_map, tools};

/// Serves the files in the sandbox's folder `www`.
fn serve(project: &Project) -> Stub {
    let root = project.path("www");
    Stub::start(move |request| {
        match std::fs::read(root.join(request.path.trim_start_matches('/'))) {
            Ok(content) => Reply::new(200, content),
            Err(_) => Reply::new(404, ""),
        }
    })
}

#[test]
fn a_value_file_at_a_url_is_read_on_every_run() {
    let project = Project::new();
    let server = serve(&project);
    let source = format!(
        "{{path: web, helm: {{valueFiles: ['{}/v.yaml']}}}}",
        server.url
    );
    project.chart("web", ECHO).app("web", &source).commit();
    for value in [1, 2] {
        project.write("www/v.yaml", format!("a: {value}"));
        assert_eq!(values_in(&project.render("web", &[])), json!({"a": value}));
    }
    project.config(json!({"helm.valuesFileSchemes": "https"}));
    project.assert_failures(
        &project.preview(&["--all"]),
        &[("web", "scheme http is not allowed")],
    );
}

#[test]
fn a_kustomization_with_remote_files_and_charts_renders_as_kustomize_would() {
    let project = Project::new();
    let server = serve(&project);
    let url = &server.url;
    project.write("www/install", config_map("installed", "1"));
    project.write("www/patch.yaml", config_map("installed", "patched"));
    project.write("www/settings.ini", "a = b");
    let publish =
        format!("helm package db -d ../www && helm repo index ../www --url {url} && rm -r db");
    project
        .chart("db", ECHO)
        .files(&[("db/values.yaml", "a: 1")]);
    project
        .program("sh", &["-c", &publish])
        .run()
        .assert_code(0);
    let kustomization = format!(
        "resources: ['{url}/install']
patches: [{{path: '{url}/patch.yaml'}}]
configMapGenerator: [{{name: files, files: ['{url}/settings.ini', 'other={url}/settings.ini']}}]
helmCharts: [{{name: db, repo: '{url}', version: 1.0.0, releaseName: db, namespace: demo, valuesInline: {{b: 'on'}}}}]"
    );
    project
        .files(&[("web/kustomization.yaml", &kustomization)])
        .app("web", "path: web")
        .commit();
    let by_hand = project.by_hand(&tools::path("kustomize"), "$TOOL build web --enable-helm");
    assert_eq!(project.render("web", &["--kustomize-enable-helm"]), by_hand);
    assert_eq!(project.repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_remote_base_that_names_this_repository_follows_the_change() {
    let project = Project::new();
    project.files(&[
        (
            "apps/web/kustomization.yaml",
            &format!("resources: ['{REPO_URL}//overlay?ref=main']"),
        ),
        (
            "overlay/kustomization.yaml",
            "resources: [../base]\nnamePrefix: a-",
        ),
        ("base/kustomization.yaml", "resources: [cm.yaml]"),
        ("base/cm.yaml", &config_map("web", "1")),
    ]);
    project
        .app("web", "path: apps/web")
        .commit()
        .files(&[("base/cm.yaml", &config_map("web", "2"))]);
    assert_eq!(
        project.preview(&[]).changes(),
        ["web: modified ConfigMap/a-web"]
    );
}

#[test]
fn all_shows_a_change_that_reaches_a_pinned_source_through_a_remote_base() {
    let project = Project::new();
    project.files(&[
        (
            "overlay/kustomization.yaml",
            &format!("resources: ['{REPO_URL}//base?ref=main']"),
        ),
        ("base/kustomization.yaml", "resources: [cm.yaml]"),
        ("base/cm.yaml", &config_map("web", "1")),
    ]);
    let app = application("web", "overlay").replace("HEAD", "v1");
    project.write("apps.yaml", app);
    project.commit().repo.git(&["tag", "v1"]);
    project.files(&[("base/cm.yaml", &config_map("web", "2"))]);
    assert_eq!(
        project.preview(&["--all"]).changes(),
        ["web: modified ConfigMap/web"]
    );
}
