//! One large chart that many apps share.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::Options;
use crate::fleet::{add_chart, application};
use crate::rig::{Files, Rig};
use crate::support::config_map;
use crate::table::Row;

pub const APPS: usize = 50;
const CHART: &str = "charts/shared";
const EDITED: &str = "charts/shared/templates/benchmark.yaml";
const CRDS: &str = "charts/shared/crds/all.yaml";

pub fn beside_the_real_helm(options: &Options) -> Vec<Row> {
    let mut files = Files::new();
    match &options.chart {
        Some(folder) => add_folder(&mut files, folder, CHART),
        None => add_large_chart(&mut files),
    }
    files.insert(EDITED.to_owned(), config_map("benchmark", "old"));
    let rig = Rig::new(options, &with_apps(files));
    rig.commit_edit(EDITED, "old", "new");
    let args = ["--no-cluster", "--kube-version=1.33.2"];
    let (cold, warm) = rig.cold_and_warm(&args, APPS);
    rig.empty_cache();
    let real = rig.measure(&[args[0], args[1], "--helm-engine=binary"], APPS);
    vec![
        Row::new("A large chart of 50 apps edited, empty cache", cold).ratio_to(real.wall, 0.15),
        Row::new("The same run repeated", warm).ratio_to(real.wall, 0.02),
    ]
}

pub fn with_shared_crds(options: &Options) -> Vec<Row> {
    let mut files = Files::new();
    add_chart(&mut files, "shared");
    files.insert(CRDS.to_owned(), (0..10).map(crd).collect());
    let rig = Rig::new(options, &with_apps(files));
    rig.commit_edit(CRDS, "first edition", "second edition");
    let cost = rig.measure(&["--no-cluster"], APPS);
    vec![Row::new("50 apps with the same 4 MB of CRDs, all changed", cost).within_megabytes(400.0)]
}

pub fn with_apps(mut files: Files) -> Files {
    for name in (0..APPS).map(|n| format!("tenant-{n}")) {
        let helm = json!({"parameters": [{"name": "global.tenant", "value": name}]});
        let app = application(&name, &name, json!({"path": CHART, "helm": helm}));
        files.insert(
            format!("argocd/{name}.yaml"),
            serde_yaml::to_string(&app).unwrap(),
        );
    }
    files
}

/// Leaves out what is not text, such as pictures. Subcharts must be unpacked.
fn add_folder(files: &mut Files, folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}/{}", entry.file_name().display());
        match fs::read_to_string(entry.path()) {
            Ok(text) => _ = files.insert(name, text),
            Err(_) if entry.path().is_dir() => add_folder(files, &entry.path(), &name),
            Err(_) => {}
        }
    }
}

/// About 400 KB.
fn crd(number: usize) -> String {
    let description = "What this field is for, in as many words as a generated CRD has. ".repeat(3);
    let field = |n| {
        (
            format!("field{n}"),
            json!({"type": "string", "description": description}),
        )
    };
    let group = |n| {
        let properties = Value::from_iter((0..20).map(field));
        (
            format!("group{n}"),
            json!({"type": "object", "properties": properties}),
        )
    };
    let schema = json!({
        "type": "object",
        "description": "The first edition.",
        "properties": Value::from_iter((0..70).map(group)),
    });
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("widget{number}s.example.test")},
        "spec": {
            "group": "example.test",
            "names": {"kind": format!("Widget{number}"), "plural": format!("widget{number}s")},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    });
    format!("---\n{}", serde_yaml::to_string(&crd).unwrap())
}

const HELPERS: &str = r#"
{{- define "name" }}{{ printf "%s-%s" .root.Release.Name .name | trunc 63 | trimSuffix "-" }}{{ end }}
{{- define "labels" }}
app.kubernetes.io/name: {{ .name }}
app.kubernetes.io/instance: {{ .root.Release.Name }}
helm.sh/chart: {{ printf "%s-%s" .root.Chart.Name .root.Chart.Version | replace "+" "_" }}
{{ tpl (toYaml .root.Values.labels) .root }}
{{- end }}
"#;

const COMPONENT: &str = r#"
{{- $own := mergeOverwrite (deepCopy .Values.defaults) .Values.NAME }}
{{- $context := dict "root" . "name" "NAME" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "name" $context }}
  labels: {{- include "labels" $context | nindent 4 }}
data:
  settings.yaml: | {{- toYaml $own.settings | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" $context }}
  labels: {{- include "labels" $context | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: NAME}
  template:
    metadata:
      labels: {{- include "labels" $context | nindent 8 }}
      annotations:
        checksum: {{ toYaml $own.settings | sha256sum }}
    spec:
      containers:
      - name: main
        image: {{ required "an image is needed" $own.image | quote }}
        resources: {{- toYaml $own.resources | nindent 10 }}
        env:
        {{- range $name, $value := $own.env }}
        - name: {{ upper $name }}
          value: {{ tpl $value $ | quote }}
        {{- end }}
"#;

/// Sixty components: about as many values, templates and objects as the largest public charts.
pub fn add_large_chart(files: &mut Files) {
    let numbered =
        |count, value: &str| Value::from_iter((0..count).map(|n| (format!("key{n}"), value)));
    let mut values = json!({
        "labels": {"tenant": "{{ .Values.global.tenant }}"},
        "defaults": {"resources": {"limits": {"memory": "1Gi"}}, "env": numbered(10, "{{ .Release.Namespace }}")},
    });
    let mut add = |file: &str, text: String| files.insert(format!("{CHART}/{file}"), text);
    for name in (0..60).map(|n| format!("component{n}")) {
        values[&name] = json!({"image": format!("{name}:1.0"), "settings": numbered(60, "a setting of some length")});
        add(
            &format!("templates/{name}.yaml"),
            COMPONENT.replace("NAME", &name),
        );
    }
    add(
        "Chart.yaml",
        "apiVersion: v2\nname: shared\nversion: 1.0.0\n".to_owned(),
    );
    add("values.yaml", serde_yaml::to_string(&values).unwrap());
    add("templates/_helpers.tpl", HELPERS.to_owned());
}
