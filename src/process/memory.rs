//! Working under a cap on address space (`ulimit -v`), and running out of memory.

use std::os::unix::process::CommandExt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{Resource, getrlimit};
use signal_hook::consts::SIGABRT;

/// mimalloc reserves 1 GB at a time otherwise, which counts against any limit.
pub const SMALL_ARENAS: (&str, &str) = ("MIMALLOC_ARENA_RESERVE", "32MiB");
/// glibc reserves 64 MB for each thread's heap otherwise.
const ONE_HEAP: (&str, &str) = ("MALLOC_ARENA_MAX", "1");

/// Under a cap, starts this program over with smaller reserves, which would use up the cap while
/// little memory is in use. Allocators read their settings only when a program starts, so call it
/// before any thread does.
pub fn fit_address_space() {
    let mut unset = vec![SMALL_ARENAS, ONE_HEAP];
    unset.retain(|(name, _)| std::env::var_os(name).is_none());
    if getrlimit(Resource::As).current.is_none() || unset.is_empty() {
        return;
    }
    let mut arguments = std::env::args_os();
    if let (Ok(program), Some(called_as)) = (std::env::current_exe(), arguments.next()) {
        // This returns only if it fails, and then the run may still fit.
        let _ = std::process::Command::new(program)
            .arg0(called_as)
            .args(arguments)
            .envs(unset)
            .exec();
    }
}

/// Rust aborts when an allocation fails, after saying so. This makes that an exit with `code`.
pub fn exit_on_abort(code: i32) -> std::io::Result<()> {
    let always = Arc::new(AtomicBool::new(true));
    signal_hook::flag::register_conditional_shutdown(SIGABRT, code, always).map(drop)
}
