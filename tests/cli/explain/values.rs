//! `unused-value`, `overridden-value`, and the line that says why nothing differs.

use super::{Branch, CHART, TEMPLATE, VALUES, helm_app};

const NONE: [&str; 0] = [];

fn with_prod(prod: &str, files: &[(&str, &str)]) -> Branch {
    Branch::with_chart(
        "valueFiles: [prod.yaml]",
        &[&[("web/prod.yaml", prod)], files].concat(),
    )
}

#[test]
fn a_new_key_that_cannot_be_read_is_raised_with_the_nearest_that_can() {
    let branch = with_prod("stale: 1\n", &[]);
    branch.add(
        "web/prod.yaml",
        "stale: 1\nformat: json\nlog:\n  levle: warn\n",
    );
    let expected = [
        "the chart web does not read format in web/prod.yaml:2; the nearest key that it reads is log.format",
        "the chart web does not read log.levle in web/prod.yaml:4; the nearest key that it reads is log.level",
    ];
    assert_eq!(branch.findings("unused-value"), expected);
    let report = branch.preview(&["--helm-engine=binary"]);
    assert_eq!(report.finding_messages(), expected.join("\n"));
    assert_eq!(
        report.json["noEffect"],
        "the chart does not read what is edited in web/prod.yaml."
    );
}

#[test]
fn inline_values_and_parameters_are_checked() {
    let branch = Branch::with_chart("releaseName: web", &[]);
    let helm = "valuesObject: {zone: a}\nparameters: [{name: log.colour, value: red}]";
    branch.add("app.yaml", &helm_app("web", "web", helm));
    let expected = [
        "the chart web does not read the parameter log.colour",
        "the chart web does not read zone in helm.valuesObject",
    ];
    assert_eq!(branch.findings("unused-value"), expected);
}

#[test]
fn a_key_that_a_new_chart_stops_reading_is_raised() {
    let branch = with_prod("replicas: 3\nstale: 1\n", &[]);
    branch.edit("web/values.yaml", "replicas", "replicaCount");
    branch.edit(
        "web/templates/all.yaml",
        ".Values.replicas",
        ".Values.replicaCount",
    );
    let expected = "the chart web no longer reads replicas in web/prod.yaml:1; the nearest key that it reads is replicaCount";
    assert_eq!(branch.findings("unused-value"), [expected]);

    branch.add("web/values.yaml", VALUES);
    assert!(
        branch
            .findings("unused-value")
            .contains(&expected.to_owned())
    );
}

#[test]
fn a_key_with_any_use_is_no_mistake() {
    let template = format!(
        "{TEMPLATE}{}",
        "  all: {{ toJson .Values.extra | quote }}\n  text: {{ tpl (.Values.text | default \"none\") . }}\n\
         {{- if .Values.isOn }}\n  host: {{ .Values.host }}\n{{- end }}\n"
    );
    let other = helm_app("other", "other", "valueFiles: [../web/prod.yaml]");
    let other_template = "kind: ConfigMap\napiVersion: v1\nmetadata: {name: other}\ndata: {a: '{{ .Values.theirs }}'}\n";
    let files = [
        ("web/templates/all.yaml", template.as_str()),
        ("other.yaml", &other),
        ("other/Chart.yaml", CHART),
        ("other/templates/all.yaml", other_template),
    ];
    let branch = with_prod("", &files);
    let prod = "extra: {any: {thing: 1}}\nhost: a\ntext: '{{ .Values.mine }}'\nmine: b\n\
                usual: &usual\n  level: warn\nlog: *usual\ntheirs: c\n";
    assert_eq!(
        branch.add("web/prod.yaml", prod).findings("unused-value"),
        NONE
    );
}

#[test]
fn a_subchart_reads_its_own_keys_and_the_globals() {
    let chart = format!(
        "{CHART}dependencies:\n- {{name: db, version: 1.0.0, repository: 'file://../db', alias: store, condition: store.enabled}}\n"
    );
    let template = "kind: ConfigMap\napiVersion: v1\nmetadata: {name: db}\ndata: {a: '{{ .Values.size }} {{ .Values.global.zone }}'}\n";
    let files = [
        ("web/Chart.yaml", chart.as_str()),
        ("db/Chart.yaml", &CHART.replace("web", "db")),
        ("db/values.yaml", "size: 1\n"),
        ("db/templates/all.yaml", template),
    ];
    let branch = with_prod("store: {size: 2}\n", &files);
    branch.add(
        "web/prod.yaml",
        "store: {size: 2, enabled: false}\nglobal: {zone: a}\nsize: 2\n",
    );
    branch.add("db/values.yaml", "size: 3\n");
    let expected = "the chart web does not read size in web/prod.yaml:3; the nearest key that it reads is store.size";
    assert_eq!(branch.findings("unused-value"), [expected]);
    let expected = "the edit to store.size in db/values.yaml:1 has no effect on this app, because web/prod.yaml:1 sets it too";
    assert_eq!(branch.findings("overridden-value"), [expected]);
}

#[test]
fn the_last_layer_that_sets_a_key_is_named() {
    let helm = "valueFiles: [prod.yaml]\nvalues: 'replicas: 4'\nvaluesObject: {replicas: 3}\nparameters: [{name: log.level, value: error}]";
    let branch = Branch::with_chart(
        helm,
        &[("web/prod.yaml", "replicas: 2\nlog: {level: warn}\n")],
    );
    branch.add(
        "web/prod.yaml",
        "replicas: 5\nlog: {level: debug, format: json}\n",
    );
    branch.edit("app.yaml", "replicas: 4", "replicas: 6");
    let expected = [
        "the edit to replicas in web/prod.yaml:1 has no effect on this app, because helm.valuesObject sets it too",
        "the edit to log.level in web/prod.yaml:2 has no effect on this app, because the parameter log.level sets it too",
        "the edit to replicas in helm.values has no effect on this app, because Argo CD uses helm.valuesObject instead",
    ];
    assert_eq!(branch.findings("overridden-value"), expected);
}

#[test]
fn a_default_that_is_edited_along_with_its_override_is_no_mistake() {
    let branch = with_prod("replicas: 2\n", &[]);
    branch
        .add("web/prod.yaml", "replicas: 4\n")
        .edit("web/values.yaml", "1", "3");
    assert_eq!(branch.findings("overridden-value"), NONE);
}

#[test]
fn no_changes_says_what_became_of_each_file() {
    let branch = with_prod("replicas: 2\n", &[]);
    assert!(branch.preview(&[]).json["noEffect"].is_null());
    branch
        .edit("web/values.yaml", "1", "3")
        .add("web/prod.yaml", "# why\nreplicas: 2\n");
    branch
        .edit("web/templates/all.yaml", "| quote", "| toString | quote")
        .add("README.md", "");
    let expected = "a later layer overrides what is edited in web/values.yaml; \
                    web renders the same manifests after the edit to web/templates/all.yaml; \
                    only comments or blank lines are edited in web/prod.yaml; no app reads README.md.";
    assert_eq!(
        branch.preview(&[]).assert_code(0).json["noEffect"],
        expected
    );
    branch.add("web/prod.yaml", "");
    assert!(branch.preview(&[]).json["noEffect"].is_null());
}
