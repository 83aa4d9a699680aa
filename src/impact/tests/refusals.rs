//! What a sync refuses or restarts. Each immutable field is tested against a real API server.

use super::*;
use crate::argocd::ServedKind;

#[test]
fn an_immutable_field_is_refused_unless_force_recreates_the_resource() {
    let codes = |patch, options| {
        edit(
            patch,
            DEPLOYMENT,
            &with_options(&DEPLOYMENT.replace("app: a", "app: b"), options),
        )
        .codes()
    };
    let server_side = "spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}";
    for (patch, options) in [
        ("", ""),
        ("", "Replace=true"),
        ("spec: {syncPolicy: {syncOptions: [Force=true]}}", ""),
    ] {
        assert_eq!(
            codes(patch, options),
            ["web immutable-field"],
            "{patch} {options}"
        );
    }
    for (patch, options) in [("", "Force=true"), (server_side, "Force=true,Replace=true")] {
        assert_eq!(
            codes(patch, options),
            ["web pod-restart"],
            "{patch} {options}"
        );
    }
    assert_eq!(codes(server_side, "Force=true"), ["web invalid-manifest"]);
}

#[test]
fn a_hook_is_updated_only_if_its_policy_lets_it_stay() {
    let codes = |policy: &str| {
        let hook = annotated(
            DEPLOYMENT,
            &format!("argocd.argoproj.io/hook: PreSync, {policy}"),
        );
        edit("", &hook, &(hook.replace("app: a", "app: b") + MAP)).codes()
    };
    assert!(codes("").is_empty());
    assert!(codes("helm.sh/hook-delete-policy: 'hook-failed,hook-succeeded'").is_empty());
    assert_eq!(
        codes("argocd.argoproj.io/hook-delete-policy: HookFailed"),
        ["web immutable-field"]
    );
}

#[test]
fn a_generated_name_takes_a_hook_or_a_replacement() {
    let nameless = DEPLOYMENT.replace("{name: web, namespace", "{generateName: web-, namespace");
    let codes = |old: &str| edit("", old, &(old.replace("app: a", "app: b") + MAP)).codes();
    assert_eq!(codes(&nameless), ["web invalid-manifest"]);
    assert!(codes(&annotated(&nameless, "argocd.argoproj.io/hook: Sync")).is_empty());
    assert!(codes(&with_options(&nameless, "Replace=true")).is_empty());
}

#[test]
fn a_replacement_is_refused_for_a_claim_that_the_change_leaves_alone() {
    let replaces = "spec: {syncPolicy: {syncOptions: [Replace=true]}}";
    let claim = CLAIM.replace("web}}", "web}, spec: {}}");
    edit(replaces, &claim, &(claim.clone() + MAP))
        .assert_says("spec.volumeName of PersistentVolumeClaim/data");
    assert!(edit(replaces, &claim, &claim).codes().is_empty());
    let sparing = replaces.replace("true", "true, ApplyOutOfSyncOnly=true");
    assert!(
        edit(&sparing, &claim, &(claim.clone() + MAP))
            .codes()
            .is_empty()
    );
}

#[test]
fn a_definition_can_outgrow_a_client_side_apply() {
    let large = WIDGET_CRD.replace(
        "served: true",
        &format!(
            "served: true, schema: {{description: {}}}",
            "x".repeat(300_000)
        ),
    );
    assert_eq!(
        edit("", WIDGET_CRD, &large).codes(),
        ["web invalid-manifest"]
    );
    let server_side = "spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}";
    assert!(edit(server_side, WIDGET_CRD, &large).codes().is_empty());
}

#[test]
fn an_ignored_field_that_the_sync_respects_restarts_nothing() {
    let codes = |options: &str| {
        let rule = "{group: apps, kind: Deployment, jqPathExpressions: ['.spec.template.spec.containers[].image']}";
        let patch = format!(
            "spec: {{ignoreDifferences: [{rule}], syncPolicy: {{syncOptions: [{options}]}}}}"
        );
        edit(&patch, DEPLOYMENT, &DEPLOYMENT.replace("web:1", "web:2")).codes()
    };
    assert_eq!(codes(""), ["web pod-restart"]);
    assert!(codes("RespectIgnoreDifferences=true").is_empty());
}

#[test]
fn sync_windows_and_a_pause_change_when_it_happens() {
    let restart = |patch: &str| edit(patch, DEPLOYMENT, &DEPLOYMENT.replace("web:1", "web:2"));
    let in_window = |window: Value| {
        let everywhere = json!([{"name": "*", "namespace": "*"}]);
        let spec =
            json!({"sourceRepos": ["*"], "destinations": everywhere, "syncWindows": [window]});
        Change {
            project: Some(spec),
            ..restart(PRUNES)
        }
    };
    in_window(json!({"applications": ["w*"]}))
        .assert_says("restart once the project's sync windows");
    in_window(json!({"applications": ["db"]})).assert_says("restart on merge");
    let paused = "metadata: {annotations: {argocd.argoproj.io/skip-reconcile: 'true'}}";
    restart(&format!("{PRUNES}\n{paused}")).assert_says("after skip-reconcile is lifted");
}

#[test]
fn recreating_a_claim_by_force_is_data_loss() {
    assert_eq!(
        edit("", CLAIM, &with_options(CLAIM, "Force=true,Replace=true")).codes(),
        ["web data-loss"]
    );
    assert!(
        edit("", CLAIM, &with_options(CLAIM, "Force=true"))
            .codes()
            .is_empty()
    );
}

