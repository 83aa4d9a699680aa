//! Config management plugins: which one serves a source, and whether it may run.

mod decrypt;
mod definition;
mod helm_options;
mod run;
mod stand_in;

use std::sync::Arc;

use super::declared::declared_paths;
use super::reader::Reader;
use super::reads::Reads;
use super::rendered::Syntax;
use super::site::Site;
use super::{Inputs, Local, Rendered, Task, paths, source_types};
use crate::cache::Key;
use crate::error::{Error, ErrorKind, Result};
use crate::git::ContentId;
use crate::once::OnceMap;
use crate::process::TempDir;
use crate::report::FindingCode;
use definition::Discovery;
use stand_in::StandIn;

pub use decrypt::open_for_helm;
pub use definition::{Plugin, sort_for_discovery};

#[derive(Default)]
pub struct Memo {
    /// Copies of a repository for discovery commands, with and without its file modes.
    copies: OnceMap<(ContentId, bool), Result<Arc<TempDir>>>,
    decrypted: OnceMap<Key, Option<Arc<[u8]>>>,
}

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
    // Nobody is asked about a plugin that `--plugin-as` has settled.
    let is_settled = site.renderer.options.plugin_as.contains_key(&plugin.name);
    runs_unasked(site, plugin)
        || !is_settled && site.renderer.permissions.allows(&plugin.consent_request())
}

/// Adds what a plugin may read. True if the source is known to be a plugin's.
pub fn add_inputs(site: &Site<'_>, local: Local<'_>, inputs: &mut Inputs) -> Result<bool> {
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
    if serving.is_some_and(|plugin| runs_unasked(site, plugin)) {
        add_open_inputs(site, inputs);
        inputs.reads_elsewhere = true;
    } else {
        add_stand_in_inputs(site, serving, local, inputs)?;
    }
    Ok(true)
}

/// A plugin that cannot run is taken to read its folder, its declared paths, and what the tool that
/// stands in for it reads.
fn add_stand_in_inputs(
    site: &Site<'_>,
    plugin: Option<&Plugin>,
    local: Local<'_>,
    inputs: &mut Inputs,
) -> Result<()> {
    let name = name_of(site, plugin);
    let stand_in = StandIn::find(site, name, plugin)?;
    if let Some(stand_in) = &stand_in {
        inputs.add_stand_in(site, stand_in.inputs(local), stand_in.unused_files()?);
    }
    if !stand_in.is_some_and(|it| it.is_settled) {
        add_open_inputs(site, inputs);
        inputs.reads_elsewhere = true;
        inputs.blocked = Some(definition::subject(name));
    }
    Ok(())
}

fn name_of<'a>(site: &'a Site<'_>, plugin: Option<&'a Plugin>) -> &'a str {
    plugin.map_or(wanted_name(site), |plugin| &plugin.name)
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

/// The plugin of a source. Its definition may be unknown.
pub struct Chosen<'a>(Option<&'a Plugin>);

/// The plugin that serves the source, if any does.
pub fn choose<'a>(task: &Task<'a>, rendered: &mut Rendered) -> Result<Option<Chosen<'a>>> {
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
            return Ok(Some(Chosen(Some(plugin))));
        }
    }
    if site.source.plugin.is_some() {
        let name = wanted_name(site);
        if undecided.is_none() && !name.is_empty() && candidates(site).next().is_some() {
            return Err(Error::new(format!(
                "the discovery rule of the plugin {name} does not match {}",
                site.label()
            ))
            .with_hint("Argo CD applies the rule even to a plugin that the app names"));
        }
        return Ok(Some(Chosen(undecided)));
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

pub fn render(task: &Task<'_>, Chosen(plugin): Chosen<'_>, rendered: &mut Rendered) -> Result<()> {
    let site = task.site;
    let obstacle = match plugin {
        None => not_known(site),
        Some(plugin) if !may_run(site, plugin) => not_allowed(plugin),
        Some(plugin) => match run::generate(task, plugin) {
            // The sidecar's image has programs that this machine need not have.
            Err(error) if error.kind == ErrorKind::Unavailable && !plugin.is_given => error,
            output => {
                let (name, label) = (&plugin.name, site.label());
                let origin = format!("the output of the plugin {name} for {label}");
                return rendered.push(origin, Syntax::Stream, output?);
            }
        },
    };
    match StandIn::find(site, name_of(site, plugin), plugin)? {
        Some(stand_in) => stand_in.render(task, rendered),
        None => Err(Error {
            kind: ErrorKind::Unavailable,
            message: format!("{obstacle}, and no kustomization, chart or manifest can stand in"),
            ..obstacle
        }),
    }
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

fn not_known(site: &Site<'_>) -> Error {
    let (name, path) = (wanted_name(site), site.label());
    let message = match name {
        "" => format!("no known plugin claims {path}"),
        _ => format!("the plugin {name}, which renders {path}, is not known"),
    };
    Error::new(message).with_hint(
        "pass its plugin.yaml with --plugin FILE; \
         those in the cluster's ConfigMaps run with --allow-exec",
    )
}
