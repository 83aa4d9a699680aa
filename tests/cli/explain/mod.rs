//! Why a field changed, and why an edit did nothing.

mod causes;
mod files;
mod values;

use std::ops::Deref;

use serde_json::Value;

use crate::support::{Report, Sandbox, application, scenarios};

scenarios! {
    causes_in_a_chart,
    file_that_nothing_reads,
    mistyped_value,
    overridden_value,
}

const CHART: &str = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
const VALUES: &str = "replicas: 1\nlog:\n  level: info\n  format: text\n";
const TEMPLATE: &str = "\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  replicas: {{ .Values.replicas | quote }}
  level: {{ .Values.log.level }}
  format: {{ .Values.log.format }}
";

/// A repository with a base side, whose working tree is then edited.
struct Branch(Sandbox);

impl Deref for Branch {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Branch {
    fn from(files: &[(&str, &str)]) -> Self {
        let branch = Self(Sandbox::new());
        files
            .iter()
            .for_each(|(path, text)| _ = branch.add(path, text));
        branch.repo.commit().branch("change");
        branch
    }

    /// The chart `web`, and an app of that name with these Helm options.
    fn with_chart(helm: &str, files: &[(&str, &str)]) -> Self {
        let app = helm_app("web", "web", helm);
        let chart = [
            ("app.yaml", app.as_str()),
            ("web/Chart.yaml", CHART),
            ("web/values.yaml", VALUES),
            ("web/templates/all.yaml", TEMPLATE),
        ];
        Self::from(&[&chart, files].concat())
    }

    fn add(&self, path: &str, text: &str) -> &Self {
        self.repo.write(path, text);
        self
    }

    #[track_caller]
    fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(&format!("repo/{path}"));
        assert!(text.contains(from), "no {from:?} in {path}");
        self.add(path, &text.replacen(from, to, 1))
    }

    fn preview(&self, args: &[&str]) -> Report {
        let report = self
            .command(&["--no-cluster", "--base", "main"])
            .args(args)
            .report();
        assert_eq!(report.errors(), "");
        report
    }

    /// The messages of the findings with this code.
    fn findings(&self, code: &str) -> Vec<String> {
        let report = self.preview(&[]);
        let all = report.apps().iter().flat_map(|it| list(&it["findings"]));
        let found = all.filter(|it| it["code"] == code);
        found.map(|it| text(&it["message"]).to_owned()).collect()
    }
}

/// `helm` is indented here. Its first line is line 13.
fn helm_app(name: &str, path: &str, helm: &str) -> String {
    let lines = helm.lines().map(|line| format!("      {line}\n"));
    application(name, path) + "    helm:\n" + &String::from_iter(lines)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
