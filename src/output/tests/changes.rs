//! Each kind of change is named for what it is.

use insta::assert_snapshot;

use super::fixtures::*;
use crate::output::Format;
use crate::report::{Mode, Origin};

#[test]
fn reorders_type_changes_and_whitespace_are_named() {
    let old = "spec: {port: 80, motd: 'a b', env: [{name: A}, {name: B}], gone: {a: 1, b: 2}}";
    let new = "spec: {port: '80', motd: 'a b ', env: [{name: B}, {name: C}, {name: A}]}";
    assert_snapshot!(fields(vec![app("web", &object("Pod", "web", old), &object("Pod", "web", new))]), @r#"
    main → topic

    ── web ~1 ──────────────────────────────────────────────────

     ~ Pod web
       ~ spec.env  (order changed)
           + B
           │ A
           - B
       + spec.env[name=C]
           + name: C
       - spec.gone
           - a: 1
           - b: 2
       ~ spec.motd: a·b → a·b·  (whitespace only)
       ~ spec.port  (type changed from number to string)
           - 80
           + "80"

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    "#);
}

#[test]
fn a_containers_fields_share_its_path_only_on_a_terminal() {
    let pod = |fields: &str| {
        object(
            "Pod",
            "web",
            &format!("spec: {{containers: [{{name: web, {fields}}}]}}"),
        )
    };
    let web = app(
        "web",
        &pod("tty: true, env: [{name: A}]"),
        &pod("tty: false, env: [{name: A}, {name: B, value: b}]"),
    );
    assert_snapshot!(fields(vec![web.clone()]), @r"
    main → topic

    ── web ~1 ──────────────────────────────────────────────────

     ~ Pod web
       ~ spec.containers[name=web]
         + env[name=B]
             + value: b
         ~ tty: true → false

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    ");
    assert!(
        show(&report(vec![web]), Format::Fields)
            .contains("spec.containers[name=web].tty: true → false")
    );
}

#[test]
fn a_rename_and_a_hook_say_so() {
    let hook = "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}}";
    let old = object("ConfigMap", "web-2748f727mg", "data: {level: info}");
    let new = object("ConfigMap", "web-t84bgbmfg7", "data: {level: debug}") + "---\n" + hook;
    assert_snapshot!(fields(vec![app("web", &old, &new)]), @r"
    main → topic

    ── web +1 ~1 ───────────────────────────────────────────────

     ~ ConfigMap web-2748f727mg → web-t84bgbmfg7  (renamed)
       ~ data.level: info → debug

     + Job migrate  (hook: PreSync)
         + apiVersion: batch/v1
         + kind: Job
         + metadata:
         +   annotations:
         +     helm.sh/hook: pre-upgrade
         +   name: migrate

    Plan: 1 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    ");
}

#[test]
fn minified_json_is_compared_by_structure() {
    let edit = text_edit(
        r#"{"a":{"b":[1,2]},"c":true}"#,
        r#"{"a":{"b":[1,2]},"c":false}"#,
    );
    assert_snapshot!(fields(vec![edit]), @r"
    main → topic

    ── web ~1 ──────────────────────────────────────────────────

     ~ ConfigMap settings
       ~ data.file › c: true → false

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    ");
}

#[test]
fn a_reformatted_document_shows_its_real_change_and_admits_the_rest() {
    let edit = || {
        text_edit(
            "a:\n  b: 1\n  c: 2\n  d: 3\n",
            "a:\n    b: 1\n    c: 2\n    d: 4\n",
        )
    };
    assert_snapshot!(fields(vec![edit()]), @r"
    main → topic

    ── web ~1 ──────────────────────────────────────────────────

     ~ ConfigMap settings
       ~ data.file › a.d: 3 → 4
       ~ data.file  (also reformatted as YAML, 6 lines in all)

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    Hidden: 1 reformatted string. Use --show-hidden to see them.
    ");
    assert!(show_all(&report(vec![edit()]), Format::Fields).contains("+ ····b:·1↵"));
}

#[test]
fn an_edited_comment_is_not_lost_to_structure() {
    let shown = fields(vec![text_edit(
        "a: 1 # safe\nb: 2\n",
        "a: 2 # unsafe\nb: 2\n",
    )]);
    assert!(shown.contains("+ a: 2 # unsafe"), "{shown}");
}

#[test]
fn a_document_that_only_changed_its_spelling_is_compared_by_line() {
    let shown = fields(vec![text_edit("a: on\nb: 2\n", "a: yes\nb: 2\n")]);
    assert!(
        shown.contains("- a: on") && shown.contains("+ a: yes"),
        "{shown}"
    );
}

#[test]
fn images_are_summed_up() {
    let pod = |containers: &str| {
        object(
            "Pod",
            "web",
            &format!("spec: {{containers: [{containers}]}}"),
        )
    };
    let old = pod(
        "{name: a, image: 'web:1'}, {name: b, image: 'proxy:1'}, {name: c, image: 'same:1'}, {name: d, image: 'gone:1'}",
    );
    let new =
        pod("{name: a, image: 'web:2'}, {name: x, image: 'proxy:2'}, {name: y, image: 'same:1'}");
    assert_snapshot!(show(&report(vec![app("web", &old, &new)]), Format::Summary), @r"
    main → topic

    Images
      gone   1 (removed)  web
      proxy  1 → 2        web
      web    1 → 2        web

    ── web ~1 ──────────────────────────────────────────────────────────────────────────────────────────
     ~ Pod web  5 fields

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    ");
}

#[test]
fn origins_are_plain_in_every_format() {
    let pod = |value| {
        object(
            "Pod",
            "web",
            &format!("spec: {{a: {value}, b: {value}, c: {value}}}"),
        )
    };
    let mut web = app("web", &(pod(1) + &object("Service", "stray", "")), &pod(2));
    web.resources[0].changes[1].origin = Origin::Drift;
    web.resources[0].changes[2].origin = Origin::Conflict;
    web.resources[1].origin = Origin::Drift;
    let mut report = report(vec![web]);
    report.mode = Mode::Live;

    assert_snapshot!(show(&report, Format::Fields), @r"
    live state → topic, based on main

    ── web ~1 -1 ───────────────────────────────────────────────────────────────────────────────────────

     ~ Pod web
       ~ spec.a: 1 → 2  [change]
       ~ spec.b: 1 → 2  [drift]
       ~ spec.c: 1 → 2  [conflict]

     - Service stray  [drift]
         - apiVersion: v1
         - kind: Service
         - metadata:
         -   name: stray

    Plan: 0 to add, 1 to change, 1 to remove.
    Apps: 1 changed.
    Origin: 1 change (this branch), 2 drift (already different), 1 conflict (the sync overwrites an edit).
    ");
    for (format, conflict, stray) in [
        (
            Format::Unified,
            "# [conflict] spec.c",
            "Service stray  [drift]",
        ),
        (
            Format::Summary,
            "[change]  [drift]  [conflict]",
            "Service stray  [drift]",
        ),
        (
            Format::Markdown,
            "@@ spec.c [conflict] @@",
            "Service stray **drift**",
        ),
        (
            Format::Html,
            r#"data-origin="change conflict drift""#,
            r#"data-origin="drift""#,
        ),
    ] {
        let shown = show(&report, format);
        assert!(shown.contains(conflict) && shown.contains(stray), "{shown}");
    }
}

#[test]
fn the_same_values_are_not_grouped_across_origins() {
    let [ours, mut theirs] = ["a", "b"].map(|name| {
        app(
            name,
            &object("Pod", "p", "x: 1"),
            &object("Pod", "p", "x: 2"),
        )
    });
    theirs.resources[0].changes[0].origin = Origin::Drift;
    assert_eq!(fields(vec![ours, theirs]).matches("x: 1 → 2").count(), 2);
}
