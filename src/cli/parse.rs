//! Reads the command line, with `ARGOCD_DIFF_*` variables and the config file behind it.

use std::cmp::Ordering;
use std::env;
use std::path::Path;

use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, FromArgMatches};

use super::args::{Cli, SideArgs};
use super::config::Config;
use super::{help, precedence};

/// How the user calls this program, for help and hints.
pub fn program_name() -> &'static str {
    let called = env::args_os().next().unwrap_or_default();
    match Path::new(&called)
        .file_stem()
        .and_then(|stem| stem.to_str())
    {
        Some("argocd-diff") => "argocd diff",
        _ => "kubectl argocd-diff",
    }
}

pub fn variable_name(flag: &str) -> String {
    format!(
        "ARGOCD_DIFF_{}",
        flag.to_ascii_uppercase().replace('-', "_")
    )
}

pub fn command() -> Command {
    Cli::command()
        .bin_name(program_name())
        .mut_args(with_variable)
        .mut_subcommands(|command| match command.get_name() {
            "demo" => command
                .mut_args(with_variable)
                .mut_arg("comment", hidden)
                .mut_arg("comment_name", hidden),
            "link" => command.mut_args(with_variable),
            "render" => command.mut_arg("output_dir", with_variable),
            _ => command,
        })
}

/// On a usage error, or for `--help`, this prints and ends the process as clap does.
pub fn arguments(config: Config) -> Cli {
    let mut command = help::arrange(config.apply(command()), program_name());
    let matches = command.get_matches_mut();
    let parsed = Cli::from_arg_matches(&matches);
    let mut cli = parsed.unwrap_or_else(|error| error.format(&mut command).exit());
    precedence::apply(&mut cli, &matches);
    spell_out_commit(&mut cli.shared.sides, &matches)
        .unwrap_or_else(|error| error.format(&mut command).exit());
    cli
}

fn spell_out_commit(sides: &mut SideArgs, matches: &ArgMatches) -> Result<(), clap::Error> {
    let Some(commit) = sides.commit.take() else {
        return Ok(());
    };
    let rival = matches
        .value_source("base")
        .max(matches.value_source("target"));
    match matches.value_source("commit").cmp(&rival) {
        Ordering::Less => {}
        Ordering::Equal => {
            let message = "--commit names both sides, so leave out --base and --target";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
        Ordering::Greater => {
            sides.base = Some(format!("{commit}^"));
            sides.target = Some(commit);
        }
    }
    Ok(())
}

fn hidden(arg: Arg) -> Arg {
    arg.hide(true)
}

fn with_variable(mut arg: Arg) -> Arg {
    if matches!(arg.get_action(), ArgAction::SetTrue) {
        arg = with_optional_value(arg.value_parser(BoolishValueParser::new()));
    }
    // CI systems define unset variables as empty.
    let is_set = |variable: &String| env::var_os(variable).is_some_and(|value| !value.is_empty());
    match arg.get_long().map(variable_name).filter(is_set) {
        Some(variable) => arg.env(variable).hide_env(true),
        None => arg,
    }
}

/// `--live=false` undoes a variable or the file, as in kubectl. The help stays free of that form.
fn with_optional_value(switch: Arg) -> Arg {
    let prefix = format!("--{}=", switch.get_long().unwrap_or_default());
    match env::args_os().any(|word| word.as_encoded_bytes().starts_with(prefix.as_bytes())) {
        true => switch.num_args(0..=1).require_equals(true),
        false => switch,
    }
}
