//! What must not outlive the run: child process groups and temporary folders.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::Mutex;
use std::thread;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::terminal::Terminal;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::once::lock;

/// Other threads may still be writing into a folder while a signal has it removed.
const REMOVAL_ATTEMPTS: usize = 20;

struct Registry {
    groups: Vec<Pid>,
    attached: Vec<Pid>,
    folders: Vec<PathBuf>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    groups: Vec::new(),
    attached: Vec::new(),
    folders: Vec::new(),
});

/// Makes SIGINT, SIGTERM and SIGHUP end every child, remove every [`TempDir`] and exit with
/// 128 plus the signal's number. Under `nohup`, SIGHUP stays ignored.
pub fn handle_signals() -> Result<()> {
    let hangup = (!ignores_hangups()).then_some(SIGHUP);
    let handled = [SIGINT, SIGTERM].into_iter().chain(hangup);
    let mut signals = Signals::new(handled).context("cannot handle signals")?;
    let terminal = Terminal::save();
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // The lock is never released: nothing new starts, and no thread gets to report
            // its killed child as a failure.
            let registry = lock(&REGISTRY);
            registry.groups.iter().copied().for_each(kill_group);
            for child in &registry.attached {
                // Not killed outright, so that it can tidy the screen.
                let _ = kill_process(*child, Signal::TERM);
            }
            for folder in &registry.folders {
                remove_folder(folder);
            }
            terminal.iter().for_each(Terminal::restore);
            std::process::exit(128 + signal);
        }
    })?;
    Ok(())
}

/// A child inherits an ignored signal, and safe Rust has no other way to ask.
fn ignores_hangups() -> bool {
    let mut probe = std::process::Command::new("/bin/sh");
    let outcome = probe.args(["-c", "kill -HUP $$"]).env_clear().output();
    outcome.is_ok_and(|output| output.status.success())
}

/// Removes the [`TempDir`]s of threads that the end of the process is about to cut short.
pub fn remove_temp_dirs() {
    for folder in &lock(&REGISTRY).folders {
        remove_folder(folder);
    }
}

fn kill_group(leader: Pid) {
    // This fails only when the group has already ended.
    let _ = kill_process_group(leader, Signal::KILL);
}

/// A child and all that it starts.
pub(super) struct ProcessGroup(Pid);

impl ProcessGroup {
    pub fn spawn(command: &mut std::process::Command) -> io::Result<(Self, Child)> {
        let mut registry = lock(&REGISTRY);
        let child = command.process_group(0).spawn()?;
        let leader = Pid::from_child(&child);
        registry.groups.push(leader);
        Ok((Self(leader), child))
    }

    pub fn kill(&self) {
        kill_group(self.0);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        lock(&REGISTRY).groups.retain(|leader| *leader != self.0);
    }
}

/// Runs a program that the user deals with, such as a pager. It shares our streams and process
/// group, which it needs to use the terminal, and it has no deadline.
pub fn run_attached(
    command: &mut std::process::Command,
    input: Option<&str>,
) -> io::Result<ExitStatus> {
    if input.is_some() {
        command.stdin(Stdio::piped());
    }
    let mut registry = lock(&REGISTRY);
    let mut child = command.spawn()?;
    let pid = Pid::from_child(&child);
    registry.attached.push(pid);
    drop(registry);

    if let (Some(mut stdin), Some(input)) = (child.stdin.take(), input) {
        // This fails when the user quits before the end, which is their right.
        let _ = stdin.write_all(input.as_bytes());
    }
    let status = child.wait();
    lock(&REGISTRY).attached.retain(|other| *other != pid);
    status
}

/// A folder that only the user can read, removed on drop and on a signal.
#[derive(Debug)]
pub struct TempDir {
    path: PathBuf,
}

impl TempDir {
    pub fn new() -> Result<Self> {
        let named = Some(std::env::temp_dir()).filter(|dir| is_usable_in_flags(dir));
        Self::new_in(named.as_deref().unwrap_or(Path::new("/tmp"))).map_err(|error| {
            error
                .with_hint("set TMPDIR to a writable folder with free space, and no comma or quote in its path")
                .with_kind(ErrorKind::Unavailable)
        })
    }

    pub fn new_in(parent: &Path) -> Result<Self> {
        let failed = |error| {
            Error::from_cause(&error).context(format!(
                "cannot create a temporary folder in {}",
                parent.display()
            ))
        };
        // Tools print and compare real paths, so hand out one without symlinks.
        let parent = parent.canonicalize().map_err(failed)?;
        let mut registry = lock(&REGISTRY);
        let path = tempfile::Builder::new()
            .prefix("argocd-diff-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)
            .map_err(failed)?
            .keep();
        registry.folders.push(path.clone());
        Ok(Self { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempDir {
    fn drop(&mut self) {
        remove_folder(&self.path);
        lock(&REGISTRY).folders.retain(|path| *path != self.path);
    }
}

/// Helm splits its flags at commas, and reads quotes and backslashes in them. An empty `TMPDIR`
/// means none, as it does to other programs.
fn is_usable_in_flags(folder: &Path) -> bool {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    real.to_str()
        .is_some_and(|path| !path.is_empty() && !path.contains([',', '"', '\\']))
}

fn remove_folder(path: &Path) {
    for _ in 0..REMOVAL_ATTEMPTS {
        if fs::remove_dir_all(path).is_ok() || !path.exists() {
            return;
        }
        make_writable(path);
    }
    log::debug!("cannot remove {}", path.display());
}

/// Some tools leave read-only folders, whose contents cannot be removed as they are.
fn make_writable(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            make_writable(&entry.path());
        }
    }
}
