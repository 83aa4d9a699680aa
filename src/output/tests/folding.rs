//! Noise is folded, counted, and unfolded on request.

use insta::assert_snapshot;
use serde_json::json;

use super::fixtures::*;
use crate::output::{Format, Options};
use crate::report::{AppReport, Finding, FindingCode};

fn keys(number: usize, value: &str) -> String {
    Vec::from_iter((0..number).map(|key| format!("key{key}: {value}"))).join(", ")
}

fn chart_bump() -> AppReport {
    let manifests = |version| {
        let labels = format!("{{helm.sh/chart: db-{version}}}");
        let labelled = |kind, spec: &str| {
            format!(
                "---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: db, labels: {labels}}}, spec: {spec}}}\n"
            )
        };
        labelled("Role", "{}") + &labelled("Service", &format!("{{selector: {labels}}}"))
    };
    app("db", &manifests(1), &manifests(2))
}

#[test]
fn version_labels_fold_except_in_a_selector() {
    assert_snapshot!(fields(vec![chart_bump()]), @r#"
    main → topic

    Version labels
      helm.sh/chart  db-1 → db-2  db

    ── db ~2 ───────────────────────────────────────────────────

     ~ Service db
       ~ spec.selector["helm.sh/chart"]: db-1 → db-2

     ~ Role db  (version labels only)

    Plan: 0 to add, 2 to change, 0 to remove.
    Apps: 1 changed.
    Hidden: 2 version labels. Use --show-hidden to see them.
    "#);
    let unfolded = show_all(&report(vec![chart_bump()]), Format::Fields);
    assert_eq!(
        unfolded
            .matches(r#"labels["helm.sh/chart"]: db-1 → db-2"#)
            .count(),
        2,
        "{unfolded}"
    );
}

#[test]
fn a_large_body_folds_to_a_line() {
    let report = report(vec![app(
        "web",
        "",
        &object("ConfigMap", "big", &format!("data: {{{}}}", keys(100, "a"))),
    )]);
    for format in [Format::Fields, Format::Unified, Format::Markdown] {
        let folded = show(&report, format);
        assert!(
            folded.contains("(105 lines folded)") && folded.contains("Hidden: 1 large manifest"),
            "{folded}"
        );
        assert!(!folded.contains("key99"));
        assert!(show_all(&report, format).contains("key99"));
    }
}

#[test]
fn a_crds_schema_folds_and_its_served_versions_do_not() {
    let crd = |served, properties: String| {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: a.example.test}}, \
             spec: {{versions: [{{name: v1, served: {served}, schema: {{openAPIV3Schema: {{properties: {{{properties}}}}}}}}}]}}}}"
        )
    };
    assert_snapshot!(fields(vec![app("crds", &crd(true, keys(9, "a")), &crd(false, keys(8, "b")))]), @r"
    main → topic

    ── crds ~1 ─────────────────────────────────────────────────

     ~ CustomResourceDefinition a.example.test  (schema folded:
       0 added, 8 changed, 1 removed)
       ~ spec.versions[name=v1].served: true → false

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    Hidden: 9 CRD schema changes. Use --show-hidden to see them,
      or --unfold NAME for one.
    ");
}

#[test]
fn one_edit_to_every_panel_of_a_dashboard_is_said_once() {
    let dashboard = |version, title| {
        let panels = Vec::from_iter((0..6).map(|id| json!({"id": id, "version": version})));
        json!({"panels": panels, "title": title}).to_string()
    };
    let edit = || text_edit(&dashboard(1, "a"), &dashboard(2, "b"));
    assert_snapshot!(fields(vec![edit()]), @r"
    main → topic

    ── web ~1 ──────────────────────────────────────────────────

     ~ ConfigMap settings
       ~ data.file › panels[*].version: 1 → 2  (in 6 items)
       ~ data.file › title: a → b

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    Hidden: 5 repeated edits. Use --show-hidden to see them.
    ");
    assert_eq!(
        show_all(&report(vec![edit()]), Format::Fields)
            .matches("version: 1 → 2")
            .count(),
        6
    );
}

#[test]
fn a_very_long_value_is_shortened() {
    let report = report(vec![text_edit(&"a".repeat(28_000), &"b".repeat(28_000))]);
    let shown = show(&report, Format::Fields);
    assert!(
        shown.len() < 1000 && shown.contains("Hidden: 2 long lines"),
        "{shown}"
    );
    assert!(show_all(&report, Format::Fields).contains(&"b".repeat(28_000)));
}

#[test]
fn only_informational_findings_fold() {
    let mut web = text_edit("a", "b");
    for code in [FindingCode::Volatile, FindingCode::DataLoss] {
        web.findings
            .extend((0..6).map(|number| Finding::new(code, format!("case {number}"))));
    }
    let report = report(vec![web]);
    let shown = show(&report, Format::Summary);
    assert_eq!(shown.matches("case ").count(), 6 + 3);
    assert!(
        shown.contains("Hidden: 3 findings") && shown.find("data-loss") < shown.find("volatile"),
        "{shown}"
    );
    assert_eq!(
        show_all(&report, Format::Summary).matches("case ").count(),
        12
    );
}

fn large_workload(name: &str) -> String {
    let container = "name: main, image: 'web:2', resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 2Gi}}";
    let pod = format!(
        "{{nodeSelector: {{{}}}, containers: [{{{container}}}]}}",
        keys(70, name)
    );
    object(
        "Deployment",
        name,
        &format!("spec: {{replicas: 3, template: {{spec: {pod}}}}}"),
    )
}

#[test]
fn a_folded_workload_keeps_a_digest() {
    let report = report(vec![app("web", "", &large_workload("web"))]);
    for format in [
        Format::Fields,
        Format::Unified,
        Format::Markdown,
        Format::Html,
    ] {
        let shown = show(&report, format);
        let container = "container main: web:2, requests cpu=100m memory=1Gi, limits memory=2Gi";
        assert!(
            shown.contains("replicas: 3") && shown.contains(container),
            "{shown}"
        );
    }
}

#[test]
fn one_resource_is_unfolded_and_the_rest_stays_grouped() {
    let edit = |name| {
        app(
            name,
            &object("Pod", "p", "x: 1"),
            &object("Pod", "p", "x: 2"),
        )
    };
    let large = app(
        "large",
        "",
        &(large_workload("one") + &large_workload("two")),
    );
    let options = Options {
        unfold: vec!["deployment/two".to_owned(), "typo".to_owned()],
        ..Options::default()
    };
    let shown = show_with(
        &report(vec![edit("a"), edit("b"), large]),
        Format::Fields,
        &options,
    );
    assert!(
        shown.contains("key69: two") && !shown.contains("key69: one"),
        "{shown}"
    );
    assert!(shown.contains("Same change in 2 apps") && shown.contains("Hidden: 1 large manifest"));
    assert_eq!(
        shown.matches("names no changed resource").count(),
        1,
        "{shown}"
    );
}
