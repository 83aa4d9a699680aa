//! Which Helm renders, and as which version.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{TEMPLATE, with_chart, with_edited_chart};
use crate::support::{
    Reply, Report, Sandbox, Stub, application, assert_contains, config_map, tools,
};

const VERSION: &str = "{{ .Values.host }} {{ .Capabilities.HelmVersion.Version }}";
const UNSUPPORTED: &str = "{{ .Values.host }} {{ (fromToml `a = 7`).a }}";

/// A helm that tells its version and can do nothing else.
fn with_idle_helm(sandbox: &Sandbox, version: &str) {
    sandbox.script("helm", &format!("[ \"$1\" = version ] && echo {version}"));
}

fn preview(sandbox: &Sandbox, args: &[&str]) -> Report {
    sandbox.report(&[&["--no-cluster"], args].concat())
}

#[track_caller]
fn new_value(report: &Report) -> String {
    let change = report.assert_code(1).fields().next().unwrap();
    change["new"].as_str().unwrap().to_owned()
}

#[test]
fn the_version_is_the_given_one_or_that_on_the_path_or_the_newest() {
    let sandbox = with_edited_chart(&config_map("web", VERSION));
    with_idle_helm(&sandbox, "v3.18.4+gd80839c");
    assert_eq!(
        new_value(&preview(&sandbox, &["--helm-version=3.16.3"])),
        "two v3.16.3"
    );
    assert_eq!(new_value(&preview(&sandbox, &[])), "two v3.18.4");
    assert_contains(
        &preview(&sandbox, &["--helm-version=latest"]).errors(),
        "not a version",
    );

    let without_helm = with_edited_chart(&config_map("web", VERSION));
    without_helm.only_tools(&["git"]);
    assert_eq!(new_value(&preview(&without_helm, &[])), "two v4.2.1");
}

#[test]
fn the_version_that_argo_cd_bundles_comes_before_that_on_the_path() {
    let sandbox = with_edited_chart(&config_map("web", VERSION));
    sandbox
        .argocd()
        .set_version("v3.0.6")
        .store(&application("web", "web"));
    let report = sandbox.report(&[]);
    assert_eq!(
        (new_value(&report), report.findings()),
        ("two v3.17.1".to_owned(), vec![])
    );
    let other = sandbox.report(&["--helm-version=4.2.0"]);
    assert_contains(other.finding("tool-version"), "bundles helm 3.17.1");
}

#[test]
fn the_builtin_engine_never_starts_helm_even_for_its_version() {
    let sandbox = with_edited_chart(&config_map("web", VERSION));
    let wrapper = sandbox.script("helm", "echo started >\"$0.log\"");
    assert_eq!(
        new_value(&preview(&sandbox, &["--helm-engine=builtin"])),
        "two v4.2.1"
    );
    assert!(!std::fs::exists(format!("{wrapper}.log")).unwrap());

    std::fs::remove_file(&wrapper).unwrap();
    symlink(tools::path("helm"), &wrapper).unwrap();
    assert_eq!(
        new_value(&preview(&sandbox, &["--helm-engine=builtin"])),
        "two v3.19.0"
    );
}

#[test]
fn what_is_not_vouched_for_goes_to_the_real_helm_or_fails() {
    let sandbox = with_edited_chart(&config_map("web", UNSUPPORTED));
    let handed_over = preview(&sandbox, &["-v"]);
    assert_eq!(new_value(&handed_over), "two 7");
    assert_contains(&handed_over.output.stderr, "web: handed to the real helm");
    assert_contains(&handed_over.output.stderr, "fromToml is not supported");

    let old = preview(&sandbox, &["--helm-version=3.18.0"]);
    assert_contains(old.finding("tool-version"), "in place of 3.18.0");
    let kept = preview(&sandbox, &["--helm-engine=builtin"]);
    assert_contains(&kept.assert_code(2).errors(), "web/templates/all.yaml:");
    sandbox.only_tools(&["git"]);
    assert_contains(
        &preview(&sandbox, &[]).app("web")["errors"].to_string(),
        "install helm",
    );
}

#[test]
fn another_versions_consent_does_not_hide_a_refusal() {
    // Helm 4 drops the null, and Helm 3 on the path keeps it.
    let test = "{{ if not (hasKey .Values `absent`) }}{{ fail `it is gone` }}{{ end }}";
    let sandbox = with_edited_chart(&config_map("web", &format!("{{{{ .Values.host }}}}{test}")));
    assert_eq!(new_value(&preview(&sandbox, &[])), "two");
    assert_contains(
        &preview(&sandbox, &["--helm-version=4.2.1"]).errors(),
        "it is gone",
    );
}

#[test]
fn a_runaway_template_is_not_handed_over() {
    let sandbox = with_chart("");
    with_idle_helm(&sandbox, "v3.19.0");
    sandbox.repo.write(
        TEMPLATE,
        "{{ define `a` }}{{ template `a` }}{{ end }}{{ template `a` }}",
    );
    let errors = preview(&sandbox, &[]).assert_code(2).errors();
    assert_contains(&errors, "web/templates/all.yaml:1:");
    assert_contains(&errors, "limit of 1000 levels");
}

#[test]
fn a_schema_on_the_web_is_downloaded_by_this_program_and_never_by_helm() {
    let server = Stub::start(|_| Reply::json(200, &json!({"enum": ["one"]})));
    let sandbox = with_chart(&config_map("web", "{{ .Values.host }}"));
    let schema = json!({"properties": {"host": {"$ref": format!("{}/host.json", server.url)}}});
    sandbox
        .repo
        .write("web/values.schema.json", schema.to_string())
        .commit();
    sandbox.repo.write("web/values.yaml", "host: two");
    for (runs, engine) in (1..).zip(["builtin", "auto", "binary"]) {
        let report = preview(&sandbox, &["--helm-engine", engine]);
        assert_contains(&report.assert_code(2).errors(), "at '/host'");
        assert!(!report.findings().contains(&"base-broken"));
        assert_eq!(server.requests().len(), runs);
    }
}

#[test]
fn symlinks_and_helmignore_shape_the_files_as_they_do_for_helm() {
    let names = "{{ .Values.host }}{{ range $name, $_ := .Files }} {{ $name }}{{ end }}";
    let sandbox = with_edited_chart(&config_map("web", names));
    sandbox
        .repo
        .write("shared/a.txt", "a")
        .write("shared/skipped/b.txt", "b");
    sandbox
        .repo
        .write("web/.helmignore", "skipped/\n.helmignore");
    symlink("../shared", sandbox.repo.root().join("web/linked")).unwrap();
    for engine in ["binary", "builtin"] {
        assert_eq!(
            new_value(&preview(&sandbox, &["--helm-engine", engine])),
            "two linked/a.txt"
        );
    }
}
