//! What may have been meant by an argument that names no app.

use clap::CommandFactory;

use super::args::{Cli, SharedArgs};
use super::parse::program_name;
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Repository, Tip};

/// No app can have such a name, so there is no need to look for one.
pub fn refuse_revisions(names: &[String]) -> Result<()> {
    let hint = |name: &String| match name.split_once("..") {
        Some((base, target)) => {
            let sides = [base, target.trim_start_matches('.')];
            let [base, target] = sides.map(|it| if it.is_empty() { "HEAD" } else { it });
            Some(format!("write --base {base} --target {target}"))
        }
        None => (name.contains(['~', '^', '@'])).then(|| for_revision(name)),
    };
    match names.iter().find_map(|name| Some((name, hint(name)?))) {
        Some((name, hint)) => {
            Err(Error::new(format!("`{name}` is a git revision, not an app")).with_hint(hint))
        }
        None => Ok(()),
    }
}

/// A mistyped command can fail in any way before its name is looked up, as for want of a cluster.
pub fn add(error: Error, cli: &Cli) -> Error {
    let is_unknown_app = error.kind == ErrorKind::NotFound;
    let namespaces = &cli.shared.cluster.namespace;
    let hint = match (for_command(&cli.names), &cli.names[..]) {
        (Some(hint), _) => hint,
        (None, [name]) if is_unknown_app && is_revision(&cli.shared, name) => for_revision(name),
        (None, _) if is_unknown_app && !namespaces.is_empty() => format!(
            "-n names the namespace of the Application objects, not the one that they deploy to; \
             leave out -n {}, and choose apps by name or with -l",
            namespaces.join(",")
        ),
        (None, _) => return error,
    };
    match error.hint.clone().filter(|_| !is_unknown_app) {
        Some(own) => error.with_hint(format!("{hint} Otherwise, {own}")),
        None => error.with_hint(hint),
    }
}

fn for_command(words: &[String]) -> Option<String> {
    let (first, rest) = words.split_first()?;
    let (program, root) = (program_name(), Cli::command());
    let mut commands = root.get_subcommands().map(clap::Command::get_name);
    let meant = match first.as_str() {
        "help" => match commands.find(|name| rest.first().is_some_and(|it| it == name)) {
            Some(command) => format!("{program} {command} --help"),
            None => format!("{program} --help"),
        },
        "diff" | "preview" => [&[program.to_owned()], rest].concat().join(" "),
        typed => {
            let is_near = |name: &&str| strsim::osa_distance(typed, name) <= 1 + name.len() / 8;
            format!("{program} {}", commands.find(is_near)?)
        }
    };
    Some(format!("did you mean `{meant}`?"))
}

fn is_revision(args: &SharedArgs, name: &str) -> bool {
    let repository = Repository::discover(args.sides.directory());
    repository.is_ok_and(|it| Tip::target(&it, Some(name)).is_ok())
}

fn for_revision(name: &str) -> String {
    format!("pass --commit {name} for what that commit did, or --base {name} for all since")
}
