//! Renders with the real `helm template`.

use std::sync::Arc;

use super::dependencies::BuiltChart;
use super::source::HelmSource;
use super::{builtin, scan};
use crate::error::Result;
use crate::helm::Version;
use crate::process::TempDir;
use crate::render::rendered::Output;
use crate::render::store::Keep;
use crate::render::tools::{self, Tool};

pub fn render(source: &HelmSource<'_>, helm: &Tool) -> Result<Arc<Output>> {
    let located = source.task.located;
    let template = || {
        let build = || {
            source
                .dependencies
                .build(located, helm, &source.chart)
                .map(Arc::new)
        };
        let chart_key = source.chart_key(&helm.fingerprint)?;
        let built = located
            .renderer
            .helm
            .built
            .get_or_compute(chart_key, build)?;
        let mut skips_schemas = source.invocation.options.skip_schema_validation;
        if !skips_schemas {
            built.traits.check_schemas()?;
            // Helm would download from any address, so such schemas are checked here instead.
            if built.traits.has_remote_schema {
                builtin::validate(source, Version::nearest(&helm.version))?;
                skips_schemas = true;
            }
        }
        run_template(source, helm, &built, skips_schemas).map_err(|error| source.explain(error))
    };
    let (store, key) = (&located.renderer.store, source.key(&helm.fingerprint)?);
    store.output(key, Keep::AcrossRuns, source.task.attempt, template)
}

fn run_template(
    source: &HelmSource<'_>,
    helm: &Tool,
    chart: &BuiltChart,
    skips_schemas: bool,
) -> Result<Output> {
    let (located, invocation) = (source.task.located, &source.invocation);
    let copies = invocation.has_files().then(TempDir::new).transpose()?;
    let folder = copies
        .as_ref()
        .map_or(chart.directory.as_path(), TempDir::path);
    let mut command = located.renderer.tools.command(&helm.path)?;
    command
        .arg("template")
        .arg(&chart.directory)
        .args(invocation.write_files(folder)?)
        .args(skips_schemas.then_some("--skip-schema-validation"));
    let name = format!("helm template of {}", located.label());
    let stdout = tools::run(&mut command, &name).map_err(|mut error| {
        error.message = chart.rewrite_paths(&invocation.rewrite_paths(&error.message, folder));
        error.or_hint("correct the chart or the values that helm names")
    })?;
    let mut traits = chart.traits.clone();
    // Charts pass values through `tpl`, so these can call functions too.
    for (label, content) in invocation.contents() {
        traits.merge(scan::scan_text(label, content));
    }
    Output::from_stdout(stdout, traits)
}
