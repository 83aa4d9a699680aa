//! Volatile values with real helm, `--ignore`, and masking in every format.

use super::with_web_app;
use crate::support::{REPO_URL, Sandbox, application, assert_contains, assert_lacks, config_map};

const RANDOM_TEMPLATE: &str = r#"
{{- $ca := genCA "web" 1 }}
apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  ca.crt: {{ $ca.Cert | b64enc }}
  ca.key: {{ $ca.Key | b64enc }}
  url: {{ printf "postgres://app:%s@%s" (randAlphaNum 16) .Values.host | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web-{{ randAlphaNum 8 | lower }}
data:
  id: "{{ uuidv4 }}"
  note: "made {{ now }} for {{ .Values.host }}"
"#;

fn random_chart() -> Sandbox {
    let sandbox = with_web_app();
    sandbox.repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    sandbox
        .repo
        .write("web/templates/all.yaml", RANDOM_TEMPLATE);
    sandbox.repo.write("web/values.yaml", "host: db1").commit();
    sandbox
}

#[test]
fn what_varies_on_every_render_is_counted_but_is_no_difference() {
    let sandbox = random_chart();
    sandbox
        .repo
        .write("web/values.yaml", "host: db1 # the same");
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(report.assert_code(0).findings(), ["volatile", "volatile"]);
    assert_eq!(report.json["summary"]["hiddenChanges"], 6);
}

#[test]
fn an_edit_beside_a_random_part_still_shows() {
    let sandbox = random_chart();
    sandbox.repo.write("web/values.yaml", "host: db2");
    let report = sandbox.report(&["--no-cluster"]);
    let changes = Vec::from_iter(
        report
            .fields()
            .map(|change| format!("{} {}", change["path"], change["new"])),
    );
    assert_eq!(
        changes,
        [
            r#""data.note" "made <volatile> for db2""#,
            r#""data.url" "*** (changed)""#
        ]
    );
}

#[test]
fn ignored_changes_are_counted_and_can_be_shown_again() {
    let sandbox = with_web_app();
    sandbox
        .repo
        .write("web/a.yaml", config_map("a", "old"))
        .commit();
    sandbox.repo.write("web/a.yaml", config_map("a", "new"));
    let args = [
        "--no-cluster",
        "--ignore",
        "ConfigMap/a:data.value",
        "--show-hidden",
    ];
    assert_eq!(
        sandbox.report(&args[..3]).assert_code(0).json["summary"]["hiddenChanges"],
        1
    );
    assert_eq!(
        sandbox.report(&args).changes(),
        ["web: modified ConfigMap/a"]
    );
    sandbox
        .run(&["--ignore", "a[b"])
        .assert_fails_with(&["invalid ignore rule", "not closed"]);
}

#[test]
fn no_format_shows_a_secret_however_it_is_nested() {
    let manifests = |secret: &str| {
        format!(
            "apiVersion: v1
kind: Secret
metadata: {{name: invalid, annotations: {{token: {secret}}}}}
stringData: {secret}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: child}}
spec:
  project: default
  destination: {{name: in-cluster, namespace: default}}
  source:
    repoURL: {}
    path: chart
    helm:
      valuesObject: {{objects: [{{kind: Secret, stringData: {{a: {secret}}}}}]}}
      values: |
        object:
          kind: Secret
          stringData:
            a: {secret}
",
            REPO_URL
        )
    };
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.set_config(&[("resource.sensitive.mask.annotations", "other, token")]);
    argocd.store(&application("web", "web"));
    sandbox.repo.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: chart, version: 1.0.0}",
    );
    sandbox
        .repo
        .write("web/all.yaml", manifests("CANARY1"))
        .commit();
    sandbox.repo.write("web/all.yaml", manifests("CANARY2"));

    for format in ["fields", "unified", "json", "markdown", "html"] {
        let output = sandbox.run(&["-o", format, "-vv", "--lint", "cat"]);
        assert_contains(&output.assert_code(1).stdout, "changed");
        assert_lacks(&output.text(), "CANARY");
    }
    assert_lacks(
        &sandbox.run(&["render", "web"]).assert_code(0).text(),
        "CANARY",
    );
    assert_contains(&sandbox.run(&["--show-secrets"]).stdout, "CANARY2");
}
