use serde_json::{Value, json};

use super::*;
use crate::manifest::{Resource, parse_resources, yaml};
use crate::report::{ChangeKind, ResourceStatus};

pub fn value(text: &str) -> Value {
    yaml::parse_first(text).unwrap()
}

pub fn resources(text: &str) -> Vec<Resource> {
    parse_resources(text).unwrap()
}

fn compared(old: &str, new: &str) -> Comparison {
    compare(&resources(old), &resources(new), &Options::default())
}

/// Each change as `Kind path pointer`.
fn listed(old: &str, new: &str) -> Vec<String> {
    let changes = changes(&value(old), &value(new));
    changes
        .iter()
        .map(|change| format!("{:?} {} {}", change.kind, change.path, change.pointer))
        .collect()
}

#[test]
fn an_item_inserted_among_named_ones_is_one_change() {
    assert_eq!(
        listed(
            "env: [{name: A}, {name: C, value: x}]",
            "env: [{name: A}, {name: B}, {name: C, value: z}]"
        ),
        [
            "Added env[name=B] /env/1",
            "Modified env[name=C].value /env/2/value"
        ]
    );
}

#[test]
fn a_removal_points_into_the_old_object() {
    assert_eq!(
        listed("c: [{name: a, tty: true}]", "c: [{name: b}, {name: a}]"),
        ["Added c[name=b] /c/0", "Removed c[name=a].tty /c/0/tty"]
    );
}

#[test]
fn the_key_that_tells_items_apart_is_used() {
    assert_eq!(
        listed(
            "m: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]",
            "m: [{name: v, mountPath: /b, subPath: x}]"
        ),
        [
            "Removed m[mountPath=/a] /m/0",
            "Added m[mountPath=/b].subPath /m/0/subPath"
        ]
    );
    assert_eq!(
        listed(
            "p: [{port: 53}]",
            "p: [{port: 53, protocol: UDP}, {port: 53}]"
        ),
        ["Added p[port=53,protocol=UDP] /p/0"]
    );
    assert_eq!(
        listed("p: [{name: web, port: 80}]", "p: [{name: http, port: 80}]"),
        ["Modified p[port=80].name /p/0/name"]
    );
}

#[test]
fn items_that_share_a_name_are_all_compared() {
    assert_eq!(
        listed(
            "e: [{name: A, value: a}, {name: A, value: b}]",
            "e: [{name: A, value: c}, {name: A, value: b}]"
        ),
        ["Modified e[0].value /e/0/value"]
    );
    assert_eq!(
        listed("e: [{name: A}, {name: A}]", "e: [{name: A}]").len(),
        1
    );
}

#[test]
fn unnamed_items_are_aligned_by_content() {
    assert_eq!(
        listed("a: [-e, x, -e, z]", "a: [-e, w, -e, x, -e, z]").len(),
        2
    );
    assert_eq!(
        listed("a: [run, --level=info]", "a: [run, --fast, --level=debug]"),
        ["Added a[1] /a/1", "Modified a[2] /a/2"]
    );
    assert_eq!(
        listed("r: [{host: a, port2: 1}]", "r: [{host: b, port2: 1}]"),
        ["Modified r[host=b].host /r/0/host"]
    );
}

#[test]
fn a_reorder_is_named_once() {
    assert_eq!(listed("a: [x, z, w]", "a: [w, x, z]"), ["Reordered a /a"]);
    assert_eq!(
        listed(
            "c: [{name: a}, {name: b}]",
            "c: [{name: b}, {name: a, tty: true}]"
        ),
        ["Reordered c /c", "Added c[name=a].tty /c/1/tty"]
    );
}

#[test]
fn null_empty_and_absent_all_differ() {
    assert_eq!(
        listed(
            "{a: null, b: '1', c: [], d: null}",
            "{b: 1, c: {}, d: '', e: {}}"
        ),
        [
            "Removed a /a",
            "TypeChanged b /b",
            "TypeChanged c /c",
            "TypeChanged d /d",
            "Added e /e"
        ]
    );
}

