//! Reads a changed file as its edits.

use crate::explain::FileEdits;
use crate::git::Snapshot;
use crate::preview::catalog::Change;
use crate::side::Pair;

/// A larger file counts as one edit.
const MOST_BYTES: usize = 4 << 20;

/// Nothing for a file that is binary or too large, for a link, or where no line differs.
pub fn edits(change: &Change, label: &str) -> Option<FileEdits> {
    let (checkout, path) = change.locate(label);
    let Pair { base, target } = Pair::from_fn(|side| {
        let files = checkout.snapshot(side);
        match files.entry(path).ok()? {
            Some(entry) => entry.is_file().then(|| text(files, path))?.map(Some),
            None => Some(None),
        }
    });
    let contents = Pair {
        base: base?,
        target: target?,
    };
    Some(FileEdits::new(path, contents)).filter(|it| it.count() > 0)
}

pub fn text(files: &Snapshot, path: &str) -> Option<String> {
    let bytes = files.peek(path).ok().filter(|it| it.len() <= MOST_BYTES)?;
    String::from_utf8(bytes)
        .ok()
        .filter(|it| !it.contains('\0'))
}
