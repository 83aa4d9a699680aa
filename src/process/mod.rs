//! Running other programs, and leaving nothing behind.
//!
//! Every child gets its own process group, a deadline and a cap on its output. Children and
//! temporary folders are registered, so that [`handle_signals`] can end and remove them.

mod cleanup;
mod command;
mod memory;
mod output;
mod search_path;
mod supervise;
mod terminal;
#[cfg(test)]
mod tests;
pub mod worker;

pub use cleanup::{TempDir, handle_signals, remove_temp_dirs, run_attached};
pub use command::{Command, exec_timeout};
pub use memory::{exit_on_abort, fit_address_space};
pub use output::Output;
pub use search_path::{find_program, mended_path};

/// Nothing if it is empty, as CI systems define a variable that is not set.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    (!value.is_empty()).then_some(value)
}
