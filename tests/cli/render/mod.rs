//! Rendering, checked against the plain tools.

mod cache;
mod faults;
mod helm;
mod jsonnet;
mod kustomize;
mod plugins;
mod remote;
mod selection;
mod tools;

use std::ops::Deref;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::manifests::documents;
use crate::support::{Cmd, REPO_URL, Report, Sandbox};

/// A template that shows what helm was told.
const ECHO: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  values: {{ toJson .Values | quote }}
";

/// A sandbox whose apps and settings are in a file beside the repository, with no cluster.
struct Project {
    sandbox: Sandbox,
    apps_file: String,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Project {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let apps_file = sandbox.write("apps.yaml", "");
        Self { sandbox, apps_file }
    }

    fn add(&self, object: Value) -> &Self {
        self.write(
            "apps.yaml",
            format!("{}---\n{object:#}\n", self.read("apps.yaml")),
        );
        self
    }

    /// Adds an app from its source, or its list of sources, in YAML. It deploys to `demo`.
    fn app(&self, name: &str, source: &str) -> &Self {
        let in_this_repository = |fields: &Value| {
            let mut source = fields.clone();
            source["repoURL"] = REPO_URL.into();
            source["targetRevision"] = "HEAD".into();
            source
        };
        let destination = json!({"server": "https://kubernetes.default.svc", "namespace": "demo"});
        let mut spec = json!({"project": "default", "destination": destination});
        match documents(source).remove(0) {
            Value::Array(sources) => {
                spec["sources"] = sources.iter().map(in_this_repository).collect()
            }
            source => spec["source"] = in_this_repository(&source),
        }
        let metadata = json!({"name": name, "namespace": "argocd"});
        self.add(json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": metadata,
            "spec": spec,
        }))
    }

    fn config(&self, data: Value) -> &Self {
        let metadata = json!({"name": "argocd-cm", "namespace": "argocd"});
        self.add(
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}),
        )
    }

    fn files(&self, files: &[(&str, &str)]) -> &Self {
        for (path, content) in files {
            self.repo.write(path, content);
        }
        self
    }

    /// Writes a chart named like its folder, with one template.
    fn chart(&self, path: &str, template: &str) -> &Self {
        self.chart_with(path, "", template)
    }

    fn chart_with(&self, path: &str, dependencies: &str, template: &str) -> &Self {
        let name = path.rsplit('/').next().unwrap();
        let metadata = format!(
            "apiVersion: v2\nname: {name}\nversion: 1.0.0\ndependencies: [{dependencies}]\n"
        );
        self.repo.write(&format!("{path}/Chart.yaml"), metadata);
        self.repo
            .write(&format!("{path}/templates/all.yaml"), template);
        self
    }

    fn commit(&self) -> &Self {
        self.repo.commit();
        self
    }

    fn tool(&self, args: &[&str]) -> Cmd {
        self.command(args)
            .args(["--no-cluster", "--apps", &self.apps_file])
    }

    #[track_caller]
    fn preview(&self, args: &[&str]) -> Report {
        self.tool(args).report()
    }

    /// What `render` prints for one app.
    #[track_caller]
    fn render(&self, app: &str, args: &[&str]) -> Vec<Value> {
        let output = self
            .tool(&["render", app, "--show-secrets"])
            .args(args)
            .run();
        in_order(&output.assert_code(0).stdout)
    }

    /// What a shell script prints in a copy of the repository, with `$TOOL` set.
    #[track_caller]
    fn by_hand(&self, tool: &Path, script: &str) -> Vec<Value> {
        let script = format!(
            "set -e; copy=$(mktemp -d -p \"$HOME\"); cp -R . \"$copy\"; cd \"$copy\"; {script}"
        );
        let output = self.program("sh", &["-c", &script]).env("TOOL", tool).run();
        let resources = in_order(&output.assert_code(0).stdout);
        assert!(!resources.is_empty(), "{output}");
        resources
    }

    /// Puts a script before a real tool that notes each command line, and returns a reader of the
    /// lines noted since it was last called.
    fn spy_on(&self, name: &str) -> impl Fn() -> Vec<String> {
        let (log, real) = (
            self.write(&format!("{name}.log"), ""),
            crate::support::tools::path(name),
        );
        self.script(
            name,
            &format!("echo \"$*\" >>'{log}'; exec '{}' \"$@\"", real.display()),
        );
        move || {
            let lines = std::fs::read_to_string(&log).unwrap();
            std::fs::write(&log, "").unwrap();
            lines.lines().map(str::to_owned).collect()
        }
    }

    /// Asserts that each named app fails with its text in the error, and that no other does.
    #[track_caller]
    fn assert_failures(&self, report: &Report, expected: &[(&str, &str)]) {
        let mut names = Vec::from_iter(expected.iter().map(|(name, _)| *name));
        names.sort_unstable();
        assert_eq!(report.assert_code(2).failed(), names, "{}", report.output);
        for (name, text) in expected {
            let errors = report.app(name)["errors"].to_string();
            crate::support::assert_contains(&errors, text);
            crate::support::assert_lacks(&errors, "argocd-diff-");
        }
    }
}

/// Sorted, and with the destination's namespace where Argo CD would add it.
fn in_order(yaml: &str) -> Vec<Value> {
    let mut resources = documents(yaml);
    for resource in &mut resources {
        if resource["kind"] != "CustomResourceDefinition"
            && resource["metadata"]["namespace"].is_null()
        {
            resource["metadata"]["namespace"] = "demo".into();
        }
    }
    resources
        .sort_by_key(|resource| format!("{} {}", resource["kind"], resource["metadata"]["name"]));
    resources
}

/// The values that [`ECHO`] shows.
fn values_in(resources: &[Value]) -> Value {
    serde_json::from_str(resources[0]["data"]["values"].as_str().unwrap()).unwrap()
}
