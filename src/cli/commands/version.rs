//! `version`.

use crate::cli::exit::Exit;
use crate::cli::parse;
use crate::error::Result;
use crate::output;

pub fn run() -> Result<Exit> {
    output::print(&parse::command().render_version())?;
    Ok(Exit::Success)
}
