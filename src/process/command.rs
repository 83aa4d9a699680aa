//! Describing a child process, and putting its failures into words.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::cleanup::ProcessGroup;
use super::output::Output;
use super::search_path;
use super::supervise::{self, Fault, Limits};
use crate::error::{Error, ErrorKind, Result};
use crate::template::parse_duration;

const MEGABYTE: usize = 1024 * 1024;
const DEFAULT_OUTPUT_LIMIT: usize = 256 * MEGABYTE;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(90);
/// Finite, so that adding it to the present time cannot overflow.
const NO_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

static EXEC_TIMEOUT: LazyLock<Duration> =
    LazyLock::new(|| parse_timeout(&std::env::var("ARGOCD_EXEC_TIMEOUT").unwrap_or_default()));

/// How long a tool or a download may take: `ARGOCD_EXEC_TIMEOUT`, or 90 seconds.
pub fn exec_timeout() -> Duration {
    *EXEC_TIMEOUT
}

/// As in Argo CD, zero means no limit and anything unreadable means the default.
pub(super) fn parse_timeout(text: &str) -> Duration {
    match parse_duration(text).map(u64::try_from) {
        Some(Ok(0)) => NO_TIMEOUT,
        Some(Ok(nanoseconds)) => Duration::from_nanos(nanoseconds),
        _ => DEFAULT_TIMEOUT,
    }
}

/// A program to run to its end, built like [`std::process::Command`].
///
/// Arguments, environment and input are never logged or quoted: they can hold secret values.
pub struct Command {
    inner: std::process::Command,
    name: String,
    stdin: Option<Arc<[u8]>>,
    timeout: Option<Duration>,
    output_limit: usize,
}

impl Command {
    /// Inherits the environment, reads no input, and ends after `ARGOCD_EXEC_TIMEOUT`.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let program = program.as_ref();
        let name = Path::new(program).file_name().unwrap_or(program);
        let mut inner = std::process::Command::new(program);
        if let Some(folders) = search_path::mended_path() {
            inner.env("PATH", folders);
        }
        Self {
            inner,
            name: name.to_string_lossy().into_owned(),
            stdin: None,
            timeout: None,
            output_limit: DEFAULT_OUTPUT_LIMIT,
        }
    }

    /// What errors call the program, such as `helm template`. By default its file name.
    pub fn name(&mut self, name: impl Into<String>) -> &mut Self {
        self.name = name.into();
        self
    }

    pub fn arg(&mut self, arg: impl AsRef<OsStr>) -> &mut Self {
        self.inner.arg(arg);
        self
    }

    pub fn args(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.inner.args(args);
        self
    }

    pub fn current_dir(&mut self, dir: impl AsRef<Path>) -> &mut Self {
        self.inner.current_dir(dir);
        self
    }

    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.inner.env(name, value);
        self
    }

    pub fn envs(
        &mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> &mut Self {
        self.inner.envs(variables);
        self
    }

    pub fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.inner.env_remove(name);
        self
    }

    pub fn env_clear(&mut self) -> &mut Self {
        self.inner.env_clear();
        self
    }

    pub fn stdin(&mut self, input: impl AsRef<[u8]>) -> &mut Self {
        self.stdin = Some(input.as_ref().into());
        self
    }

    /// Replaces `ARGOCD_EXEC_TIMEOUT` for this program.
    pub fn timeout(&mut self, timeout: Duration) -> &mut Self {
        self.timeout = Some(timeout);
        self
    }

    /// Replaces the cap of 256 MB on each of stdout and stderr.
    #[cfg(test)]
    pub fn output_limit(&mut self, bytes: usize) -> &mut Self {
        self.output_limit = bytes;
        self
    }

    /// Runs the program. Any exit status is `Ok`; not starting, hanging and flooding are errors.
    pub fn run(&mut self) -> Result<Output> {
        let stdin = match self.stdin {
            Some(_) => Stdio::piped(),
            None => Stdio::null(),
        };
        self.inner
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let limits = Limits {
            time: self.timeout.unwrap_or_else(exec_timeout),
            output: self.output_limit,
        };
        let started = Instant::now();
        let (group, child) = ProcessGroup::spawn(&mut self.inner)
            .map_err(|error| self.cannot_start(&error).with_kind(ErrorKind::Unavailable))?;
        let outcome = supervise::wait(&group, child, self.stdin.clone(), limits);
        log::debug!("ran {} in {:.0?}", self.name, started.elapsed());
        outcome.map_err(|fault| self.describe(fault, limits))
    }

    /// Runs the program, and fails in its own words unless it succeeds.
    pub fn run_checked(&mut self) -> Result<Output> {
        let output = self.run()?;
        if output.status.success() {
            Ok(output)
        } else {
            Err(output.failure(&self.name))
        }
    }

    fn cannot_start(&self, error: &io::Error) -> Error {
        let program = self.inner.get_program().display();
        if let Some(dir) = self.inner.get_current_dir().filter(|dir| !dir.is_dir()) {
            let dir = dir.display();
            return Error::new(format!("cannot run {program}: {dir} is not a folder"));
        }
        match error.kind() {
            io::ErrorKind::NotFound => Error::new(format!("cannot run {program}: not found"))
                .with_hint(format!("install {program}, or put its folder on PATH")),
            _ => Error::new(format!("cannot run {program}: {error}")),
        }
    }

    fn describe(&self, fault: Fault, limits: Limits) -> Error {
        let name = &self.name;
        match fault {
            Fault::TimedOut => {
                let error = Error::new(format!("{name} timed out after {:?}", limits.time))
                    .with_kind(ErrorKind::TimedOut);
                match self.timeout {
                    Some(_) => error,
                    None => error.with_hint("raise ARGOCD_EXEC_TIMEOUT if it needs longer"),
                }
            }
            Fault::Flooded => Error::new(format!(
                "{name} was stopped: its output passed the limit of {} MB",
                limits.output.div_ceil(MEGABYTE)
            ))
            .with_kind(ErrorKind::Limit),
            Fault::Io(error) => {
                Error::new(format!("cannot run {name}: {error}")).with_kind(ErrorKind::Unavailable)
            }
        }
    }
}
