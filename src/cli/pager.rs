//! Shows long output through the user's pager.

use std::env;
use std::io::{IsTerminal, Write, stdout};
use std::process::{Command, Stdio};

use console::Term;

use crate::error::{Context, Result};
use crate::output;

/// Pages `text` if stdout is a terminal that it does not fit, and prints it otherwise.
pub fn show(text: &str) -> Result<()> {
    let Some(mut pager) = pager().filter(|_| overflows_terminal(text)) else {
        return output::print(text);
    };
    // The pager needs the terminal and has no deadline, so it is no `process::Command`.
    let mut child = match pager.stdin(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(error) => {
            log::info!(
                "cannot start the pager {}: {error}",
                pager.get_program().display()
            );
            return output::print(text);
        }
    };
    if let Some(mut input) = child.stdin.take() {
        // This fails when the user quits before the end, which is their right.
        let _ = input.write_all(text.as_bytes());
    }
    let status = child.wait().context("cannot wait for the pager")?;
    // A pager that gives up must not take the report with it. `less` exits with 2 on Ctrl-C.
    if status.code().is_some_and(|code| code != 0 && code != 2) {
        return output::print(text);
    }
    Ok(())
}

fn overflows_terminal(text: &str) -> bool {
    let (rows, _) = Term::stdout().size();
    stdout().is_terminal() && text.lines().count() >= usize::from(rows)
}

/// An empty `PAGER` turns paging off.
fn pager() -> Option<Command> {
    let words =
        shell_words::split(&env::var("PAGER").unwrap_or_else(|_| "less".to_owned())).ok()?;
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments);
    if program.rsplit('/').next() == Some("less") {
        // Keep colours, and leave on Ctrl-C as we do, whatever `LESS` says.
        command.args(["-R", "-K"]);
    }
    if env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    Some(command)
}
