//! Kustomizations, rendered with `kustomize build`.

mod build;
mod build_options;
mod edits;
mod fields;
mod graph;
mod layout;
mod node;
mod plugin_config;
mod remote;

use std::collections::HashSet;

use super::reader::Reader;
use super::reads::Reads;
use super::rendered::Syntax;
use super::site::Site;
use super::{Inputs, Local, Rendered, Task, inputs, paths};
use crate::error::{Error, Result};
use crate::report::FindingCode;
use build::Build;
use build_options::BuildOptions;
use edits::Edits;
use graph::Graph;
use layout::{Extent, Layout};
use node::Node;

pub use graph::Memo;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn add_inputs(site: &Site<'_>, local: Local<'_>, inputs: &mut Inputs) -> Result<()> {
    let memo = &site.renderer.kustomize;
    let options = site.source.kustomize.clone().unwrap_or_default();
    let edits = Edits::new(site, &options, &mut inputs.reads)?;
    let mut pending = vec![Graph::explore(
        memo,
        site.snapshot(),
        &site.directory,
        edits.additions(),
    )];
    let mut seen = HashSet::new();
    while let Some(graph) = pending.pop() {
        graph.add_reads(&mut inputs.reads);
        for node in &graph.nodes {
            add_node(site, node, &options.version, inputs);
            // A remote base may be this repository, on a branch that follows the change.
            for base in node
                .remotes
                .iter()
                .filter_map(|(_, remote)| remote.base.as_ref())
            {
                if seen.insert(base.clone())
                    && let Some(snapshot) = local(&layout::source_of(base))
                {
                    pending.push(Graph::explore(
                        memo,
                        &snapshot,
                        &paths::join("", &base.path)?,
                        None,
                    ));
                }
            }
        }
    }
    Ok(())
}

fn add_node(site: &Site<'_>, node: &Node, version: &str, inputs: &mut Inputs) {
    let renderer = site.renderer;
    inputs.reads_elsewhere |= !node.remotes.is_empty() || !node.pulled_charts.is_empty();
    if uses_helm(node) {
        inputs::note_use_of_helm(renderer, inputs);
    }
    if let Some(doubt) = &node.doubt {
        inputs.depend_on_whole_tree(doubt);
    }
    if node.plugins.is_empty() && node.unchecked.is_none() {
        return;
    }
    // Whatever a plugin reads is most likely beside the kustomization that names it.
    Reader::new(site.snapshot(), &mut inputs.reads).watch_all(&node.directory);
    let is_allowed = renderer.permissions.allows_everything();
    let options = BuildOptions::new(&renderer.options.kustomize, &renderer.settings, version);
    let may_run = options.is_ok_and(|options| match node.plugins.is_empty() {
        true => is_allowed || options.restricts_loading(),
        false => is_allowed && !options.for_plugins.is_empty(),
    });
    if !may_run {
        let directory = paths::display(&node.directory);
        inputs.blocked = Some(format!("a Kustomize plugin in {directory}"));
    }
}

fn uses_helm(node: &Node) -> bool {
    !node.local_charts.is_empty() || !node.pulled_charts.is_empty()
}

pub fn render(task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
    let site = task.site;
    let renderer = site.renderer;
    let options = site.source.kustomize.clone().unwrap_or_default();
    let build_options = BuildOptions::new(
        &renderer.options.kustomize,
        &renderer.settings,
        &options.version,
    )?;
    let mut edits = Edits::new(site, &options, &mut Reads::default())?;
    let graph = Graph::explore(
        &renderer.kustomize,
        site.snapshot(),
        &site.directory,
        edits.additions(),
    );
    check_helm_is_enabled(&graph, &build_options)?;
    let layout = Layout::gather(task, graph)?;
    edits.replace_urls(&layout.replacements_in_options)?;
    let build = Build::new(task, &options, &build_options, &edits, &layout, rendered)?;

    let is_exact = layout.nodes().all(|node| node.doubt.is_none());
    let output = match build.output(if is_exact {
        Extent::Inputs
    } else {
        Extent::WholeTree
    }) {
        Err(error) if is_exact && may_lack_an_input(&layout, &error) => {
            log::info!(
                "{}: rendering again on the whole tree after: {error}",
                site.app.name()
            );
            let output = build.output(Extent::WholeTree)?;
            let message = "this kustomize reads a file that no known field names, \
                           so a change to only that file does not select the app";
            rendered.note(FindingCode::ToolVersion, message.to_owned());
            output
        }
        result => result?,
    };
    let origin = format!("kustomize's output for {}", site.label());
    rendered.push(origin, Syntax::Stream, output)
}

/// Kustomize would say the same, but only after the charts were pulled for nothing.
fn check_helm_is_enabled(graph: &Graph, options: &BuildOptions) -> Result<()> {
    graph.check()?;
    match graph.nodes.iter().find(|node| uses_helm(node)) {
        Some(node) if !options.enables_helm() => Err(Error::new(format!(
            "{} inflates a Helm chart, so the build options must specify --enable-helm",
            node.file
        ))
        .with_hint(
            "add it to kustomize.buildOptions in argocd-cm, or pass --kustomize-enable-helm",
        )),
        _ => Ok(()),
    }
}

/// Whether kustomize missed a file, although every path that we know of exists.
fn may_lack_an_input(layout: &Layout, error: &Error) -> bool {
    let message = error.message.to_lowercase();
    let complaints = ["no such file", "not exist", "not found", "unable to find"];
    complaints
        .iter()
        .any(|complaint| message.contains(complaint))
        && !layout.nodes().any(|node| node.names_absent_path)
}
