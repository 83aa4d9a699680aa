//! Outputs by the key of their inputs: shared within a run, and cached between runs.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};

use super::rendered::Output;
use crate::cache::{Cache, Key};
use crate::error::Result;
use crate::once::lock;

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

type Slot = Arc<OnceLock<Result<Arc<Output>>>>;

pub struct Store {
    pub cache: Cache,
    recent: Mutex<Recent>,
}

#[derive(Default)]
struct Recent {
    slots: HashMap<Key, Slot>,
    oldest_first: VecDeque<(Key, usize)>,
    size: usize,
}

impl Store {
    pub fn new(cache: Cache) -> Self {
        Self {
            cache,
            recent: Mutex::default(),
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
        let first = self.once(key, keep, &render)?;
        if attempt == Attempt::First || !first.traits.may_vary {
            return Ok(first);
        }
        self.once(Key::builder("again").add(key).finish(), keep, &render)
    }

    fn once(
        &self,
        key: Key,
        keep: Keep,
        render: &dyn Fn() -> Result<Output>,
    ) -> Result<Arc<Output>> {
        let slot = Arc::clone(lock(&self.recent).slots.entry(key).or_default());
        let fill = || {
            let output = match keep {
                Keep::AcrossRuns => self.cached(&key, render)?,
                Keep::ThisRun => render()?,
            };
            lock(&self.recent).remember(key, output.text.len());
            Ok(Arc::new(output))
        };
        slot.get_or_init(fill).clone()
    }

    fn cached(&self, key: &Key, render: &dyn Fn() -> Result<Output>) -> Result<Output> {
        if let Some(output) = self.cache.get(key).and_then(decode) {
            return Ok(output);
        }
        let output = render()?;
        let entry = format!(
            "{}\n{}",
            serde_json::to_string(&output.traits)?,
            output.text
        );
        self.cache.put(key, entry.as_bytes());
        Ok(output)
    }
}

/// An entry is one line of JSON, then the text.
fn decode(entry: Vec<u8>) -> Option<Output> {
    let entry = String::from_utf8(entry).ok()?;
    let (traits, text) = entry.split_once('\n')?;
    Some(Output::new(
        text.to_owned(),
        serde_json::from_str(traits).ok()?,
    ))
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
    use std::cell::Cell;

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
        store
            .output(key, keep, attempt, render)
            .unwrap()
            .text
            .clone()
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
