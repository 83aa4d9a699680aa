//! Tab completion: the scripts that shells load, and the answers that they and kubectl ask for.
//!
//! An answer is never worth a wait or a message, so whatever fails or is slow yields no candidates.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use clap::{Arg, Command, FromArgMatches};
use clap_complete::env::{Bash, EnvCompleter, Fish, Powershell, Shells, Zsh};
use clap_complete::{ArgValueCandidates, CompletionCandidate, engine};
use serde_json::Value;

use super::link::{self, ARGOCD_PLUGIN, KUBECTL_COMPLETER, KUBECTL_PLUGIN};
use crate::cli::args::{Cli, CompletionArgs, SharedArgs, Shell};
use crate::cli::config::Config;
use crate::cli::exit::Exit;
use crate::cli::fail_on::FailOn;
use crate::cli::{help, parse};
use crate::cluster::{
    self, Cluster, ConnectOptions, Detail, Found, Installation, InstallationOptions,
};
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::manifest::Resource;
use crate::{output, process};

/// A shell's script sets this to the shell's name when it asks for candidates.
const SHELL_VARIABLE: &str = "_ARGOCD_DIFF_COMPLETE";
const PATIENCE: Duration = Duration::from_millis(1500);

/// Cobra's directives, by which kubectl tells the shell what to do with the candidates.
const NO_SPACE: u8 = 2;
const NO_FILES: u8 = 4;

pub fn run(args: &CompletionArgs) -> Result<Exit> {
    let shell: &dyn EnvCompleter = match args.shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
        Shell::Powershell => &Powershell,
    };
    let program = link::own_path()?;
    let mut script = Vec::new();
    for name in [env!("CARGO_PKG_NAME"), KUBECTL_PLUGIN, ARGOCD_PLUGIN] {
        let program = program.to_string_lossy();
        shell.write_registration(SHELL_VARIABLE, name, name, &program, &mut script)?;
    }
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}

/// Prints candidates and returns true if the process was started to give them.
pub fn answer_if_asked() -> bool {
    let mut args = env::args_os();
    let called = args.next().unwrap_or_default();
    if Path::new(&called).ends_with(KUBECTL_COMPLETER) {
        answer_kubectl([called].into_iter().chain(args).collect()).ok();
    } else if let Ok(shell) = env::var(SHELL_VARIABLE) {
        // The script puts `--` before the words.
        answer_shell(&shell, args.skip(1).collect()).ok();
    } else {
        return false;
    }
    true
}

fn answer_shell(shell: &str, words: Vec<OsString>) -> Result<()> {
    let shells = Shells::builtins();
    if let Some(shell) = shells.completer(shell).filter(|_| !words.is_empty()) {
        let folder = env::current_dir().ok();
        let mut command = command_for(&words);
        shell.write_complete(&mut command, words, folder.as_deref(), &mut io::stdout())?;
    }
    Ok(())
}

fn answer_kubectl(mut words: Vec<OsString>) -> Result<()> {
    if words.len() == 1 {
        words.push(OsString::new());
    }
    let index = words.len() - 1;
    let typed = words[index].to_string_lossy().into_owned();
    let folder = env::current_dir().ok();
    let candidates = engine::complete(&mut command_for(&words), words, index, folder.as_deref())?;

    // kubectl's scripts put `--flag=` back themselves.
    let is_flag = typed.starts_with('-');
    let flag = typed
        .find('=')
        .filter(|_| is_flag)
        .map_or("", |end| &typed[..=end]);
    let mut directive = NO_FILES;
    let mut out = io::stdout().lock();
    for candidate in candidates {
        let value = candidate.get_value().to_string_lossy();
        if value.starts_with('-') && !is_flag {
            continue;
        }
        if value.ends_with('/') {
            directive |= NO_SPACE;
        }
        let value = value.strip_prefix(flag).unwrap_or(&value);
        let help = candidate.get_help().map(ToString::to_string);
        match help.as_deref().and_then(|help| help.lines().next()) {
            Some(help) => writeln!(out, "{value}\t{help}")?,
            None => writeln!(out, "{value}")?,
        }
    }
    Ok(writeln!(out, ":{directive}")?)
}

/// The command line's definition, with candidates that heed the flags typed so far.
fn command_for(words: &[OsString]) -> Command {
    let command = help::arrange(parse::command(), parse::program_name());
    let Some(flags) = flags_so_far(words).map(Arc::new) else {
        return command;
    };
    let add = |command: Command| command.mut_args(|arg| with_candidates(arg, &flags));
    add(command).mut_subcommands(add)
}

