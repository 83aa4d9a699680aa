//! `generate`: the Applications that an ApplicationSet yields.

use crate::cli::args::{GenerateArgs, SharedArgs};
use crate::cli::exit::Exit;
use crate::error::{Error, Result};

pub fn run(_shared: &SharedArgs, _args: &GenerateArgs) -> Result<Exit> {
    Err(Error::new("not built yet"))
}