#[test]
fn pods_restart_when_their_stored_template_changes() {
    let replacing = |from, to| edit(PRUNES, DEPLOYMENT, &DEPLOYMENT.replace(from, to));
    assert_eq!(
        replacing("web:1", "web:2").findings(),
        ["web pod-restart: the pods of Deployment/web restart on merge (the app syncs by itself)"]
    );
    assert!(replacing("replicas: 1", "replicas: 2").codes().is_empty());
    assert!(
        replacing("'web:1'", "'web:1', imagePullPolicy: IfNotPresent, env: []")
            .codes()
            .is_empty()
    );
    assert_eq!(
        replacing("'web:1'", "'web:1', imagePullPolicy: Always").codes(),
        ["web pod-restart"]
    );

    let paused = DEPLOYMENT.replace("replicas: 1", "paused: true");
    assert!(
        edit("", &paused, &paused.replace("web:1", "web:2"))
            .codes()
            .is_empty()
    );
}

fn in_project(patch: Value, change: Change) -> Change {
    let mut spec =
        json!({"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "web"}]});
    json_patch::merge(&mut spec, &patch);
    Change {
        project: Some(spec),
        ..change
    }
}

#[test]
fn a_project_denies_sources_destinations_kinds_and_namespaces() {
    assert!(in_project(json!({}), edit("", "", MAP)).codes().is_empty());
    in_project(
        json!({}),
        edit("spec: {destination: {namespace: db}}", "", MAP),
    )
    .assert_says("permit the destination");
    in_project(json!({}), edit("metadata: {namespace: team}", "", MAP))
        .assert_says("Applications in namespace team");
    in_project(json!({}), edit("", "", &MAP.replace("web", "db")))
        .assert_says("permit the namespace db");
    in_project(json!({}), edit("", "", WIDGET_CRD)).assert_says("cluster-scoped kind");
    let blacklist = json!({"namespaceResourceBlacklist": [{"group": "", "kind": "ConfigMap"}]});
    in_project(blacklist, edit("", "", MAP)).assert_says("permit the kind ConfigMap");

    let mut change = in_project(json!({"sourceRepos": []}), edit("", "", MAP));
    change.assert_says("permit the repository https://git.test/org/repo.git");
    change
        .scoped_repositories
        .push("https://git.test/org/repo".into());
    assert!(change.codes().is_empty());
}

#[test]
fn a_repository_secret_that_may_not_be_read_denies_nothing() {
    let mut change = in_project(json!({"sourceRepos": []}), edit("", "", MAP));
    change.hides_repositories = true;
    assert!(change.codes().is_empty());
}

#[test]
fn an_old_denial_is_not_blamed_on_a_change_that_leaves_the_app_alone() {
    assert!(
        in_project(json!({"sourceRepos": []}), edit("", MAP, MAP))
            .codes()
            .is_empty()
    );
}

fn serving(version: &str, change: Change) -> Change {
    let kind = |name: &str, version: &str| {
        [(
            name.to_owned(),
            ServedKind {
                versions: vec![version.into()],
                ..ServedKind::default()
            },
        )]
        .into()
    };
    let kinds = [
        ("apps".into(), kind("Deployment", version)),
        (
            "apiextensions.k8s.io".into(),
            kind("CustomResourceDefinition", "v1"),
        ),
    ];
    Change {
        served: Capabilities {
            kinds: kinds.into(),
            ..Capabilities::default()
        },
        ..change
    }
}

#[test]
fn an_api_that_is_down_is_not_unknown() {
    let mut change = serving("v1", edit("", "", WIDGET));
    change.served.down.insert("a.io/v1".to_owned());
    assert!(change.codes().is_empty());
}

#[test]
fn an_api_is_unknown_unless_it_is_served_or_added() {
    assert!(serving("v1", edit("", "", DEPLOYMENT)).codes().is_empty());
    serving("v2", edit("", "", DEPLOYMENT))
        .assert_says("does not serve Deployment in \"apps/v1\", only v2");
    assert_eq!(
        serving("v1", edit("", "", WIDGET)).codes(),
        ["web unknown-api"]
    );

    let beside_crd =
        |patch, crd: &str| serving("v1", edit("", "", WIDGET).edit("crds", patch, "", crd)).codes();
    assert!(beside_crd("", WIDGET_CRD).is_empty());
    assert_eq!(
        beside_crd("", &WIDGET_CRD.replace("true", "false")),
        ["web unknown-api"]
    );
    assert_eq!(
        beside_crd("spec: {destination: {name: other}}", WIDGET_CRD),
        ["web unknown-api"]
    );

    let awaited = with_options(WIDGET, "SkipDryRunOnMissingResource=true");
    assert!(serving("v1", edit("", "", &awaited)).codes().is_empty());
}

#[test]
fn no_api_is_unknown_without_a_cluster_to_ask() {
    assert!(edit("", "", WIDGET).codes().is_empty());
}

#[test]
fn a_namespaced_resource_needs_a_namespace_from_somewhere() {
    let nowhere = "spec: {destination: {namespace: null}}";
    let [map, widget] = [MAP, WIDGET].map(|it| it.replace(", namespace: web", ""));
    edit(nowhere, "", &map).assert_says("invalid-manifest: Argo CD will find no namespace");
    for fine in [MAP, &widget] {
        assert!(edit(nowhere, "", fine).codes().is_empty(), "{fine}");
    }
}