/// The flags in the longest start of the line that parses.
fn flags_so_far(words: &[OsString]) -> Option<SharedArgs> {
    let mut command = parse::command();
    (1..words.len().max(2)).rev().find_map(|length| {
        let matches = command.try_get_matches_from_mut(words.get(..length)?);
        Some(Cli::from_arg_matches(&matches.ok()?).ok()?.shared)
    })
}

fn with_candidates(arg: Arg, flags: &Arc<SharedArgs>) -> Arg {
    let names: fn(&SharedArgs) -> Result<Vec<String>> = match arg.get_id().as_str() {
        "base" | "target" | "commit" | "track" => git_refs,
        "fail_on" => gates,
        "env" => environments,
        "context" => contexts,
        "names" | "against" => {
            |flags| from_cluster(flags, app_names).or_else(|_| from_files(flags))
        }
        "set" => |flags| from_cluster(flags, |found| names_of(&found.application_sets)),
        "project" => |flags| from_cluster(flags, |found| names_of(found.projects.iter().flatten())),
        _ => return arg,
    };
    let flags = Arc::clone(flags);
    arg.add(ArgValueCandidates::new(move || {
        let mut names = names(&flags).unwrap_or_default();
        names.sort();
        names.dedup();
        names.into_iter().map(CompletionCandidate::new).collect()
    }))
}

fn git_refs(flags: &SharedArgs) -> Result<Vec<String>> {
    Repository::discover(flags.sides.directory())?.ref_names()
}

fn gates(flags: &SharedArgs) -> Result<Vec<String>> {
    let environments = environments(flags).unwrap_or_default();
    let environments = environments.iter().map(|name| format!("env:{name}"));
    let findings = FailOn::all().map(|(name, _)| name.to_owned());
    Ok(findings.chain(environments).collect())
}

fn environments(flags: &SharedArgs) -> Result<Vec<String>> {
    Ok(Config::find(flags)?.unwrap_or_default().environment_names())
}

fn contexts(flags: &SharedArgs) -> Result<Vec<String>> {
    let contexts = cluster::contexts(&flags.cluster.connect_options())?;
    Ok(contexts.into_iter().map(|context| context.name).collect())
}

fn from_cluster(flags: &SharedArgs, pick: fn(&Installation) -> Vec<String>) -> Result<Vec<String>> {
    if flags.cluster.no_cluster {
        return Err(Error::new("there is no cluster to ask"));
    }
    let connect = ConnectOptions {
        silent: true,
        ..flags.cluster.connect_options()
    };
    let options = InstallationOptions {
        apps: Detail::Metadata,
        ..flags.installation_options()
    };
    let read = move || match Installation::read(&Cluster::connect(&connect)?, &options)? {
        Found::One(installation) => Ok(pick(&installation)),
        Found::Several(_) => Ok(Vec::new()),
    };
    // A slow read is left behind, to end with the process.
    let (send, receive) = mpsc::channel();
    std::thread::spawn(move || send.send(read()));
    receive.recv_timeout(PATIENCE).unwrap_or(Ok(Vec::new()))
}

/// Finding children takes renders. In a process of their own they can be stopped, and ask nothing.
fn from_files(flags: &SharedArgs) -> Result<Vec<String>> {
    let mut list = process::Command::new(env::current_exe()?);
    list.env_remove(SHELL_VARIABLE).timeout(PATIENCE);
    list.args([
        "affected",
        "--all",
        "--no-cluster",
        "--quiet",
        "--output=json",
    ]);
    list.arg("--repo-dir").arg(flags.sides.directory());
    for path in &flags.apps.apps {
        list.arg("--apps").arg(path);
    }
    let listed: Value = serde_json::from_slice(&list.run()?.stdout)?;
    let apps = listed["applications"].as_array().into_iter().flatten();
    let names = apps.filter_map(|app| app["name"].as_str());
    // A branch's names go to the shell, so only real ones do.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-.".contains(c);
    let names = names.filter(|name| name.chars().all(is_plain));
    Ok(names.map(str::to_owned).collect())
}

fn app_names(installation: &Installation) -> Vec<String> {
    let applications = installation.applications.iter().map(|app| &app.object);
    names_of(applications.chain(&installation.application_sets))
}

fn names_of<'a>(objects: impl IntoIterator<Item = &'a Resource>) -> Vec<String> {
    let names = objects.into_iter().map(|object| object.name().to_owned());
    names.collect()
}
