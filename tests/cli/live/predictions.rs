//! Our predictions, held against what the real kubectl and API server do.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::deployed::Deployed;
use crate::support::manifests::documents;

const KINDS: &str = include_str!("kinds.yaml");
const EDITS: &str = include_str!("edits.yaml");
const ROUNDS: u64 = 5;

const CLIENT_SIDE: &[&str] = &["apply", "--validate=false", "-o", "json"];
const SERVER_SIDE: &[&str] = &[
    "apply",
    "--validate=false",
    "--server-side",
    "--force-conflicts",
    "--field-manager=argocd-controller",
    "-o",
    "json",
];

#[test]
fn client_side_syncs_are_predicted() {
    check_predictions(&Deployed::new(), CLIENT_SIDE);
}

#[test]
fn server_side_syncs_are_predicted() {
    let app = Deployed::new();
    app.configure("spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}");
    check_predictions(&app, SERVER_SIDE);
}

#[test]
fn an_empty_default_in_a_definition_is_a_change() {
    let mut kinds = documents(KINDS).into_iter();
    let definition = kinds
        .find(|it| it["kind"] == "CustomResourceDefinition")
        .unwrap()
        .to_string();
    let edited = definition.replace(r#""debug":{"#, r#""debug":{"default":false,"#);
    let report = Deployed::synced(&definition)
        .edit(&edited)
        .report(&["--live"]);
    let fields: Vec<_> = report.fields().map(|field| &field["new"]).collect();
    assert_eq!(fields, [&json!(false)]);
}

/// Syncs every kind and expects no difference; then edits at random, round after round.
fn check_predictions(app: &Deployed, apply: &[&str]) {
    let mut manifests = documents(&KINDS.replace("$NS", &app.name));
    let definition = manifests
        .iter()
        .find(|it| it["kind"] == "CustomResourceDefinition");
    app.server().store_object("", definition.unwrap());
    app.commit(KINDS);
    let mut live = sync(app, apply, &manifests);
    for mode in ["--live", "--server-side"] {
        let report = app.report(&[mode]);
        report.assert_code(0);
        assert_eq!(report.findings(), [""; 0], "{mode}");
    }

    for seed in 0..ROUNDS {
        edit_at_random(&mut manifests, seed);
        app.edit(&joined(&manifests));
        let report = app.report(&["--live", "--show-secrets"]);
        report.assert_code(1);
        let mut predicted = live;
        predicted.extend(
            report
                .resources()
                .map(|resource| comparable(&resource["new"])),
        );
        live = sync(app, apply, &manifests);
        for (name, object) in &live {
            assert_eq!(predicted[name], *object, "{name} with seed {seed}");
        }
    }
    app.report(&["--live"]).assert_code(0);
}

fn joined(manifests: &[Value]) -> String {
    manifests
        .iter()
        .map(|object| format!("---\n{object}\n"))
        .collect()
}

/// Returns the objects as the server then has them.
fn sync(app: &Deployed, apply: &[&str], manifests: &[Value]) -> BTreeMap<String, Value> {
    let mut objects = app.stamped(&joined(manifests));
    for object in &mut objects {
        // kubectl drops it from a cluster-scoped object.
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata
            .entry("namespace")
            .or_insert(app.name.as_str().into());
    }
    let applied: Value = serde_json::from_str(&app.kubectl(apply, &objects)).unwrap();
    applied["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(comparable)
        .collect()
}

fn edit_at_random(manifests: &mut [Value], seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let edits = documents(EDITS).remove(0);
    for object in manifests {
        let fields = edits[&name_of(object)].as_object();
        for (pointer, values) in fields.into_iter().flatten() {
            if random.bool() {
                set(
                    object,
                    pointer,
                    random.choice(values.as_array().unwrap()).unwrap(),
                );
            }
        }
    }
}

fn set(object: &mut Value, pointer: &str, value: &Value) {
    let (parent, last) = pointer.rsplit_once('/').unwrap();
    match object.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[last.parse::<usize>().unwrap()] = value.clone(),
        Value::Object(fields) if value.is_null() => drop(fields.remove(last)),
        parent => parent[last] = value.clone(),
    }
}

fn name_of(object: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    format!(
        "{}/{}",
        text(&object["kind"]),
        text(&object["metadata"]["name"])
    )
}

/// The object by name, without what a report leaves out.
fn comparable(object: &Value) -> (String, Value) {
    let mut object = object.clone();
    let bookkeeping = json!({"status": null, "metadata": {
        "uid": null, "resourceVersion": null, "generation": null, "creationTimestamp": null,
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": null},
    }});
    json_patch::merge(&mut object, &bookkeeping);
    object
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    (name_of(&object), object)
}
