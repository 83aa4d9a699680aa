//! Runs a plugin's commands in a copy of the repository.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use super::definition::{Plugin, Step};
use crate::argocd::PluginOptions;
use crate::cache::Key;
use crate::error::{Error, ErrorKind, Result};
use crate::git::Snapshot;
use crate::process::{self, TempDir};
use crate::render::build_env::ClusterFacts;
use crate::render::reader::Reader;
use crate::render::reads::Reads;
use crate::render::rendered::{Output, Traits};
use crate::render::store::Keep;
use crate::render::{Task, redact};

/// The status with which a shell says so.
const COMMAND_NOT_FOUND: i32 = 127;

type Variables = Vec<(String, String)>;

/// Whether a discovery command claims the app: it succeeds, and prints something.
pub fn discover(task: &Task<'_>, plugin: &Plugin, step: &Step) -> Result<bool> {
    let snapshot = task.located.snapshot();
    // Every app of no fixed type is looked at, so they share one copy.
    let copies = &task.located.renderer.plugins.copies;
    let keeps_modes = plugin.spec.preserve_file_mode;
    let copy = || copy_repository(snapshot, keeps_modes).map(Arc::new);
    let root = copies.get_or_compute((snapshot.id(), keeps_modes), copy)?;
    let output = run(
        task,
        step,
        root.path(),
        &variables(task)?,
        &format!("discovery by the plugin {}", plugin.name),
    )?;
    Ok(output.is_some_and(|output| output.status.success() && !output.stdout.is_empty()))
}

pub fn generate(task: &Task<'_>, plugin: &Plugin) -> Result<Arc<Output>> {
    let located = task.located;
    let variables = variables(task)?;
    let key = Key::builder("plugin")
        .add(&plugin.name)
        .add(located.snapshot().id())
        .add(&located.directory)
        .add(serde_json::to_vec(&variables)?)
        .finish();
    let render = || {
        let root = copy_repository(located.snapshot(), plugin.spec.preserve_file_mode)?;
        let mut stdout = Vec::new();
        for (step, phase) in [
            (&plugin.spec.init, "init"),
            (&plugin.spec.generate, "generate"),
        ] {
            let name = format!(
                "{phase} of the plugin {} in {}",
                plugin.name,
                located.label()
            );
            match run(task, step, root.path(), &variables, &name)? {
                Some(output) if output.status.success() => stdout = output.stdout,
                Some(output) => {
                    let mut error = output.failure(&name);
                    if output.status.code() == Some(COMMAND_NOT_FOUND) {
                        error.kind = ErrorKind::Unavailable;
                    }
                    return Err(clean_up(task, error, root.path(), &variables));
                }
                None => {}
            }
        }
        let traits = Traits {
            may_vary: true,
            uses_capabilities: true,
            ..Traits::default()
        };
        Output::from_stdout(stdout, traits)
    };
    located
        .renderer
        .store
        .output(key, Keep::ThisRun, task.attempt, render)
}

/// A plugin gets the user's own environment, as it has the sidecar's in Argo CD, and the sidecar's
/// time zone.
fn run(
    task: &Task<'_>,
    step: &Step,
    root: &Path,
    variables: &Variables,
    name: &str,
) -> Result<Option<process::Output>> {
    let Some((program, arguments)) = step.split() else {
        return Ok(None);
    };
    let directory = root.join(&task.located.directory);
    let program = match program.contains('/') {
        true => directory.join(program),
        false => program.into(),
    };
    let mut command = process::Command::new(program);
    command.name(name).args(arguments).current_dir(directory);
    command.env("TZ", "UTC");
    command.envs(variables.iter().cloned()).run().map(Some)
}

/// Unless the plugin asks to keep file modes, nothing in the repository is executable.
fn copy_repository(snapshot: &Snapshot, keeps_modes: bool) -> Result<TempDir> {
    let root = TempDir::new()?;
    snapshot.export([""], root.path())?;
    if !keeps_modes {
        for (path, _) in snapshot
            .walk("")?
            .iter()
            .filter(|(_, entry)| entry.is_executable())
        {
            fs::set_permissions(root.path().join(path), fs::Permissions::from_mode(0o644))?;
        }
    }
    Ok(root)
}

fn variables(task: &Task<'_>) -> Result<Variables> {
    let cluster = ClusterFacts::new(task.job.capabilities, "", &[])?;
    let mut env = task.located.env.clone();
    env.add(
        "KUBE_VERSION",
        cluster.kube_version.unwrap_or_default().to_owned(),
    );
    env.add("KUBE_API_VERSIONS", cluster.api_versions.join(","));
    let mut variables = env.variables().to_vec();
    if let Some(options) = &task.located.source.plugin {
        let own = options.env.iter();
        variables.extend(own.map(|entry| {
            (
                format!("ARGOCD_ENV_{}", entry.name),
                env.substitute(&entry.value),
            )
        }));
        variables.extend(parameter_variables(options)?);
    }
    Ok(variables)
}

fn parameter_variables(options: &PluginOptions) -> Result<Variables> {
    let json = match options.parameters.as_slice() {
        [] => "null".to_owned(),
        parameters => serde_json::to_value(parameters)?.to_string(),
    };
    let mut variables = vec![("ARGOCD_APP_PARAMETERS".to_owned(), json)];
    for parameter in &options.parameters {
        let name = format!("PARAM_{}", variable_name(&parameter.name));
        variables.extend(parameter.string.clone().map(|value| (name.clone(), value)));
        for (key, value) in parameter.map.iter().flatten() {
            variables.push((format!("{name}_{}", variable_name(key)), value.clone()));
        }
        for (index, value) in parameter.array.iter().flatten().enumerate() {
            variables.push((format!("{name}_{index}"), value.clone()));
        }
    }
    Ok(variables)
}

fn variable_name(name: &str) -> String {
    name.to_uppercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn clean_up(task: &Task<'_>, mut error: Error, root: &Path, variables: &Variables) -> Error {
    error.message = error.message.replace(&format!("{}/", root.display()), "");
    let mut secrets = redact::Secrets::default();
    let mut reads = Reads::default();
    if Reader::new(task.located.snapshot(), &mut reads)
        .tree(&task.located.directory)
        .is_ok()
    {
        secrets.find_in_files(task.located.snapshot(), &reads);
    }
    for (name, value) in variables {
        secrets.add_if_sensitive(name, value);
    }
    secrets
        .hide(error)
        .or_hint("check that the plugin's commands work on this machine")
}
