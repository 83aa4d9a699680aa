//! How a program ended, in words.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use crate::error::Error;

/// How much of a tool's complaint an error quotes.
const QUOTED_BYTES: usize = 8 * 1024;

/// What a program left when it ended by itself.
#[derive(Clone, Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    /// Says how the program called `name` ended, quoting its stderr.
    ///
    /// Stdout is never quoted, since it may hold rendered Secrets.
    pub fn failure(&self, name: &str) -> Error {
        let words = self.stderr_text();
        Error::new(match (self.status.signal(), words.is_empty()) {
            (Some(signal), true) => format!("{name} crashed (signal {signal})"),
            (Some(signal), false) => format!("{name} crashed (signal {signal}): {words}"),
            (None, true) => format!("{name} failed ({})", self.status),
            (None, false) => format!("{name} failed: {words}"),
        })
    }

    /// Stderr as trimmed text. A long one keeps its two ends, where tools put the cause.
    pub fn stderr_text(&self) -> String {
        let bytes = self.stderr.trim_ascii();
        if bytes.len() <= QUOTED_BYTES {
            return String::from_utf8_lossy(bytes).into_owned();
        }
        let head = String::from_utf8_lossy(&bytes[..QUOTED_BYTES / 2]);
        let tail = String::from_utf8_lossy(&bytes[bytes.len() - QUOTED_BYTES / 2..]);
        // Half of a secret value would not be recognised and masked, so cut between words.
        let head = head.trim_end_matches(|c: char| !c.is_whitespace());
        let tail = tail.trim_start_matches(|c: char| !c.is_whitespace());
        format!("{head}[...]{tail}")
    }
}
