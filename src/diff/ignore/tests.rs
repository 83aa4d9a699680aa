use serde_json::json;

use super::IgnoreRule;
use crate::diff::tests::resources;
use crate::diff::{Comparison, Options, compare};

const OLD: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: prod}
spec:
  replicas: 1
  labels: {helm.sh/chart: web-1, helm: a}
  containers: [{name: web, image: a}, {name: proxy, image: a}]";

const NEW: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: prod, annotations: {checksum/a: x, checksum/b: x}}
spec:
  replicas: 2
  labels: {helm.sh/chart: web-2, helm: b}
  containers: [{name: init, image: b}, {name: web, image: b}, {name: proxy, image: b}]";

fn options(rules: &[&str]) -> Options {
    let ignore = rules.iter().map(|rule| rule.parse().unwrap()).collect();
    Options {
        ignore,
        ..Options::default()
    }
}

fn paths(comparison: &Comparison) -> Vec<String> {
    let changes = comparison.resources.iter().flat_map(|diff| &diff.changes);
    changes.map(|change| change.path.clone()).collect()
}

fn hidden_by(rules: &[&str]) -> Vec<String> {
    let [all, shown] =
        [&[], rules].map(|rules| compare(&resources(OLD), &resources(NEW), &options(rules)));
    let mut hidden = paths(&all);
    hidden.retain(|path| !paths(&shown).contains(path));
    assert_eq!(shown.hidden, hidden.len(), "{rules:?}");
    hidden
}

#[test]
fn rules_select_by_kind_group_namespace_and_name() {
    for rule in [
        "Deployment",
        "deployment",
        "Deployment.apps",
        "*/w*",
        "Deployment/prod/web",
    ] {
        assert_eq!(hidden_by(&[rule]).len(), 7, "{rule}");
    }
    for rule in [
        "Deploy",
        "Deployment.batch",
        "Deployment/db",
        "Deployment/dev/web",
        "Job:spec",
    ] {
        assert_eq!(hidden_by(&[rule]).len(), 0, "{rule}");
    }
}

#[test]
fn a_path_has_several_spellings() {
    for rule in [
        "spec.replicas",
        ".spec.replicas",
        "/spec/replicas",
        ":spec.replicas",
        "**.replicas",
        "Deployment/web:*.rep*",
    ] {
        assert_eq!(hidden_by(&[rule]), ["spec.replicas"], "{rule}");
    }
    for rule in [
        r#"spec.labels["helm.sh/chart"]"#,
        "spec.labels.helm.sh/chart",
        "/spec/labels/helm.sh~1chart",
    ] {
        assert_eq!(
            hidden_by(&[rule]),
            [r#"spec.labels["helm.sh/chart"]"#],
            "{rule}"
        );
    }
    assert_eq!(hidden_by(&["spec.labels.helm"]), ["spec.labels.helm"]);
}

#[test]
fn items_are_chosen_by_field_index_or_wildcard() {
    assert_eq!(
        hidden_by(&["spec.containers[name=pro*]"]),
        ["spec.containers[name=proxy].image"]
    );
    assert_eq!(
        hidden_by(&["spec.containers[0]"]),
        ["spec.containers[name=init]"]
    );
    assert_eq!(hidden_by(&["spec.containers[*].image"]).len(), 2);
}

#[test]
fn an_added_subtree_is_hidden_only_when_all_of_it_is_named() {
    assert_eq!(
        hidden_by(&["**.checksum/a", "**.checksum/b"]),
        ["metadata.annotations"]
    );
    assert!(hidden_by(&["**.checksum/a"]).is_empty());
}

#[test]
fn hidden_changes_leave_the_objects_but_not_the_assessment() {
    let mut options = options(&["spec.replicas", "metadata.annotations"]);
    let comparison = compare(&resources(OLD), &resources(NEW), &options);
    let diff = &comparison.resources[0];
    let (old, new) = (diff.old.as_ref().unwrap(), diff.new.as_ref().unwrap());
    assert_eq!(
        [&old["spec"]["replicas"], &new["spec"]["replicas"]],
        [&json!("<ignored>"); 2]
    );
    assert_eq!(old["metadata"], new["metadata"]);
    assert_eq!(
        Vec::from_iter(comparison.unfiltered().map(|diff| diff.changes.len())),
        [7]
    );

    options.show_hidden = true;
    let comparison = compare(&resources(OLD), &resources(NEW), &options);
    assert_eq!((paths(&comparison).len(), comparison.hidden), (7, 0));
}

#[test]
fn only_a_rule_without_a_path_hides_an_added_resource() {
    let added = |rule| compare(&[], &resources(NEW), &options(&[rule]));
    assert_eq!(added("Deployment:**").resources.len(), 1);
    assert_eq!(
        (
            added("Deployment").resources.len(),
            added("Deployment").hidden
        ),
        (0, 1)
    );
}

#[test]
fn malformed_rules_are_refused() {
    for rule in [
        "", "A/", "A/b/c/d", "A:", "a..b", "a.b.", "a[", "a[]", "a[b]c", "a[=b]", "a[\"b]", "A/[",
        "/",
    ] {
        let error = rule.parse::<IgnoreRule>().expect_err(rule);
        assert!(error.message.starts_with("invalid ignore rule") && error.hint.is_some());
    }
}

#[test]
fn no_text_makes_the_parser_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let alphabet = Vec::from_iter("aA.[]\"\\=,:/*{}é ".chars());
    let texts = (0..3_000).map(|_| {
        String::from_iter((0..rng.u8(..10)).map(|_| alphabet[rng.usize(..alphabet.len())]))
    });
    let accepted = texts
        .filter(|text| text.parse::<IgnoreRule>().is_ok())
        .count();
    assert!((1..3_000).contains(&accepted));
}
