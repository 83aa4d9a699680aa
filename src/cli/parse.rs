//! Reads the command line, with `ARGOCD_DIFF_*` variables and the config file behind it.

use std::env;
use std::path::Path;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Command, CommandFactory, FromArgMatches};

use super::args::Cli;
use super::config::Config;
use super::precedence;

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
    let program = program_name();
    Cli::command()
        .bin_name(program)
        .after_help(examples(program))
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
    let mut command = config.apply(command());
    let matches = command.get_matches_mut();
    let parsed = Cli::from_arg_matches(&matches);
    let mut cli = parsed.unwrap_or_else(|error| error.format(&mut command).exit());
    precedence::apply(&mut cli, &matches);
    cli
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

fn examples(program: &str) -> String {
    format!(
        "\
Examples:
  # What would merging my working tree do?
  {program}

  # Only some apps, and what the next sync will do to the cluster
  {program} 'web-*' --live

  # Two branches, with the apps taken from git
  {program} --base main --target feature --no-cluster

  # In CI: write a pull request comment, and fail only on errors and data loss
  {program} --file markdown,split:pr.md --fail-on error,data-loss --exit-code=false

A flag beats the variable ARGOCD_DIFF_<FLAG>, which beats .argocd-diff.yaml on the base side.
Exit codes: 0 no differences, 1 differences, 2 failure or a gap that may hide one, 3 --fail-on."
    )
}
