//! A prompt hides the cursor and turns echo off. A signal must not leave the terminal so.

use std::io::{self, IsTerminal};

use rustix::termios::{self, OptionalActions, Termios};

const SHOW_CURSOR: &[u8] = b"\x1b[?25h";

pub(super) struct Terminal(Termios);

impl Terminal {
    /// `None` in a pipeline, where the terminal's modes may be another program's.
    pub fn save() -> Option<Self> {
        let modes = termios::tcgetattr(io::stderr()).ok()?;
        io::stdout().is_terminal().then_some(Self(modes))
    }

    pub fn restore(&self) {
        // A background job that sets modes is stopped.
        if termios::tcgetpgrp(io::stderr()) == Ok(rustix::process::getpgrp()) {
            let _ = termios::tcsetattr(io::stderr(), OptionalActions::Now, &self.0);
            let _ = rustix::io::write(io::stderr(), SHOW_CURSOR);
        }
    }
}
