//! `APP --against OTHER`.

use super::write_chart;
use crate::support::{Sandbox, application, assert_contains, assert_lacks};

const TEMPLATE: &str = "apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  labels: {app.kubernetes.io/instance: {{ .Release.Name }}}
spec:
  containers:
  - name: web
    image: web:{{ .Values.tag }}
    envFrom: [{secretRef: {name: {{ .Release.Name }}}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ .Values.password }}
  session: {{ randAlphaNum 20 }}
";
const PROMOTION: [&str; 3] = ["web-prod", "--against", "web-staging"];

fn apps() -> String {
    let app = |env: &str| {
        application(&format!("web-{env}"), "web")
            .replace("namespace: default", &format!("namespace: {env}"))
            + &format!("    helm: {{valueFiles: [{env}.yaml]}}\n")
    };
    app("staging") + &app("prod")
}

fn environments() -> Sandbox {
    let sandbox = Sandbox::new();
    write_chart(&sandbox.repo, "web", TEMPLATE)
        .write("web/staging.yaml", "{tag: 2, password: hunter2-of-both}")
        .write("web/prod.yaml", "{tag: 1, password: hunter2-of-both}")
        .write("apps.yaml", apps())
        .commit();
    sandbox
}

#[test]
fn only_what_a_promotion_would_change_is_shown() {
    let sandbox = environments();
    sandbox.argocd().store(&apps());
    for place in [&[][..], &["--no-cluster"]] {
        let report = sandbox.report(&[&PROMOTION, place].concat());
        assert_eq!(
            report.assert_code(1).changes(),
            ["web-prod: modified Pod/web-prod"]
        );
        let fields = Vec::from_iter(report.fields().map(|it| [&it["old"], &it["new"]]));
        assert_eq!(fields, [["web:2", "web:1"]]);
        // Two names, two namespaces, a label, a reference, and the random value.
        assert_eq!(report.json["summary"]["hiddenChanges"], 7);
    }
    let all = sandbox.report(&[&PROMOTION[..], &["--show-hidden"]].concat());
    assert_eq!(all.fields().count(), 7);
}

#[test]
fn uncommitted_edits_count_and_secrets_stay_masked_in_every_format() {
    let sandbox = environments();
    let args = [&PROMOTION[..], &["--no-cluster"]].concat();
    let repo = &sandbox.repo;
    repo.write("web/prod.yaml", "{tag: 2, password: hunter2-of-both}");
    sandbox.report(&args).assert_code(0);
    repo.write("web/prod.yaml", "{tag: 2, password: hunter2-of-prod}");
    for format in ["json", "markdown", "html", "unified"] {
        let text = sandbox
            .run(&[&args[..], &["-o", format]].concat())
            .assert_code(1)
            .text();
        assert_contains(&text, "password");
        assert_lacks(&text, "hunter2");
    }
}

#[test]
fn each_side_must_be_one_known_app_that_renders() {
    let sandbox = environments();
    let run = |args: &[&str]| sandbox.run(&[args, &["--no-cluster"]].concat());
    run(&["--against", "web-prod"]).assert_fails_with(&["needs the app"]);
    run(&["web-prod", "--against", "web-stagin"])
        .assert_fails_with(&["did you mean `web-staging`"]);
    run(&["web-*", "--against", "web-prod"]).assert_fails_with(&["several apps"]);
    run(&["web-prod", "--against", "web-prod"]).assert_fails_with(&["with itself"]);
    sandbox.repo.remove("web/staging.yaml");
    let report = sandbox.report(&[&PROMOTION[..], &["--no-cluster"]].concat());
    assert_contains(&report.assert_code(2).errors(), "web-staging: ");
}
