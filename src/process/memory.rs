//! Working under a cap on address space (`ulimit -v`), and running out of memory.

use std::os::unix::process::CommandExt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{Resource, getrlimit};
use signal_hook::consts::SIGABRT;

const ARENAS_VARIABLE: &str = "MALLOC_ARENA_MAX";

/// Under a cap, starts this program over with fewer heaps. Call it before any thread starts.
///
/// glibc reserves 64 MB of addresses for each thread's heap, which uses up a cap while little
/// memory is in use. It reads this setting only when a program starts.
pub fn fit_address_space() {
    let is_capped = getrlimit(Resource::As).current.is_some();
    if !cfg!(target_env = "gnu") || !is_capped || std::env::var_os(ARENAS_VARIABLE).is_some() {
        return;
    }
    let mut arguments = std::env::args_os();
    if let (Ok(program), Some(called_as)) = (std::env::current_exe(), arguments.next()) {
        // This returns only if it fails, and then the run may still fit.
        let _ = std::process::Command::new(program)
            .arg0(called_as)
            .args(arguments)
            .env(ARENAS_VARIABLE, "1")
            .exec();
    }
}

/// Rust aborts when an allocation fails, after saying so. This makes that an exit with `code`.
pub fn exit_on_abort(code: i32) -> std::io::Result<()> {
    let always = Arc::new(AtomicBool::new(true));
    signal_hook::flag::register_conditional_shutdown(SIGABRT, code, always).map(drop)
}