#[test]
fn awkward_keys_are_quoted_in_paths_and_escaped_in_pointers() {
    assert_eq!(
        listed("l: {}", "l: {a.io/b~: x}"),
        [r#"Added l["a.io/b~"] /l/a.io~1b~0"#]
    );
}

#[test]
fn very_long_lists_are_still_compared_item_by_item() {
    let old: Vec<usize> = (0..50_000).collect();
    let mut new = old.clone();
    new.insert(7, 99_999);
    assert_eq!(changes(&json!(old), &json!(new)).len(), 1);
    let unrelated: Vec<usize> = (50_000..100_000).collect();
    assert_eq!(changes(&json!(old), &json!(unrelated)).len(), 50_000);
}

#[test]
fn the_deepest_allowed_nesting_is_compared() {
    let nested = |leaf| {
        format!(
            "kind: A\nspec: {}{leaf}{}",
            "{a: ".repeat(499),
            "}".repeat(499)
        )
    };
    assert_eq!(
        compared(&nested(1), &nested(2)).resources[0].changes.len(),
        1
    );
}

#[test]
fn bookkeeping_is_no_change() {
    let stored = "
kind: A
metadata:
  name: a
  uid: u
  resourceVersion: '1'
  generation: 2
  creationTimestamp: null
  managedFields: []
  annotations: {kubectl.kubernetes.io/last-applied-configuration: x}
spec: {template: {metadata: {creationTimestamp: null}}}
status: {ready: true}";
    let written = "{kind: A, metadata: {name: a}, spec: {template: {metadata: {}}}}";
    assert!(compared(stored, written).resources.is_empty());
}

#[test]
fn a_new_version_modifies_but_a_new_namespace_replaces() {
    let object = |version, namespace| {
        format!(
            "{{apiVersion: a.io/{version}, kind: A, metadata: {{name: a, namespace: {namespace}}}}}"
        )
    };
    let statuses = |old: String, new: String| {
        Vec::from_iter(
            compared(&old, &new)
                .resources
                .iter()
                .map(|diff| diff.status),
        )
    };
    assert_eq!(
        statuses(object("v1", "a"), object("v2", "a")),
        [ResourceStatus::Modified]
    );
    assert_eq!(
        statuses(object("v1", "a"), object("v1", "b")),
        [ResourceStatus::Removed, ResourceStatus::Added]
    );
}

#[test]
fn nameless_hooks_pair_up_and_show_their_phase() {
    let job = |image| {
        format!(
            "---\nkind: Job\nmetadata: {{generateName: migrate-, annotations: {{helm.sh/hook: pre-upgrade}}}}\nimage: {image}\n"
        )
    };
    let comparison = compared(&(job("a") + &job("b")), &(job("b") + &job("c")));
    let [diff] = &comparison.resources[..] else {
        panic!("{comparison:?}");
    };
    assert_eq!((diff.name.as_str(), diff.changes.len()), ("migrate-", 1));
    assert_eq!(diff.hook_phases, ["PreSync"]);
    assert_eq!(diff.changes[0].old, Some(json!("a")));
}

#[test]
fn a_new_content_hash_is_a_rename() {
    let object = |kind, name, level| {
        format!(
            "---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}, data: {{level: {level}}}}}\n"
        )
    };
    let old = object("ConfigMap", "web-2748f727mg", "info");
    let new = object("ConfigMap", "web-t84bgbmfg7", "debug");
    let diff = &compared(&old, &new).resources[0];
    assert_eq!(diff.renamed_from.as_deref(), Some("web-2748f727mg"));
    assert_eq!(
        (diff.changes[0].path.as_str(), diff.changes[0].kind),
        ("data.level", ChangeKind::Modified)
    );

    let unpaired = |old: &str, new: &str| {
        compared(old, new)
            .resources
            .iter()
            .all(|diff| diff.renamed_from.is_none())
    };
    assert!(unpaired(
        &old,
        &object("ConfigMap", "web-production", "debug")
    ));
    assert!(unpaired(
        &old.replace("ConfigMap", "Service"),
        &new.replace("ConfigMap", "Service")
    ));
    assert!(unpaired(
        &old,
        &(new + &object("ConfigMap", "web-t84bgbmfg8", "warn"))
    ));
}
