//! Helm charts, rendered by the built-in Helm or by `helm template`.

mod arguments;
mod binary;
mod builtin;
mod chart;
mod dependencies;
mod engine;
mod experiment;
mod files;
mod in_use;
mod memo;
mod scan;
mod schema;
mod source;
mod values;
mod vendored;

use super::located::LocatedSource;
use super::rendered::Syntax;
use super::{Inputs, Local, Rendered, Task};
use crate::argocd::HelmOptions;
use crate::error::{Error, Result};
use chart::Chart;
use source::HelmSource;

pub use arguments::check_release_name;
pub use in_use::{ChartInUse, Detail};
pub use memo::Memo;
pub use scan::scan_folder;
pub use values::{add_own_inputs, add_ref_inputs, check_refs};

pub fn add_inputs(located: &LocatedSource<'_>, local: Local<'_>, inputs: &mut Inputs) {
    Chart::load(located, &located.directory).add_inputs(located, inputs);
    values::add_own_inputs(located, inputs);
    values::add_ref_inputs(located, local, inputs);
    // Done for its effect alone: it notes whether the revision is used.
    for parameter in located.source.helm.iter().flat_map(|helm| &helm.parameters) {
        located.env.substitute(&parameter.value);
    }
}

pub fn render(task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
    let located = task.located;
    located
        .source
        .helm
        .as_deref()
        .map_or(Ok(()), check_version)?;
    let source = HelmSource::new(task)?;
    let output = engine::render(&source, rendered)?;
    let origin = format!("helm's output for {}", located.label());
    rendered.push(origin, Syntax::Stream, output)?;
    rendered.add_encrypted(source.invocation.encrypted);
    Ok(())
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
