//! Several environments in one report, and the audit of drift.

use insta::assert_snapshot;

use super::fixtures::*;
use crate::output::{Format, Options};
use crate::report::{
    AppReport, Drift, Environment, EnvironmentError, EnvironmentStatus, Mode, Report, UndoneBy,
};

fn edited(name: &str, environment: &str, new: u8) -> AppReport {
    let pod = |value| object("Pod", "p", &format!("x: {value}"));
    let mut app = app(name, &pod(1), &pod(new));
    app.placement.environment = Some(environment.to_owned());
    app
}

pub fn environment(name: &str, status: EnvironmentStatus) -> Environment {
    let is_reached = status != EnvironmentStatus::Failed;
    Environment {
        name: name.to_owned(),
        status,
        mode: Mode::Git,
        base: None,
        complete: is_reached,
        error: (!is_reached).then(|| EnvironmentError {
            message: "no answer".to_owned(),
            hint: None,
        }),
        summary: Default::default(),
    }
}

fn fleet() -> Report {
    let mut report = report(vec![
        edited("api-prod", "prod", 1),
        edited("web", "prod", 2),
        edited("api-test", "test", 3),
        edited("web", "test", 2),
    ]);
    report.environments = vec![
        environment("prod", EnvironmentStatus::Changed),
        environment("test", EnvironmentStatus::Changed),
        environment("edge", EnvironmentStatus::Failed),
    ];
    report
}

fn at_width(report: &Report, columns: usize) -> String {
    let options = Options {
        width: Some(columns),
        ..Options::default()
    };
    show_with(report, Format::Fields, &options)
}

#[test]
fn a_grid_opens_the_report_and_a_shared_change_is_printed_once() {
    assert_snapshot!(at_width(&fleet(), 60), @r"
    main → topic

    App        prod       test     edge
    api-*      unchanged  ~1       unknown
    web        ~1         ~1       unknown
    (overall)  changed    changed  not previewed

    ── Same change in 2 apps of 2 environments ─────────────────
       apps    web (prod), web (test)

     ~ Pod p
       ~ x: 1 → 2

    ── api-test (test) ~1 ──────────────────────────────────────

     ~ Pod p
       ~ x: 1 → 3

    Unchanged: api-prod (prod)

    Incomplete: 1 environment failed. Plan for the rest: 0 to
    add, 3 to change, 0 to remove.
    Apps: 3 changed, 1 unchanged.
    ");
    assert!(show(&fleet(), Format::Markdown).contains("| web | `~1` | `~1` | unknown |"));
    assert!(show(&fleet(), Format::Html).contains(r##"<a href="#app/web-test">~1</a>"##));
}

#[test]
fn a_grid_that_is_too_wide_becomes_a_list() {
    assert!(at_width(&fleet(), 40).contains("web  prod: ~1; test: ~1; edge: unknown"));
}

#[test]
fn namesakes_are_told_apart() {
    let [mut one, mut other] = [2, 3].map(|value| edited("ook", "only", value));
    one.placement.qualifier = Some("east".to_owned());
    other.placement.qualifier = Some("west".to_owned());
    let report = report(vec![one, other]);
    for format in FOR_PEOPLE {
        let shown = show(&report, format);
        assert!(
            shown.contains("ook (east)") && shown.contains("ook (west)"),
            "{shown}"
        );
    }
}

fn audit(apps: Vec<AppReport>) -> Report {
    Report {
        mode: Mode::Drift,
        ..report(apps)
    }
}

#[test]
fn an_audit_reads_from_git_to_the_cluster() {
    let drift = |manager: Option<&str>, undone_by| {
        Some(Box::new(Drift {
            set_by: manager.map(str::to_owned),
            set_at: manager.map(|_| "2026-03-02T09:15:00Z".to_owned()),
            undone_by,
        }))
    };
    let live = object("Pod", "p", "paused: true, replicas: 5");
    let git = object("Pod", "p", "replicas: 2") + &object("Role", "r", "");
    let mut web = app("web", &live, &git);
    web.resources[0].changes[0].drift = drift(Some("kubectl-edit"), UndoneBy::Nothing);
    web.resources[0].changes[1].drift = drift(Some("kubectl-edit"), UndoneBy::NextSync);
    web.resources[1].drift = drift(None, UndoneBy::NextSync);
    let report = audit(vec![app("api", "", ""), web]);
    assert_snapshot!(at_width(&report, 80), @r"
    main → live state

    App  Fields  Resources  Set by        Latest      Undone by
    web  2       1 missing  kubectl-edit  2026-03-02  next sync, nothing

    ── web ~1 -1 ───────────────────────────────────────────────────────────────────

     ~ Pod p
       + paused: true
           ← set by kubectl-edit on 2026-03-02 09:15 UTC; no sync will undo it
       ~ replicas: 2 → 5
           ← set by kubectl-edit on 2026-03-02 09:15 UTC; the next sync will undo it

     - Role r
         ← not in the cluster; the next sync will undo it
         - apiVersion: v1
         - kind: Role
         - metadata:
         -   name: r

    As in git: api

    Drift: 1 of 2 apps.
    Apps: 1 drifted, 1 as in git.
    Differences: 2 that the next sync will undo, 1 that no sync will undo.
    ");
    for format in FOR_PEOPLE {
        let shown = show(&report, format);
        assert!(
            shown.contains("kubectl-edit") && !shown.contains("Plan"),
            "{shown}"
        );
        assert!(
            shown.contains("09:15") || format == Format::Summary,
            "{shown}"
        );
        assert!(show(&audit(vec![app("api", "", "")]), format).contains("No drift in 1 app."));
    }
}

#[test]
fn an_audit_says_that_the_clusters_secret_is_the_changed_one() {
    let secret = |value| {
        object(
            "Secret",
            "db",
            &format!("stringData: {{password: {value}}}"),
        )
    };
    let report = audit(vec![app("web", &secret("edited"), &secret("committed"))]);
    assert!(show(&report, Format::Fields).contains(r#""***" → "*** (changed)""#));
    assert!(show(&report, Format::Unified).contains(r#"+  password: "*** (changed)""#));
    assert!(crate::mask::differs_only_in_masks(
        "a: *** (2)",
        "a: *** (changed, 2)"
    ));
}
