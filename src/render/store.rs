//! Outputs by the key of their inputs: shared within a run, and cached between runs.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::rendered::{Output, documents};
use crate::cache::{Cache, Key};
use crate::error::Result;
use crate::once::{OnceMap, lock};

/// How much output is kept in memory for apps that may ask for the same again.
const MEMORY_BUDGET: usize = 32 * 1024 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    First,
    /// An independent render, if the first one may vary.
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    AcrossRuns,
    /// For a program whose output may depend on anything, and may hold decrypted secrets.
    ThisRun,
}

type Slot = Arc<OnceLock<Made>>;

/// An outcome, and the `id` of the store that came to it.
type Made = (Result<Arc<Output>>, usize);

/// The outputs in memory. Its clones share them.
#[derive(Clone, Default)]
pub struct Outputs(Arc<Mutex<Recent>>);

pub struct Store {
    pub cache: Cache,
    recent: Arc<Mutex<Recent>>,
    /// Tells it from the other stores that share `recent`.
    id: usize,
    /// The large documents that this run has read and written, by their digests.
    read: OnceMap<String, Option<Arc<str>>>,
    written: OnceMap<String, ()>,
}

#[derive(Default)]
struct Recent {
    slots: HashMap<Key, Slot>,
    oldest_first: VecDeque<(Key, usize)>,
    size: usize,
    stores: usize,
}

impl Store {
    pub fn new(cache: Cache) -> Self {
        Self {
            cache,
            recent: Arc::default(),
            id: 0,
            read: OnceMap::default(),
            written: OnceMap::default(),
        }
    }

    pub fn sharing(self, renders: &Outputs) -> Self {
        let mut recent = lock(&renders.0);
        recent.stores += 1;
        Self {
            recent: Arc::clone(&renders.0),
            id: recent.stores,
            ..self
        }
    }

    /// The output for `key`, which must cover everything that `render` depends on.
    pub fn output(
        &self,
        key: Key,
        keep: Keep,
        attempt: Attempt,
        render: impl Fn() -> Result<Output>,
    ) -> Result<Arc<Output>> {
        let first_made_at = Cell::new(None);
        self.outputs(key, keep, attempt, &first_made_at, |attempt| {
            if attempt == Attempt::Second {
                first_made_at.get().into_iter().for_each(await_next_second);
            }
            let mut output = render()?;
            output.traits.made_at = output.traits.reads_clock.then(SystemTime::now);
            Ok(output)
        })
    }

    /// As [`Self::output`], for a renderer that can be told to vary, so that nothing is waited for.
    pub fn varied_output(
        &self,
        key: Key,
        keep: Keep,
        attempt: Attempt,
        render: impl Fn(Attempt) -> Result<Output>,
    ) -> Result<Arc<Output>> {
        self.outputs(key, keep, attempt, &Cell::default(), render)
    }

    fn outputs(
        &self,
        key: Key,
        keep: Keep,
        attempt: Attempt,
        first_made_at: &Cell<Option<SystemTime>>,
        render: impl Fn(Attempt) -> Result<Output>,
    ) -> Result<Arc<Output>> {
        let first = self.once(key, keep, &|| render(Attempt::First))?;
        if attempt == Attempt::First || !first.traits.may_vary {
            return Ok(first);
        }
        first_made_at.set(first.traits.made_at);
        let again = Key::builder("again").add(key).finish();
        self.once(again, keep, &|| render(Attempt::Second))
    }

    fn once(
        &self,
        key: Key,
        keep: Keep,
        render: &dyn Fn() -> Result<Output>,
    ) -> Result<Arc<Output>> {
        let fill = |place| {
            let output = match keep {
                Keep::AcrossRuns => self.cached(&key, render)?,
                Keep::ThisRun => render()?,
            };
            lock(&self.recent).remember(place, output.size());
            Ok(Arc::new(output))
        };
        let at = |place: Key| {
            let slot = Arc::clone(lock(&self.recent).slots.entry(place).or_default());
            slot.get_or_init(|| (fill(place), self.id)).clone()
        };
        match at(key) {
            // Another environment may have failed for want of a credential that this one has.
            (Err(_), maker) if maker != self.id => {
                at(Key::builder("own")
                    .add(key)
                    .add(self.id.to_string())
                    .finish())
                .0
            }
            (made, _) => made,
        }
    }

