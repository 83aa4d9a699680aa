use serde_json::{Value, json};

use super::{TestWorld, names, overlay, parse, set};
use crate::appset::{Controller, Existing, Reconciled, expand};
use crate::jq::InProcess;
use crate::manifest::Resource;

/// Yields `kept` and `new`, and `twin` twice.
const SPEC: &str = "
generators: [{list: {elements: [{id: kept}, {id: new}, {id: twin}, {id: twin}]}}]
name: '{{id}}'
template:
  metadata: {labels: {team: new}}
  spec:
    source: {repoURL: r, targetRevision: new, helm: {parameters: [{name: a, value: new}]}}
    syncPolicy: {automated: {}}
";

fn live_app(name: &str) -> Resource {
    let mut app = parse(
        "
metadata:
  uid: abc
  labels: {team: old, extra: old}
  annotations: {argocd.argoproj.io/refresh: hard, other: old}
  finalizers: [post-delete-finalizer.argocd.argoproj.io/cleanup, other]
spec:
  source: {repoURL: r, targetRevision: old, helm: {parameters: [{name: a, value: old}]}}
",
    );
    app["metadata"]["name"] = name.into();
    Resource::new(app)
}

/// The set owns `gone`, `kept` and `twin`.
fn reconcile(world: &TestWorld, fields: &str) -> Reconciled {
    let mut spec = parse(SPEC);
    overlay(&mut spec, &parse(fields));
    let set = set(&spec);
    let owned = ["gone", "kept", "twin"].map(live_app);
    let existing = Existing {
        owned: &owned,
        live: &|_| None,
    };
    let controller = Controller {
        settings: &world.settings,
        jq: &InProcess,
    };
    controller
        .reconcile(&set, &expand(&set, world).unwrap(), &existing)
        .unwrap()
}

fn app<'a>(reconciled: &'a Reconciled, name: &str) -> &'a Value {
    reconciled
        .apps
        .iter()
        .find(|app| app.name() == name)
        .unwrap()
        .value()
}

/// Each app with its revision.
fn outline(reconciled: &Reconciled) -> String {
    let revision = |name| {
        app(reconciled, name)["spec"]["source"]["targetRevision"]
            .as_str()
            .unwrap()
    };
    let apps = names(&reconciled.apps).into_iter();
    Vec::from_iter(apps.map(|name| format!("{name}@{}", revision(name)))).join(" ")
}

#[test]
fn the_policy_decides_what_is_updated_and_deleted_and_an_invalid_app_always_stays() {
    for (policy, expected, held) in [
        ("sync", "kept@new new@new twin@old", ""),
        (
            "create-only",
            "gone@old kept@old new@new twin@old",
            "kept gone",
        ),
        (
            "create-update",
            "gone@old kept@new new@new twin@old",
            "gone",
        ),
        ("create-delete", "kept@old new@new twin@old", "kept"),
    ] {
        let reconciled = reconcile(
            &TestWorld::new(),
            &format!("syncPolicy: {{applicationsSync: {policy}}}"),
        );
        assert_eq!(outline(&reconciled), expected);
        assert_eq!(reconciled.held_by_policy.join(" "), held);
    }
}

#[test]
fn a_global_policy_wins_unless_overrides_are_on() {
    let own = "syncPolicy: {applicationsSync: sync}";
    let world = TestWorld::new().with_param("applicationsetcontroller.policy", "create-update");
    assert!(outline(&reconcile(&world, own)).contains("gone"));
    let world = world.with_param("applicationsetcontroller.enable.policy.override", "true");
    assert!(!outline(&reconcile(&world, own)).contains("gone"));
}

#[test]
fn preserved_metadata_keeps_its_live_value() {
    let world = TestWorld::new().with_param(
        "applicationsetcontroller.global.preserved.labels",
        "extra,absent",
    );
    let reconciled = reconcile(&world, "preservedFields: {labels: [team]}");
    let expected = json!({
        "name": "kept",
        "namespace": "argocd",
        "labels": {"team": "old", "extra": "old"},
        "annotations": {"argocd.argoproj.io/refresh": "hard"},
        "finalizers": ["resources-finalizer.argocd.argoproj.io", "post-delete-finalizer.argocd.argoproj.io/cleanup"],
    });
    assert_eq!(app(&reconciled, "kept")["metadata"], expected);
    assert_eq!(reconciled.partly_updated, ["kept"]);
}

#[test]
fn an_ignored_field_keeps_its_live_value_except_in_a_new_app() {
    let rule = |name: &str| {
        format!(
            "ignoreApplicationDifferences: [{{name: '{name}', jsonPointers: [/spec/source/targetRevision]}}]"
        )
    };
    for (name, expected) in [
        ("", "kept@old"),
        ("kept", "kept@old"),
        ("other", "kept@new"),
    ] {
        let reconciled = reconcile(&TestWorld::new(), &rule(name));
        assert_eq!(outline(&reconciled), format!("{expected} new@new twin@old"));
        assert_eq!(
            app(&reconciled, "kept")["metadata"]["labels"],
            json!({"team": "new"})
        );
    }
}

#[test]
fn any_other_change_to_a_list_loses_the_ignored_items() {
    let rule = r#"ignoreApplicationDifferences: [{jqPathExpressions: ['.spec.source.helm.parameters[] | select(.name == "a")']}]"#;
    let parameters = |fields: &str| {
        app(&reconcile(&TestWorld::new(), fields), "kept")["spec"]["source"]["helm"]["parameters"]
            .clone()
    };
    assert_eq!(parameters(rule), json!([{"name": "a", "value": "old"}]));
    let longer =
        "template: {spec: {source: {helm: {parameters: [{name: a, value: new}, {name: b}]}}}}";
    assert_eq!(
        parameters(&format!("{rule}\n{longer}")),
        json!([{"name": "b"}])
    );
}

#[test]
fn a_rolling_sync_turns_automated_sync_off() {
    let strategy = "strategy: {type: RollingSync, rollingSync: {steps: [{}]}}";
    let automated =
        |world| app(&reconcile(&world, strategy), "new")["spec"]["syncPolicy"]["automated"].clone();
    assert_eq!(automated(TestWorld::new()), json!({}));
    let enabled =
        TestWorld::new().with_param("applicationsetcontroller.enable.progressive.syncs", "true");
    assert_eq!(automated(enabled), json!({"enabled": false}));
}
