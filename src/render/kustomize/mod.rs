//! Kustomizations, rendered with `kustomize build`.

mod build;
mod build_options;
mod edits;
mod fields;
mod graph;
mod ksops;
mod layout;
mod node;
mod on_disk;
mod plugin_config;
mod remote;

use std::collections::HashSet;
use std::sync::Arc;

use super::located::LocatedSource;
use super::reader::Reader;
use super::reads::Reads;
use super::rendered::{Output, Syntax};
use super::source_types::HELM;
use super::{Inputs, Local, Rendered, Task, paths};
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::report::{FindingCode, Warning, WarningCode};
use crate::sops;
use build::Build;
use build_options::BuildOptions;
use edits::Edits;
use graph::Graph;
use layout::{Extent, Layout, Piped};
use node::Node;

pub use build_options::without_new_programs;
pub use graph::Memo;

pub fn add_inputs(
    located: &LocatedSource<'_>,
    local: Local<'_>,
    inputs: &mut Inputs,
) -> Result<()> {
    let memo = &located.renderer.kustomize;
    let options = located.source.kustomize.clone().unwrap_or_default();
    let edits = Edits::new(located, &options, &mut inputs.reads)?;
    let mut pending = vec![Graph::explore(
        memo,
        located.snapshot(),
        &located.directory,
        edits.additions(),
    )];
    let mut seen = HashSet::new();
    while let Some(graph) = pending.pop() {
        graph.add_reads(&mut inputs.reads);
        for node in &graph.nodes {
            add_node(located, node, &options.version, inputs);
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

fn add_node(located: &LocatedSource<'_>, node: &Node, version: &str, inputs: &mut Inputs) {
    let renderer = located.renderer;
    inputs.reads_elsewhere |= !node.remotes.is_empty() || !node.pulled_charts.is_empty();
    if node.uses_helm() {
        inputs.note_use_of(renderer, Some(&HELM));
    }
    if let Some(doubt) = &node.doubt {
        inputs.depend_on_whole_tree(doubt);
    }
    if node.plugins.is_empty() && node.unchecked.is_none() {
        return;
    }
    // Whatever a plugin reads is most likely beside the kustomization that names it.
    Reader::new(located.snapshot(), &mut inputs.reads).watch_all(&node.directory);
    let is_allowed = renderer.permissions.allows_everything();
    let may_run =
        build_options(located, version).is_ok_and(|options| match node.plugins.is_empty() {
            true => is_allowed || options.restricts_loading(),
            false => is_allowed && !options.for_plugins.is_empty(),
        });
    if !may_run {
        let directory = paths::display(&node.directory);
        inputs.blocked = Some(format!("a Kustomize plugin in {directory}"));
    }
}

fn build_options(located: &LocatedSource<'_>, version: &str) -> Result<BuildOptions> {
    let renderer = located.renderer;
    let options = BuildOptions::new(&renderer.options.kustomize, &renderer.settings, version)?;
    Ok(match located.source.plugin {
        Some(_) => options.for_wrapper(),
        None => options,
    })
}

pub fn render(task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
    render_with(task, None, rendered)
}

/// As a wrapper plugin does that pipes another tool's manifests into the kustomization.
pub fn render_after(task: &Task<'_>, first: Rendered, rendered: &mut Rendered) -> Result<()> {
    let objects = Vec::from_iter(first.resources()?.into_iter().map(Resource::into_value));
    let piped = Piped {
        directory: task.located.directory.clone(),
        manifests: sops::yaml_stream(&objects),
        may_vary: first.may_vary,
    };
    rendered.uses_capabilities |= first.uses_capabilities;
    rendered.findings.extend(first.findings);
    rendered.warnings.extend(first.warnings);
    rendered.encrypted.merge(first.encrypted);
    render_with(task, Some(piped), rendered)
}

fn render_with(task: &Task<'_>, piped: Option<Piped>, rendered: &mut Rendered) -> Result<()> {
    let located = task.located;
    let options = located.source.kustomize.clone().unwrap_or_default();
    let build_options = build_options(located, &options.version)?;
    let mut edits = Edits::new(located, &options, &mut Reads::default())?;
    let memo = &located.renderer.kustomize;
    let graph = Graph::explore(
        memo,
        located.snapshot(),
        &located.directory,
        edits.additions(),
    );
    check_helm_is_enabled(&graph, &build_options)?;
    let mut layout = Layout::gather(task, graph)?;
    layout.piped = piped;
    edits.replace_urls(&layout.replacements_in_options)?;
    let build = |layout: &Layout, rendered: &mut Rendered| {
        let build = Build::new(task, &options, &build_options, &edits, layout, rendered)?;
        output(&build, layout, rendered)
    };

    let may_decrypt =
        located.renderer.permissions.allows_everything() && !build_options.for_plugins.is_empty();
    let decrypted = may_decrypt && layout.real_ksops().next().is_some();
    let (output, encrypted) = match decrypted.then(|| build(&layout, rendered)) {
        Some(Ok(output)) => (Arc::clone(&output), layout.decrypted_in(&output.text())?),
        Some(Err(error)) if !ksops::cannot_run(&error) => return Err(error),
        failed => {
            rendered.warnings.extend(failed.map(|_| not_decrypted()));
            let encrypted = layout.stand_in_for_ksops()?;
            (build(&layout, rendered)?, encrypted)
        }
    };
    let origin = format!("kustomize's output for {}", located.label());
    rendered.push(origin, Syntax::Stream, output)?;
    rendered.add_encrypted(encrypted);
    Ok(())
}

fn not_decrypted() -> Warning {
    let message = "ksops or its key is not on this machine, so ciphertext is compared instead";
    Warning::new(WarningCode::Encrypted, message)
}

/// Builds on the known inputs alone where they are all, and else on the whole tree.
fn output(build: &Build<'_>, layout: &Layout, rendered: &mut Rendered) -> Result<Arc<Output>> {
    let is_exact = layout.nodes().all(|node| node.doubt.is_none());
    if !is_exact || layout.real_ksops().next().is_some() {
        return build.output(Extent::WholeTree);
    }
    match build.output(Extent::Inputs) {
        Err(error) if may_lack_an_input(layout, &error) => {
            log::info!("rendering again on the whole tree after: {error}");
            let output = build.output(Extent::WholeTree)?;
            let message = "this kustomize reads a file that no known field names, \
                           so a change to only that file does not select the app";
            rendered.note(FindingCode::ToolVersion, message.to_owned());
            Ok(output)
        }
        result => result,
    }
}

/// Kustomize would say the same, but only after the charts were pulled for nothing.
fn check_helm_is_enabled(graph: &Graph, options: &BuildOptions) -> Result<()> {
    graph.check()?;
    match graph.nodes.iter().find(|node| node.uses_helm()) {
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
