//! A report never reassures without cause, and its text stays text.

use insta::assert_snapshot;

use super::fixtures::*;
use super::fleet::environment;
use crate::error::Error;
use crate::output::{Format, Options};
use crate::report::{
    AppError, AppReport, AppStatus, EnvironmentStatus, ErrorSide, Finding, FindingCode, Report,
};

fn broken(name: &str, side: ErrorSide, status: AppStatus) -> AppReport {
    let error =
        Error::new("helm template failed:\nvalues.yaml:3: bad key").with_hint("mend values.yaml");
    AppReport {
        errors: vec![AppError::new(side, error)],
        ..AppReport::new(id(name), status)
    }
}

/// Every string that the branch controls is `text`.
pub fn report_full_of(text: &str) -> Report {
    let mut app = text_edit("one\ntwo\n", &format!("one\n{text}\n"));
    app.id.name = text.to_owned();
    app.parent = Some(id(text));
    app.reasons.push(text.to_owned());
    app.errors.push(AppError::new(
        ErrorSide::Base,
        Error::new(text).with_hint(text),
    ));
    let resource = &mut app.resources[0];
    (resource.kind, resource.name) = (text.to_owned(), text.to_owned());
    let mut image = resource.changes[0].clone();
    (image.path, image.pointer) = (text.to_owned(), "/image".to_owned());
    image.causes = Some(vec![crate::report::Cause {
        file: text.to_owned(),
        line: Some(1),
        key: Some(text.to_owned()),
    }]);
    resource.changes.push(image);
    resource.moved_from = Some(text.to_owned());
    app.findings
        .push(Finding::new(FindingCode::Lint, text).about(&resource.id()));
    let mut report = report(vec![app]);
    report.target.reference = text.to_owned();
    report.no_effect = Some(text.to_owned());
    report.caveats.gaps.push(crate::report::Gap {
        code: crate::report::WarningCode::ParentFailed,
        message: text.to_owned(),
        hint: Some(text.to_owned()),
        applications: Vec::new(),
    });
    report.caveats.warnings = vec![text.to_owned(); 2];
    report
}

/// The same with a grid, and with so many errors that they fold.
pub fn crowded_report_full_of(text: &str) -> Report {
    let mut report = report_full_of(text);
    let app = &mut report.applications[0];
    app.placement.environment = Some(text.to_owned());
    let errors = (0..4).map(|number| Error::new(format!("{text}{number}")));
    app.errors
        .extend(errors.map(|error| AppError::new(ErrorSide::Target, error)));
    report.environments = [text, "other"]
        .map(|name| environment(name, EnvironmentStatus::Changed))
        .into();
    report
}

#[test]
fn only_a_clean_report_says_no_changes() {
    let unchanged = || app("web", "", "");
    let mut warned = report(vec![unchanged()]);
    warned
        .caveats
        .warnings
        .push("children were not followed".to_owned());
    let lookup = vec![Finding::new(FindingCode::Lookup, "the chart uses lookup")];
    let doubtful = [
        warned,
        report(vec![broken("web", ErrorSide::Target, AppStatus::Error)]),
        report(vec![broken("web", ErrorSide::Base, AppStatus::Unchanged)]),
        report(vec![AppReport {
            findings: lookup,
            ..unchanged()
        }]),
        report(vec![AppReport {
            hidden_changes: 1,
            ..unchanged()
        }]),
    ];
    for format in FOR_PEOPLE {
        assert!(show(&report(vec![unchanged()]), format).contains("No changes."));
        for report in &doubtful {
            let shown = show(report, format);
            assert!(!shown.to_lowercase().contains("no changes"), "{shown}");
        }
    }
}

#[test]
fn an_error_comes_first_and_once_with_its_side_and_hint() {
    let [a, b] = ["a", "b"].map(|name| broken(name, ErrorSide::Target, AppStatus::Error));
    assert_snapshot!(fields(vec![a, b, text_edit("old", "new")]), @r"
    main → topic

    error   a, b failed on the target side
            │ helm template failed:
            │ values.yaml:3: bad key
            hint: mend values.yaml

    ── web ~1 ──────────────────────────────────────────────────

     ~ ConfigMap settings
       ~ data.file: old → new

    Incomplete: 2 apps failed. Plan for the rest: 0 to add, 1 to
    change, 0 to remove.
    Apps: 1 changed, 2 failed.
    ");
}

#[test]
fn findings_come_before_the_changes_in_every_format() {
    let mut web = text_edit("old", "new");
    web.findings
        .push(Finding::new(FindingCode::DataLoss, "a volume goes"));
    let report = report(vec![web]);
    for format in FOR_PEOPLE {
        let shown = show(&report, format);
        assert!(
            shown.find("a volume goes").unwrap() < shown.find("settings").unwrap(),
            "{shown}"
        );
    }
}

#[test]
fn no_format_can_drive_the_terminal() {
    let report = report_full_of("a\x1b]0;title\x07\r\u{9b}2J\u{202e}\x08b");
    for format in FOR_PEOPLE.into_iter().chain([Format::Json]) {
        let shown = show(&report, format);
        assert!(
            !shown.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}', '\x08']),
            "{shown:?}"
        );
    }
    let json: serde_json::Value = serde_json::from_str(&show(&report, Format::Json)).unwrap();
    assert_eq!(json["warnings"][0], report.caveats.warnings[0]);
}

