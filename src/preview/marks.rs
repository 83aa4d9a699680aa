//! Whether a file could take part in defining an app, remembered from run to run.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use memchr::memmem;

use super::signs;
use crate::cache::{Cache, Key};
use crate::git::{ContentId, Snapshot};
use crate::once::{OnceMap, lock};

/// Values can define an app without spelling its kind.
const SOURCE_KEYS: [&str; 2] = ["repoURL", "repoUrl"];

pub fn has_mark(bytes: &[u8]) -> bool {
    let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
    let mut marks = signs::OF_OBJECTS.iter().chain(&SOURCE_KEYS);
    is_utf16 || marks.any(|mark| memmem::find(bytes, mark.as_bytes()).is_some())
}

/// Without a cluster, every file of every app is asked about, and nearly none has a mark.
pub struct MarkedFiles {
    cache: Cache,
    key: Key,
    unmarked_before: OnceLock<HashSet<Vec<u8>>>,
    unmarked_now: Mutex<Vec<ContentId>>,
    read: OnceMap<ContentId, bool>,
}

impl MarkedFiles {
    /// Runs with the same base share what they learn.
    pub fn new(cache: &Cache, base: &Snapshot) -> Self {
        Self {
            cache: cache.clone(),
            key: Key::builder("unmarked").add(base.id()).finish(),
            unmarked_before: OnceLock::new(),
            unmarked_now: Mutex::default(),
            read: OnceMap::default(),
        }
    }

    pub fn contains(&self, snapshot: &Snapshot, path: &str, id: ContentId) -> bool {
        if self.unmarked_before().contains(id.as_ref()) {
            return false;
        }
        self.read.get_or_compute(id, || {
            let is_marked = snapshot.read(path).map(|bytes| has_mark(&bytes));
            if is_marked == Ok(false) {
                lock(&self.unmarked_now).push(id);
            }
            is_marked == Ok(true)
        })
    }

    pub fn save(&self) {
        let learned = lock(&self.unmarked_now);
        if !learned.is_empty() {
            let before = self.unmarked_before().iter().map(Vec::as_slice);
            let ids: Vec<&[u8]> = before.chain(learned.iter().map(AsRef::as_ref)).collect();
            self.cache.put(&self.key, &ids.concat());
        }
    }

    fn unmarked_before(&self) -> &HashSet<Vec<u8>> {
        self.unmarked_before.get_or_init(|| {
            let ids = self.cache.get(&self.key).unwrap_or_default();
            ids.chunks(ContentId::LENGTH).map(<[u8]>::to_vec).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_run_reads_only_the_files_that_are_marked_or_new() {
        let folder = tempfile::tempdir().unwrap();
        let base = Snapshot::from_files([("a", "plain"), ("b", "repoURL: x")]).unwrap();
        let edited = Snapshot::from_files([("a", "repoURL: y")]).unwrap();
        let run = || {
            let files = MarkedFiles::new(&Cache::open(folder.path()), &base);
            let asked = [(&base, "a"), (&base, "b"), (&edited, "a")];
            let answers = asked.map(|(snapshot, path)| {
                let id = snapshot.entry(path).unwrap().unwrap().id;
                files.contains(snapshot, path, id)
            });
            assert_eq!(answers, [false, true, true]);
            files.save();
            lock(&files.unmarked_now).len()
        };
        assert_eq!([run(), run()], [1, 0]);
    }
}
