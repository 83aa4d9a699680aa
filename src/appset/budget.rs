//! The limits on one expansion of one set. Argo CD has none of them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::{parallel, process};

const MAX_APPS: usize = 50_000;
const MAX_BYTES: usize = 256 << 20;
/// What a value or an entry counts as, beside its text.
pub const BYTES_PER_VALUE: usize = 48;
/// Starting a thread for fewer items costs more than it saves.
const ITEMS_PER_THREAD: usize = 64;

pub struct Budget {
    bytes: AtomicUsize,
    template_micros: AtomicUsize,
    timeout: Duration,
}

impl Budget {
    pub fn new() -> Self {
        Self {
            bytes: AtomicUsize::new(0),
            template_micros: AtomicUsize::new(0),
            timeout: process::exec_timeout(),
        }
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        if self.bytes.fetch_add(bytes, Relaxed) + bytes > MAX_BYTES {
            return Err(exceeded("256 MB of parameters and Applications"));
        }
        Ok(())
    }

    /// Each execution has limits of its own, but a set may repeat a slow one thousands of times.
    pub fn timed<T>(&self, execute: impl FnOnce() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let result = execute()?;
        let micros = started.elapsed().as_micros() as usize;
        let total = self.template_micros.fetch_add(micros, Relaxed);
        if total as u128 > self.timeout.as_micros() {
            return Err(exceeded("ARGOCD_EXEC_TIMEOUT for all its templates"));
        }
        Ok(result)
    }
}

/// Applies to what each generator yields, before any selector, and to their sum.
pub fn check_count(apps: usize) -> Result<()> {
    if apps > MAX_APPS {
        return Err(exceeded("50,000 Applications"));
    }
    Ok(())
}

fn exceeded(limit: &str) -> Error {
    Error::new(format!("the set exceeds the limit of {limit}"))
        .with_hint("narrow its generators, or split it")
}

/// How many threads to compute this many items on.
pub fn threads_for(items: usize) -> usize {
    match items / ITEMS_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(parallel::cpus()),
    }
}

/// Maps in parallel, and gives up at the failure that a single thread would have met first.
pub fn try_map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let first_failure = AtomicUsize::new(usize::MAX);
    let numbered: Vec<_> = items.iter().enumerate().collect();
    let results = parallel::map(&numbered, threads, |&(index, item)| {
        (index < first_failure.load(Relaxed))
            .then(|| work(item).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed)))
    });
    results.into_iter().flatten().collect()
}
