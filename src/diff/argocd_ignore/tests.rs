use serde_json::{Value, json};

use super::*;
use crate::argocd::overrides::Override;
use crate::jq::InProcess;

fn id(group: &str, kind: &str) -> ResourceId {
    ResourceId {
        group: group.to_owned(),
        kind: kind.to_owned(),
        namespace: "prod".to_owned(),
        name: "web".to_owned(),
    }
}

fn rule(written: Value) -> IgnoreDifferences {
    serde_json::from_value(written).unwrap()
}

fn overriding(key: &str, entry: Override) -> Overrides {
    Overrides {
        by_kind: [(key.to_owned(), entry)].into(),
        ..Overrides::default()
    }
}

fn without_pointers(pointers: &[&str], mut object: Value) -> Value {
    let pointers: Vec<_> = pointers.iter().map(ToString::to_string).collect();
    remove_fields(&pointers, &[], &mut [&mut object], &InProcess).unwrap();
    object
}

fn without_jq(expression: &str, mut object: Value) -> Value {
    remove_fields(
        &[],
        &[expression.to_owned()],
        &mut [&mut object],
        &InProcess,
    )
    .unwrap();
    object
}

#[test]
fn pointers_are_removed_one_by_one() {
    let list = json!({"a": [0, 1, 2, 3]});
    assert_eq!(
        without_pointers(&["/a/0", "/a/1"], list.clone()),
        json!({"a": [1, 3]})
    );
    assert_eq!(
        without_pointers(&["/a/-1"], list.clone()),
        json!({"a": [0, 1, 2]})
    );
    assert_eq!(
        without_pointers(&["/a/*", "/a/9", "/b/c", "", "a"], list.clone()),
        list
    );
    assert_eq!(
        without_pointers(&["/x~1y~0"], json!({"x/y~": 1, "0": 2})),
        json!({"0": 2})
    );
}

#[test]
fn expressions_delete_what_jq_deletes() {
    let object = json!({"x": [{"n": "a", "v": 1}, {"n": "b"}, {"n": "c", "v": 3}]});
    let [a, b, c] = [0, 1, 2].map(|index| &object["x"][index]);
    let cases = [
        (".x[0,1]", json!({"x": [c]})),
        (".x[-1]", json!({"x": [a, b]})),
        (".x[1:]", json!({"x": [a]})),
        (".x[1:][0]", json!({"x": [a, c]})),
        (r#".x[] | select(.n == "b")"#, json!({"x": [a, c]})),
        (r#".x[] | select(.n | IN("a", "c"))"#, json!({"x": [b]})),
        (r#".x[] | select(.n | test("^[ab]"))"#, json!({"x": [c]})),
        (".x[].v", json!({"x": [{"n": "a"}, b, {"n": "c"}]})),
        (".. | .v?", json!({"x": [{"n": "a"}, b, {"n": "c"}]})),
        (r#".absent.deeper[0]."a/b", .["x"]"#, json!({})),
        (".absent[]?.v", object.clone()),
    ];
    for (expression, expected) in cases {
        assert_eq!(
            without_jq(expression, object.clone()),
            expected,
            "{expression}"
        );
    }
}

#[test]
fn an_expression_that_raises_an_error_removes_nothing() {
    let object = json!({"a": 1});
    for expression in [".a, .absent[]", ".a, 7", r#".a, error("no")"#] {
        assert_eq!(
            without_jq(expression, object.clone()),
            object,
            "{expression}"
        );
    }
}

#[test]
fn an_invalid_expression_fails_even_if_nothing_matches() {
    for (expression, reason) in [
        (".a[", "expected"),
        ("nonsense", "`nonsense` is not defined"),
    ] {
        let rules = [rule(
            json!({"kind": "Other", "jqPathExpressions": [expression]}),
        )];
        let error = Rules::new(&rules, &Overrides::default())
            .remove(&mut [], &InProcess)
            .unwrap_err();
        assert!(
            error.message.starts_with("spec.ignoreDifferences: "),
            "{error}"
        );
        assert!(error.message.contains(reason), "{error}");
    }
}

#[test]
fn an_apps_rule_matches_by_globs_and_exact_names() {
    let matches = |mut written: Value| {
        written["jsonPointers"] = json!(["/spec"]);
        Rules::new(&[rule(written)], &Overrides::default()).may_ignore(&id("apps", "Deployment"))
    };
    assert!(matches(json!({"group": "*", "kind": "Deploy*"})));
    assert!(matches(
        json!({"group": "apps", "kind": "*", "name": "web", "namespace": "prod"})
    ));
    assert!(!matches(json!({"kind": "Deployment"})));
    assert!(!matches(
        json!({"group": "apps", "kind": "Deployment", "name": "w*"})
    ));
    assert!(!matches(
        json!({"group": "apps", "kind": "Deployment", "namespace": "test"})
    ));
}

#[test]
fn managers_in_argocd_cm_need_an_exact_key() {
    let trusts = |key: &str| {
        let ignore_differences = rule(json!({"managedFieldsManagers": ["operator"]}));
        let overrides = overriding(
            key,
            Override {
                ignore_differences,
                ..Override::default()
            },
        );
        Rules::new(&[], &overrides).managers(&id("", "Service")) == ["operator"]
    };
    assert!(trusts("/Service") && trusts("*/*"));
    assert!(!trusts("Service") && !trusts("*/Service"));
}

#[test]
fn compare_options_decide_on_status_and_aggregated_rules() {
    let kept = |overrides: Overrides| {
        let mut role = json!({"aggregationRule": {}, "rules": [{}], "status": {}});
        let objects = &mut [(&id(RBAC_GROUP, "ClusterRole"), &mut role)];
        Rules::new(&[], &overrides)
            .remove(objects, &InProcess)
            .unwrap();
        ["rules", "status"].map(|name| role.get(name).is_some())
    };
    assert_eq!(kept(Overrides::default()), [true, false]);
    let options = Overrides {
        ignore_aggregated_roles: true,
        ignored_status: IgnoredStatus::Crds,
        ..Overrides::default()
    };
    assert_eq!(kept(options), [false, true]);
}
