//! Helm charts, rendered with `helm template`.

mod arguments;
mod chart;
mod dependencies;
mod scan;
mod schema;
mod values;
mod vendored;

use std::sync::Arc;

use super::reads::Reads;
use super::rendered::{Output, Syntax};
use super::site::Site;
use super::store::Keep;
use super::tools::{self, Tool};
use super::{Inputs, Local, Rendered, Task, redact};
use crate::argocd::HelmOptions;
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::git::ContentId;
use crate::once::OnceMap;
use crate::process::TempDir;
use arguments::Invocation;
use chart::Chart;
use dependencies::{BuiltChart, Dependencies};

pub use arguments::check_release_name;
pub use scan::scan_folder;
pub use values::{add_own_inputs, add_ref_inputs, check_refs};

/// What apps that share a chart share.
#[derive(Default)]
pub struct Memo {
    /// By snapshot and folder.
    charts: OnceMap<(ContentId, String), Arc<Chart>>,
    built: OnceMap<Key, Result<Arc<BuiltChart>>>,
    packaged: OnceMap<Key, Result<Arc<[u8]>>>,
}

pub fn add_inputs(site: &Site<'_>, local: Local<'_>, inputs: &mut Inputs) {
    Chart::load(site, &site.directory).add_inputs(site, inputs);
    values::add_own_inputs(site, inputs);
    values::add_ref_inputs(site, local, inputs);
    // Done for its effect alone: it notes whether the revision is used.
    for parameter in site.source.helm.iter().flat_map(|helm| &helm.parameters) {
        site.env.substitute(&parameter.value);
    }
}

pub fn render(task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
    let site = task.site;
    let options = site.source.helm.clone().unwrap_or_default();
    check_version(&options)?;
    let chart = Chart::load(site, &site.directory);
    let invocation = Invocation::new(task, &options)?;
    let helm = site.renderer.tools.helm(task.job.side)?;
    task.check_version(&helm, rendered);
    let dependencies = Dependencies::resolve(task, &chart)?;

    let mut chart_key = Key::builder("helm-chart");
    chart_key
        .add(&helm.version)
        .add(site.label())
        .add(chart.key()?);
    let chart_key = chart_key.add(dependencies.key()).finish();
    let key = Key::builder("helm")
        .add(chart_key)
        .add(invocation.key())
        .finish();

    let template = || {
        let build = || dependencies.build(site, &helm, &chart).map(Arc::new);
        let built = site.renderer.helm.built.get_or_compute(chart_key, build)?;
        if !options.skip_schema_validation {
            built.traits.check_schemas()?;
        }
        run_template(site, &helm, &built, &invocation)
            .map_err(|error| hide_secrets(error, site, &chart.reads, &invocation))
    };
    let store = &site.renderer.store;
    let output = store.output(key, Keep::AcrossRuns, task.attempt, template)?;
    rendered.push(
        format!("helm's output for {}", site.label()),
        Syntax::Stream,
        output,
    )
}

/// The field selects no binary; Argo CD only refuses values that it does not know.
fn check_version(options: &HelmOptions) -> Result<()> {
    match options.version.as_str() {
        "" | "v3" | "v4" => Ok(()),
        other => Err(
            Error::new(format!("helm.version {other} is not supported by Argo CD"))
                .with_hint("remove the field"),
        ),
    }
}

fn run_template(
    site: &Site<'_>,
    helm: &Tool,
    chart: &BuiltChart,
    invocation: &Invocation,
) -> Result<Output> {
    let copies = invocation.has_files().then(TempDir::new).transpose()?;
    let folder = copies
        .as_ref()
        .map_or(chart.directory.as_path(), TempDir::path);
    let mut command = site.renderer.tools.command(&helm.path)?;
    command
        .current_dir(&chart.directory)
        .args(invocation.write_files(folder)?);
    let name = format!("helm template of {}", site.label());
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

fn hide_secrets(error: Error, site: &Site<'_>, chart: &Reads, invocation: &Invocation) -> Error {
    let mut secrets = redact::Secrets::default();
    // A remote chart's files do not carry its name, which helm's errors start with.
    secrets.keep_readable(site.label());
    secrets.find_in_files(site.snapshot(), chart);
    for (label, content) in invocation.contents() {
        secrets.find_in(label, content);
    }
    for (name, value) in invocation.parameters() {
        secrets.add_if_sensitive(name, value);
    }
    secrets.hide(error)
}
