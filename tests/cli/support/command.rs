//! Runs a program and captures all that its user would see.

use std::ffi::OsStr;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};

use rustix::process::{Pid, Signal, kill_process};

use super::terminal::Terminal;
use super::{PATIENCE, Report, assert_contains};

/// Text that differs from run to run, and what a snapshot shows in its place.
type Aliases = Vec<(String, &'static str)>;

#[must_use]
pub struct Cmd {
    command: Command,
    input: Vec<u8>,
    aliases: Aliases,
}

impl Cmd {
    pub(super) fn new(command: Command, aliases: Aliases) -> Self {
        Self {
            command,
            input: Vec::new(),
            aliases,
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    pub fn run(self) -> Output {
        self.spawn().wait()
    }

    /// Adds `-o json` and parses what is printed.
    #[track_caller]
    pub fn report(self) -> Report {
        Report::parse(self.args(["-o", "json"]).run())
    }

    /// Starts the program with all three streams piped.
    pub fn spawn(mut self) -> Running {
        let command = self.command.stdin(Stdio::piped());
        let started = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child =
            started.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let mut stdin = child.stdin.take().unwrap();
        if !self.input.is_empty() {
            std::thread::spawn(move || stdin.write_all(&self.input));
        }
        Running {
            child,
            aliases: self.aliases,
        }
    }

    /// Starts the program with a pseudo-terminal as all three streams.
    pub fn in_terminal(self, columns: u16, rows: u16) -> Terminal {
        Terminal::start(&self.command, columns, rows)
    }
}

pub struct Running {
    pub child: Child,
    aliases: Aliases,
}

impl Running {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// A program that hangs is killed, and so has no exit code.
    pub fn wait(self) -> Output {
        let pid = Pid::from_child(&self.child);
        let (_still_waiting, ended) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                kill_process(pid, Signal::KILL).ok();
            }
        });
        let output = self.child.wait_with_output().unwrap();
        Output {
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            code: output.status.code(),
            aliases: self.aliases,
        }
    }
}

/// Displays as one snapshot, with the sandbox as `$ROOT` and Argo CD's namespace as `argocd`.
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// `None` when a signal ended the program.
    pub code: Option<i32>,
    aliases: Aliases,
}

impl Output {
    #[track_caller]
    pub fn assert_code(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{self}");
        self
    }

    /// Exit code 2, with each of `parts` on stderr.
    #[track_caller]
    pub fn assert_fails_with(&self, parts: &[&str]) -> &Self {
        self.assert_code(2);
        for part in parts {
            assert_contains(&self.stderr, part);
        }
        self
    }

    /// Both streams as they were written.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.stdout.clone();
        if !self.stderr.is_empty() {
            text = format!("{text}--- stderr\n{}", self.stderr);
        }
        for (varying, alias) in &self.aliases {
            text = text.replace(varying, alias);
        }
        match self.code {
            Some(code) => write!(f, "{text}--- exit {code}"),
            None => write!(f, "{text}--- killed"),
        }
    }
}
