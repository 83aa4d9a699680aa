//! Renders many templates with one run of helm.
//!
//! `helm template` stops at the first error, whereas `helm lint` takes many charts and reports on
//! each. It prints only errors, so each chart ends by failing with its output in the message.

use std::fs;

use data_encoding::HEXLOWER_PERMISSIVE;

use crate::support::{Sandbox, tools};

/// The annotations are there to supply a `map[string]string`.
const CHART: &str = "
apiVersion: v2
name: case
version: 1.0.0
annotations: {env: prod, tier: web}
";

const MAIN: &str = r#"
{{- $data := .Files.Get "data.json" | mustFromJson }}
{{- $_ := set $data "labels" .Chart.Annotations }}
{{- $_ := set $data "segments" (splitList "/" "apps/web/prod") }}
{{- $output := include "case/templates/_case.tpl" $data }}
{{- include (printf "output:%x:" $output) . }}
"#;

/// The output of each template on the test data, or `None` where it fails.
pub fn render_each(templates: &[impl AsRef<str>]) -> Vec<Option<String>> {
    let sandbox = Sandbox::new();
    let data = fs::read(super::testdata("data.json")).unwrap();
    let write_chart = |(index, template): (usize, &str)| {
        let write = |name, content: &[u8]| sandbox.write(&format!("{index}/{name}"), content);
        write("Chart.yaml", CHART.as_bytes());
        write("data.json", &data);
        write("templates/main.yaml", MAIN.as_bytes());
        write("templates/_case.tpl", template.as_bytes());
        sandbox.path(&index.to_string())
    };
    let charts = templates
        .iter()
        .map(AsRef::as_ref)
        .enumerate()
        .map(write_chart);
    let lint = sandbox.program(tools::path("helm"), &["lint"]).args(charts);
    let stdout = lint.env("TZ", "UTC").run().stdout;
    let outputs: Vec<_> = stdout
        .split("==> Linting ")
        .skip(1)
        .map(output_in)
        .collect();
    assert_eq!(outputs.len(), templates.len(), "{stdout}");
    outputs
}

fn output_in(report: &str) -> Option<String> {
    assert!(report.contains("[ERROR] templates/"), "{report}");
    let (_, rest) = report.split_once("no template \"output:")?;
    let (digits, _) = rest.split_once(':').unwrap();
    Some(
        String::from_utf8_lossy(&HEXLOWER_PERMISSIVE.decode(digits.as_ref()).unwrap()).into_owned(),
    )
}
