//! A resource that changes app or name is paired with its former self.

use serde_json::Value;

use super::with_web_app;
use crate::support::{Report, Sandbox, application, assert_contains, assert_lacks, config_map};

const CLAIM: &str = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, \
                     spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
const BACKUP: &str = "apiVersion: batch/v1
kind: CronJob
metadata: {name: backup}
spec:
  schedule: '0 1 * * *'
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: 'dump:1'}]}}}}
";

fn secret(password: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Secret, metadata: {{name: login}}, stringData: {{password: {password}}}}}"
    )
}

/// A line for each resource, such as `shop: added data from argocd/web: /spec/size`.
fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for app in report.apps() {
        for resource in app["resources"].as_array().unwrap() {
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let [status, name] = ["status", "name"].map(|key| text(&resource[key]));
            let mut line = format!("{}: {status} {name}", text(&app["name"]));
            for (key, word) in [
                ("replaces", "was"),
                ("movedFrom", "from"),
                ("movedTo", "to"),
            ] {
                line.extend(resource[key].as_str().map(|it| format!(" {word} {it}")));
            }
            let changes = resource["changes"].as_array().unwrap().iter();
            line.extend(changes.map(|it| format!(": {}", text(&it["pointer"]))));
            lines.push(line);
        }
    }
    lines.sort();
    lines
}

fn preview(sandbox: &Sandbox) -> Report {
    sandbox.report(&["--no-cluster"])
}

#[test]
fn a_renamed_app_keeps_its_real_differences_and_its_dangers() {
    let sandbox = Sandbox::new();
    let cascades = "finalizers: [resources-finalizer.argocd.argoproj.io]";
    let mut web: Value = serde_yaml::from_str(&application("web", "web")).unwrap();
    json_patch::merge(
        &mut web["metadata"],
        &serde_yaml::from_str(cascades).unwrap(),
    );
    let repo = &sandbox.repo;
    repo.write("apps/web.yaml", web.to_string())
        .write("web/claim.yaml", CLAIM);
    repo.write("web/secret.yaml", secret("first-hunter2"))
        .commit();
    repo.remove("apps/web.yaml")
        .write("apps/shop.yaml", application("shop", "web"));
    repo.write("web/secret.yaml", secret("second-hunter2"));

    let report = preview(&sandbox);
    assert_eq!(
        lines(&report),
        [
            "shop: added data from argocd/web",
            "shop: added login from argocd/web: /data/password",
            "web: removed data to argocd/shop",
            "web: removed login to argocd/shop",
        ]
    );
    assert!(
        report.findings().contains(&"cascade-delete") && report.findings().contains(&"data-loss")
    );
    for format in ["json", "markdown", "html"] {
        let output = sandbox.run(&["--no-cluster", "-o", format]).text();
        assert_contains(&output, "password");
        assert_lacks(&output, "hunter2");
    }
}

#[test]
fn a_split_moves_a_part_and_only_within_one_cluster() {
    let sandbox = with_web_app();
    let repo = &sandbox.repo;
    repo.write("web/a.yaml", config_map("a", "1"))
        .write("web/claim.yaml", CLAIM)
        .commit();
    repo.remove("web/claim.yaml").write("db/claim.yaml", CLAIM);
    repo.write("apps/db.yaml", application("db", "db"));
    assert_eq!(
        lines(&preview(&sandbox)),
        [
            "db: added data from argocd/web",
            "web: removed data to argocd/db"
        ]
    );

    let elsewhere = application("db", "db").replace("kubernetes.default.svc", "other.example.test");
    repo.write("apps/db.yaml", elsewhere);
    assert_eq!(
        lines(&preview(&sandbox)),
        ["db: added data", "web: removed data"]
    );
}

#[test]
fn a_charts_resources_follow_the_name_of_their_app() {
    let sandbox = with_web_app();
    let template =
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: '{{ .Release.Name }}-runner'}}";
    let repo = &sandbox.repo;
    repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: site, version: 1.0.0}",
    );
    repo.write("web/templates/account.yaml", template).commit();
    repo.remove("apps/web.yaml")
        .write("apps/shop.yaml", application("shop", "web"));
    assert_eq!(
        lines(&preview(&sandbox)),
        [
            "shop: added shop-runner was web-runner from argocd/web",
            "web: removed web-runner to argocd/shop"
        ]
    );
}

#[test]
fn a_renamed_resource_has_the_fields_that_differ() {
    let sandbox = with_web_app();
    let report_job = BACKUP
        .replace("backup", "report")
        .replace("dump", "mail")
        .replace("0 1", "0 9");
    sandbox
        .repo
        .write("web/a.yaml", BACKUP)
        .write("web/b.yaml", &report_job)
        .commit();
    sandbox.repo.write(
        "web/a.yaml",
        BACKUP.replace("backup", "nightly").replace("0 1", "0 2"),
    );
    sandbox
        .repo
        .write("web/b.yaml", report_job.replace("report", "digest"));
    assert_eq!(
        lines(&preview(&sandbox)),
        [
            "web: added digest was report",
            "web: added nightly was backup: /spec/schedule",
            "web: removed backup",
            "web: removed report",
        ]
    );
}

#[test]
fn unrelated_resources_of_one_kind_are_no_rename() {
    let sandbox = with_web_app();
    sandbox
        .repo
        .write("web/a.yaml", config_map("dashboards", "1"))
        .commit();
    sandbox.repo.write("web/a.yaml", config_map("proxy", "2"));
    assert_eq!(
        lines(&preview(&sandbox)),
        ["web: added proxy", "web: removed dashboards"]
    );
}
