//! `--explain`, from the field to the edit and back.

use insta::assert_snapshot;

use super::fixtures::*;
use crate::output::Format;
use crate::report::{AppReport, Cause};

fn cause(file: &str, line: Option<usize>, key: Option<&str>) -> Cause {
    Cause {
        file: file.to_owned(),
        line,
        key: key.map(str::to_owned),
    }
}

fn explained(name: &str) -> AppReport {
    let pod = |value| object("Pod", "p", &format!("a: {value}, b: {value}, c: {value}"));
    let mut app = app(name, &pod(1), &(pod(2) + &object("Role", "r", "")));
    let own = cause(&format!("{name}.yaml"), Some(3), Some("a"));
    let causes = [vec![own], vec![cause("chart.tgz", None, None)], Vec::new()];
    for (change, causes) in app.resources[0].changes.iter_mut().zip(causes) {
        change.causes = Some(causes);
    }
    app.resources[1].causes = Some(vec![cause("chart.tgz", None, None)]);
    app
}

#[test]
fn a_change_is_shared_whichever_file_each_app_has_it_from() {
    assert_snapshot!(fields(vec![explained("api"), explained("web")]), @r"
    main → topic

    ── Same change in 2 apps ───────────────────────────────────
       apps    api, web

     ~ Pod p
       ~ a: 1 → 2  ← from api.yaml:3 (a), web.yaml:3 (a)
       ~ b: 1 → 2  ← from chart.tgz (whole file)
       ~ c: 1 → 2  ← cause unknown

     + Role r
         ← from chart.tgz (whole file)
         + apiVersion: v1
         + kind: Role
         + metadata:
         +   name: r

    Edits
      api.yaml:3 (a): 1 field in api
        ~ Pod p: a
      chart.tgz (whole file): 2 fields and 2 resources in api,
      web
        ~ Pod p: b
        + Role r
      web.yaml:3 (a): 1 field in web
        ~ Pod p: a
      unknown: 2 fields in api, web
        ~ Pod p: c

    Plan: 2 to add, 2 to change, 0 to remove.
    Apps: 2 changed.
    ");
}

#[test]
fn every_format_names_the_causes() {
    let report = report(vec![explained("web")]);
    for format in FOR_PEOPLE {
        let shown = show(&report, format);
        let times = if format == Format::Summary { 1 } else { 2 };
        assert_eq!(
            shown.matches("web.yaml:3").count() - shown.matches("edit/web.yaml:3").count(),
            times,
            "{shown}"
        );
        assert!(
            shown.contains("unknown") && shown.contains("(whole file)"),
            "{shown}"
        );
        assert!(shown.contains("1 field and 1 resource in web"), "{shown}");
    }
}

#[test]
fn no_changes_comes_with_its_reason() {
    let mut report = report(Vec::new());
    report.no_effect = Some("Only comments were edited.".to_owned());
    for format in FOR_PEOPLE {
        let shown = show(&report, format);
        assert!(
            shown.find("No changes.").unwrap() < shown.find("Only comments were edited.").unwrap()
        );
    }
}
