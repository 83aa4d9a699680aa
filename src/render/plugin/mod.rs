//! Config management plugins: which one serves a source, and whether it may run.

mod definition;
mod run;

use std::sync::Arc;

use super::declared::declared_paths;
use super::reader::Reader;
use super::reads::Reads;
use super::rendered::Syntax;
use super::site::Site;
use super::{Inputs, Rendered, Task, paths, source_types};
use crate::error::{Error, Result};
use crate::git::ContentId;
use crate::once::OnceMap;
use crate::process::TempDir;
use crate::report::FindingCode;
use definition::Discovery;

pub use definition::{Plugin, sort_for_discovery};

/// Copies of a repository for discovery commands, with and without its file modes.
#[derive(Default)]
pub struct Memo(OnceMap<(ContentId, bool), Result<Arc<TempDir>>>);

/// The name that the source gives, or an empty one.
fn wanted_name<'a>(site: &'a Site<'_>) -> &'a str {
    site.source
        .plugin
        .as_ref()
        .map_or("", |options| &options.name)
}

/// The plugins that could serve the source, in the order in which Argo CD tries them.
fn candidates<'a>(site: &'a Site<'_>) -> impl Iterator<Item = &'a Plugin> {
    let (name, is_open) = (
        wanted_name(site),
        source_types::with_options(&site.source).next().is_none(),
    );
    let plugins = site.renderer.options.plugins.iter();
    plugins.filter(move |plugin| is_open && (name.is_empty() || plugin.name == name))
}

/// Whether a plugin claims the source. Nothing if only its discovery command can tell.
fn claims(site: &Site<'_>, plugin: &Plugin, reads: &mut Reads) -> Result<Option<bool>> {
    Ok(match plugin.discovery() {
        Discovery::None => Some(!wanted_name(site).is_empty()),
        Discovery::Command(_) => None,
        Discovery::Glob(pattern) => {
            match paths::join(&site.directory, pattern.trim_start_matches('/')) {
                Ok(pattern) => Some(
                    !Reader::new(site.snapshot(), reads)
                        .glob(&pattern)?
                        .is_empty(),
                ),
                Err(_) => Some(false),
            }
        }
    })
}

fn runs_unasked(site: &Site<'_>, plugin: &Plugin) -> bool {
    plugin.is_given || site.renderer.permissions.allows_everything()
}

fn may_run(site: &Site<'_>, plugin: &Plugin) -> bool {
    plugin.is_given || site.renderer.permissions.allows(&plugin.consent_request())
}

/// Adds what a plugin may read. True if the source is known to be a plugin's.
pub fn add_inputs(site: &Site<'_>, inputs: &mut Inputs) -> Result<bool> {
    let is_explicit = site.source.plugin.is_some();
    let mut serving = None;
    for plugin in candidates(site) {
        match claims(site, plugin, &mut inputs.reads)? {
            Some(false) => continue,
            None if !is_explicit && runs_unasked(site, plugin) => add_open_inputs(site, inputs),
            None if !is_explicit => {}
            Some(true) | None => {
                serving = Some(plugin);
                break;
            }
        }
    }
    if serving.is_none() && !is_explicit {
        return Ok(false);
    }
    add_open_inputs(site, inputs);
    inputs.reads_elsewhere = true;
    if !serving.is_some_and(|plugin| runs_unasked(site, plugin)) {
        inputs.blocked = Some(
            match serving.map_or(wanted_name(site), |plugin| &plugin.name) {
                "" => "a plugin".to_owned(),
                name => format!("the plugin {name}"),
            },
        );
    }
    Ok(true)
}

/// A plugin can read anything, unless the app declares what it reads.
fn add_open_inputs(site: &Site<'_>, inputs: &mut Inputs) {
    // A link that cannot be followed is recorded too, and fails the render.
    let _ = Reader::new(site.snapshot(), &mut inputs.reads).tree(&site.directory);
    if declared_paths(site.app, &site.source).is_empty() {
        inputs.depend_on_whole_tree(
            "a plugin may read any file, and it has no manifest-generate-paths",
        );
    }
}

/// The plugin that serves the source, if any does.
pub fn choose<'a>(task: &Task<'a>, rendered: &mut Rendered) -> Result<Option<&'a Plugin>> {
    let site = task.site;
    let mut undecided = None;
    for plugin in candidates(site) {
        let is_claimed = match plugin.discovery() {
            Discovery::Command(step) if may_run(site, plugin) => run::discover(task, plugin, step)?,
            Discovery::Command(_) => {
                undecided.get_or_insert(plugin);
                false
            }
            _ => claims(site, plugin, &mut Reads::default())? == Some(true),
        };
        if is_claimed {
            note_undecided(undecided, rendered);
            return Ok(Some(plugin));
        }
    }
    if site.source.plugin.is_some() {
        return Err(undecided.map_or_else(|| none_serves(site), not_allowed));
    }
    note_undecided(undecided, rendered);
    Ok(None)
}

fn note_undecided(plugin: Option<&Plugin>, rendered: &mut Rendered) {
    if let Some(Plugin { name, .. }) = plugin {
        let message = format!(
            "Argo CD may render this app with the plugin {name}, whose discovery command \
             was not run; allow it with --plugin or --allow-exec"
        );
        rendered.note(FindingCode::ToolVersion, message);
    }
}

pub fn render(task: &Task<'_>, plugin: &Plugin, rendered: &mut Rendered) -> Result<()> {
    if !may_run(task.site, plugin) {
        return Err(not_allowed(plugin));
    }
    let origin = format!(
        "the output of the plugin {} for {}",
        plugin.name,
        task.site.label()
    );
    rendered.push(origin, Syntax::Stream, run::generate(task, plugin)?)
}

fn not_allowed(plugin: &Plugin) -> Error {
    let request = plugin.consent_request();
    Error::new(format!(
        "{} needs permission to run: {}",
        request.subject,
        request.commands.join("; ")
    ))
    .with_hint("pass its plugin.yaml with --plugin FILE, or pass --allow-exec")
}

fn none_serves(site: &Site<'_>) -> Error {
    let (name, path) = (wanted_name(site), site.label());
    if !name.is_empty() && candidates(site).next().is_some() {
        return Error::new(format!(
            "the discovery rule of the plugin {name} does not match {path}"
        ))
        .with_hint("Argo CD applies the rule even to a plugin that the app names");
    }
    let message = match name {
        "" => format!("no known plugin claims {path}"),
        _ => format!("the plugin {name}, which renders {path}, is not known"),
    };
    Error::new(message).with_hint(
        "pass its plugin.yaml with --plugin FILE; \
         those in the cluster's ConfigMaps run with --allow-exec",
    )
}
