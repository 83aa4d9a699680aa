//! Scoped threads with room for deeply nested documents.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};

use crate::once::lock;

/// Values may nest 500 deep, and are walked recursively. Untouched stack costs no memory.
const STACK_BYTES: usize = 16 << 20;

/// How many threads to use for work that mostly waits for a server.
pub const WAITING: usize = 16;

pub fn cpus() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Work that runs beside its caller.
pub struct Task<'scope, T>(ScopedJoinHandle<'scope, T>);

impl<T> Task<'_, T> {
    /// Waits for the result. A panic continues in the caller.
    pub fn join(self) -> T {
        self.0
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Task<'scope, T> {
    let thread = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn_scoped(scope, work);
    Task(thread.expect("the operating system should start a thread"))
}

/// Applies `work` to every item on up to `threads` threads, and keeps the items' order.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_items = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return done;
            };
            done.push((index, work(item)));
        }
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(items.len()))
            .map(|_| spawn(scope, take_items))
            .collect();
        let mut results = take_items();
        results.extend(others.into_iter().flat_map(Task::join));
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Bounds how many threads do something at once.
pub struct Slots {
    free: Mutex<usize>,
    freed: Condvar,
}

/// Gives its slot back when it is dropped.
pub struct Slot<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self {
            free: Mutex::new(count),
            freed: Condvar::new(),
        }
    }

    pub fn acquire(&self) -> Slot<'_> {
        let waited = self.freed.wait_while(lock(&self.free), |free| *free == 0);
        *waited.unwrap_or_else(PoisonError::into_inner) -= 1;
        Slot(self)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.freed.notify_one();
    }
}
