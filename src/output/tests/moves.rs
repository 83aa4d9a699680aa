//! A resource that changes its app or its name reads as one.

use insta::assert_snapshot;

use super::fixtures::*;
use crate::output::Format;
use crate::report::{AppReport, AppStatus, Mode};

/// The app `old` becomes `new`. `before` and `after` are its manifests.
fn renamed_app(before: &str, after: &str) -> Vec<AppReport> {
    let (mut old, mut new) = (app("old", before, ""), app("new", "", after));
    (old.status, new.status) = (AppStatus::Removed, AppStatus::Added);
    let edits = app("", before, after).resources;
    for (removal, addition) in old.resources.iter_mut().zip(&mut new.resources) {
        removal.moved_to = Some("argocd/new".to_owned());
        addition.moved_from = Some("argocd/old".to_owned());
        let edit = edits.iter().find(|it| it.id() == addition.id());
        addition.changes = edit.map(|it| it.changes.clone()).unwrap_or_default();
    }
    vec![new, old]
}

#[test]
fn moves_fold_into_a_line_and_their_differences_show() {
    let roles = String::from_iter((0..6).map(|it| object("Role", &format!("r{it}"), "x: same")));
    let side = |value| roles.clone() + &object("Pod", "web", &format!("x: {value}"));
    let apps = renamed_app(&side("before"), &side("after"));
    assert_snapshot!(fields(apps.clone()), @r"
    main → topic

    ── new ~1 →6 ───────────────────────────────────────────────
       status  added

     ~ Pod web  (moved from old)
       ~ x: before → after

     → Role r0, r1, r2 and 3 more  (moved from old)

    ── old ─────────────────────────────────────────────────────
       status  removed
       moves   7 resources to new

    Plan: 0 to add, 1 to change, 0 to remove, 6 to move.
    Apps: 2 changed.
    ");
    for format in FOR_PEOPLE {
        let shown = show(&report(apps.clone()), format);
        assert!(
            shown.contains("6 to move") && !shown.contains("x: same"),
            "{shown}"
        );
        assert!(
            shown.contains("before") || format == Format::Summary,
            "{shown}"
        );
    }
}

#[test]
fn a_secret_that_changes_as_it_moves_is_seen_to() {
    let secret = |value| {
        object(
            "Secret",
            "db",
            &format!("stringData: {{password: {value}}}"),
        )
    };
    let report = report(renamed_app(&secret("one"), &secret("two")));
    for format in [
        Format::Fields,
        Format::Unified,
        Format::Markdown,
        Format::Html,
    ] {
        assert!(show(&report, format).contains("(changed)"), "{format:?}");
    }
}

#[test]
fn a_renamed_resource_is_one_with_the_fields_that_differ() {
    let job = |name, hour| object("CronJob", name, &format!("hour: {hour}, image: same"));
    let mut web = app("web", &job("daily", 1), &job("nightly", 2));
    let edit = app("", &job("a", 1), &job("a", 2)).resources.remove(0);
    web.resources[1].replaces = Some("daily".to_owned());
    web.resources[1].changes = edit.changes;
    assert_snapshot!(fields(vec![web]), @r"
    main → topic

    ── web ~1 ──────────────────────────────────────────────────

     ~ CronJob daily → nightly  (renamed)
       ~ hour: 1 → 2

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    ");
}

#[test]
fn two_apps_are_compared_without_a_plan() {
    let old = object("Pod", "p", "x: 1") + &object("Role", "debug", "");
    let mut production = app("production", &old, &object("Pod", "p", "x: 2"));
    production.hidden_changes = 4;
    let mut compared = report(vec![production]);
    (
        compared.mode,
        compared.base.reference,
        compared.target.reference,
    ) = (Mode::Against, "staging".to_owned(), "production".to_owned());
    assert_snapshot!(show(&compared, Format::Summary), @r"
    staging → production

    ── production ~1 -1 ────────────────────────────────────────────────────────────────────────────────
     ~ Pod p  1 field
     - Role debug

    Differences: 0 only in this app, 1 different, 1 only in the other.
    Hidden: 4 expected differences. Use --show-hidden to see them.
    ");
}
