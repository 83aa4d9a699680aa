//! Whether a file could take part in defining an app, remembered from run to run.

use std::collections::HashSet;
use std::io::Read;
use std::sync::{LazyLock, Mutex, OnceLock};

use memchr::memmem;
use regex::bytes::Regex;

use crate::cache::{Cache, Key};
use crate::git::{ContentId, Snapshot};
use crate::helm::archive::decompress;
use crate::manifest::decode_lossy;
use crate::manifest::well_known::is_kustomization;
use crate::once::{OnceMap, lock};
use crate::preview::catalog::Change;
use crate::side::Side;

/// Workflows and Rollouts share the API group, so it takes the kind, written or templated.
static KIND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"kind["']?\s*:\s*["']?(Application(Set)?\b|AppProject|\{\{)"#)
        .expect("the pattern is valid")
});
/// Values can define an app without spelling its kind.
const KEYWORDS: [&str; 5] = [
    "repoURL",
    "repoUrl",
    "_SOURCE_REPO_URL",
    "argoproj.io/secret-type",
    "name: argocd-cm",
];

/// Without a cluster, every file of every app is asked about, and nearly none mentions an app.
pub struct ParentFiles {
    /// A child that reads this repository names it.
    urls: Vec<String>,
    cache: Cache,
    key: Key,
    plain_before: OnceLock<HashSet<Vec<u8>>>,
    plain_now: Mutex<Vec<ContentId>>,
    read: OnceMap<ContentId, bool>,
}

impl ParentFiles {
    /// Runs with the same base share what they learn.
    pub fn new(cache: &Cache, change: &Change) -> Self {
        let spellings = |url: &str| {
            [
                format!("/{url}"),
                format!("@{url}"),
                format!("@{}", url.replacen('/', ":", 1)),
            ]
        };
        Self::for_urls(
            cache,
            change.snapshot(Side::Base),
            change.identities().flat_map(spellings).collect(),
        )
    }

    fn for_urls(cache: &Cache, base: &Snapshot, urls: Vec<String>) -> Self {
        Self {
            cache: cache.clone(),
            key: Key::builder("plain-file-ids")
                .add(base.id())
                .add_all(&urls)
                .finish(),
            urls,
            plain_before: OnceLock::new(),
            plain_now: Mutex::default(),
            read: OnceMap::default(),
        }
    }

    pub fn mentions_app(&self, text: &[u8]) -> bool {
        let lower = text.to_ascii_lowercase();
        has_keyword(text)
            || self
                .urls
                .iter()
                .any(|url| memmem::find(&lower, url.as_bytes()).is_some())
    }

    pub fn contains(&self, snapshot: &Snapshot, path: &str, id: ContentId) -> bool {
        if self.plain_before().contains(id.as_ref()) {
            return false;
        }
        self.read.get_or_compute(id, || {
            // A render would fail on it, and say so.
            let Ok(bytes) = snapshot.peek(path) else {
                return true;
            };
            let mentions_app = if path.ends_with(".tgz") {
                let mut tar = Vec::new();
                let unpacked = decompress(&bytes).read_to_end(&mut tar);
                unpacked.is_ok() && has_keyword(&tar)
            } else if path.ends_with("Chart.yaml") || is_kustomization(path) {
                // These name the repository as their home, or for a remote base.
                has_keyword(&bytes)
            } else {
                self.mentions_app(decode_lossy(&bytes).as_bytes())
            };
            if !mentions_app {
                lock(&self.plain_now).push(id);
            }
            mentions_app
        })
    }

    pub fn save(&self) {
        let learned = lock(&self.plain_now);
        if !learned.is_empty() {
            let before = self.plain_before().iter().map(Vec::as_slice);
            let ids: Vec<&[u8]> = before.chain(learned.iter().map(AsRef::as_ref)).collect();
            self.cache.put(&self.key, &ids.concat());
        }
    }

    fn plain_before(&self) -> &HashSet<Vec<u8>> {
        self.plain_before.get_or_init(|| {
            let ids = self.cache.get(&self.key).unwrap_or_default();
            ids.chunks(ContentId::LENGTH).map(<[u8]>::to_vec).collect()
        })
    }
}

fn has_keyword(text: &[u8]) -> bool {
    let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
    KEYWORDS.into_iter().any(has) || (has("argoproj.io") && KIND.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_run_reads_only_the_files_that_mention_an_app_or_are_new() {
        let folder = tempfile::tempdir().unwrap();
        let base = Snapshot::from_files([("a", "plain"), ("b", "repoURL: x")]).unwrap();
        let edited = Snapshot::from_files([("a", "from: https://git.test/Ours")]).unwrap();
        let run = || {
            let files = ParentFiles::for_urls(
                &Cache::open(folder.path()),
                &base,
                vec!["/git.test/ours".into()],
            );
            let asked = [(&base, "a"), (&base, "b"), (&edited, "a")];
            let answers = asked.map(|(snapshot, path)| {
                let id = snapshot.entry(path).unwrap().unwrap().id;
                files.contains(snapshot, path, id)
            });
            assert_eq!(answers, [false, true, true]);
            files.save();
            lock(&files.plain_now).len()
        };
        assert_eq!([run(), run()], [1, 0]);
    }
}