#[test]
fn manifest_text_cannot_forge_a_line_of_ours() {
    let report = report_full_of("x\nNo changes.\n");
    for format in [
        Format::Fields,
        Format::Unified,
        Format::Summary,
        Format::Markdown,
    ] {
        let shown = show(&report, format);
        assert!(
            !shown.lines().any(|line| line.starts_with("No changes")),
            "{shown}"
        );
    }
}

#[test]
fn manifest_text_cannot_open_a_tag_or_leave_an_attribute() {
    let shown = show(
        &crowded_report_full_of(r#"</title></script><evil a="b" 'c'>"#),
        Format::Html,
    );
    assert!(!shown.contains("<evil") && !shown.contains(r#"a="b""#));
    assert_eq!(shown.matches("</script>").count(), 1);
}

#[test]
fn nothing_is_wider_than_the_terminal() {
    let text = "wide 大大大\tx.y/z".repeat(20);
    let (plain, crowded) = (report_full_of(&text), crowded_report_full_of(&text));
    for (report, format, width) in [
        (&plain, Format::Fields, 40),
        (&plain, Format::Fields, 80),
        (&plain, Format::Summary, 57),
        (&crowded, Format::Fields, 40),
    ] {
        let options = Options {
            width: Some(width),
            color: true,
            ..Options::default()
        };
        let shown = show_with(report, format, &options);
        assert!(
            shown
                .lines()
                .all(|line| console::measure_text_width(line) <= width),
            "{shown}"
        );
    }
}

fn six_broken_apps_and_a_lost_volume() -> Report {
    let mut apps = Vec::new();
    for number in 1..=6 {
        let message = format!(
            "helm template failed:\nin charts/app{number}/templates/deployment.yaml:\nkey{number} is required"
        );
        let error = |side| AppError::new(side, Error::new(&message).with_hint("set it"));
        apps.push(AppReport {
            errors: vec![error(ErrorSide::Base), error(ErrorSide::Target)],
            ..AppReport::new(id(&format!("app{number}")), AppStatus::Error)
        });
    }
    let mut web = text_edit("old", "new");
    let old_problem = Finding {
        existing: true,
        ..Finding::new(FindingCode::ProjectDenied, "it was never allowed")
    };
    web.findings = vec![
        old_problem,
        Finding::new(FindingCode::PodRestart, "pods restart"),
        Finding::new(FindingCode::DataLoss, "a volume goes"),
    ];
    apps.push(web);
    report(apps)
}

#[test]
fn many_errors_fold_to_a_line_each_below_what_could_hurt() {
    let options = Options {
        width: Some(80),
        unfold: vec!["app6".to_owned()],
        ..Options::default()
    };
    assert_snapshot!(show_with(&six_broken_apps_and_a_lost_volume(), Format::Summary, &options), @r"
    main → topic

    warning data-loss  web: a volume goes
    error   app1 (both sides): …rts/app1/templates/deployment.yaml: key1 is required
    error   app2 (both sides): …rts/app2/templates/deployment.yaml: key2 is required
    error   app3 (both sides): …rts/app3/templates/deployment.yaml: key3 is required
    error   app4 (both sides): …rts/app4/templates/deployment.yaml: key4 is required
    error   app5 (both sides): …rts/app5/templates/deployment.yaml: key5 is required

    error   app6 failed on both sides
            │ helm template failed:
            │ in charts/app6/templates/deployment.yaml:
            │ key6 is required
            hint: set it

    info    pod-restart  web: pods restart
    error   project-denied  web: (existing) it was never allowed

    ── web ~1 ──────────────────────────────────────────────────────────────────────
     ~ ConfigMap settings  1 field

    Incomplete: 6 apps failed. Plan for the rest: 0 to add, 1 to change, 0 to
    remove.
    Apps: 1 changed, 6 failed.
    Findings: 1 error, 1 warning, 1 info.
    Hidden: 5 full errors. Use --show-hidden to see them, or --unfold NAME for one.
    ");
}

#[test]
fn dangers_lead_and_old_problems_come_last_in_every_format() {
    for format in FOR_PEOPLE {
        let shown = show(&six_broken_apps_and_a_lost_volume(), format);
        let order = [
            "a volume goes",
            "key1 is required",
            "set it",
            "pods restart",
            "(existing) it was",
        ];
        assert!(
            order.map(|text| shown.find(text).unwrap()).is_sorted(),
            "{shown}"
        );
        assert!(!shown.contains("the base side"), "{shown}");
        let opens_with_a_click = matches!(format, Format::Markdown | Format::Html);
        assert_eq!(shown.contains("--show-hidden"), !opens_with_a_click);
    }
}
