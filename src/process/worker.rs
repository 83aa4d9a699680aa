//! Evaluating untrusted programs (jq, Jsonnet) in a copy of this binary that can be killed.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitCode;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::command::Command;
use super::memory::SMALL_ARENAS;
use super::output::Output;
use crate::error::{Context, Error, ErrorKind, Result};

/// The hidden first argument that makes this binary a worker. The job's name follows it.
pub const ARGUMENT: &str = "__worker";

const MEMORY_LIMIT_MB: u64 = 768;

/// Feeds `input` to a worker and returns its stdout. No `timeout` means `ARGOCD_EXEC_TIMEOUT`.
pub fn call(job: &str, input: &[u8], timeout: impl Into<Option<Duration>>) -> Result<Vec<u8>> {
    let program = std::env::current_exe().context("cannot find this program's own file");
    let program = program.map_err(|error| error.with_kind(ErrorKind::Unavailable))?;
    let mut command = Command::new(program);
    command
        .name(job)
        .args([ARGUMENT, job])
        .env_clear()
        .envs([SMALL_ARENAS])
        .stdin(input);
    if let Some(timeout) = timeout.into() {
        command.timeout(timeout);
    }
    let output = command.run()?;
    if output.status.success() {
        Ok(output.stdout)
    } else if output.status.signal().is_some() {
        let crash = limit_passed(job, &output).unwrap_or_else(|| output.failure(job));
        Err(crash.with_hint("look for endless recursion or a value that grows without bound"))
    } else if output.stderr.is_empty() {
        Err(output.failure(job))
    } else {
        Err(Error::new(output.stderr_text()))
    }
}

/// Rust aborts when it runs out of heap or stack, after saying which.
fn limit_passed(job: &str, output: &Output) -> Option<Error> {
    let last_words = output.stderr_text();
    let message = if last_words.contains("memory allocation of") {
        format!("{job} was stopped: it passed its memory limit of {MEMORY_LIMIT_MB} MB")
    } else if last_words.contains("has overflowed its stack") {
        format!("{job} was stopped: it recursed past the limit of its stack")
    } else {
        return None;
    };
    Some(Error::new(message).with_kind(ErrorKind::Limit))
}

/// The worker's side: caps this process, runs `job`, and hands its error to [`call`].
pub fn serve(job: impl FnOnce() -> Result<()>) -> ExitCode {
    lower_limit(Resource::Data, MEMORY_LIMIT_MB << 20);
    lower_limit(Resource::Core, 0);
    // An endless program must not outlive a parent that was killed outright.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));

    match job() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn lower_limit(resource: Resource, ceiling: u64) {
    let present = getrlimit(resource);
    let lowered = Rlimit {
        current: Some(present.current.map_or(ceiling, |limit| limit.min(ceiling))),
        ..present
    };
    // Where the system refuses, the caller's timeout still bounds the job.
    let _ = setrlimit(resource, lowered);
}
