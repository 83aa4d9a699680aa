//! `--live` and `--server-side`, against real API servers.

mod access;
pub mod deployed;
mod ignore_rules;
mod origins;
mod predictions;
mod removals;
mod server_side;
mod webhook;

/// The Deployment `web`, with further fields of its `spec` in flow style.
fn deployment(image: &str, spec: &str) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web}}
spec: {{
  selector: {{matchLabels: {{app: web}}}},
  template: {{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: web, image: '{image}'}}]}}}},
  {spec}
}}
"
    )
}

const IMAGE: &str = "/spec/template/spec/containers/0/image";

/// Every changed field as `pointer: origin`.
fn fields(report: &crate::support::Report) -> Vec<String> {
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let fields = report.fields();
    fields
        .map(|field| format!("{}: {}", text(&field["pointer"]), text(&field["origin"])))
        .collect()
}
