//! Which values a chart can read. Each verdict is put to the renderer too.

use super::comparison::{Offline, request};
use crate::helm::{self, Loader, Request, Version};
use crate::template::Chance;

/// Whether the chart can read `a.b.c`. If it is said not to, setting that must change nothing.
fn can_read(template: &str) -> bool {
    let template = format!("kind: A\nx: |-\n  {template}");
    let files = [
        ("Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}"),
        (
            "values.yaml",
            "{a: {b: {d: 1}}, key: b, text: '{{ .a.b.c }}'}",
        ),
        ("templates/a.yaml", &template),
    ];
    let files = files.map(|(name, text)| (name.to_owned(), text.as_bytes().into()));
    let chart = Loader::new(Version::nearest("4.2.0"))
        .load(files.into(), Vec::new())
        .unwrap();
    let render = |values: &'static str| {
        let request = Request {
            value_files: vec![("values", values.as_bytes())],
            ..request(Chance::Fixed(0))
        };
        helm::render(&chart, &request, &Offline).unwrap().text
    };
    let keys = helm::readable_keys(&chart, &[]).unwrap();
    let is_read = keys.first_unread(&["a", "b", "c"]).is_none();
    assert!(
        is_read || render("{}") == render("a: {b: {c: 2}}"),
        "{template}"
    );
    is_read
}

#[test]
fn a_key_is_followed_through_all_that_a_template_can_do() {
    for template in [
        "{{ .Values.a.b.c }}",
        "{{ if false }}{{ .Values.a.b.c }}{{ end }}",
        "{{ with .Values.a }}{{ .b.c }}{{ end }}",
        "{{ $x := dict }}{{ if true }}{{ $x = .Values.a }}{{ end }}{{ $x.b.c }}",
        "{{ range .Values.a }}{{ .c }}{{ end }}",
        "{{ index .Values.a .Values.key `c` }}",
        "{{ dig `b` `c` 0 .Values.a }}",
        "{{ define `x` }}{{ .in.b.c }}{{ end }}{{ include `x` (dict `in` .Values.a) }}",
        "{{ define `x` }}{{ (index . 1).b.c }}{{ end }}{{ template `x` (list $ .Values.a) }}",
        "{{ define `x.b` }}{{ .b.c }}{{ end }}{{ include (printf `x.%s` .Values.key) .Values.a }}",
        "{{ (merge (dict) .Values.a).b.c }}",
        "{{ (.Values.a.b | default dict).c }}",
        "{{ hasKey .Values.a.b `c` }}",
        "{{ (pick .Values.a.b `c`).c }}",
    ] {
        assert!(can_read(template), "{template}");
        let other = template.replace(".c ", ".e ").replace("`c`", "`e`");
        assert!(!can_read(&other), "{other}");
    }
}

#[test]
fn what_is_passed_on_whole_counts_as_read() {
    for template in [
        "{{ toJson .Values.a }}",
        "{{ toJson .Values }}",
        "{{ .Values.a.b }}",
        "{{ keys .Values.a.b }}",
        "{{ range $key, $_ := .Values.a.b }}{{ $key }}{{ end }}",
        "{{ $x := dict }}{{ $_ := set $x `k` .Values.a }}{{ $x.k.b.c }}",
        "{{ $x := dict }}{{ $_ := merge $x .Values.a }}{{ $x.b.c }}",
        "{{ tpl .Values.text .Values }}",
        "{{ tpl `{{ .Values.a.b.c }}` . }}",
        "{{ $x := .Values }}{{ range splitList `.` `a.b.c` }}{{ $x = index $x . }}{{ end }}{{ kindOf $x }}",
        "{{ define `x` }}{{ if kindIs `map` . }}{{ range . }}.{{ include `x` . }}{{ end }}{{ end }}{{ end }}{{ include `x` .Values }}",
    ] {
        assert!(can_read(template), "{template}");
    }
}
