//! One file per command.

pub mod affected;
pub mod cache;
pub mod completion;
pub mod demo;
pub mod doctor;
pub mod generate;
pub mod link;
pub mod preview;
pub mod render;
pub mod version;

use super::args::GeneralArgs;
use super::pager;
use crate::error::Result;
use crate::output;

/// Prints a command's result, through the pager where that helps.
fn show(text: &str, args: &GeneralArgs) -> Result<()> {
    match args.no_pager {
        true => output::print(text),
        false => pager::show(text),
    }
}
