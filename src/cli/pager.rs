//! Shows long output through the user's pager.

use std::env;
use std::io::{IsTerminal, stdout};
use std::process::Command;

use console::Term;

use crate::error::Result;
use crate::{output, process};

/// Pages `text` if stdout is a terminal that it does not fit, and prints it otherwise.
pub fn show(text: &str) -> Result<()> {
    let Some(mut pager) = pager().filter(|_| overflows_terminal(text)) else {
        return output::print(text);
    };
    // A pager that gives up must not take the report with it.
    match process::run_attached(&mut pager, Some(text)) {
        Ok(status) if status.success() || status.code().is_none() => Ok(()),
        failure => {
            log::info!(
                "the pager {} failed: {failure:?}",
                pager.get_program().display()
            );
            output::print(text)
        }
    }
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
