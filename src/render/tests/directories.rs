//! Type detection, and what a directory source yields.

use super::fixture::{Fixture, app, cluster_plugin};

fn kinds(fixture: &Fixture, source: &str) -> String {
    let resources = fixture.render(&app(source)).unwrap().resources().unwrap();
    Vec::from_iter(resources.iter().map(|resource| resource.kind())).join(" ")
}

#[test]
fn files_come_in_the_order_of_a_lexical_walk() {
    let fixture = Fixture::new(&[
        ("web/.hidden.yml", "kind: Hidden"),
        ("web/a/z.yaml", "kind: Nested"),
        ("web/a.json", r#"{"kind": "Json"}"#),
        ("web/b.yaml", "-> ../shared/c.txt"),
        ("web/c.YAML", "kind: UpperCase"),
        ("web/dangling.yaml", "-> nowhere"),
        ("web/linked", "-> ../shared"),
        (
            "web/skipped.yaml",
            "# +argocd:skip-file-rendering\nkind: Skipped",
        ),
        ("web/values.yaml", "replicas: 2"),
        ("shared/c.txt", "\u{feff}kind: Linked\r\n"),
        ("shared/d.yaml", "kind: BehindLink"),
    ]);
    assert_eq!(kinds(&fixture, "path: web"), "Hidden Json Linked");
    assert_eq!(
        kinds(&fixture, "{path: web, directory: {recurse: true}}"),
        "Hidden Nested Json Linked"
    );
    let source = "{path: web, directory: {recurse: true, include: 'a*', exclude: '*.json'}}";
    assert_eq!(kinds(&fixture, source), "Nested");
}

#[test]
fn a_path_that_ends_in_a_symlink_yields_nothing() {
    let fixture = Fixture::new(&[
        ("link", "-> real"),
        ("real/Chart.yaml", ""),
        ("real/a.yaml", "kind: A"),
        ("real/sub/b.yaml", "kind: B"),
    ]);
    assert_eq!(kinds(&fixture, "path: link"), "");
    assert_eq!(kinds(&fixture, "path: link/sub"), "B");
}

#[test]
fn sources_are_joined_in_order_and_a_bare_ref_yields_nothing() {
    let fixture = Fixture::new(&[
        ("a/x.yaml", "kind: A"),
        ("b/x.yaml", "kind: B"),
        ("x.yaml", "kind: Root"),
    ]);
    assert_eq!(
        kinds(&fixture, "[{path: b}, {ref: r}, {path: a, ref: s}]"),
        "B A"
    );
    fixture.assert_fails(
        &app("[{path: a}, {path: c}]"),
        "spec.sources[1]: the app path c does not exist",
    );
}

#[test]
fn a_disabled_tool_leaves_a_plain_directory() {
    let fixture = Fixture::new(&[
        ("web/Chart.yaml", ""),
        ("web/kustomization.yaml", ""),
        ("web/a.yaml", "kind: A"),
        ("web/b.jsonnet", "{"),
    ])
    .with_config("helm.enable", "false")
    .with_config("kustomize.enable", "false")
    .with_config("jsonnet.enable", "false");
    assert_eq!(kinds(&fixture, "path: web"), "A");
    assert_eq!(kinds(&fixture, "{path: web, helm: {skipCrds: true}}"), "A");
}

#[test]
fn a_kustomization_beats_a_chart_and_an_empty_block_fixes_nothing() {
    let fixture = Fixture::new(&[
        ("web/Chart.yaml", ""),
        ("web/kustomization.yaml", "resources: [/a]"),
    ]);
    for source in [
        "path: web",
        "{path: web, helm: {}}",
        "{path: web, directory: {recurse: false}}",
    ] {
        fixture.assert_fails(&app(source), "web/kustomization.yaml: /a is outside");
    }
    assert_eq!(kinds(&fixture, "[{path: web, directory: {}}]"), "");
}

#[test]
fn a_discovery_command_that_may_not_run_is_pointed_out() {
    let mut fixture = Fixture::new(&[("web/a.yaml", "kind: A")]);
    fixture.options.plugins = cluster_plugin("{find: {command: [find]}}");
    assert_eq!(kinds(&fixture, "path: web"), "A");
    let findings = fixture.render(&app("path: web")).unwrap().findings;
    assert!(
        findings[0]
            .message
            .contains("discovery command was not run")
    );
    fixture.assert_fails(
        &app("{path: web, plugin: {}}"),
        "needs permission to run: find; x",
    );
}

#[test]
fn override_files_apply_in_order_and_can_clash_with_the_spec() {
    let fixture = Fixture::new(&[
        (
            "web/.argocd-source.yaml",
            "directory: {recurse: true, include: a.yaml}",
        ),
        (
            "web/.argocd-source-web.yaml",
            "directory: {include: 'sub/*'}",
        ),
        ("web/a.yaml", "kind: A"),
        ("web/sub/b.yaml", "kind: B"),
    ]);
    assert_eq!(kinds(&fixture, "path: web"), "B");
    fixture.assert_fails(
        &app("{path: web, helm: {skipCrds: true}}"),
        "several types: helm, directory",
    );
}

#[test]
fn the_size_of_a_directory_is_limited_as_in_argocd() {
    let content = format!("kind: A\n#{}", " ".repeat(600));
    let mut fixture = Fixture::new(&[("web/a.yaml", &content), ("web/b.yaml", &content)]);
    let parameter = "reposerver.max.combined.directory.manifests.size";
    fixture
        .settings
        .params
        .insert(parameter.to_owned(), "1k".to_owned());
    fixture.assert_fails(&app("path: web"), "limit of 1000 bytes");
    assert_eq!(
        kinds(&fixture, "{path: web, directory: {include: a.yaml}}"),
        "A"
    );
}
