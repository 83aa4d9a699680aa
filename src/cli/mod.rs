//! The command line: flags, variables and the config file become plain options for the engine.

mod args;
mod commands;
mod comment;
mod config;
mod connect;
mod console;
mod environments;
mod exit;
mod export;
mod external_diff;
mod fail_on;
mod help;
mod hints;
mod interactive;
mod options;
mod pager;
mod parse;
mod precedence;
mod progress;
mod prompt;
#[cfg(test)]
mod reference;
mod session;
mod values;

use std::process::ExitCode;

use self::args::{Cli, Command};
use self::config::Config;
use self::environments::Chosen;
use self::exit::Exit;
use crate::error::{Error, Result};
use crate::process::{self, worker};
use crate::{jq, parallel, render};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    process::fit_address_space();
    std::thread::scope(|scope| {
        let run = || match std::env::args_os().nth(1) {
            Some(first) if first == worker::ARGUMENT => worker::serve(serve_job),
            _ => run_contained().into(),
        };
        parallel::spawn(scope, run).join()
    })
}

fn serve_job() -> Result<()> {
    match std::env::args().nth(2).as_deref() {
        Some("jq") => jq::serve(),
        Some("jsonnet") => render::serve_jsonnet(),
        _ => Err(Error::new("no such job")),
    }
}

/// Even a crash must end with the exit code for failure, which scripts rely on.
fn run_contained() -> Exit {
    let outcome = std::panic::catch_unwind(run);
    process::remove_temp_dirs();
    match outcome {
        Ok(Ok(exit)) => exit,
        Ok(Err(error)) => {
            console::error(&error);
            Exit::Failed
        }
        Err(_) => Exit::Failed,
    }
}

fn run() -> Result<Exit> {
    if commands::completion::answer_if_asked() {
        return Ok(Exit::Success);
    }
    let cli = parse::arguments(Config::default());
    console::set_up(&cli.shared.general);
    process::handle_signals()?;
    process::exit_on_abort(Exit::Failed as i32)?;
    let (cli, chosen) = with_config(cli)?;
    let shared = &cli.shared;
    match &cli.command {
        None => hints::refuse_revisions(&cli.names).and_then(|()| {
            commands::preview::run(shared, &cli.report, &cli.names, &chosen)
                .map_err(|error| hints::add(error, &cli))
        }),
        Some(Command::Affected(args)) => commands::affected::run(shared, args, &chosen),
        Some(Command::Render(args)) => commands::render::run(shared, args, &chosen),
        Some(Command::Generate(args)) => {
            chosen.require_one("`generate`")?;
            commands::generate::run(shared, args)
        }
        Some(Command::Demo(args)) => commands::demo::run(shared, args),
        Some(Command::Doctor(args)) => commands::doctor::run(shared, args, &chosen),
        Some(Command::Link(args)) => commands::link::run(args),
        Some(Command::Completion(args)) => commands::completion::run(args),
        Some(Command::Cache(args)) => commands::cache::run(shared, args),
        Some(Command::Version) => commands::version::run(),
    }
}

/// Reads the command line again with the config file behind it, for the commands that use one.
fn with_config(cli: Cli) -> Result<(Cli, Chosen)> {
    use Command::{Affected, Doctor, Generate, Render};
    if !matches!(
        cli.command,
        None | Some(Affected(_) | Render(_) | Generate(_) | Doctor(_))
    ) {
        return Ok((cli, Chosen::default()));
    }
    let found = Config::find(&cli.shared)?;
    let chosen = Chosen::new(&cli.shared, &found.clone().unwrap_or_default())?;
    let Some(config) = found else {
        return Ok((cli, chosen));
    };
    // What there is one of in a run, such as the format, is an environment's to set only if it is alone.
    let cli = parse::arguments(match &chosen.environments[..] {
        [only] => config.of_environment(&only.name),
        _ => config,
    });
    console::set_up(&cli.shared.general);
    Ok((cli, chosen))
}
