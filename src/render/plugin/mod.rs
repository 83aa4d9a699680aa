//! Config management plugins: which one serves a source, and whether it may run.

mod decrypt;
mod definition;
mod helm_options;
mod run;
mod stand_in;

use std::sync::Arc;

use super::declared::declared_paths;
use super::located::LocatedSource;
use super::reader::Reader;
use super::reads::Reads;
use super::rendered::Syntax;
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
fn wanted_name<'a>(located: &'a LocatedSource<'_>) -> &'a str {
    located
        .source
        .plugin
        .as_ref()
        .map_or("", |options| &options.name)
}

/// The plugins that could serve the source, in the order in which Argo CD tries them.
fn candidates<'a>(located: &'a LocatedSource<'_>) -> impl Iterator<Item = &'a Plugin> {
    let (name, is_open) = (
        wanted_name(located),
        source_types::with_options(&located.source).next().is_none(),
    );
    let plugins = located.renderer.options.plugins.iter();
    plugins.filter(move |plugin| is_open && (name.is_empty() || plugin.name == name))
}

/// Whether a plugin claims the source. Nothing if only its discovery command can tell.
fn claims(located: &LocatedSource<'_>, plugin: &Plugin, reads: &mut Reads) -> Result<Option<bool>> {
    Ok(match plugin.discovery() {
        Discovery::None => Some(!wanted_name(located).is_empty()),
        Discovery::Command(_) => None,
        Discovery::Glob(pattern) => {
            match paths::join(&located.directory, pattern.trim_start_matches('/')) {
                Ok(pattern) => Some(
                    !Reader::new(located.snapshot(), reads)
                        .glob(&pattern)?
                        .is_empty(),
                ),
                Err(_) => Some(false),
            }
        }
    })
}

fn runs_unasked(located: &LocatedSource<'_>, plugin: &Plugin) -> bool {
    plugin.is_given || located.renderer.permissions.allows_everything()
}

fn may_run(located: &LocatedSource<'_>, plugin: &Plugin) -> bool {
    // Nobody is asked about a plugin that `--plugin-as` has settled.
    let is_settled = located
        .renderer
        .options
        .plugin_as
        .contains_key(&plugin.name);
    runs_unasked(located, plugin)
        || !is_settled
            && located
                .renderer
                .permissions
                .allows(&plugin.consent_request())
}

/// Adds what a plugin may read. True if the source is known to be a plugin's.
pub fn add_inputs(
    located: &LocatedSource<'_>,
    local: Local<'_>,
    inputs: &mut Inputs,
) -> Result<bool> {
    let is_explicit = located.source.plugin.is_some();
    let mut serving = None;
    for plugin in candidates(located) {
        match claims(located, plugin, &mut inputs.reads)? {
            Some(false) => continue,
            None if !is_explicit && runs_unasked(located, plugin) => {
                add_open_inputs(located, inputs)
            }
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
    if serving.is_some_and(|plugin| runs_unasked(located, plugin)) {
        add_open_inputs(located, inputs);
        inputs.reads_elsewhere = true;
    } else {
        add_stand_in_inputs(located, serving, local, inputs)?;
    }
    Ok(true)
}

/// A plugin that cannot run is taken to read its folder, its declared paths, and what the tool that
/// stands in for it reads.
fn add_stand_in_inputs(
    located: &LocatedSource<'_>,
    plugin: Option<&Plugin>,
    local: Local<'_>,
    inputs: &mut Inputs,
) -> Result<()> {
    let name = name_of(located, plugin);
    let stand_in = StandIn::find(located, name, plugin)?;
    if let Some(stand_in) = &stand_in {
        inputs.add_stand_in(located, stand_in.inputs(local), stand_in.unused_files()?);
    }
    if !stand_in.is_some_and(|it| it.is_settled) {
        add_open_inputs(located, inputs);
        inputs.reads_elsewhere = true;
        inputs.blocked = Some(definition::subject(name));
    }
    Ok(())
}

fn name_of<'a>(located: &'a LocatedSource<'_>, plugin: Option<&'a Plugin>) -> &'a str {
    plugin.map_or(wanted_name(located), |plugin| &plugin.name)
}

/// A plugin can read anything, unless the app declares what it reads.
fn add_open_inputs(located: &LocatedSource<'_>, inputs: &mut Inputs) {
    // A link that cannot be followed is recorded too, and fails the render.
    let _ = Reader::new(located.snapshot(), &mut inputs.reads).tree(&located.directory);
    if declared_paths(located.app, &located.source).is_empty() {
        inputs.depend_on_whole_tree(
            "a plugin may read any file, and it has no manifest-generate-paths",
        );
    }
}

/// The plugin of a source. Its definition may be unknown.
pub struct Chosen<'a>(Option<&'a Plugin>);

/// The plugin that serves the source, if any does.
pub fn choose<'a>(task: &Task<'a>, rendered: &mut Rendered) -> Result<Option<Chosen<'a>>> {
    let located = task.located;
    let mut undecided = None;
    for plugin in candidates(located) {
        let is_claimed = match plugin.discovery() {
            Discovery::Command(step) if may_run(located, plugin) => {
                run::discover(task, plugin, step)?
            }
            Discovery::Command(_) => {
                undecided.get_or_insert(plugin);
                false
            }
            _ => claims(located, plugin, &mut Reads::default())? == Some(true),
        };
        if is_claimed {
            note_undecided(undecided, rendered);
            return Ok(Some(Chosen(Some(plugin))));
        }
    }
    if located.source.plugin.is_some() {
        let name = wanted_name(located);
        if undecided.is_none() && !name.is_empty() && candidates(located).next().is_some() {
            return Err(Error::new(format!(
                "the discovery rule of the plugin {name} does not match {}",
                located.label()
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
    let located = task.located;
    let obstacle = match plugin {
        None => not_known(located),
        Some(plugin) if !may_run(located, plugin) => not_allowed(plugin),
        Some(plugin) => match run::generate(task, plugin) {
            // The sidecar's image has programs that this machine need not have.
            Err(error) if error.kind == ErrorKind::Unavailable && !plugin.is_given => error,
            output => {
                let (name, label) = (&plugin.name, located.label());
                let origin = format!("the output of the plugin {name} for {label}");
                return rendered.push(origin, Syntax::Stream, output?);
            }
        },
    };
    match StandIn::find(located, name_of(located, plugin), plugin)? {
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

fn not_known(located: &LocatedSource<'_>) -> Error {
    let (name, path) = (wanted_name(located), located.label());
    let message = match name {
        "" => format!("no known plugin claims {path}"),
        _ => format!("the plugin {name}, which renders {path}, is not known"),
    };
    Error::new(message).with_hint(
        "pass its plugin.yaml with --plugin FILE; \
         those in the cluster's ConfigMaps run with --allow-exec",
    )
}
