//! Plugins that cannot run, set up as the common wrappers are.

use serde_json::json;

use super::{add_app, add_chart, pointers, preview};
use crate::support::manifests::documents;
use crate::support::{Sandbox, assert_contains, config_map};

const ECHO: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {{ toJson .Values }}
";

#[test]
fn plain_manifests_keep_their_placeholders_and_the_guess_can_be_settled() {
    let sandbox = Sandbox::new();
    add_app(&sandbox, "web", "plugin: {name: vault}");
    let repo = &sandbox.repo;
    repo.write("web/deep/cm.yaml", config_map("web", "<path:kv/a#b>"))
        .write("web/settings.json", "[]")
        .commit()
        .write("web/deep/cm.yaml", config_map("web", "<path:kv/a#c>"))
        .write("web/new.yaml", config_map("new", "1"));
    let guessed = preview(&sandbox, &[]);
    let expected = ["web: added ConfigMap/new", "web: modified ConfigMap/web"];
    assert_eq!(guessed.assert_code(1).changes(), expected);
    assert_eq!(guessed.fields().next().unwrap()["new"], "<path:kv/a#c>");
    assert_contains(guessed.finding("stand-in"), "the plugin vault");
    assert_contains(&guessed.warnings(), "--plugin-as vault=directory");
    assert_eq!(guessed.json["complete"], false);

    let settled = preview(&sandbox, &["--plugin-as=vault=directory"]);
    assert_eq!(settled.changes(), expected);
    assert_eq!(settled.json["complete"], true);
    assert_eq!(settled.warnings(), "");
}

#[test]
fn helm_gets_the_values_that_the_app_hands_to_its_wrapper() {
    let sandbox = Sandbox::new();
    let plugin = json!({
        "env": [
            {"name": "HELM_ARGS", "value": "-f ../shared.yaml --set c=set"},
            {"name": "HELM_VALUES", "value": "d: inline"},
            {"name": "RELEASE_NAME", "value": "$ARGOCD_APP_NAME-1"},
        ],
        "parameters": [{"name": "values-files", "array": ["prod.yaml"]}],
    });
    add_app(&sandbox, "web", &format!("plugin: {plugin}"));
    add_chart(&sandbox, "web", ECHO);
    let repo = &sandbox.repo;
    repo.write("shared.yaml", "a: old")
        .write("web/prod.yaml", "b: prod")
        .commit()
        .write("shared.yaml", "a: new");
    assert_eq!(
        preview(&sandbox, &[]).resource("ConfigMap/web-1")["new"]["data"],
        json!({"a": "new", "b": "prod", "c": "set", "d": "inline"})
    );
}

#[test]
fn a_chart_is_piped_into_the_kustomization_beside_it() {
    let sandbox = Sandbox::new();
    add_app(&sandbox, "web", "plugin: {name: both}");
    add_chart(&sandbox, "web", ECHO);
    let repo = &sandbox.repo;
    repo.write("web/values.yaml", "a: old")
        .write("web/own.yaml", config_map("own", "1"))
        .write(
            "web/kustomization.yaml",
            "{namespace: x, namePrefix: p-, resources: [all.yaml, own.yaml]}",
        )
        .commit();
    let rendered = sandbox.run(&["render", "web", "--no-cluster"]);
    let script = "cp -R web ../copy; cd ../copy; helm template web . >all.yaml; kustomize build";
    let by_hand = sandbox.program("sh", &["-c", script]).run();
    assert_eq!(
        documents(&rendered.stdout),
        documents(&by_hand.assert_code(0).stdout)
    );

    repo.write("web/values.yaml", "a: new")
        .write("web/own.yaml", config_map("own", "2"));
    assert_eq!(
        pointers(preview(&sandbox, &[]).assert_code(1)),
        ["/data/a", "/data/value"]
    );
}

#[test]
fn each_subfolder_is_rendered_by_its_own_tool_which_needs_no_build_options() {
    let sandbox = Sandbox::new();
    add_app(&sandbox, "web", "plugin: {name: lovely}");
    add_chart(&sandbox, "web/chart", &config_map("chart", "1"));
    add_chart(
        &sandbox,
        "web/overlay/charts/db",
        &config_map("inflated", "1"),
    );
    let repo = &sandbox.repo;
    repo.write("web/overlay/charts/db/values.yaml", "")
        .write(
            "web/overlay/kustomization.yaml",
            "helmCharts: [{name: db, releaseName: db}]",
        )
        .write("web/extra/cm.yaml", config_map("plain", "1"))
        .commit();
    let rendered = sandbox.run(&["render", "web", "--no-cluster"]);
    let objects = documents(&rendered.stdout);
    let mut names = Vec::from_iter(
        objects
            .iter()
            .filter_map(|it| it["metadata"]["name"].as_str()),
    );
    names.sort_unstable();
    assert_eq!(names, ["chart", "inflated", "plain"], "{rendered}");
}

#[test]
fn a_changed_file_that_no_stand_in_reads_is_an_error() {
    let sandbox = Sandbox::new();
    let files = [
        ("chart", "values-prod.yaml"),
        ("overlay", "generate.sh"),
        ("plain", "settings.yaml"),
        ("helmfile", "helmfile.yaml"),
    ];
    add_chart(&sandbox, "chart", ECHO);
    let repo = &sandbox.repo;
    repo.write("overlay/kustomization.yaml", "resources: [cm.yaml]")
        .write("overlay/cm.yaml", config_map("a", "1"))
        .write("plain/cm.yaml", config_map("b", "1"));
    for (app, file) in files {
        add_app(&sandbox, app, "plugin: {name: wrapper}");
        repo.write(&format!("{app}/{file}"), "a: 1");
    }
    repo.commit()
        .write("README.md", "")
        .write("overlay/README.md", "");
    assert_eq!(preview(&sandbox, &[]).assert_code(0).warnings(), "");

    for (app, file) in files {
        repo.write(&format!("{app}/{file}"), "a: 2");
    }
    let report = preview(&sandbox, &[]);
    assert_eq!(report.failed(), ["chart", "helmfile", "overlay", "plain"]);
    assert_contains(&report.errors(), "chart/values-prod.yaml");
}

#[test]
fn a_wrapper_that_is_given_the_revision_changes_with_every_commit() {
    let sandbox = Sandbox::new();
    let env = json!([{"name": "HELM_ARGS", "value": "--set tag=v$ARGOCD_APP_REVISION"}]);
    add_app(
        &sandbox,
        "web",
        &format!("plugin: {{name: wrap, env: {env}}}"),
    );
    add_chart(&sandbox, "web", ECHO);
    let repo = sandbox.repo.commit().branch("topic");
    repo.write("other/notes.yaml", "a: b").commit();
    let report = preview(&sandbox, &["--plugin-as=wrap=helm"]);
    assert_eq!(pointers(&report), ["/data/tag"]);
}
