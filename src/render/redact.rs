//! Gives the files that a tool was handed to the scrubber of its errors.

use super::reads::Reads;
use crate::git::Snapshot;

pub use crate::mask::{Suspects as Secrets, is_sensitive};

impl Secrets {
    pub(super) fn find_in_files(&mut self, snapshot: &Snapshot, reads: &Reads) {
        for (path, _) in reads.files(snapshot).unwrap_or_default() {
            if let Ok(content) = snapshot.read(&path) {
                self.find_in(&path, &content);
            }
        }
    }
}
