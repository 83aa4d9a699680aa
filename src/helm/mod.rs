//! The built-in Helm: a chart's files, values and capabilities in, `helm template`'s output out.
//!
//! It touches no process, socket or file. An error's kind says what became of the render:
//! `Unsupported` where only the real helm can tell, `Limit` where the chart runs away, and
//! `Invalid` where helm refuses it too.

pub mod archive;
mod capabilities;
mod chart;
mod coalesce;
mod files;
mod functions;
mod ignore;
mod manifests;
mod metadata;
mod parameters;
mod partial;
mod request;
mod schema;
mod subcharts;
mod templates;
#[cfg(test)]
mod tests;
mod toml;
mod tree;
mod usage;
mod values;
mod version;

use std::sync::Arc;

pub use chart::{Chart, File, Loader};
pub use ignore::Rules as IgnoreRules;
pub use parameters::Parameter;
pub use partial::render_beside;
pub use request::{Outside, Request};
pub use usage::readable_keys;
pub use version::Version;

use crate::error::{Error, Result};
use crate::template::{Map, Trace, unsupported};
use tree::Tree;

pub struct Output {
    /// What `helm template` prints.
    pub text: String,
    pub trace: Trace,
}

pub fn render(chart: &Arc<Chart>, request: &Request<'_>, outside: &dyn Outside) -> Result<Output> {
    request.check_release_name()?;
    let capabilities = capabilities::Capabilities::new(chart.version, request)?;
    let (tree, values) = settle_values(chart, request, outside)?;
    let wanted = &chart.metadata.kube_version;
    if !wanted.is_empty()
        && !chart
            .version
            .is_in_range(&capabilities.kube_version, wanted)
    {
        return Err(Error::new(format!(
            "chart requires kubeVersion: {wanted} which is incompatible with Kubernetes {}",
            capabilities.kube_version
        )));
    }
    let (files, trace) =
        templates::render(&tree, &values, capabilities.value(), request, &|_| true)?;
    let text = manifests::assemble(&tree, &files, request, outside)?;
    if trace.traced_read && text.contains(capabilities::UNKNOWN_BUILD) {
        return Err(unsupported("printing how helm was built"));
    }
    Ok(Output { text, trace })
}

/// Only checks the values against the schemas.
pub fn validate(chart: &Arc<Chart>, request: &Request<'_>, outside: &dyn Outside) -> Result<()> {
    settle_values(chart, request, outside).map(drop)
}

/// The enabled subcharts, and the values that the templates get.
fn settle_values(
    chart: &Arc<Chart>,
    request: &Request<'_>,
    outside: &dyn Outside,
) -> Result<(Tree, Map)> {
    let values = values::given(chart.version, request)?;
    let tree = subcharts::resolve(chart, &values)?;
    coalesce::fill(&tree, &values, coalesce::Nulls::Delete)?;
    if !request.skip_schema_validation {
        check_schemas(&tree, &values, outside)?;
    }
    Ok((tree, values))
}

fn check_schemas(tree: &Tree, values: &Map, outside: &dyn Outside) -> Result<()> {
    if let Some(schema) = &tree.chart.schema {
        schema.check(&tree.name, values, tree.chart.version, outside)?;
    }
    tree.children.iter().try_for_each(|child| {
        let own = values::table(values, &child.name).unwrap_or_default();
        check_schemas(child, &own, outside)
    })
}
