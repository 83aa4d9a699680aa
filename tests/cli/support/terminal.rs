//! Runs a program on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

use super::wait_until;

pub struct Terminal {
    child: Child,
    keyboard: File,
    written: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

/// All that a program wrote to its terminal.
pub struct Transcript {
    /// With escape sequences.
    pub raw: String,
    /// Without them, and with plain line ends.
    pub text: String,
    pub code: Option<i32>,
}

impl Terminal {
    pub(super) fn start(command: &Command, columns: u16, rows: u16) -> Self {
        let (keyboard, device) = open_pair(columns, rows);
        let child = in_own_session(command)
            .env_remove("COLUMNS")
            .stdin(device.try_clone().unwrap())
            .stdout(device.try_clone().unwrap())
            .stderr(device)
            .spawn()
            .unwrap();
        let written = Arc::<Mutex<Vec<u8>>>::default();
        let (mut screen, sink) = (keyboard.try_clone().unwrap(), Arc::clone(&written));
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                sink.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self {
            child,
            keyboard,
            written,
            reader,
        }
    }

    /// Waits until the program has written `text`, colours aside.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        let shown = || plain(&String::from_utf8_lossy(&self.written.lock().unwrap()));
        wait_until(text, || self.reader.is_finished() || shown().contains(text));
        super::assert_contains(&shown(), text);
        self
    }

    /// Types keys: `\r` is Enter, `\x1b[B` is Down and `\x03` is Ctrl-C.
    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn finish(mut self) -> Transcript {
        wait_until("the program ends", || self.reader.is_finished());
        let raw = String::from_utf8_lossy(&self.written.lock().unwrap()).into_owned();
        Transcript {
            text: plain(&raw),
            raw,
            code: self.child.wait().unwrap().code(),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn open_pair(columns: u16, rows: u16) -> (File, File) {
    let keyboard = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC).unwrap();
    pty::grantpt(&keyboard).unwrap();
    pty::unlockpt(&keyboard).unwrap();
    let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let device = rustix::fs::open(name, flags, Mode::empty()).unwrap();
    let size = Winsize {
        ws_row: rows,
        ws_col: columns,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    termios::tcsetwinsize(&device, size).unwrap();
    (keyboard.into(), device.into())
}

/// Where `setsid` exists, it makes the terminal the program's `/dev/tty` too.
fn in_own_session(command: &Command) -> Command {
    let mut wrapped = match which::which("setsid") {
        Ok(setsid) => {
            let mut wrapped = Command::new(setsid);
            wrapped.arg("--ctty").arg(command.get_program());
            wrapped
        }
        Err(_) => Command::new(command.get_program()),
    };
    let variables = command.get_envs();
    wrapped
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap())
        .env_clear()
        .env("TERM", "xterm-256color")
        .envs(variables.filter_map(|(name, value)| Some((name, value?))));
    wrapped
}

fn plain(raw: &str) -> String {
    console::strip_ansi_codes(raw).replace("\r\n", "\n")
}