    fn cached(&self, key: &Key, render: &dyn Fn() -> Result<Output>) -> Result<Output> {
        let entry = self.cache.get(key);
        if let Some(output) = entry
            .and_then(|entry| self.decode(&entry))
            .filter(is_current)
        {
            return Ok(output);
        }
        let output = render()?;
        self.cache.put(key, self.encode(&output)?.as_bytes());
        Ok(output)
    }

    /// An entry is one line of JSON, then the text without its large documents. The line has the
    /// traits, and the place and the digest of each of those.
    fn encode(&self, output: &Output) -> Result<String> {
        let (mut text, mut large) = (String::new(), Vec::new());
        for document in output.interned() {
            if document.text.len() < documents::LARGE {
                text.push_str(&document.text);
                continue;
            }
            let digest = document.digest().to_string();
            self.written.get_or_compute(digest.clone(), || {
                self.cache
                    .put(&document_key(&digest), document.text.as_bytes());
            });
            large.push((text.len(), digest));
        }
        Ok(serde_json::to_string(&(&output.traits, large))? + "\n" + &text)
    }

    fn decode(&self, entry: &[u8]) -> Option<Output> {
        let (line, text) = str::from_utf8(entry).ok()?.split_once('\n')?;
        let (traits, large): (_, Vec<(usize, String)>) = serde_json::from_str(line).ok()?;
        let (mut all, mut copied) = (Vec::new(), 0);
        let small = |text| documents::split(text).map(documents::intern);
        for (place, digest) in large {
            let read = || {
                let text = String::from_utf8(self.cache.get(&document_key(&digest))?).ok()?;
                Some(Arc::clone(&documents::intern(&text).text))
            };
            all.extend(small(text.get(copied..place)?));
            all.push(documents::holding(
                &self.read.get_or_compute(digest.clone(), read)?,
            ));
            copied = place;
        }
        all.extend(small(text.get(copied..)?));
        Some(Output::of(all.into_iter(), traits))
    }
}

fn document_key(digest: &str) -> Key {
    Key::builder("large document").add(digest).finish()
}

/// Most timestamps count whole seconds, so two renders within one would seem not to vary.
fn await_next_second(time: SystemTime) {
    let next = Duration::from_secs(since_epoch(time).as_secs() + 1);
    let wait = next.saturating_sub(since_epoch(SystemTime::now()));
    thread::sleep(wait.min(Duration::from_secs(1)));
}

/// Beside a fresh render of the other side, the date in an old one would look like a change.
fn is_current(output: &Output) -> bool {
    let made_at = output.traits.made_at;
    made_at.is_none_or(|time| start_of_hour(time) == this_hour())
}

/// The start of the hour in which this run first asked.
pub fn this_hour() -> Duration {
    static HOUR: LazyLock<Duration> = LazyLock::new(|| start_of_hour(SystemTime::now()));
    *HOUR
}

