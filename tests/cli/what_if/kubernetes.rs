//! `--target-kube-version`.

use super::{template_of, write_chart};
use crate::support::{Sandbox, application, assert_contains, config_map, tools};

const UPGRADE: [&str; 5] = [
    "--no-cluster",
    "--kube-version",
    "1.24",
    "--target-kube-version",
    "1.25",
];

fn with_apps(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let apps = String::from_iter(names.iter().map(|name| application(name, name)));
    sandbox.repo.write("apps.yaml", apps);
    sandbox
}

#[test]
fn every_app_is_selected_and_only_those_that_can_tell_are_rendered_again() {
    let sandbox = with_apps(&["asks", "blind", "plain"]);
    let has_cron = template_of(r#".Capabilities.APIVersions.Has "batch/v1beta1/CronJob""#);
    write_chart(&sandbox.repo, "asks", &has_cron);
    write_chart(&sandbox.repo, "blind", &template_of("1"))
        .write("plain/cm.yaml", config_map("plain", "1"))
        .commit();
    let log = sandbox.write("renders", "");
    let real = tools::path("helm");
    let helm = sandbox.script(
        "counting-helm",
        &format!(
            "[ \"$1\" = template ] && echo >>'{log}'; exec '{}' \"$@\"",
            real.display()
        ),
    );
    let report = sandbox.report(&[&UPGRADE[..], &["--helm", &helm]].concat());
    assert_eq!(report.app_names(), ["asks", "blind", "plain"]);
    assert_eq!(report.changes(), ["asks: modified ConfigMap/asks"]);
    assert_eq!(
        report.resource("ConfigMap/asks")["new"]["data"]["value"],
        "false"
    );
    assert_eq!(sandbox.read("renders").lines().count(), 3);
}

#[test]
fn a_chart_that_refuses_the_new_version_fails() {
    let sandbox = with_apps(&["old"]);
    let chart = "{apiVersion: v2, name: old, version: 1.0.0, kubeVersion: '<1.25.0-0'}";
    write_chart(&sandbox.repo, "old", &template_of("1"))
        .write("old/Chart.yaml", chart)
        .commit();
    assert_contains(
        &sandbox.report(&UPGRADE).assert_code(2).errors(),
        "kubeVersion",
    );
}

#[test]
fn with_a_cluster_the_base_side_has_its_version() {
    let sandbox = Sandbox::new();
    sandbox.argocd().store(&application("web", "web"));
    write_chart(
        &sandbox.repo,
        "web",
        &template_of(".Capabilities.KubeVersion.Minor"),
    )
    .commit();
    let report = sandbox.report(&["--target-kube-version", "v1.37.2"]);
    let value = &report.resource("ConfigMap/web")["changes"][0];
    assert_eq!(value["new"], "37");
    assert!(value["old"].as_str().unwrap() < "37");
}

#[test]
fn an_untouched_resource_whose_api_is_gone_is_named_with_its_replacement() {
    let sandbox = with_apps(&["jobs"]);
    let job = "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: nightly}}";
    sandbox.repo.write("jobs/job.yaml", job).commit();
    let report = sandbox.report(&UPGRADE);
    assert_contains(report.finding("unknown-api"), "CronJob/nightly");
    assert_contains(
        &report.finding("unknown-api").replace("v1beta1", ""),
        "batch/v1",
    );
}

#[test]
fn a_bad_version_is_refused() {
    let sandbox = with_apps(&["web"]);
    sandbox.repo.commit();
    for version in ["latest", "2.0", "1", "1.32.x", "1.32.1.1"] {
        sandbox
            .run(&["--no-cluster", "--target-kube-version", version])
            .assert_fails_with(&[version, "not a version of Kubernetes"]);
    }
}
