//! Random values, the clock and `lookup`, known by what really ran.

use super::{TEMPLATE, with_chart, with_edited_chart};
use crate::support::{Report, assert_contains};

fn config_map(fields: &[(&str, &str)]) -> String {
    let field = |(name, call): &(&str, &str)| format!("  {name}: {{{{ {call} | quote }}}}\n");
    let data = String::from_iter(fields.iter().map(field));
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: web}}\ndata:\n{data}")
}

fn changed_fields(report: &Report) -> Vec<&str> {
    report
        .fields()
        .map(|change| change["path"].as_str().unwrap())
        .collect()
}

#[test]
fn an_edit_to_what_a_value_is_generated_from_is_a_change() {
    let sandbox = with_edited_chart(&config_map(&[
        (
            "cert",
            "(genSelfSignedCert `web` nil (list .Values.host) 1).Cert",
        ),
        ("cipher", "encryptAES `key` .Values.host | sha256sum"),
        ("day", "now | date `Monday, Jan 2`"),
        ("id", "uuidv4"),
        ("other", "(genCA `ca` 1).Cert"),
    ]));
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(changed_fields(&report), ["data.cert", "data.cipher"]);
    assert_contains(report.finding("volatile"), "data.day");
}

#[test]
fn a_new_random_value_does_not_change_the_others() {
    let (first, second) = (("a", "randAlphaNum 16"), ("b", "randAlphaNum 16"));
    let sandbox = with_chart(&config_map(&[second]));
    sandbox.repo.write(TEMPLATE, config_map(&[first, second]));
    assert_eq!(
        changed_fields(&sandbox.report(&["--no-cluster"])),
        ["data.a"]
    );
}

#[test]
fn a_call_that_never_runs_raises_nothing() {
    let call = "and (eq .Values.host `three`) (print (lookup `v1` `Secret` `` ``) now)";
    let sandbox = with_edited_chart(&config_map(&[("host", ".Values.host"), ("found", call)]));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(1).findings(),
        [""; 0]
    );
    sandbox.repo.write("web/values.yaml", "host: three");
    assert_contains(
        sandbox.report(&["--no-cluster"]).finding("lookup"),
        TEMPLATE,
    );
}

#[test]
fn render_prints_real_random_values() {
    let sandbox = with_chart(&config_map(&[("id", "uuidv4")]));
    let render = || {
        sandbox
            .run(&["render", "web", "--no-cluster", "--no-cache"])
            .assert_code(0)
            .stdout
            .clone()
    };
    assert_ne!(render(), render());
}