fn start_of_hour(time: SystemTime) -> Duration {
    Duration::from_secs(since_epoch(time).as_secs() / 3600 * 3600)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

impl Recent {
    fn remember(&mut self, key: Key, size: usize) {
        while self.size > MEMORY_BUDGET
            && let Some((oldest, freed)) = self.oldest_first.pop_front()
        {
            self.slots.remove(&oldest);
            self.size -= freed;
        }
        self.oldest_first.push_back((key, size));
        self.size += size;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::rendered::Traits;

    /// Renders the number of renders so far.
    fn count(
        store: &Store,
        runs: &Cell<u8>,
        may_vary: bool,
        keep: Keep,
        attempt: Attempt,
    ) -> String {
        let render = || {
            runs.set(runs.get() + 1);
            let traits = Traits {
                may_vary,
                ..Traits::default()
            };
            Ok(Output::new(runs.get().to_string(), traits))
        };
        let key = Key::builder("test").add([u8::from(may_vary)]).finish();
        store.output(key, keep, attempt, render).unwrap().text()
    }

    #[test]
    fn only_an_output_that_may_vary_is_rendered_again() {
        let (store, runs) = (Store::new(Cache::disabled()), Cell::new(0));
        let texts = [false, true].map(|may_vary| {
            [
                Attempt::First,
                Attempt::Second,
                Attempt::Second,
                Attempt::First,
            ]
            .map(|attempt| count(&store, &runs, may_vary, Keep::ThisRun, attempt))
        });
        assert_eq!(texts, [["1", "1", "1", "1"], ["2", "3", "3", "2"]]);
    }

    #[test]
    fn stores_share_their_outputs_but_not_their_failures() {
        let (renders, runs) = (Outputs::default(), Cell::new(0));
        let [first, second] = [(); 2].map(|()| Store::new(Cache::disabled()).sharing(&renders));
        let text = |store| count(store, &runs, false, Keep::ThisRun, Attempt::First);
        assert_eq!([text(&first), text(&second)], ["1", "1"]);

        let key = Key::builder("private").finish();
        let refused = || Err(crate::error::Error::new("no credential"));
        let allowed = || Ok(Output::new(String::new(), Traits::default()));
        assert!(
            first
                .output(key, Keep::ThisRun, Attempt::First, refused)
                .is_err()
        );
        assert!(
            second
                .output(key, Keep::ThisRun, Attempt::First, allowed)
                .is_ok()
        );
        assert!(
            first
                .output(key, Keep::ThisRun, Attempt::First, allowed)
                .is_err()
        );
    }

    #[test]
    fn the_clock_is_read_again_in_another_second() {
        let store = Store::new(Cache::disabled());
        let render = || {
            let traits = Traits {
                may_vary: true,
                reads_clock: true,
                ..Traits::default()
            };
            Ok(Output::new(
                since_epoch(SystemTime::now()).as_secs().to_string(),
                traits,
            ))
        };
        let key = Key::builder("test").finish();
        let [first, again] = [Attempt::First, Attempt::Second]
            .map(|attempt| store.output(key, Keep::ThisRun, attempt, render).unwrap());
        assert_ne!(first.text(), again.text());
    }

    #[test]
    fn an_old_reading_of_the_clock_is_not_reused() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(Cache::open(folder.path()));
        let key = Key::builder("test").finish();
        let text = |text: &str| {
            let traits = Traits {
                made_at: Some(UNIX_EPOCH),
                ..Traits::default()
            };
            let render = || Ok(Output::new(text.to_owned(), traits.clone()));
            store.cached(&key, &render).unwrap().text()
        };
        assert_eq!([text("old"), text("new")], ["old", "new"]);
    }

    #[test]
    fn a_large_document_is_cached_once_and_comes_back_in_its_place() {
        let folder = tempfile::tempdir().unwrap();
        let large = format!("---\n# {}\n", "x".repeat(documents::LARGE));
        let text = format!("a: 1\n{large}{large}---\nb: 2\n");
        let store = || Store::new(Cache::open(folder.path()));
        let entry = store()
            .encode(&Output::new(text.clone(), Traits::default()))
            .unwrap();
        assert!(entry.len() < 1000);
        assert_eq!(store().decode(entry.as_bytes()).unwrap().text(), text);
        assert!(
            Store::new(Cache::disabled())
                .decode(entry.as_bytes())
                .is_none()
        );
    }

    #[test]
    fn only_what_may_be_kept_outlives_the_run() {
        for (keep, expected) in [(Keep::AcrossRuns, ["2", "2"]), (Keep::ThisRun, ["2", "4"])] {
            let (folder, runs) = (tempfile::tempdir().unwrap(), Cell::new(0));
            let run = || {
                let store = Store::new(Cache::open(folder.path()));
                count(&store, &runs, true, keep, Attempt::Second)
            };
            assert_eq!([run(), run()], expected);
        }
    }
}
